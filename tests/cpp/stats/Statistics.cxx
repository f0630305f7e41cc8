#include "hepmargin/tmva/Statistics.h"
#include "hepmargin/core/Random.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

using namespace HepMargin;

namespace {

/// Two unit Gaussians, `distance` apart, with rounded scores so that some tie.
Stats::ScoredEvents Draw(std::size_t size, double distance, Random &random)
{
   Stats::ScoredEvents events;
   for (std::size_t i = 0; i < size; ++i) {
      events.truth.push_back(i % 2);
      events.score.push_back(std::round(50 * (random.Normal() + distance * (i % 2))) / 50);
      events.weight.push_back(1.1 * random.Uniform() - 0.1);
   }
   return events;
}

} // namespace

TEST_CASE("the AUC is the weighted share of pairs in the right order")
{
   Random random(1);
   const auto [truth, score, weight] = Draw(501, 1, random);
   double right = 0, all = 0;
   for (std::size_t s = 1; s < truth.size(); s += 2)
      for (std::size_t b = 0; b < truth.size(); b += 2) {
         if (score[s] > score[b])
            right += weight[s] * weight[b];
         else if (score[s] == score[b])
            right += weight[s] * weight[b] / 2;
         all += weight[s] * weight[b];
      }
   CHECK(Stats::RocAuc(truth, score, weight).value == doctest::Approx(right / all).epsilon(1e-12));
}

TEST_CASE("the tests tell an overtrained classifier from a sound one")
{
   Random random(2);
   const auto train = Draw(3000, 2, random), same = Draw(2500, 2, random), worse = Draw(2500, 1, random);
   CHECK(Stats::TestGeneralisation(train, same, 0.999).generalised);
   CHECK(!Stats::TestGeneralisation(train, worse, 0.999).generalised);
   CHECK(!Stats::TestGeneralisation(train, worse, 0.999, true).generalised);
   CHECK(Stats::CompareClassifiers(same.truth, same.score, worse.score, same.weight).difference.value > 0);
}

TEST_CASE("every way of splitting puts each event on one side, and equal ids on the same")
{
   Random random(3);
   const auto events = Draw(24, 1, random);
   std::vector<std::uint64_t> ids;
   for (std::size_t i = 0; i < 24; ++i)
      ids.push_back(~std::uint64_t{0} - i / 2);
   for (const auto &splits :
        {Stats::Splits::KFold(events.truth, 3, 1, ids, 2), Stats::Splits::LeaveOut(events.truth, 2, ids),
         Stats::Splits::HoldOut(events.truth, 0.5, 1, ids)})
      for (std::size_t index = 0; index < splits.Count(); ++index) {
         const auto [train, test] = splits.At(index);
         for (std::size_t i = 0; i < 24; ++i) {
            CHECK(std::ranges::count(train, i) + std::ranges::count(test, i) == 1);
            CHECK(std::ranges::count(test, i) == std::ranges::count(test, i ^ 1));
         }
      }
}
