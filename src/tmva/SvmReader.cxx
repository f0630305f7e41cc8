#include "hepmargin/tmva/SvmReader.h"

#include "hepmargin/svm/WeightFile.h"

#include <TError.h>

#include <algorithm>

namespace HepMargin {

namespace {

Svm::Model Load(const std::string &path)
{
   const Svm::WeightFile file = Svm::WeightFile::Read(path);
   for (const std::string &warning : file.warnings)
      ::Warning("SvmReader", "%s: %s", path.c_str(), warning.c_str());
   return file.model;
}

} // namespace

void CheckWeightFile(const std::string &path)
{
   if (!path.ends_with(".xml"))
      throw ModelFileError(path, ": The name of a weight file must end in .xml.");
   Svm::CheckXmlFile(path);
}

SvmReader::SvmReader(const std::string &weightFile) : fModel(Load(weightFile)) {}

double SvmReader::operator()(const ROOT::RVecD &event) const
{
   if (fModel.Responses() != 1)
      throw InputError("The model has ", fModel.Responses(), " responses. Use Responses or DefineResponses.");
   double response = 0;
   fModel.Response({event.data(), event.size()}, {&response, 1});
   return response;
}

ROOT::RVecD SvmReader::Responses(const ROOT::RVecD &event) const
{
   ROOT::RVecD responses(fModel.Responses());
   fModel.Response({event.data(), event.size()}, {responses.data(), responses.size()});
   return responses;
}

std::string SvmReader::InputExpression(std::vector<std::string> columns, const std::vector<std::string> &known) const
{
   const std::vector<std::string> &variables = Variables();
   if (columns.empty())
      for (auto variable = variables.begin(); variable != variables.end(); ++variable) {
         if (std::ranges::find(known, *variable) == known.end())
            throw InputError("The data frame has no column ", *variable, ". Pass a column or expression per variable.");
         // The elements of an array branch all have its name.
         const bool element = std::ranges::count(variables, *variable) > 1;
         columns.push_back(element ? Text(*variable, ".at(", std::count(variables.begin(), variable, *variable), ')')
                                   : *variable);
      }
   if (columns.size() != variables.size())
      throw InputError("There are ", columns.size(), " columns, but the model has ", variables.size(), " variables.");
   std::string list;
   for (const std::string &column : columns)
      list += Text(list.empty() ? "" : ", ", "static_cast<double>(", column, ')');
   return "ROOT::RVecD{" + list + "}";
}

} // namespace HepMargin
