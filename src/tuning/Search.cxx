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

// Gains are in errors of the figure of merit.
constexpr double kWorthAStride = 0.1;
constexpr double kWorthRefining = 0.03;
constexpr double kFlat = 3;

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
      const auto &[name, low, high, start, scale, steps, explore] = parameter;
      if (!(low <= high && std::isfinite(high - low)) || (scale == Scale::kLogarithmic && low <= 0) || steps < 1)
         throw InputError("The range of ", name, " is ", low, " to ", high, " in ", steps,
                          " steps. Give finite ends in rising order, both positive for a logarithmic search.");
      if (scale == Scale::kWhole && (low != std::floor(low) || high != std::floor(high)))
         throw InputError("The range of ", name, " is ", low, " to ", high, ". Give whole numbers.");
      const double middle = scale == Scale::kLogarithmic ? std::sqrt(low * high) : (low + high) / 2;
      parameter.start = std::isnan(start) ? middle : std::clamp(start, low, high);
      if (scale == Scale::kWhole)
         parameter.start = std::round(parameter.start);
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
      fResolution = std::max({merit.error, 1e-4 * std::abs(merit.value), 1e-100});
   }
   return fSign * merit.value;
}

std::vector<double> Search::Moved(std::vector<double> values, std::size_t k, double units) const
{
   const Parameter &parameter = fSpace[k];
   const double shift = units * (parameter.high - parameter.low) / kUnitsPerRange;
   if (parameter.scale == Scale::kLogarithmic)
      values[k] *= std::exp(units);
   else
      values[k] += parameter.scale == Scale::kWhole ? std::copysign(std::ceil(std::abs(shift)), shift) : shift;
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
         values.push_back(GridValue(parameter, rest % 2 ? parameter.steps - 1 - step : step));
      }
      Loss(values);
   }
}

/// Strides from the best point for as long as that pays. Returns whether it did at all.
bool Search::Stride(std::size_t k, double direction)
{
   for (bool paid = false;; paid = true) {
      const double before = BestLoss();
      if (Loss(Moved(Best().values, k, direction * kStride)) > before - kWorthAStride * fResolution)
         return paid;
   }
}

void Search::Minimise(const Minimiser &minimiser)
{
   std::vector<double> start;
   for (const Parameter &parameter : fSpace)
      start.push_back(parameter.start);
   Loss(start);
   const auto strides = [&] {
      for (std::size_t k = fSpace.size(); k-- > 0;)
         if (!Stride(k, -1))
            Stride(k, 1);
   };
   strides();

   const double worst = std::ranges::max(fHistory, {}, [&](const Trial &trial) { return fSign * trial.merit; }).merit;
   if (std::abs(worst - Best().merit) < kFlat * fResolution) {
      const double before = BestLoss();
      for (std::size_t k = 0; k < fSpace.size(); ++k) {
         std::vector<double> values = Best().values;
         Parameter coarse = fSpace[k];
         coarse.steps = 5;
         for (unsigned step = 0; coarse.explore && step < coarse.steps; ++step) {
            values[k] = GridValue(coarse, step);
            Loss(values);
         }
      }
      if (BestLoss() < before - fResolution)
         strides();
   }
   Refine(minimiser);

   // A whole number is beyond the minimiser, and its strides may have passed over the best.
   for (std::size_t k = 0; k < fSpace.size(); ++k)
      for (const double direction : {-1, 1})
         for (std::size_t from = -1; fSpace[k].scale == Scale::kWhole && std::exchange(from, fBest) != fBest;)
            Loss(Moved(Best().values, k, direction * kStride / 3));
}

void Search::Refine(const Minimiser &minimiser)
{
   Stats::Indices free;
   for (std::size_t k = 0; k < fSpace.size(); ++k)
      if (fSpace[k].scale != Scale::kWhole && fSpace[k].low < fSpace[k].high)
         free.push_back(k);
   if (free.empty())
      return;

   const std::vector<double> origin = Best().values;
   const double zero = BestLoss(), unit = fResolution;
   // Enough trials for a gradient and a line search. If they bring nothing, the function goes flat and Migrad stops.
   const std::size_t patience = 2 * free.size() + 3;
   std::size_t lastGain = fHistory.size();
   double atLastGain = zero;

   Minimisation job;
   job.variables = free.size();
   job.maxCalls = 20 + 15 * free.size();
   job.function = [&](const std::vector<double> &units) {
      if (fHistory.size() >= lastGain + patience ||
          !std::ranges::all_of(units, [](double u) { return std::isfinite(u); }))
         return (BestLoss() - zero) / unit;
      // A line search may leap far, to where a fit is slow. Beyond a reach it meets a wall that costs no fit.
      constexpr double kReach = 4;
      std::vector<double> values = origin;
      double wall = 0;
      for (std::size_t n = 0; n < free.size(); ++n) {
         values = Moved(values, free[n], std::clamp(units[n], -kReach, kReach));
         wall += std::pow(std::max(std::abs(units[n]) - kReach, 0.0), 2);
      }
      const double loss = Loss(values);
      if (loss < atLastGain - kWorthRefining * unit) {
         atLastGain = loss;
         lastGain = fHistory.size();
      }
      return (loss - zero) / unit + wall;
   };
   minimiser(job);
}

} // namespace HepMargin::Tuning
