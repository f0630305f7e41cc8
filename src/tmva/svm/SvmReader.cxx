#include "hepmargin/tmva/SvmReader.h"

#include "tmva/plugin/FrameColumns.h"

#include <TError.h>

namespace HepMargin {

namespace {

Svm::Ensemble Load(const std::string &path)
{
   Svm::Ensemble model = Svm::Ensemble::Read(path);
   for (const std::string &warning : model.First().warnings)
      ::Warning("SvmReader", "%s: %s", path.c_str(), warning.c_str());
   return model;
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

SvmReader::SvmReader(const std::string &weightFile)
   : fModel(Load(weightFile)), fRangeMonitor(MakeMonitor(fModel.RangeModel(), !fModel.First().options.allowOutside))
{
}

void SvmReader::AllowOutside()
{
   fRangeMonitor = MakeMonitor(fModel.RangeModel(), false);
}

double SvmReader::Response(const ROOT::RVecD &event, std::optional<std::uint64_t> id) const
{
   const std::size_t responses = fModel.First().model.Responses();
   if (responses != 1)
      throw InputError("The model has ", responses, " responses. Use Responses or DefineResponses.");
   double response = 0;
   fModel.Response({event.data(), event.size()}, id, {&response, 1});
   fRangeMonitor->Add({event.data(), event.size()});
   return response;
}

ROOT::RVecD SvmReader::AllResponses(const ROOT::RVecD &event, std::optional<std::uint64_t> id) const
{
   ROOT::RVecD responses(fModel.First().model.Responses());
   fModel.Response({event.data(), event.size()}, id, {responses.data(), responses.size()});
   fRangeMonitor->Add({event.data(), event.size()});
   return responses;
}

ROOT::RDF::RNode SvmReader::DefineOnNode(ROOT::RDF::RNode frame, const std::string &name,
                                         const std::vector<std::string> &columns, const std::string &eventId,
                                         bool several) const
{
   if (!eventId.empty() && !fModel.KnowsIds())
      throw InputError("The model was trained without event ids, so it cannot use ", eventId, '.');
   FrameColumns inputs(frame, name);
   const std::string arguments = inputs.ArgumentList(Variables(), columns);
   const std::string event = inputs.HiddenName();
   frame = frame.Define(event, "ROOT::RVecD{" + arguments + '}');

   using ROOT::RVecD;
   if (eventId.empty() && EventId().empty()) {
      if (several)
         return frame.Define(name, [reader = *this](const RVecD &one) { return reader.Responses(one); }, {event});
      return frame.Define(name, [reader = *this](const RVecD &one) { return reader(one); }, {event});
   }
   const std::vector<std::string> withId{event, inputs.IdColumn(EventId(), eventId)};
   if (several)
      return frame.Define(
         name, [reader = *this](const RVecD &one, ULong64_t id) { return reader.Responses(one, id); }, withId);
   return frame.Define(name, [reader = *this](const RVecD &one, ULong64_t id) { return reader(one, id); }, withId);
}

} // namespace HepMargin
