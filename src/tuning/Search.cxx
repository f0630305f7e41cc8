#include "hepmargin/tuning/Search.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace HepMargin::Tuning {

namespace {

// Distances are in units: a factor e on a logarithmic scale, an eighth of the range on any other.
constexpr double kUnitsPerRange = 8;
constexpr double kStride = 1.5;

/// The minimiser's line search may leap far, to where a fit is slow. Beyond this it meets a wall that costs no fit.
constexpr double kReach = 4;

// Gains are in errors of the figure of merit.
constexpr double kWorthAStride = 0.1;
constexpr double kWorthRefining = 0.03;
constexpr double kFlat = 3;

void CheckRange(const Parameter &parameter)
{
   const auto &[name, low, high, start, scale, steps, explore] = parameter;
   const bool rising = low <= high && std::isfinite(high - low);
   const bool suitsScale = scale != Scale::kLogarithmic || low > 0;
   if (!rising || !suitsScale || steps < 1)
      throw InputError("The range of ", name, " is ", low, " to ", high, " in ", steps,
                       " steps. Give finite ends in rising order, both positive for a logarithmic search.");
   if (scale == Scale::kWhole && (low != std::floor(low) || high != std::floor(high)))
      throw InputError("The range of ", name, " is ", low, " to ", high, ". Give whole numbers.");
}

/// The start, moved into the range. Without one, the middle of the range.
double StartInRange(const Parameter &parameter)
{
   double start = 0;
   if (!std::isnan(parameter.start))
      start = std::clamp(parameter.start, parameter.low, parameter.high);
   else if (parameter.scale == Scale::kLogarithmic)
      start = std::sqrt(parameter.low * parameter.high);
   else
      start = (parameter.low + parameter.high) / 2;
   return parameter.scale == Scale::kWhole ? std::round(start) : start;
}

double GridValue(const Parameter &parameter, unsigned step)
{
   if (parameter.steps == 1)
      return parameter.start;
   const double part = step / (parameter.steps - 1.0);
   if (parameter.scale == Scale::kLogarithmic)
      return std::pow(parameter.low, 1 - part) * std::pow(parameter.high, part);
   const double value = std::lerp(parameter.low, parameter.high, part);
   return parameter.scale == Scale::kWhole ? std::round(value) : value;
}

} // namespace

Search::Search(std::vector<Parameter> space, Objective objective, bool higherIsBetter)
   : fSpace(std::move(space)), fObjective(std::move(objective)), fSign(higherIsBetter ? -1 : 1)
{
   if (fSpace.empty())
      throw InputError("There is no parameter to tune. Name at least one.");
   for (Parameter &parameter : fSpace) {
      CheckRange(parameter);
      parameter.start = StartInRange(parameter);
   }
}

void Search::Run(const std::string &method, const Minimiser &minimiser)
{
   if (EqualIgnoringCase(method, "Grid"))
      Grid();
   else if (EqualIgnoringCase(method, "Minuit"))
      Minimise(minimiser);
   else
      throw InputError("The search method '", method, "' is unknown. Give minuit or grid.");
}

double ExpectedTrials(const std::vector<Parameter> &space, const std::string &method)
{
   constexpr double kTrialsPerParameter = 10;
   if (!EqualIgnoringCase(method, "Grid"))
      return kTrialsPerParameter * space.size();
   double points = 1;
   for (const Parameter &parameter : space)
      points *= parameter.steps;
   return points;
}

double Search::Loss(const std::vector<double> &values)
{
   const auto same = [](double a, double b) { return std::abs(a - b) <= 1e-9 * std::abs(a); };
   for (const Trial &trial : fHistory)
      if (std::ranges::equal(trial.values, values, same))
         return fSign * trial.merit;
   const Stats::Estimate merit = fObjective(values);
   if (!std::isfinite(merit.value))
      throw InputError("The figure of merit is ", merit.value, " at ", fSpace[0].name, " = ", values[0],
                       ". Narrow the ranges to where the model can be fitted.");
   fHistory.push_back({values, merit.value});
   if (fHistory.size() == 1 || fSign * merit.value < BestLoss()) {
      fBest = fHistory.size() - 1;
      fResolution = std::max({merit.error, 1e-4 * std::abs(merit.value), 1e-100}); // never 0, since it is a divisor
   }
   return fSign * merit.value;
}

/// The values with parameter k moved by some units, within its range. A whole number moves by at least 1.
std::vector<double> Search::Moved(std::vector<double> values, std::size_t k, double units) const
{
   const Parameter &parameter = fSpace[k];
   const double shift = units * (parameter.high - parameter.low) / kUnitsPerRange;
   if (parameter.scale == Scale::kLogarithmic)
      values[k] *= std::exp(units);
   else if (parameter.scale == Scale::kWhole)
      values[k] += std::copysign(std::ceil(std::abs(shift)), shift);
   else
      values[k] += shift;
   values[k] = std::clamp(values[k], parameter.low, parameter.high);
   return values;
}

