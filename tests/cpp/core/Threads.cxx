#include "hepmargin/core/Threads.h"

#include "hepmargin/core/Files.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <vector>

#include <unistd.h>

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

TEST_CASE("a container's quota counts in whole cores")
{
   const auto cores = [](std::initializer_list<std::pair<std::string, std::string>> files) {
      const std::string folder = std::filesystem::temp_directory_path() / ("quota" + std::to_string(getpid()));
      for (const auto &[name, text] : files)
         HepMargin::WriteAtomically(folder + name, text);
      const unsigned found = HepMargin::CoresOfQuota(folder);
      std::filesystem::remove_all(folder);
      return found;
   };
   CHECK(cores({{"/cpu.max", "250000 100000\n"}}) == 3);
   CHECK(cores({{"/cpu/cpu.cfs_quota_us", "50000\n"}, {"/cpu/cpu.cfs_period_us", "100000\n"}}) == 1);
   CHECK(cores({{"/cpu.max", "max 100000\n"}}) > 1024);
   CHECK(cores({{"/cpu/cpu.cfs_quota_us", "-1\n"}, {"/cpu/cpu.cfs_period_us", "100000\n"}}) > 1024);
   CHECK(cores({}) > 1024);
}
