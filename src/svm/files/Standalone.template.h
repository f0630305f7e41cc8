// A support vector machine from hepmargin. It needs the C++11 standard library and nothing else.
//
//    std::vector<std::string> variables = {...};    // as in the training, in order
//    ReadNAME reader(variables);
//    double response = reader.GetMvaValue(values);  // or GetMulticlassValues, GetRegressionValues

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/IClassifierReader.h"

namespace ReadNAMEModel {

// One output of a step of VarTransform: a linear form, then perhaps a cumulative distribution, then perhaps the inverse
// of the Gaussian one. Its terms are in mapInputs and mapFactors, and its bins in cumulatives.
struct Map {
   int step, output, gaussian, normalises;
   std::size_t firstTerm, terms, firstBin, bins;
   double constant, origin, low, high;
};

// How a variable becomes a feature. Where it is missing, the feature is `fill`, and an extra one is `flag`.
struct Scaling {
   double centre, factor, pivot, width, fill, flag;
   double lowest, highest;            // the range of the training, into which a value is moved
   double missingBelow, missingAbove; // beyond these lie the variable's own placeholders
};

// The powers of the four basic kernels in one term of the kernel.
struct Term {
   int linear, polynomial, rbf, multiGauss;
};

// A decision function and its sigmoid. Its terms are in support and coefficients.
struct Machine {
   std::size_t first, count;
   double intercept, slope, offset;
};

// The model's numbers. Every array ends with a spare element, so that none is empty.
// DEFINITIONS

inline double Clamp(double x, double low, double high)
{
   return std::min(std::max(x, low), high);
}

inline bool IsMissing(double x)
{
   if (std::isnan(x))
      return true;
   return hasPlaceholder && (x == placeholder || x == static_cast<float>(placeholder));
}

inline bool IsOfVariable(const Map &map)
{
   return map.output < static_cast<int>(nVariables);
}

inline double LinearForm(const Map &map, const std::vector<double> &columns)
{
   double sum = map.constant;
   for (std::size_t n = map.firstTerm; n < map.firstTerm + map.terms; ++n) {
      const double input = columns[mapInputs[n]];
      if (map.normalises) // TMVA does this in single precision
         sum += static_cast<float>(mapFactors[n] * static_cast<float>(input - map.origin));
      else
         sum += mapFactors[n] * input;
   }
   return sum;
}

inline double Cumulative(const Map &map, double x)
{
   const double position = (x - map.low) / (map.high - map.low) * map.bins - 0.5;
   const std::size_t bin = static_cast<std::size_t>(std::min(std::max(0.0, position), map.bins - 2.0));
   const double *shares = cumulatives + map.firstBin + bin;
   return shares[0] + (position - bin) * (shares[1] - shares[0]);
}

// The inverse of Cumulative, by bisection.
inline double Quantile(const Map &map, double share)
{
   double below = map.low, above = map.high;
   for (int halving = 0; halving < 40; ++halving) {
      const double middle = (below + above) / 2;
      if (Cumulative(map, middle) < share)
         below = middle;
      else
         above = middle;
   }
   return below;
}

// By bisection.
inline double InverseErf(double y)
{
   double z = 0;
   for (double step = 4; step > 1e-12; step /= 2)
      z += std::erf(z) < y ? step : -step;
   return z;
}

// The limits are those of TMVA.
inline double Apply(const Map &map, const std::vector<double> &columns)
{
   const double x = LinearForm(map, columns);
   if (map.bins == 0)
      return x;
   const double share = Cumulative(map, x);
   if (!map.gaussian)
      return Clamp(share, 1e-9, 1 - 1e-9);
   return std::sqrt(2.0) * InverseErf(Clamp(2 * share - 1, -0.99999999, 0.99999999));
}

inline double Invert(const Map &map, double value)
{
   if (map.bins > 0) {
      const double share = map.gaussian ? std::erfc(-value / std::sqrt(2.0)) / 2 : value;
      value = Quantile(map, share);
   }
   const double factor = mapFactors[map.firstTerm];
   if (factor == 0)
      return map.origin;
   return map.origin + (value - map.constant) / factor;
}

// The variables after VarTransform.
inline std::vector<double> Transformed(std::vector<double> x)
{
   for (double &value : x)
      if (std::isnan(value))
         value = placeholder;
   std::vector<double> beforeStep;
   int step = -1;
   for (const Map *map = maps; map != maps + nMaps; ++map) {
      if (map->step != step) {
         step = map->step;
         beforeStep = x;
      }
      if (IsOfVariable(*map))
         x[map->output] = static_cast<float>(Apply(*map, beforeStep));
   }
   return x;
}

inline double Scaled(const Scaling &scaling, double x)
{
   x = Clamp(x, scaling.lowest, scaling.highest);
   if (scaling.width > 0)
      x = std::asinh((x - scaling.pivot) / scaling.width);
   return (x - scaling.centre) * scaling.factor;
}

// Refuses to go on once most events have lain outside the range of the training in one variable, as they do if it has
// another unit.
class RangeMonitor {
public:
   RangeMonitor() : fEvents(0), fOutside(nVariables) {}

   void AddEvent() { ++fEvents; }

