#include "hepmargin/stats/Splits.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Random.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace HepMargin::Stats {

namespace {

/// The events of each class.
class Classes {
public:
   Classes(Values classes, EventIds ids)
   {
      CheckValues(classes, classes.size(), "labels");
      if (!ids.empty() && ids.size() != classes.size())
         throw InputError("There are ", ids.size(), " event ids for ", classes.size(), " events. Give one per event.");
      for (std::size_t i = 0; i < classes.size(); ++i)
         members[classes[i]].push_back(i);
   }

   /// What a message calls the events of a class.
   std::string Name(double label) const
   {
      if (members.size() == 1)
         return "events";
      if (members.size() == 2)
         return label == members.rbegin()->first ? "signal events" : "background events";
      return Text("events of class ", label);
   }

   void Require(std::size_t fewest, const std::string &purpose) const
   {
      for (auto entry = members.rbegin(); entry != members.rend(); ++entry)
         if (entry->second.size() < fewest)
            throw InputError("There are only ", entry->second.size(), " ", Name(entry->first), " for ", purpose,
                             ". At least ", fewest, " are needed: give more events, or ask for fewer parts.");
   }

   std::map<double, Indices> members;
};

std::uint64_t Hash(std::uint64_t id, std::uint64_t deal)
{
   return Scramble(id ^ Random(deal).Bits());
}

/// The part of each event, like cards dealt around a table one class after another.
std::vector<int> Deal(Classes &classes, std::size_t events, unsigned parts, Random &random, EventIds ids,
                      std::uint64_t deal)
{
   std::vector<int> part(events);
   if (!ids.empty()) {
      std::ranges::transform(ids, part.begin(), [&](std::uint64_t id) { return FoldOfId(id, parts, deal); });
      return part;
   }
   std::size_t dealt = 0;
   for (auto &[label, members] : classes.members) {
      random.Shuffle(members);
      for (const std::size_t event : members)
         part[event] = dealt++ % parts;
   }
   return part;
}

} // namespace

int FoldOfId(std::uint64_t id, unsigned folds, std::uint64_t deal)
{
   if (folds == 0)
      throw InputError("The number of folds is 0. Give at least 2.");
   return Hash(id, deal) % folds;
}

Splits Splits::KFold(Values classes, unsigned folds, std::uint64_t seed, EventIds ids, unsigned repeats,
                     std::uint64_t firstDeal)
{
   Classes sorted(classes, ids);
   if (folds < 2 || repeats < 1)
      throw InputError("Cross-validation with ", folds, " folds and ", repeats,
                       " repeats is not possible. Give at least 2 folds and 1 repeat.");
   sorted.Require(folds, Text(folds, " folds"));
   Splits splits(Kind::kFolds, std::size_t{folds} * repeats);
   if (splits.fCount > kMostSplits)
      throw InputError("That makes ", splits.fCount, " fits, and at most ", kMostSplits, " are supported.");
   Random random(seed);
   for (unsigned repeat = 0; repeat < repeats; ++repeat)
      splits.fDeals.push_back(Deal(sorted, classes.size(), folds, random, ids, firstDeal + repeat));
   splits.CheckTraining(classes);
   return splits;
}

Splits Splits::HoldOut(Values classes, double testFraction, std::uint64_t seed, EventIds ids, std::uint64_t deal)
{
   Classes sorted(classes, ids);
   if (!(testFraction > 0 && testFraction < 1))
      throw InputError("The test fraction is ", testFraction, ". Give a number between 0 and 1.");
   sorted.Require(2, "a training and a test sample");
   Splits splits(Kind::kFolds, 1);
   auto &part = splits.fDeals.emplace_back(classes.size(), -1);
   Random random(seed);
   for (auto &[label, members] : sorted.members) {
      random.Shuffle(members);
      const auto tested = std::clamp<std::size_t>(std::llround(testFraction * members.size()), 1, members.size() - 1);
      for (std::size_t i = 0; i < members.size(); ++i)
         if (ids.empty() ? i < tested : Hash(ids[members[i]], deal) * 0x1p-64 < testFraction)
            part[members[i]] = 0;
   }
   splits.CheckTraining(classes);
   return splits;
}

Splits Splits::LeaveOut(Values classes, unsigned p, EventIds ids)
{
   const Classes sorted(classes, ids);
   if (p < 1)
      throw InputError("Leave-p-out with p = 0 holds nothing out. Give at least 1.");
   sorted.Require(std::size_t{p} + 1, Text("leave-", p, "-out"));

   std::vector<int> part(classes.size());
   std::map<std::uint64_t, int> partOf;
   for (std::size_t i = 0; i < part.size(); ++i)
      part[i] = partOf.try_emplace(ids.empty() ? i : ids[i], partOf.size()).first->second;
   const int parts = partOf.size(), held = p;
   if (parts <= held)
      throw InputError("There are only ", parts, " different event ids for leave-", p, "-out. Give a smaller p.");
   double count = 1;
   for (int i = 0; i < std::min(held, parts - held); ++i)
      count = count * (parts - i) / (i + 1);
   if (count > kMostSplits || count * held > 100.0 * kMostSplits)
      throw InputError("Leave-", p, "-out of ", parts, " events makes ", count, " fits, and at most ", kMostSplits,
                       " are supported. Use repeated k-fold.");

   Splits splits(Kind::kLeaveOut, std::llround(count));
   splits.fDeals.push_back(std::move(part));
   std::vector<int> chosen(p);
   std::iota(chosen.begin(), chosen.end(), 0);
   for (int last = 0; last >= 0;) {
      splits.fLeftOut.insert(splits.fLeftOut.end(), chosen.begin(), chosen.end());
      for (last = held - 1; last >= 0 && chosen[last] == parts - held + last;)
         --last;
      if (last >= 0)
         std::iota(chosen.begin() + last, chosen.end(), chosen[last] + 1);
   }
   if (!ids.empty())
      splits.CheckTraining(classes);
   return splits;
}

