#include "hepmargin/tmva/SvmReader.h"

#include "hepmargin/svm/WeightFile.h"
#include "tmva/plugin/FrameColumns.h"

#include <TError.h>

namespace HepMargin {

namespace {

Svm::WeightFile Load(const std::string &path)
{
   Svm::WeightFile file = Svm::WeightFile::Read(path);
   for (const std::string &warning : file.warnings)
      ::Warning("SvmReader", "%s: %s", path.c_str(), warning.c_str());
   return file;
}

/// When the last copy of the reader has gone, it tells how many events were unlike those of the training.
std::shared_ptr<Svm::RangeMonitor> MakeMonitor(const Svm::Model &model, bool refuse)
{
   const auto reportAndDelete = [](Svm::RangeMonitor *monitor) {
      for (const std::string &sentence : monitor->Describe())
         ::Info("SvmReader", "%s", sentence.c_str());
      delete monitor;
   };
   return {new Svm::RangeMonitor(model, refuse), reportAndDelete};
}

} // namespace

SvmReader::SvmReader(const std::string &weightFile) : SvmReader(Load(weightFile)) {}

SvmReader::SvmReader(const Svm::WeightFile &file)
   : fModel(file.model), fRangeMonitor(MakeMonitor(fModel, !file.options.allowOutside))
{
}

void SvmReader::AllowOutside()
{
   fRangeMonitor = MakeMonitor(fModel, false);
}

double SvmReader::operator()(const ROOT::RVecD &event) const
{
   if (fModel.Responses() != 1)
      throw InputError("The model has ", fModel.Responses(), " responses. Use Responses or DefineResponses.");
   double response = 0;
   fModel.Response({event.data(), event.size()}, {&response, 1});
   fRangeMonitor->Add({event.data(), event.size()});
   return response;
}

ROOT::RVecD SvmReader::Responses(const ROOT::RVecD &event) const
{
   ROOT::RVecD responses(fModel.Responses());
   fModel.Response({event.data(), event.size()}, {responses.data(), responses.size()});
   fRangeMonitor->Add({event.data(), event.size()});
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
