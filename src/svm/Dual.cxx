#include "svm/Dual.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>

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

std::vector<int> Dual::SelectWithFree(std::span<const int> events, std::size_t size) const
{
   std::vector<std::uint8_t> taken(events.size());
   std::ranges::transform(events, taken.begin(),
                          [kinks = fKinks.data()](int i) { return kinks[i].above == kinks[i].below; });
   return FillUp(events, size, std::move(taken));
}

std::vector<int> Dual::SelectAfter(std::span<const int> events, std::size_t size, std::span<const int> last) const
{
   std::vector<std::uint8_t> taken(events.size());
   for (std::size_t kept = 0; const int i : last)
      if (IsFree(i) && kept++ < size / 2)
         taken[std::ranges::lower_bound(events, i) - events.begin()] = true;
   return FillUp(events, size, std::move(taken));
}

std::vector<int> Dual::FillUp(std::span<const int> events, std::size_t size, std::vector<std::uint8_t> taken) const
{
   // The lowest slopes to rise and the highest to fall are the lowest of these keys.
   const std::uint64_t mask = std::bit_ceil(events.size()) - 1;
   const auto storage = std::make_unique_for_overwrite<std::uint64_t[]>(2 * events.size());
   std::uint64_t *rising = storage.get(), *falling = rising + events.size();
   std::size_t left = size - std::ranges::count(taken, 1), risers = 0, fallers = 0;
   for (std::size_t n = 0; n < events.size(); ++n) {
      const double rise = Rise(events[n]), fall = Fall(events[n]);
      const bool open = !taken[n];
      rising[risers] = Key(rise, n, mask);
      falling[fallers] = Key(-fall, n, mask);
      risers += open & (rise < kInfinity);
      fallers += open & (fall > -kInfinity);
   }
   const auto takeLowest = [&](std::uint64_t *keys, std::size_t candidates, std::size_t count) {
      if (count < candidates)
         hwy::VQSelect(keys, candidates, count, hwy::SortAscending());
      for (std::size_t n = 0; n < std::min(count, candidates); ++n)
         left -= !std::exchange(taken[keys[n] & mask], true);
   };
   takeLowest(rising, risers, std::max(left / 2, left - std::min(left, fallers)));
   takeLowest(falling, fallers, left);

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
