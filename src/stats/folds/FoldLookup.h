// Which folds' models score an event. Standalone classes hold this text too, so it is plain C++11.
//
// An event is known by its id, or else by its projection: two fixed linear combinations of its variables. That is
// matched within rounding, since two programs seldom compute an expression to the same last bit.
#ifndef HEPMARGIN_FOLD_LOOKUP_2
#define HEPMARGIN_FOLD_LOOKUP_2

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

namespace HepMargin {
namespace FoldLookup {

// How far each variable may be off, as a part of its size plus its spread: some thirty roundings of a float.
const double kTolerance = 2e-6;

// The events of a cross-validation. For each, `repeats` numbers in a row name the models that did not train on it.
struct Sample {
   int version;
   std::size_t variables, models, repeats;
   const double *factors; // two for each variable

   std::size_t points;
   const double *firstProjections; // in rising order
   const double *secondProjections;
   const int *modelsOfPoints;

   std::size_t idCount;
   const std::uint64_t *ids; // in rising order
   const int *modelsOfIds;
};

// A variable as TMVA has it: in single precision, and with the usual placeholder for NaN.
inline double Rounded(double x)
{
   if (std::isnan(x))
      return -999;
   const double size = std::abs(x);
   const bool fitsFloat = size >= std::numeric_limits<float>::min() && size <= std::numeric_limits<float>::max();
   return fitsFloat ? static_cast<float>(x) : x;
}

struct Projection {
   double first, second;
   double reach; // how far rounding may have moved either
};

inline Projection Project(const double *factors, const double *event, std::size_t variables)
{
   Projection projection = {0, 0, 0};
   for (std::size_t k = 0; k < variables; ++k) {
      const double x = Rounded(event[k]);
      projection.first += factors[2 * k] * x;
      projection.second += factors[2 * k + 1] * x;
      projection.reach += 2 * kTolerance * (1 + std::abs(factors[2 * k] * x));
   }
   return projection;
}

// SplitMix64's finaliser.
inline std::uint64_t Mix(std::uint64_t bits)
{
   bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
   bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
   return bits ^ (bits >> 31);
}

// Each salt gives an independent hash.
inline std::uint64_t Hash(std::uint64_t id, std::uint64_t salt)
{
   return Mix(id ^ Mix(Mix(salt) + 0x9e3779b97f4a7c15));
}

// The models of the nearest point within reach, or null.
inline const int *FindPoint(const Sample &sample, const Projection &event)
{
   double reach = event.reach; // which shrinks to each better point
   if (!std::isfinite(reach))
      return nullptr;
   const double *firsts = sample.firstProjections;
   const int *nearest = nullptr;
   std::size_t row = std::lower_bound(firsts, firsts + sample.points, event.first - reach) - firsts;
   for (; row < sample.points && reach > 0 && firsts[row] <= event.first + reach; ++row) {
      const double distance =
         std::max(std::abs(firsts[row] - event.first), std::abs(sample.secondProjections[row] - event.second));
      if (distance < reach) {
         reach = distance;
         nearest = sample.modelsOfPoints + row * sample.repeats;
      }
   }
   return nearest;
}

// The models of this id, or null.
inline const int *FindId(const Sample &sample, std::uint64_t id)
{
   const std::size_t row = std::lower_bound(sample.ids, sample.ids + sample.idCount, id) - sample.ids;
   if (row == sample.idCount || sample.ids[row] != id)
      return nullptr;
   return sample.modelsOfIds + row * sample.repeats;
}

// What stands in for the id of a new event: the slice of the first projection that it lies in. A slice is thin beside
// the spread of the events, and thick beside their rounding. Version 1 took the projection itself.
inline std::uint64_t Fingerprint(const Sample &sample, const Projection &event)
{
   const double slicesPerUnit = 256;
   const double slice = sample.version == 1 ? event.first : std::floor(event.first * slicesPerUnit + 0.5);
   std::uint64_t bits = 0;
   std::memcpy(&bits, &slice, sizeof bits);
   return bits;
}

// Lists the models whose responses are averaged: one fold of each repeat, or with `averageNew` all models for an event
// that was not in the sample. `id` may be null.
inline void Choose(const Sample &sample, const double *event, const std::uint64_t *id, bool averageNew,
                   std::vector<int> &chosen)
{
   const Projection projection = id ? Projection() : Project(sample.factors, event, sample.variables);
   const int *heldOutBy = id ? FindId(sample, *id) : FindPoint(sample, projection);
   chosen.clear();
   if (heldOutBy) {
      chosen.assign(heldOutBy, heldOutBy + sample.repeats);
   } else if (averageNew) {
      for (std::size_t model = 0; model < sample.models; ++model)
         chosen.push_back(static_cast<int>(model));
   } else {
      const std::uint64_t key = id ? *id : Fingerprint(sample, projection);
      const std::size_t repeats = sample.version == 1 ? 1 : sample.repeats; // version 1 took one of all models
      const std::size_t folds = sample.models / repeats;
      for (std::size_t repeat = 0; repeat < repeats; ++repeat)
         chosen.push_back(static_cast<int>(repeat * folds + Hash(key, repeat) % folds));
   }
}

} // namespace FoldLookup
} // namespace HepMargin

#endif
