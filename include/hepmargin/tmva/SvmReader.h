#pragma once

#include "hepmargin/core/Error.h"
#include "hepmargin/svm/RangeCheck.h"
#include "hepmargin/svm/kfold/Ensemble.h"
#include "hepmargin/tmva/plugin/CheckWeightFile.h"

#include <ROOT/RDataFrame.hxx>
#include <ROOT/RVec.hxx>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace HepMargin {

/// Applies the weight file of a KernelSVM or of TMVA's SVM without a TMVA::Reader. It takes no lock, so one serves
/// all threads. NaN means "not measured". Of a k-fold model, each event gets a fold that did not train on it.
class SvmReader {
public:
   explicit SvmReader(const std::string &weightFile);

   const std::vector<std::string> &Variables() const { return fModel.First().model.Data().variables; }

   /// The name of the event id that the folds go by, and that every event then needs. It is empty if there is none.
   std::string EventId() const { return fModel.IdName(); }

   /// Gives the average of all folds to events that were not in the sample. Call it before Define.
   void AverageFolds() { fModel.AverageFolds(); }

   /// Goes on even if most events lie outside the range of the training. Call it before Define.
   void AllowOutside();

   /// How many of the events so far were unlike those of the training.
   Svm::RangeCounts UnlikeTraining() const { return fRangeMonitor->Counts(); }

   /// The probability of signal, or a regression's only target.
   double operator()(const ROOT::RVecD &event) const { return Response(event, std::nullopt); }
   double operator()(const ROOT::RVecD &event, ULong64_t id) const { return Response(event, id); }

   /// The probability of each class, or each target.
   ROOT::RVecD Responses(const ROOT::RVecD &event) const { return AllResponses(event, std::nullopt); }
   ROOT::RVecD Responses(const ROOT::RVecD &event, ULong64_t id) const { return AllResponses(event, id); }

   /// Adds the response to an RDataFrame as a column of doubles. `columns` holds a column or an expression for each
   /// variable. It may be left out if every variable is a column or an element of one: text from a file is never run as
   /// code. `eventId` is the column or expression for an id that has another name than in training.
   template <class Frame>
   ROOT::RDF::RNode Define(Frame frame, const std::string &name, std::vector<std::string> columns = {},
                           const std::string &eventId = "") const
   {
      return DefineOnNode(frame, name, columns, eventId, false);
   }

   /// The same for several responses, as a column of RVecD.
   template <class Frame>
   ROOT::RDF::RNode DefineResponses(Frame frame, const std::string &name, std::vector<std::string> columns = {},
                                    const std::string &eventId = "") const
   {
      return DefineOnNode(frame, name, columns, eventId, true);
   }

private:
   double Response(const ROOT::RVecD &event, std::optional<std::uint64_t> id) const;
   ROOT::RVecD AllResponses(const ROOT::RVecD &event, std::optional<std::uint64_t> id) const;

   ROOT::RDF::RNode DefineOnNode(ROOT::RDF::RNode frame, const std::string &name,
                                 const std::vector<std::string> &columns, const std::string &eventId,
                                 bool several) const;

   Svm::Ensemble fModel;
   std::shared_ptr<Svm::RangeMonitor> fRangeMonitor; ///< shared by all copies
};

} // namespace HepMargin