void Search::Grid()
{
   double points = 1;
   for (const Parameter &parameter : fSpace)
      points *= parameter.steps;
   if (points > kMostGridPoints)
      throw InputError("The grid has ", points, " points, and at most ", kMostGridPoints,
                       " are supported. Give fewer steps, or search with Minuit.");
   for (std::size_t point = 0; point < points; ++point) {
      std::vector<double> values;
      std::size_t rest = point;
      for (const Parameter &parameter : fSpace) {
         const unsigned step = rest % parameter.steps;
         rest /= parameter.steps;
         const bool backwards = rest % 2 == 1; // on every other pass, so that the path through the grid has no jumps
         values.push_back(GridValue(parameter, backwards ? parameter.steps - 1 - step : step));
      }
      Loss(values);
   }
}

void Search::Minimise(const Minimiser &minimiser)
{
   std::vector<double> start;
   for (const Parameter &parameter : fSpace)
      start.push_back(parameter.start);
   Loss(start);

   StrideAlongEach();
   if (LooksFlat()) {
      const double before = BestLoss();
      ScanWholeRanges();
      if (BestLoss() < before - fResolution)
         StrideAlongEach();
   }
   Refine(minimiser);
   RefineWholeNumbers();
}

/// Strides from the best point for as long as that pays. Returns whether it did at all.
bool Search::Stride(std::size_t k, double direction)
{
   bool paid = false;
   while (true) {
      const double before = BestLoss();
      const double after = Loss(Moved(Best().values, k, direction * kStride));
      if (after > before - kWorthAStride * fResolution)
         return paid;
      paid = true;
   }
}

/// From the last parameter to the first: downwards or, if that does not pay, upwards.
void Search::StrideAlongEach()
{
   for (std::size_t k = fSpace.size(); k-- > 0;) {
      const bool paid = Stride(k, -1);
      if (!paid)
         Stride(k, 1);
   }
}

/// Whether all trials so far agree within a few errors.
bool Search::LooksFlat() const
{
   const auto [lowest, highest] = std::ranges::minmax(fHistory, {}, &Trial::merit);
   return highest.merit - lowest.merit < kFlat * fResolution;
}

/// Tries a few values across the range of each parameter that may be explored.
void Search::ScanWholeRanges()
{
   for (std::size_t k = 0; k < fSpace.size(); ++k) {
      if (!fSpace[k].explore)
         continue;
      Parameter coarse = fSpace[k];
      coarse.steps = 5;
      std::vector<double> values = Best().values;
      for (unsigned step = 0; step < coarse.steps; ++step) {
         values[k] = GridValue(coarse, step);
         Loss(values);
      }
   }
}

/// Gives the continuous parameters to the minimiser. It sees them in units from the best point, and the loss in errors
/// from the best loss.
void Search::Refine(const Minimiser &minimiser)
{
   Stats::Indices free;
   for (std::size_t k = 0; k < fSpace.size(); ++k)
      if (fSpace[k].scale != Scale::kWhole && fSpace[k].low < fSpace[k].high)
         free.push_back(k);
   if (free.empty())
      return;

   const std::vector<double> origin = Best().values;
   const double lossAtOrigin = BestLoss();
   const double error = fResolution;
   // Enough trials for a gradient and a line search. If they bring nothing, the function goes flat and Migrad stops.
   const std::size_t patience = 2 * free.size() + 3;
   std::size_t trialsAtLastGain = fHistory.size();
   double lossAtLastGain = lossAtOrigin;

   Minimisation job;
   job.variables = free.size();
   job.maxCalls = 20 + 15 * free.size();
   job.function = [&](const std::vector<double> &units) {
      const bool givenUp = fHistory.size() >= trialsAtLastGain + patience;
      const bool finite = std::ranges::all_of(units, [](double unit) { return std::isfinite(unit); });
      if (givenUp || !finite)
         return (BestLoss() - lossAtOrigin) / error;

      std::vector<double> values = origin;
      double wall = 0;
      for (std::size_t n = 0; n < free.size(); ++n) {
         values = Moved(values, free[n], std::clamp(units[n], -kReach, kReach));
         wall += std::pow(std::max(std::abs(units[n]) - kReach, 0.0), 2);
      }
      const double loss = Loss(values);
      if (loss < lossAtLastGain - kWorthRefining * error) {
         lossAtLastGain = loss;
         trialsAtLastGain = fHistory.size();
      }
      return (loss - lossAtOrigin) / error + wall;
   };
   minimiser(job);
}

/// A whole number is beyond the minimiser, and its strides may have passed over the best. So it takes short steps in
/// either direction, for as long as they find a better point.
void Search::RefineWholeNumbers()
{
   for (std::size_t k = 0; k < fSpace.size(); ++k) {
      if (fSpace[k].scale != Scale::kWhole)
         continue;
      for (const double direction : {-1, 1}) {
         bool improved = true;
         while (improved) {
            const std::size_t before = fBest;
            Loss(Moved(Best().values, k, direction * kStride / 3));
            improved = fBest != before;
         }
      }
   }
}

} // namespace HepMargin::Tuning
