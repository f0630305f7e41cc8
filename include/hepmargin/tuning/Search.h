#pragma once

#include "hepmargin/stats/Values.h"

#include <functional>
#include <string>
#include <vector>

namespace HepMargin::Tuning {

enum class Scale { kLogarithmic, kLinear, kWhole };

struct Parameter {
   std::string name;
   double low = 0, high = 0;
   double start = 0; ///< is moved into the range
   Scale scale = Scale::kLogarithmic;
   unsigned steps = 7;  ///< of a grid
   bool explore = true; ///< whether to try its whole range when nothing near the start makes a difference
};

struct Trial {
   std::vector<double> values;
   /// What the search went by. The best of many is too good by selection: only nested folds measure the tuned model.
   double merit = 0;
};

/// The figure of merit for these values of the parameters. Its error tells the search what is worth pursuing.
using Objective = std::function<Stats::Estimate(const std::vector<double> &)>;

/// A job for Minuit2's Migrad, with strategy 0 and error definition 1. Each variable starts at 0 with an error of 1.
struct Minimisation {
   std::function<double(const std::vector<double> &)> function;
   unsigned variables = 0;
   /// Makes Migrad take its derivatives over steps that are wider than the roughness of a cross-validated figure.
   double precision = 4e-4;
   double tolerance = 20;
   unsigned maxCalls = 0;
};

/// Is passed in, so that the core needs no ROOT: Minuit2 from ROOT, or from iminuit.
using Minimiser = std::function<void(const Minimisation &)>;

/// How many trials Search::Run makes: exactly for a grid, and typically for Minuit.
double ExpectedTrials(const std::vector<Parameter> &space, const std::string &method);

/// Looks for the best values of some parameters, and remembers what it has tried.
class Search {
public:
   static constexpr std::size_t kMostGridPoints = 10'000;

   Search(std::vector<Parameter> space, Objective objective, bool higherIsBetter);

   /// Grid or Minimise, as `method` is "Grid" or "Minuit". Letter case is free.
   void Run(const std::string &method, const Minimiser &minimiser);

   /// Tries every combination of each parameter's steps. Successive points are neighbours.
   void Grid();

   /// A coordinate search with long strides, which the minimiser then refines.
   void Minimise(const Minimiser &minimiser);

   const std::vector<Parameter> &Space() const { return fSpace; }
   const std::vector<Trial> &History() const { return fHistory; }
   const Trial &Best() const { return fHistory.at(fBest); }
   std::size_t BestIndex() const { return fBest; }

private:
   /// The figure, signed so that lower is better.
   double Loss(const std::vector<double> &values);
   double BestLoss() const { return fSign * Best().merit; }
   std::vector<double> Moved(std::vector<double> values, std::size_t k, double units) const;
   bool Stride(std::size_t k, double direction);
   void StrideAlongEach();
   bool LooksFlat() const;
   void ScanWholeRanges();
   void Refine(const Minimiser &minimiser);
   void RefineWholeNumbers();

   std::vector<Parameter> fSpace;
   Objective fObjective;
   double fSign; ///< turns the figure into a loss
   std::vector<Trial> fHistory;
   std::size_t fBest = 0;
   double fResolution = 0; ///< the error of the best figure
};

} // namespace HepMargin::Tuning
