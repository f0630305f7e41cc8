#pragma once

#include "hepmargin/core/Table.h"

#include <cmath>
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

/// How one variable becomes a feature: (Compress(x) − centre) × factor.
struct Scaling {
   double centre = 0;
   double factor = 1;
   double pivot = 0;
   double width = 0; ///< above 0 for a variable with long tails
   double fill = 0;  ///< the feature of an event where the variable was not measured
   double flag = 0;  ///< above 0: an extra feature takes this value where the variable was not measured

   double Compress(double x) const { return width > 0 ? std::asinh((x - pivot) / width) : x; }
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

   bool IsMissing(double x) const { return Svm::IsMissing(x, fMissing); }

   void Apply(std::span<const double> event, std::span<double> features) const;
   Table Apply(TableView events, unsigned threads = 1) const;

private:
   std::vector<Scaling> fScalings;
   std::optional<double> fMissing;
   std::vector<int> fSources;
};

} // namespace HepMargin::Svm
