#pragma once

#include "hepmargin/svm/Options.h"
#include "hepmargin/tuning/Search.h"

namespace HepMargin::Tuning {

/// The parameters that `options.tune` names: "All", or a list such as "C[0.1;100;4],Gamma". They are C, Gamma, Theta,
/// Order, Epsilon, and GammaList, which here is the mean of MultiGauss's widths.
///
/// `width` is a natural Gamma for the sample: the default ranges lie around it.
std::vector<Parameter> SvmSpace(const Svm::Options &options, double width, bool regression);

/// The options with these values. MultiGauss gets GammaList times `shape`.
Svm::Options WithValues(Svm::Options options, const std::vector<Parameter> &space, const std::vector<double> &values,
                        const std::vector<double> &shape);

} // namespace HepMargin::Tuning
