// Defines the constants and arrays that Standalone.template.h uses.

#include "hepmargin/svm/files/Standalone.h"

#include "core/ClassSource.h"
#include "embedded/FoldLookup.h"
#include "embedded/KFoldClassTemplate.h"
#include "hepmargin/svm/kfold/Ensemble.h"

namespace HepMargin::Svm {

namespace {

void DefineChoice(const Stats::FoldChoice &choice, Definitions &out)
{
   const Stats::SeenEvents &seen = choice.Seen();
   out.Count("averagesNew", choice.AveragesNew());
   out.Texts("idName", {seen.idName});
   out.Count("version", seen.version);
   out.Count("nModels", seen.models);
   out.Count("nRepeats", seen.repeats);
   out.Numbers("double", "factors", seen.factors);
   out.Count("nPoints", seen.firstProjections.size());
   out.Numbers("double", "firstProjections", seen.firstProjections);
   out.Numbers("double", "secondProjections", seen.secondProjections);
   out.Numbers("int", "modelsOfPoints", seen.modelsOfPoints);

   std::vector<std::string> ids;
   for (const std::uint64_t id : seen.ids)
      ids.push_back(std::to_string(id) + 'u');
   out.Count("nIds", ids.size());
   out.Records("std::uint64_t", "ids", ids);
   out.Numbers("int", "modelsOfIds", seen.modelsOfIds);
}

} // namespace

std::string StandaloneClass(const Ensemble &ensemble, const std::string &name)
{
   if (!ensemble.Choice())
      return StandaloneClass(ensemble.First().model, name);
   std::string source = "// A k-fold model from hepmargin. The class to use is the last one in this file.\n\n";
   std::vector<std::string> responders;
   for (const WeightFile &fold : ensemble.Folds()) {
      const std::string foldName = AsIdentifier(Text(name, "_fold", responders.size() + 1));
      source += StandaloneClass(fold.model, foldName) + '\n';
      responders.push_back("Respond<Read" + foldName + '>');
   }
   Definitions out;
   out.Records("Responder", "responders", responders);
   DefineChoice(*ensemble.Choice(), out);
   source += Embedded::kFoldLookup;
   return source + '\n' + FillClassTemplate(Embedded::kKFoldClassTemplate, name, out);
}

} // namespace HepMargin::Svm
