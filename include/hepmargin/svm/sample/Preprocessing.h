#pragma once

#include "hepmargin/core/Table.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace HepMargin::Svm {

/// Whether a value means "not measured". A tree holds the placeholder in single precision, so that form counts too.
inline bool IsMissing(double x, std::optional<double> placeholder)
{
   if (std::isnan(x))
      return true;
   return placeholder && (x == *placeholder || x == static_cast<float>(*placeholder));
}

/// How one variable becomes a feature: (Compress(x) − centre) × factor, with x moved into the range of the training.
struct Scaling {
   static constexpr double kNoLimit = std::numeric_limits<double>::max();

   double centre = 0;
   double factor = 1;
   double pivot = 0;
   double width = 0; ///< above 0 for a variable with long tails
   double fill = 0;  ///< the feature of an event where the variable was not measured
   double flag = 0;  ///< above 0: an extra feature takes this value where the variable was not measured
   /// The range of the measured values in training.
   double lowest = -kNoLimit, highest = kNoLimit;
   /// Beyond these lie this variable's own placeholders, which mean "not measured".
   double missingBelow = -kNoLimit, missingAbove = kNoLimit;

   double Compress(double x) const { return width > 0 ? std::asinh((x - pivot) / width) : x; }
   double Feature(double x) const { return (Compress(std::clamp(x, lowest, highest)) - centre) * factor; }
   bool IsPlaceholder(double x) const { return x < missingBelow || x > missingAbove; }

   /// A value at the edge may have been rounded to single precision, and is still inside.
   bool IsOutside(double x) const
   {
      const double rounding = std::numeric_limits<float>::epsilon() * std::abs(x);
      return x + rounding < lowest || x - rounding > highest;
   }
};

/// The scaling that gives a column the weighted mean 0 and variance 1, with no care for tails or missing values.
Scaling Standardisation(TableView table, std::size_t column, std::span<const double> weights);

/// Turns variables into the features that the kernel sees: one per variable, then one per flag.
class Preprocessing {
public:
   Preprocessing() = default;
   Preprocessing(std::vector<Scaling> scalings, std::optional<double> missing);

   /// Learns from the events with these weights, none negative.
   static Preprocessing Learn(TableView events, std::span<const double> weights, bool scale,
                              std::optional<double> missing, unsigned threads = 1);

   const std::vector<Scaling> &Scalings() const { return fScalings; }
   std::optional<double> Missing() const { return fMissing; }
   /// The variable that each feature comes from.
   const std::vector<int> &Sources() const { return fSources; }

   bool IsMissing(std::size_t variable, double x) const
   {
      return Svm::IsMissing(x, fMissing) || fScalings[variable].IsPlaceholder(x);
   }

   /// Makes a variable's feature 0. Its flag stays.
   void Ignore(std::size_t variable) { fScalings[variable].factor = 0; }

   void Apply(std::span<const double> event, std::span<double> features) const;
   Table Apply(TableView events, unsigned threads = 1) const;

private:
   std::vector<Scaling> fScalings;
   std::optional<double> fMissing;
   std::vector<int> fSources;
};

} // namespace HepMargin::Svm