Splits Splits::Given(Values classes, std::span<const int> fold)
{
   CheckValues(classes, classes.size(), "labels");
   if (fold.size() != classes.size())
      throw InputError("There are ", fold.size(), " fold numbers for ", classes.size(), " events. Give one per event.");
   const auto [lowest, highest] = std::ranges::minmax(fold);
   if (lowest < 0 || highest < 1 || static_cast<std::size_t>(highest) >= kMostSplits)
      throw InputError("The fold numbers run from ", lowest, " to ", highest, ". Number at least two folds from 0.");
   if (const std::size_t used = std::set(fold.begin(), fold.end()).size(); used != highest + 1u)
      throw InputError("There are ", used, " folds, with numbers up to ", highest,
                       ". Number them from 0, with no gap.");
   Splits splits(Kind::kFolds, highest + 1);
   splits.fDeals.emplace_back(fold.begin(), fold.end());
   splits.CheckTraining(classes);
   return splits;
}

Splits Splits::Jackknife(Values classes, unsigned strata, std::uint64_t seed, EventIds ids)
{
   Classes sorted(classes, ids);
   if (strata < 2 || strata > kMostSplits)
      throw InputError("The number of strata is ", strata, ". Give between 2 and ", kMostSplits, ".");
   sorted.Require(2 * strata, Text("two halves of ", strata, " strata"));
   Splits splits(Kind::kJackknife, strata);
   Random random(seed);
   splits.fDeals.push_back(Deal(sorted, classes.size(), 2 * strata, random, ids, 0));
   splits.CheckTraining(classes);
   return splits;
}

void Splits::CheckTraining(Values classes) const
{
   const Classes sorted(classes, {});
   for (std::size_t index = 0; index < fCount; ++index) {
      const Split split = At(index);
      if (split.test.empty())
         throw InputError("No event lies in fold ", index, ". Give more events or different ids, or fewer folds.");
      for (const auto &[label, members] : sorted.members)
         if (std::ranges::none_of(split.train, [&](std::size_t event) { return classes[event] == label; }))
            throw InputError("Fold ", index, " leaves no ", sorted.Name(label),
                             " to train on. Give more events or different ids.");
   }
}

Split Splits::At(std::size_t index) const
{
   if (index >= fCount)
      throw InputError("There is no split ", index, ": there are ", fCount, ", numbered from 0.");
   const std::size_t perDeal = fCount / fDeals.size(), p = fLeftOut.size() / fCount;
   const auto &part = fDeals[index / perDeal];
   const int number = index % perDeal;
   const auto leftOut = std::span(fLeftOut).subspan(index * p, p);
   Split split;
   for (std::size_t i = 0; i < part.size(); ++i) {
      if (fKind == Kind::kFolds)
         (part[i] == number ? split.test : split.train).push_back(i);
      else if (fKind == Kind::kLeaveOut)
         (std::ranges::binary_search(leftOut, part[i]) ? split.test : split.train).push_back(i);
      else if (part[i] / 2 != number)
         (part[i] % 2 ? split.test : split.train).push_back(i);
   }
   return split;
}

Indices Splits::Revisited(std::size_t index) const
{
   Indices events = At(index).train;
   if (fCount == 1 || fKind == Kind::kJackknife)
      return events;
   const auto &part = fDeals.front();
   const std::size_t parts = std::ranges::max(part) + 1, p = fLeftOut.size() / fCount;
   const std::size_t held = p > 0 ? fLeftOut[(index + 1) * p - 1] : index;
   std::erase_if(events,
                 [&](std::size_t i) { return held >= parts || part[i] != static_cast<int>((held + 1) % parts); });
   return events;
}

Splits Splits::Following(const Indices &leader) const
{
   Splits splits = *this;
   for (auto &deal : splits.fDeals) {
      std::vector<int> wider;
      for (const std::size_t event : leader)
         wider.push_back(deal.at(event));
      deal = std::move(wider);
   }
   return splits;
}

std::vector<int> Splits::Fold() const
{
   if (fKind == Kind::kFolds)
      return fDeals.front();
   std::vector<int> fold(Events(), -1);
   for (std::size_t index = fCount; index-- > 0;)
      for (const std::size_t event : At(index).test)
         fold[event] = index;
   return fold;
}

} // namespace HepMargin::Stats
