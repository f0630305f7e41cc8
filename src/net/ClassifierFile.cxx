// A classifier in XML: alone as in model.xml, or in the <Weights> of a TMVA weight file.

#include "hepmargin/core/SimdTarget.h"
#include "hepmargin/net/Classifier.h"
#include "net/Archive.h"
#include "net/Network.h"

#include <filesystem>

namespace HepMargin::Net {

namespace {

constexpr std::uintmax_t kMaxBytes = (1u << 31) - 1;

/// The path itself or, for a folder, the classifier's file in it.
std::string FileAt(const std::string &path)
{
   namespace fs = std::filesystem;
   std::error_code ignored;
   if (!fs::is_directory(path, ignored))
      return path;
   const std::string saved = path + "/model.xml", exported = path + "/BFB.weights.xml";
   if (!fs::exists(saved, ignored) && fs::exists(exported, ignored))
      return exported;
   return saved;
}

} // namespace

struct ClassifierReader {
   static Classifier Read(Xml::Node node)
   {
      SimdTarget();
      if (Xml::HasName(node, "MethodSetup")) {
         const std::string method = Xml::Attribute(node, "Method");
         if (!method.starts_with("BFB::"))
            throw ModelFileError("The weight file holds the method ", method.substr(0, method.find("::")),
                                 ", not BFB.");
         node = Xml::Child(node, "Weights");
      }
      const bool inWeights = Xml::HasName(node, "Weights");
      const Xml::Node top = inWeights ? Xml::Child(node, "hepmargin") : node;
      const auto network = std::make_shared<Network>(Archive(top, "classifier"));
      network->xml = Xml::Print(top);

      Classifier classifier;
      classifier.fNetwork = network;
      if (!inWeights)
         return Matched(classifier, network->couplings, {});
      const Xml::Node inputs = Xml::Child(node, "Inputs");
      return Matched(classifier, Xml::AttributeOfEach(inputs, "Input", "Expression"),
                     Xml::AttributeOfEach(inputs, "Input", "Coupling"));
   }

   static Classifier Matched(const Classifier &classifier, std::vector<std::string> variables,
                             const std::vector<std::string> &labels)
   {
      try {
         return classifier.WithVariables(std::move(variables), labels);
      } catch (const InputError &error) {
         throw ModelFileError("The weight file does not match its model. ", error.what());
      }
   }
};

Classifier::Classifier(const std::string &path)
{
   const std::string file = FileAt(path);
   std::error_code error;
   const std::uintmax_t size = std::filesystem::file_size(file, error);
   if (!error && size > kMaxBytes)
      throw ModelFileError(file, " is larger than the limit of 2 GB.");
   *this = Xml::WithFile(file, ClassifierReader::Read);
}

Classifier Classifier::Parse(std::string_view xml)
{
   pugi::xml_document document;
   return ClassifierReader::Read(Xml::Parse(document, xml));
}

std::string Classifier::WeightsXml() const
{
   pugi::xml_document document;
   Xml::Node weights = document.append_child("Weights");
   Xml::Node inputs = weights.append_child("Inputs");
   std::vector<std::string> couplingOf(fVariables.size()); // empty for a variable that is none
   for (std::size_t coupling = 0; coupling < fColumns.size(); ++coupling)
      couplingOf[fColumns[coupling]] = Couplings()[coupling];
   for (std::size_t k = 0; k < fVariables.size(); ++k) {
      const Xml::Node input = inputs.append_child("Input");
      Xml::Set(input, "Expression", fVariables[k]);
      Xml::Set(input, "Coupling", couplingOf[k]);
   }
   weights.append_buffer(fNetwork->xml.data(), fNetwork->xml.size());
   return Xml::Print(document);
}

} // namespace HepMargin::Net
