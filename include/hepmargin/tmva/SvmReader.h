#pragma once

#include "hepmargin/core/Error.h"
#include "hepmargin/svm/RangeCheck.h"
#include "hepmargin/svm/WeightFile.h"
#include "hepmargin/tmva/plugin/CheckWeightFile.h"

#include <ROOT/RDataFrame.hxx>
#include <ROOT/RVec.hxx>

#include <memory>
#include <string>
#include <vector>

namespace HepMargin {

/// Applies the weight file of a KernelSVM or of TMVA's SVM without a TMVA::Reader. It takes no lock, so one serves
/// all threads. NaN means "not measured".
class SvmReader {
public:
   explicit SvmReader(const std::string &weightFile);

   const std::vector<std::string> &Variables() const { return fModel.Data().variables; }

   /// Goes on even if most events lie outside the range of the training. Call it before Define.
   void AllowOutside();

   /// How many of the events so far were unlike those of the training.
   Svm::RangeCounts UnlikeTraining() const { return fRangeMonitor->Counts(); }

   /// The probability of signal, or a regression's only target.
   double operator()(const ROOT::RVecD &event) const;

   /// The probability of each class, or each target.
   ROOT::RVecD Responses(const ROOT::RVecD &event) const;

   /// Adds the response to an RDataFrame as a column of doubles. `columns` holds a column or an expression for each
   /// variable. It may be left out if every variable is a column: text from a file is never run as code.
   template <class Frame>
   ROOT::RDF::RNode Define(Frame frame, const std::string &name, std::vector<std::string> columns = {}) const
   {
      return DefineOnNode(frame, name, std::move(columns), false);
   }

   /// The same for several responses, as a column of RVecD.
   template <class Frame>
   ROOT::RDF::RNode DefineResponses(Frame frame, const std::string &name, std::vector<std::string> columns = {}) const
   {
      return DefineOnNode(frame, name, std::move(columns), true);
   }

private:
   explicit SvmReader(const Svm::WeightFile &file);

   ROOT::RDF::RNode DefineOnNode(ROOT::RDF::RNode frame, const std::string &name, std::vector<std::string> columns,
                                 bool several) const;

   Svm::Model fModel;
   std::shared_ptr<Svm::RangeMonitor> fRangeMonitor; ///< shared by all copies
};

} // namespace HepMargin
