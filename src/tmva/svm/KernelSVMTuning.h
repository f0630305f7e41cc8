#pragma once

#include "hepmargin/tuning/SvmTuning.h"

#include <TDirectory.h>
#include <TMVA/DataSetInfo.h>
#include <TMVA/MsgLogger.h>

#include <map>

namespace HepMargin {

/// Tunes on the training sample alone, with ROOT's Minuit2, and logs the outcome.
Tuning::TunedSvm TuneInTmva(const Svm::Sample &sample, const Svm::Options &options, TMVA::DataSetInfo &data,
                            TMVA::MsgLogger &log);

/// The options of a call to Factory::OptimizeAllMethods(figureOfMerit, fitType).
Svm::Options ForOptimizeAllMethods(Svm::Options options, const TString &figureOfMerit, const TString &fitType);

/// The tuned values by TMVA's names; the widths of MultiGauss are Gamma_0, Gamma_1, ...
std::map<TString, Double_t> TunedValues(const Tuning::TunedSvm &tuned);

/// Sets values that are named as TunedValues names them.
void SetTunedValues(Svm::Options &options, const std::map<TString, Double_t> &values,
                    const std::vector<std::string> &variables);

/// Writes the trials as the tree TuningHistory, for the report.
void WriteTuningHistory(TDirectory &folder, const Tuning::TunedSvm &tuned);

} // namespace HepMargin
