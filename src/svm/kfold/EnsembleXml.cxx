// The weight file of a k-fold model: its <Weights> hold each fold's whole <MethodSetup>, and the <FoldChoice>.

#include "hepmargin/svm/kfold/Ensemble.h"
#include "svm/files/XmlElements.h"

#include <set>

namespace HepMargin::Svm {

namespace {

using namespace Xml;

/// `weights` has no models left among its children.
Ensemble WithChoice(std::vector<WeightFile> folds, Node weights)
{
   if (folds.empty())
      Damaged("it has no folds");
   const std::size_t variables = folds.front().model.Data().variables.size();
   Stats::FoldChoice choice = Stats::FoldChoice::FromXml(Print(weights), variables, folds.size());
   try {
      return {std::move(folds), std::move(choice)};
   } catch (const InputError &error) {
      throw ModelFileError("The weight file is damaged: ", error.what());
   }
}

Ensemble ReadFolds(Node weights)
{
   CheckFormat(weights, "Format");
   std::vector<WeightFile> folds;
   while (const Node fold = weights.child("MethodSetup")) {
      folds.push_back(ReadMethodSetup(fold));
      weights.remove_child(fold);
   }
   return WithChoice(std::move(folds), weights);
}

Ensemble ReadSelfContained(Node root)
{
   if (HoldsFolds(root.child("Weights")))
      return ReadFolds(root.child("Weights"));
   return Ensemble(ReadMethodSetup(root));
}

/// The main file of a HepMargin::CrossValidation, whose folds' files lie in `folder`.
Ensemble ReadCrossValidated(Node weights, const std::filesystem::path &folder)
{
   CheckFormat(weights, "FormatVersion");
   const std::string method = Attribute(weights, "Method");
   if (method != "KernelSVM" && method != "SVM")
      throw ModelFileError("The weight file holds folds of the method ", method, ", not of KernelSVM or SVM.");
   std::set<std::filesystem::path> names;
   std::vector<WeightFile> folds;
   for (const std::filesystem::path file : AttributeOfEach(weights, "Fold", "File")) {
      if (!names.insert(file.filename()).second)
         Damaged("it names ", file.filename(), " twice");
      folds.push_back(WeightFile::Read(folder / file.filename()));
   }
   return WithChoice(std::move(folds), weights);
}

/// Takes out of a fold's file what is the fold's own. What is left describes the variables and classes of all.
void KeepFrame(Node root)
{
   root.remove_child("Weights");
   root.child("MVAPdfs").remove_children();
   Node transformations = root.child("Transformations");
   transformations.remove_children();
   transformations.attribute("NTransformations") = 0;
}

} // namespace

Ensemble Ensemble::Read(const std::string &path)
{
   return WithFile(path, [&](Node root) {
      if (std::string_view(root.attribute("Method").value()).starts_with("CrossValidated::"))
         return ReadCrossValidated(Child(root, "Weights"), std::filesystem::path(path).parent_path());
      return ReadSelfContained(root);
   });
}

Ensemble Ensemble::Parse(std::string_view xml)
{
   pugi::xml_document document;
   return ReadSelfContained(Xml::Parse(document, xml));
}

std::optional<Ensemble> Ensemble::ParseFolds(std::string_view xml)
{
   pugi::xml_document document;
   const Node weights = Xml::Parse(document, xml);
   if (!HoldsFolds(weights))
      return std::nullopt;
   return ReadFolds(weights);
}

std::string Ensemble::Xml() const
{
   if (!fChoice)
      return First().Xml();
   pugi::xml_document document;
   AppendMethodSetup(document, First());
   Node root = document.document_element();
   KeepFrame(root);
   Node weights = root.append_child("Weights");
   Set(weights, "Format", kFormat);
   Set(weights, "Folds", fFolds.size());
   for (const WeightFile &fold : fFolds)
      AppendMethodSetup(weights, fold);
   const std::string choice = fChoice->Xml();
   weights.append_buffer(choice.data(), choice.size());
   return PrintDocument(document);
}

void Ensemble::Write(const std::string &path) const
{
   WriteWeightFile(path, Xml());
}

} // namespace HepMargin::Svm
