#include "core/Xml.h"
#include "hepmargin/core/Files.h"
#include "hepmargin/tmva/keras/ExportedKeras.h"
#include "tmva/bfb/PretrainedOptions.h"
#include "tmva/plugin/OptionString.h"
#include "tmva/plugin/TmvaXml.h"
#include "tmva/plugin/Variables.h"

#include <TMD5.h>
#include <TMVA/DataSetInfo.h>

#include <algorithm>
#include <cctype>
#include <fstream>

namespace HepMargin {

namespace fs = std::filesystem;

namespace {

constexpr int kFormat = 1;

/// PyKeras cuts a path at a blank or a colon and pastes the rest into a Python string, where escapes are undone.
/// From ROOT 6.40 it also refuses the ending .h5, which tf_keras still reads, so a full stop is escaped too.
std::string Escaped(const std::string &path)
{
   std::string text;
   for (const unsigned char c : path) {
      const bool harmless = c > 127 || std::isalnum(c) || c == '/';
      if (harmless)
         text += c;
      else
         text += Form("\\x%02x", c);
   }
   return text;
}

std::string Content(const std::string &path)
{
   std::ifstream file(path, std::ios::binary);
   std::error_code error;
   if (!file || !fs::is_regular_file(path, error))
      throw ModelFileError("Its Keras model ", path, " is missing. Keep the two files in one folder.");
   return Text(file.rdbuf());
}

/// The labels may differ from the couplings in case, unless that hides couplings such as l5 and L5 being swapped.
bool AreInOrder(const std::vector<std::string> &labels, const std::vector<std::string> &couplings)
{
   if (std::ranges::is_permutation(labels, couplings))
      return labels == couplings;
   return std::ranges::equal(labels, couplings, EqualIgnoringCase);
}

std::string Digest(const std::string &content)
{
   TMD5 digest;
   digest.Update(reinterpret_cast<const UChar_t *>(content.data()), content.size());
   digest.Final();
   return digest.AsString();
}

} // namespace

std::optional<KerasExport> KerasExport::Read(const std::string &weightFile)
{
   return Xml::WithFile(weightFile, [&](Xml::Node root) -> std::optional<KerasExport> {
      const Xml::Node weights = root.child("Weights");
      if (!weights.attribute("Exported"))
         return std::nullopt;
      const auto format = Xml::Whole(weights, "Exported", 1, 1 << 30);
      if (format > kFormat)
         throw ModelFileError("The export has format ", format, ", and this version reads up to ", kFormat,
                              ". Update hepmargin.");
      KerasExport found;
      found.fModel = fs::absolute(weightFile).parent_path() / fs::path(Xml::Attribute(weights, "Model")).filename();
      found.fDigest = Xml::Attribute(weights, "MD5");
      found.fBackend = Xml::Attribute(weights, "Backend");
      found.fUncertainty = Xml::Attribute(weights, "Uncertainty");
      found.fVariables = Xml::AttributeOfEach(Xml::Child(root, "Variables"), "Variable", "Expression");
      if (found.fBackend != "jax" && found.fBackend != "tensorflow")
         Xml::Damaged("its back end is '", found.fBackend, "', not jax or tensorflow");
      if (Digest(Content(found.fModel)) != found.fDigest)
         throw ModelFileError("Its Keras model ", found.fModel,
                              " is truncated, or is from another export. Export again.");
      return found;
   });
}

std::optional<KerasExport> KerasExport::ForReader(const TString &weightFile, const TMVA::DataSetInfo &data)
{
   if (!weightFile.EndsWith(".xml"))
      return std::nullopt;
   const std::optional<KerasExport> found = Read(weightFile.Data());
   if (found)
      CheckReadersVariables(weightFile.Data(), data);
   return found;
}

std::optional<KerasExport> KerasExport::ForFactory(const TString &options, const TMVA::DataSetInfo &data)
{
   std::string folder, others;
   for (const auto &[name, value] : OptionParts(WithEscapedModel(options))) {
      if (EqualIgnoringCase(name, "Model"))
         folder = PercentDecoded(value);
      else
         others += ':' + OptionPart{name, value}.AsText();
   }
   if (folder.empty())
      return std::nullopt;
   RefuseVarTransform(others);
   const std::string file = folder + "/PyKeras.weights.xml";
   std::optional<KerasExport> found;
   std::error_code error;
   if (fs::exists(file, error))
      found = Read(file);
   if (!found)
      throw ModelFileError(folder, " holds no exported model. Call classifier.export_pykeras first.");
   const std::vector<std::string> labels = VariableLabels(data);
   if (!AreInOrder(labels, found->fVariables))
      throw InputError("The data loader has the variables ", Listed(labels), ", but PyKeras needs exactly ",
                       Listed(found->fVariables), ", in this order. The native method BFB takes any order.");
   found->fOtherOptions = others;
   return found;
}

TString KerasExport::Options() const
{
   return Text("FilenameModel=", Escaped(fModel), ":FilenameTrainedModel=", Escaped(fModel),
               fBackend == "jax" ? ":!tf.keras" : ":tf.keras", fOtherOptions);
}

void KerasExport::CopyFor(const TMVA::MethodBase &method)
{
   if (!method.IsModelPersistence())
      return;
   fs::path copy = fs::absolute(method.GetWeightFileName().Data()); // JOB_TITLE.weights.xml
   copy.replace_extension();
   copy.replace_extension(fs::path(fModel).extension()); // JOB_TITLE.keras
   WriteAtomically(copy, Content(fModel));
   fModel = copy;
}

void KerasExport::AddXmlTo(void *parent) const
{
   pugi::xml_document document;
   const Xml::Node weights = document.append_child("Weights");
   Xml::Set(weights, "Exported", kFormat);
   Xml::Set(weights, "Model", fs::path(fModel).filename());
   Xml::Set(weights, "MD5", fDigest);
   Xml::Set(weights, "Backend", fBackend);
   Xml::Set(weights, "Uncertainty", fUncertainty);
   AppendXml(parent, Xml::Print(document));
}

} // namespace HepMargin
