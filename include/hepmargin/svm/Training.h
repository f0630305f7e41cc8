#pragma once

#include "hepmargin/svm/Model.h"
#include "hepmargin/svm/Options.h"
#include "hepmargin/svm/sample/PreparedSample.h"

#include <string>
#include <vector>

namespace HepMargin::Svm {

/// A solution to start from: for each machine, each event's coefficient over its cost. It counts the events of the
/// sample, so it carries over to another C, another kernel, and other weights, such as another fold's.
using WarmStart = std::vector<std::vector<double>>;

/// How to run a training, as opposed to what to train.
struct Control {
   bool calibrate = true;          ///< without it, the response is the plain sigmoid of the decision value
   WarmStart *warmStart = nullptr; ///< is read unless it is empty, and is left holding the new solution
   ProgressCallback progress;
};

struct Fit {
   Model model;
   std::vector<int> supportEvents; ///< which event of the sample each support vector is
   std::vector<std::string> notes; ///< what was found in the sample, and what was done about it
};

/// Trains with the options as they stand: `tune` is for the caller to act on. See model.FitStatus() for how it ended.
Fit Train(const PreparedSample &prepared, const Options &options, const Control &control = {});
Fit Train(const Sample &sample, const Options &options, const Control &control = {});

/// A model with at most this many support vectors that follows the given one as closely as it can.
Model Compress(const Model &model, std::size_t maxSupportVectors, unsigned threads = 0,
               const ProgressCallback &progress = {});

/// The warning for a fit that has not converged.
std::string DescribeUnconverged(const Status &status);

} // namespace HepMargin::Svm
