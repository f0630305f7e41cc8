#pragma once

#include "hepmargin/svm/kernel/Kernel.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace HepMargin::Svm {

/// What a user may choose. OptionTable() gives each member's name, range and meaning.
struct Options {
   std::string kernel = "RBF";
   std::string kernelList;
   std::optional<double> gamma;
   std::vector<double> gammaList;
   int order = 3;
   double theta = 1;
   double cost = 1;
   std::optional<double> epsilon;
   bool scale = true;
   bool balance = true;
   std::optional<double> missing = -999;
   bool allowOutside = false;
   std::string negativeWeights = "Cancel";
   double tolerance = 1e-3;
   std::optional<std::int64_t> maxIterations;
   bool redact = false;
   std::optional<std::int64_t> maxSupportVectors;
   std::string tune;
   std::string tuner = "Minuit";
   int tuneFolds = 5;
   std::string figureOfMerit = "AUC";
   std::string loss = "hinge";
   int threads = 0;
   std::int64_t seed = 0;

   /// Sets an option from its text. The name is TMVA's or Python's, in any letter case.
   void Set(std::string_view name, std::string_view value);

   /// `kernel`, or `kernelList` where that is Sum or Prod.
   const std::string &KernelExpression() const;

   /// The kernel for these variables, with defaults filled in.
   Kernel MakeKernel(const std::vector<std::string> &variables) const;
};

struct OptionInfo {
   std::string name;
   std::string pythonName; ///< empty where Python has the same name, or no such parameter
   std::string help;
   std::string accepted;                                 ///< the range, in words
   std::function<bool(Options &, std::string_view)> set; ///< false for a value out of range
   std::function<std::string(const Options &)> get;

   bool IsFlag() const { return accepted == "True or False"; }
};

/// The one definition of every option. TMVA, Python, weight files and the manual all follow it.
const std::vector<OptionInfo> &OptionTable();

} // namespace HepMargin::Svm
