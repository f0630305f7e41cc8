#include "hepmargin/core/Threads.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

using HepMargin::Team;

TEST_CASE("a team runs every index once, job after job")
{
   Team team(3);
   std::vector<int> visits(1001);
   for (int job = 0; job < 200; ++job)
      team.ForRanges(visits.size(), 1 + job, [&](std::size_t begin, std::size_t end) {
         for (std::size_t i = begin; i < end; ++i)
            ++visits[i];
      });
   CHECK(std::ranges::count(visits, 200) == 1001);
}

TEST_CASE("a task's exception reaches the caller, and the team goes on working")
{
   Team team(2);
   CHECK_THROWS_WITH(team.ForEach(8, [](std::size_t) { throw std::runtime_error("from a task"); }), "from a task");
   CHECK_NOTHROW(team.ForEach(8, [](std::size_t) {}));
}
