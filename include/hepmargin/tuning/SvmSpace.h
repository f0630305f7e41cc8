#pragma once

#include "hepmargin/svm/Options.h"
#include "hepmargin/tuning/Search.h"

namespace HepMargin::Tuning {

/// The scales of a sample, around which the default ranges lie.
struct SampleScales {
   double width = 1;    ///< a natural Gamma
   double meanCost = 1; ///< of an event, for C = 1
};

/// The parameters that `options.tune` names: "All", or a list such as "C[0.1;100;4],Gamma". They are C, Gamma, Theta,
/// Order, Epsilon, and GammaList, which here is the mean of MultiGauss's widths.
std::vector<Parameter> SvmSpace(const Svm::Options &options, SampleScales scales, bool regression);

/// The options with these values. MultiGauss gets GammaList times `relativeWidths`.
Svm::Options WithValues(Svm::Options options, const std::vector<Parameter> &space, const std::vector<double> &values,
                        const std::vector<double> &relativeWidths);

} // namespace HepMargin::Tuning
