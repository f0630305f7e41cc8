#pragma once

#include "hepmargin/stats/Splits.h"

#include <optional>
#include <string>

namespace HepMargin {

/// The option string of HepMargin::CrossValidation.
struct CrossValidationOptions {
   explicit CrossValidationOptions(const std::string &text);

   Stats::Splits MakeSplits(Stats::Values classes, Stats::EventIds ids, TableView variables) const;

   unsigned folds = 5, repeats = 1, seed = 0;
   std::optional<double> holdOut;
   std::optional<unsigned> leaveOut;
   std::string eventId;
   bool averageNew = false, silent = false;
   double confidence = 0.95;
};

} // namespace HepMargin
