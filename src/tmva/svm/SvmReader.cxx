#include "hepmargin/tmva/SvmReader.h"

#include "hepmargin/svm/WeightFile.h"
#include "tmva/plugin/FrameColumns.h"

#include <TError.h>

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

ROOT::RDF::RNode SvmReader::DefineOnNode(ROOT::RDF::RNode frame, const std::string &name,
                                         std::vector<std::string> columns, bool several) const
{
   const std::string event = HiddenColumn(name);
   const std::string arguments = ArgumentList(Variables(), std::move(columns), frame.GetColumnNames());
   frame = frame.Define(event, "ROOT::RVecD{" + arguments + '}');
   if (several)
      return frame.Define(name, [reader = *this](const ROOT::RVecD &one) { return reader.Responses(one); }, {event});
   return frame.Define(name, *this, {event});
}

} // namespace HepMargin
