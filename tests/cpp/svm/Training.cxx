#include "hepmargin/svm/Training.h"
#include "hepmargin/core/Random.h"
#include "svm/sample/NegativeWeights.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <new>
#include <numeric>
#include <thread>

using namespace HepMargin;

namespace {

std::atomic<long> allocations = 0;

struct Clouds {
   Table events{2000, 3};
   std::vector<int> labels;

   Clouds()
   {
      Random random(1);
      for (std::size_t i = 0; i < events.Rows(); ++i) {
         labels.push_back(i % 2);
         for (double &x : events[i])
            x = random.Normal() + labels[i];
      }
   }

   Svm::Sample View() const { return {events, {"a", "b", "c"}, {}, {"background", "signal"}, labels, {}}; }
};

} // namespace

[[gnu::noinline]] void *operator new(std::size_t size, const std::nothrow_t &) noexcept
{
   ++allocations;
   return std::malloc(std::max<std::size_t>(size, 1));
}

[[gnu::noinline]] void *operator new(std::size_t size)
{
   if (void *memory = operator new(size, std::nothrow))
      return memory;
   throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void *memory) noexcept
{
   std::free(memory);
}

[[gnu::noinline]] void operator delete(void *memory, std::size_t) noexcept
{
   std::free(memory);
}

TEST_CASE("two events give the closed form")
{
   // With K = exp(−4 gamma) between them, both coefficients have the size 1 / (1 − K).
   const double events[] = {-1, 1};
   const int labels[] = {0, 1};
   Svm::Options options;
   options.cost = 10;
   options.gamma = 0.25;
   const Svm::Fit fit = Svm::Train(Svm::Sample{{events, 2, 1}, {"x"}, {}, {"b", "s"}, labels, {}}, options);
   const Svm::Machine &machine = fit.model.Data().machines[0];
   CHECK(machine.coefficients[0] == doctest::Approx(-1 / (1 - std::exp(-1))));
   CHECK(machine.coefficients[1] == doctest::Approx(1 / (1 - std::exp(-1))));
   CHECK(machine.intercept == doctest::Approx(0));
}

TEST_CASE("one model serves several threads, and allocates nothing per event")
{
   const Clouds clouds;
   const Svm::Model model = Svm::Train(clouds.View(), {}).model;
   const Table expected = model.Response(clouds.events);
   const auto respondToAll = [&](std::vector<double> &responses) {
      for (std::size_t i = 0; i < responses.size(); ++i)
         model.Response(clouds.events[i], {&responses[i], 1});
   };
   std::vector<double> here(expected.Rows()), there = here;
   {
      const std::jthread other(respondToAll, std::ref(there));
      respondToAll(here);
   }
   CHECK(std::ranges::equal(here, expected.Values()));
   CHECK(there == here);

   const long before = allocations;
   respondToAll(here);
   CHECK(allocations == before);
}

TEST_CASE("a warm start from the solution needs almost no steps")
{
   const Clouds clouds;
   Svm::WarmStart start;
   const Svm::Control control{false, &start, {}};
   const Svm::Status cold = Svm::Train(clouds.View(), {}, control).model.FitStatus();
   const Svm::Status warm = Svm::Train(clouds.View(), {}, control).model.FitStatus();
   CHECK(warm.converged);
   CHECK(10 * warm.steps < cold.steps);
}

TEST_CASE("a negative weight is taken from the nearest events first")
{
   const double positions[] = {0, 1, 2.5, 3, 10};
   std::vector<double> weights = {2, 2, -3.5, 2, 2};
   Svm::CancelNegativeWeights({positions, 5, 1}, weights);
   CHECK(weights == std::vector<double>{2, 0.5, 0, 0, 2});
}

TEST_CASE("cancelling keeps the total, also across cells")
{
   Random random(2);
   Table positions(20'000, 2);
   std::vector<double> weights;
   for (std::size_t i = 0; i < positions.Rows(); ++i) {
      std::ranges::generate(positions[i], [&] { return random.Normal(); });
      weights.push_back(positions[i][0] > 0.5 ? -random.Uniform() : random.Uniform());
   }
   const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
   Svm::CancelNegativeWeights(positions, weights);
   CHECK(std::ranges::min(weights) == 0);
   CHECK(std::accumulate(weights.begin(), weights.end(), 0.0) == doctest::Approx(total));
}
