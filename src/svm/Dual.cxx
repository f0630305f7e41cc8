#include "svm/Dual.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include <hwy/contrib/sort/vqsort.h>

namespace HepMargin::Svm {

namespace {

/// A whole number that sorts by `value`, and among near equals by `position`, which it carries in its lowest bits.
std::uint64_t Key(double value, std::size_t position, std::uint64_t mask)
{
   const auto bits = std::bit_cast<std::uint64_t>(value);
   const std::uint64_t ordered =
      bits ^ (static_cast<std::uint64_t>(static_cast<std::int64_t>(bits) >> 63) | 1ull << 63);
   return (ordered & ~mask) | position;
}

} // namespace

Dual::Dual(Problem problem) : fProblem(std::move(problem)), fBeta(fProblem.target.size()), fKinks(fBeta.size())
{
   for (std::size_t i = 0; i < fBeta.size(); ++i) {
      gradient.push_back(-fProblem.target[i]);
      Move(i, 0);
   }
}

void Dual::Move(int i, double beta)
{
   const double epsilon = fProblem.epsilon;
   beta = fBeta[i] = std::clamp(beta, fProblem.low[i], fProblem.high[i]);
   fKinks[i].above = beta < fProblem.high[i] ? (beta < 0 ? -epsilon : epsilon) : kInfinity;
   fKinks[i].below = beta > fProblem.low[i] ? (beta > 0 ? epsilon : -epsilon) : -kInfinity;
}

void Dual::SetBounds(std::vector<double> low, std::vector<double> high)
{
   fProblem.low = std::move(low);
   fProblem.high = std::move(high);
}

Bracket Dual::Scan(std::span<const int> events) const
{
   Bracket bracket;
   for (const int i : events) {
      bracket.rise = std::min(bracket.rise, Rise(i));
      bracket.fall = std::max(bracket.fall, Fall(i));
      bracket.free += IsFree(i);
   }
   return bracket;
}

std::vector<int> Dual::Select(std::span<const int> events, std::size_t size, std::span<const int> keep,
                              std::size_t most) const
{
   std::vector<char> taken(events.size());
   std::size_t left = size;
   std::ptrdiff_t kept = most;
   auto at = events.begin();
   for (const int i : keep)
      if (IsFree(i) && kept-- > 0) {
         at = std::find(at, events.end(), i);
         taken[at - events.begin()] = true;
         --left;
      }

   const std::uint64_t mask = std::bit_ceil(events.size()) - 1;
   std::vector<std::uint64_t> keys(events.size());
   const auto takeLowest = [&](std::size_t count, auto slope) {
      std::size_t candidates = 0;
      for (std::size_t n = 0; n < events.size(); ++n) {
         const double value = slope(events[n]);
         keys[candidates] = Key(value, n, mask);
         candidates += !taken[n] & (value < kInfinity);
      }
      if (count < candidates)
         hwy::VQSelect(keys.data(), candidates, count, hwy::SortAscending());
      for (std::size_t n = 0; n < std::min(count, candidates); ++n, --left)
         taken[keys[n] & mask] = true;
   };
   takeLowest(left / 2, [&](int i) { return Rise(i); });
   takeLowest(left, [&](int i) { return -Fall(i); });

   std::vector<int> chosen(size - left + 1);
   for (std::size_t n = 0, count = 0; n < events.size(); count += taken[n++])
      chosen[count] = events[n];
   chosen.pop_back();
   return chosen;
}

double Dual::Intercept(std::span<const int> events) const
{
   const Bracket bracket = Scan(events);
   if (bracket.free == 0)
      return -bracket.Middle();
   double sum = 0;
   for (const int i : events)
      if (IsFree(i))
         sum += Rise(i);
   return -sum / bracket.free;
}

} // namespace HepMargin::Svm