   void AddValue(std::size_t k, double x)
   {
      const Scaling &scaling = scalings[k];
      const double rounding = std::numeric_limits<float>::epsilon() * std::abs(x);
      const bool isOutside = x + rounding < scaling.lowest || x - rounding > scaling.highest;
      if (!isOutside || scaling.factor == 0)
         return;
      const std::size_t outside = ++fOutside[k];
      if (fEvents >= eventsToJudge && 2 * outside > fEvents)
         throw std::invalid_argument(std::string("ReadNAME: in most events, ") + variables[k] +
                                     " lies outside the range of the training. Check its unit, or call AllowOutside");
   }

private:
   std::atomic<std::size_t> fEvents;
   std::vector<std::atomic<std::size_t>> fOutside;
};

// What the kernel sees: one feature for each variable, and then the flags. There may be no monitor.
inline std::vector<double> Features(const std::vector<double> &event, RangeMonitor *monitor)
{
   if (event.size() != nVariables)
      throw std::invalid_argument("ReadNAME: the event has the wrong number of variables");
   for (std::size_t k = 0; k < nVariables; ++k)
      if (std::isinf(event[k]))
         throw std::invalid_argument(std::string("ReadNAME: infinite value of ") + variables[k]);

   if (monitor)
      monitor->AddEvent();
   std::vector<double> x = Transformed(event);
   for (std::size_t k = 0; k < nVariables; ++k) {
      const Scaling &scaling = scalings[k];
      const bool isPlaceholder = x[k] < scaling.missingBelow || x[k] > scaling.missingAbove;
      const bool missing = IsMissing(event[k]) || IsMissing(x[k]) || isPlaceholder;
      if (monitor && !missing)
         monitor->AddValue(k, x[k]);
      x[k] = missing ? scaling.fill : Scaled(scaling, x[k]);
      if (scaling.flag > 0)
         x.push_back(missing ? scaling.flag : 0);
   }
   return x;
}

inline double Kernel(const double *x, const double *y)
{
   double dot = 0, square = 0, weightedSquare = 0;
   for (std::size_t k = 0; k < nFeatures; ++k) {
      const double difference = x[k] - y[k];
      dot += x[k] * y[k];
      square += difference * difference;
      weightedSquare += gammas[k] * difference * difference;
   }
   double kernel = 0;
   for (const Term *term = terms; term != terms + nTerms; ++term) {
      double value = 1;
      if (term->rbf > 0 || term->multiGauss > 0)
         value = std::exp(-term->rbf * rbfGamma * square - term->multiGauss * weightedSquare);
      for (int n = 0; n < term->linear; ++n)
         value *= dot;
      for (int n = 0; n < term->polynomial; ++n)
         value *= dot + theta;
      kernel += value;
   }
   return kernel;
}

// Each machine's log-odds, or its target before VarTransform is undone.
inline std::vector<double> Outputs(const std::vector<double> &event, RangeMonitor *monitor)
{
   const std::vector<double> x = Features(event, monitor);
   std::vector<double> outputs;
   for (const Machine *machine = machines; machine != machines + nMachines; ++machine) {
      double decision = machine->intercept;
      for (std::size_t n = machine->first; n < machine->first + machine->count; ++n)
         decision += coefficients[n] * Kernel(x.data(), supportVectors + support[n] * nFeatures);
      outputs.push_back(machine->slope * decision + machine->offset);
   }
   return outputs;
}

// Pairwise coupling: 1/p(a) is the sum of p(b)/p(a) over b, and each pair's machine gives one of those odds.
inline std::vector<double> Probabilities(const std::vector<double> &logits)
{
   std::vector<double> inverses(nClasses, 1.0);
   std::size_t pair = 0;
   for (std::size_t a = 0; a != nClasses; ++a)
      for (std::size_t b = a + 1; b != nClasses; ++b) {
         const double odds = std::exp(Clamp(logits[pair], -80, 80));
         inverses[a] += odds;
         inverses[b] += 1 / odds;
         ++pair;
      }
   std::vector<double> probabilities;
   double total = 0;
   for (const double inverse : inverses) {
      probabilities.push_back(1 / inverse);
      total += probabilities.back();
   }
   for (double &probability : probabilities)
      probability /= total;
   return probabilities;
}

// Undoes VarTransform, from its last step to its first.
inline std::vector<double> Restored(std::vector<double> targets)
{
   for (std::size_t left = nMaps; left > 0; --left) {
      const Map &map = maps[left - 1];
      if (IsOfVariable(map))
         continue;
      double &target = targets[map.output - nVariables];
      target = Invert(map, target);
   }
   return targets;
}

} // namespace ReadNAMEModel

class ReadNAME : public IClassifierReader {
public:
   ReadNAME(const std::vector<std::string> &names) : fMonitor(new ReadNAMEModel::RangeMonitor)
   {
      using namespace ReadNAMEModel;
      fStatusIsClean = names == std::vector<std::string>(variables, variables + nVariables);
   }

   // Scores events at the edge of the training's range, even if most lie outside it.
   void AllowOutside() { fMonitor.reset(); }

   // The probability of signal, or the first of several responses.
   double GetMvaValue(const std::vector<double> &event) const override
   {
      if (ReadNAMEModel::nClasses == 0)
         return GetRegressionValues(event)[0];
      const std::size_t wanted = ReadNAMEModel::nClasses == 2 ? 1 : 0; // of two classes, the second is the signal
      return GetMulticlassValues(event)[wanted];
   }

   std::vector<double> GetMulticlassValues(const std::vector<double> &event) const
   {
      return ReadNAMEModel::Probabilities(CheckedOutputs(event));
   }

   std::vector<double> GetRegressionValues(const std::vector<double> &event) const
   {
      return ReadNAMEModel::Restored(CheckedOutputs(event));
   }

private:
   std::vector<double> CheckedOutputs(const std::vector<double> &event) const
   {
      if (!fStatusIsClean)
         throw std::invalid_argument("ReadNAME: the variables are not those of the training, in their order");
      return ReadNAMEModel::Outputs(event, fMonitor.get());
   }

   std::shared_ptr<ReadNAMEModel::RangeMonitor> fMonitor;
};
