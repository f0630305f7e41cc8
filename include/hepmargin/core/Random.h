#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

namespace HepMargin {

/// A one-to-one map of 64-bit numbers in which every input bit moves every output bit: SplitMix64's finaliser.
constexpr std::uint64_t Scramble(std::uint64_t bits)
{
   bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
   bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
   return bits ^ (bits >> 31);
}

/// Seeded random numbers (SplitMix64). Unlike <random>'s distributions, they are the same with every compiler.
class Random {
public:
   explicit Random(std::uint64_t seed) : fState(Scramble(seed)) {}

   std::uint64_t Bits()
   {
      fState += 0x9e3779b97f4a7c15;
      return Scramble(fState);
   }

   /// Uniform in [0, 1).
   double Uniform()
   {
      const auto top53Bits = static_cast<std::int64_t>(Bits() >> 11); // a signed number converts faster
      return static_cast<double>(top53Bits) * 0x1p-53;
   }

   /// Uniform among 0 ... count - 1, with a bias of count / 2⁶⁴.
   std::size_t Below(std::size_t count) { return Bits() % count; }

   /// A standard normal number, by the Box–Muller transform.
   double Normal()
   {
      const double radius = std::sqrt(-2 * std::log(1 - Uniform()));
      return radius * std::cos(2 * std::numbers::pi * Uniform());
   }

   /// The Fisher–Yates shuffle.
   template <class T>
   void Shuffle(std::vector<T> &items)
   {
      for (std::size_t left = items.size(); left > 1; --left)
         std::swap(items[left - 1], items[Below(left)]);
   }

private:
   std::uint64_t fState;
};

} // namespace HepMargin
