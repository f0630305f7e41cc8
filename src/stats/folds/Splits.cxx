#include "hepmargin/stats/Splits.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Random.h"
#include "stats/folds/EventGroups.h"
#include "stats/folds/FoldLookup.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

namespace HepMargin::Stats {

namespace {

/// The events of each class.
class EventsByClass {
public:
   EventsByClass(Values classes, EventIds ids)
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

   /// Throws unless every class has this many events. The signal is named first.
   void Require(std::size_t fewest, const std::string &purpose) const
   {
      for (const auto &[label, events] : std::views::reverse(members))
         if (events.size() < fewest)
            throw InputError("There are only ", events.size(), " ", Name(label), " for ", purpose, ". At least ",
                             fewest, " are needed: give more events, or ask for fewer parts.");
   }

   std::map<double, Indices> members;
};

/// With ids, no variables are looked at.
EventGroups GroupsFor(Values classes, EventIds ids, TableView variables, std::size_t fewest)
{
   return {classes, ids.empty() ? variables : TableView(), fewest};
}

/// The part of each event: by its id or, without ids, in turn through each shuffled class.
std::vector<int> AssignParts(EventGroups &groups, unsigned parts, Random &random, EventIds ids, std::uint64_t salt)
{
   if (!ids.empty()) {
      std::vector<int> part;
      for (const std::uint64_t id : ids)
         part.push_back(FoldOfId(id, parts, salt));
      return part;
   }
   std::vector<int> partOfGroup(groups.count);
   unsigned next = 0;
   for (Indices &stratum : groups.strata) {
      random.Shuffle(stratum);
      for (const std::size_t group : stratum) {
         partOfGroup[group] = next;
         next = (next + 1) % parts;
      }
   }
   return Select(partOfGroup, groups.ofEvent);
}

/// A part for each distinct key. They are numbered in the order of their first events.
template <class Keys>
std::vector<int> OnePartPerKey(const Keys &keys)
{
   std::map<std::uint64_t, int> partOf;
   std::vector<int> part;
   for (const std::uint64_t key : keys) {
      partOf.try_emplace(key, partOf.size());
      part.push_back(partOf[key]);
   }
   return part;
}

double BinomialCoefficient(int n, int k)
{
   double count = 1;
   for (int i = 0; i < std::min(k, n - k); ++i)
      count = count * (n - i) / (i + 1);
   return count;
}

/// Every choice of k among 0 ... n − 1, in lexicographic order, one after the other.
std::vector<int> AllCombinations(int n, int k)
{
   std::vector<int> all;
   std::vector<int> chosen = AllIndices(k);
   while (true) {
      all.insert(all.end(), chosen.begin(), chosen.end());
      // Raise the last member that is not at its highest, and let those after it follow on.
      int last = k - 1;
      while (last >= 0 && chosen[last] == n - k + last)
         --last;
      if (last < 0)
         return all;
      std::iota(chosen.begin() + last, chosen.end(), chosen[last] + 1);
   }
}

} // namespace

int FoldOfId(std::uint64_t id, unsigned folds, std::uint64_t salt)
{
   if (folds == 0)
      throw InputError("The number of folds is 0. Give at least 2.");
   return FoldLookup::Hash(id, salt) % folds;
}

Splits Splits::KFold(Values classes, unsigned folds, std::uint64_t seed, EventIds ids, unsigned repeats,
                     std::uint64_t firstSalt, TableView variables)
{
   const EventsByClass byClass(classes, ids);
   if (folds < 2 || repeats < 1)
      throw InputError("Cross-validation with ", folds, " folds and ", repeats,
                       " repeats is not possible. Give at least 2 folds and 1 repeat.");
   byClass.Require(folds, Text(folds, " folds"));
   Splits splits(Kind::kFolds, std::size_t{folds} * repeats);
   if (splits.fCount > kMostSplits)
      throw InputError("That makes ", splits.fCount, " fits, and at most ", kMostSplits, " are supported.");
   EventGroups groups = GroupsFor(classes, ids, variables, folds);
   Random random(seed);
   for (unsigned repeat = 0; repeat < repeats; ++repeat)
      splits.fParts.push_back(AssignParts(groups, folds, random, ids, firstSalt + repeat));
   splits.CheckTraining(classes);
   return splits;
}

Splits Splits::HoldOut(Values classes, double testFraction, std::uint64_t seed, EventIds ids, std::uint64_t salt,
                       TableView variables)
{
   const EventsByClass byClass(classes, ids);
   if (!(testFraction > 0 && testFraction < 1))
      throw InputError("The test fraction is ", testFraction, ". Give a number between 0 and 1.");
   byClass.Require(2, "a training and a test sample");
   Splits splits(Kind::kFolds, 1);
   constexpr int kTested = 0, kNeverTested = -1;
   EventGroups groups = GroupsFor(classes, ids, variables, 2 * byClass.members.size());
   std::vector<int> partOfGroup(groups.count, kNeverTested);
   Random random(seed);
   for (Indices &stratum : groups.strata) {
      random.Shuffle(stratum);
      const std::size_t wanted = std::llround(testFraction * stratum.size());
      const std::size_t count = std::min(std::max<std::size_t>(wanted, 1), stratum.size() - 1);
      for (std::size_t i = 0; i < stratum.size(); ++i) {
         const std::size_t group = stratum[i]; // with ids, each event is a group
         const bool tested = ids.empty() ? i < count : FoldLookup::Hash(ids[group], salt) * 0x1p-64 < testFraction;
         if (tested)
            partOfGroup[group] = kTested;
      }
   }
   splits.fParts.push_back(Select(partOfGroup, groups.ofEvent));
   splits.CheckTraining(classes);
   return splits;
}

Splits Splits::LeaveOut(Values classes, unsigned p, EventIds ids, TableView variables)
{
   const EventsByClass byClass(classes, ids);
   if (p < 1)
      throw InputError("Leave-p-out with p = 0 holds nothing out. Give at least 1.");
   byClass.Require(std::size_t{p} + 1, Text("leave-", p, "-out"));

   std::vector<int> part =
      ids.empty() ? OnePartPerKey(EventGroups(classes, variables, std::size_t{p} + 1).ofEvent) : OnePartPerKey(ids);
   const int parts = std::ranges::max(part) + 1;
   const int held = p;
   if (parts <= held)
      throw InputError("There are only ", parts, " different event ids for leave-", p, "-out. Give a smaller p.");
   const double count = BinomialCoefficient(parts, held);
   constexpr double kMostListed = 100.0 * kMostSplits; // entries of fLeftOut
   if (count > kMostSplits || count * held > kMostListed)
      throw InputError("Leave-", p, "-out of ", parts, " events makes ", count, " fits, and at most ", kMostSplits,
                       " are supported. Use repeated k-fold.");

   Splits splits(Kind::kLeaveOut, std::llround(count));
   splits.fParts.push_back(std::move(part));
   splits.fLeftOut = AllCombinations(parts, held);
   if (std::cmp_less(parts, classes.size()))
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
   const std::size_t used = std::set(fold.begin(), fold.end()).size();
   if (used != highest + 1u)
      throw InputError("There are ", used, " folds, with numbers up to ", highest,
                       ". Number them from 0, with no gap.");
   Splits splits(Kind::kFolds, highest + 1);
   splits.fParts.emplace_back(fold.begin(), fold.end());
   splits.CheckTraining(classes);
   return splits;
}

Splits Splits::Jackknife(Values classes, unsigned strata, std::uint64_t seed, EventIds ids, TableView variables)
{
   const EventsByClass byClass(classes, ids);
   if (strata < 2 || strata > kMostSplits)
      throw InputError("The number of strata is ", strata, ". Give between 2 and ", kMostSplits, ".");
   byClass.Require(2 * strata, Text("two halves of ", strata, " strata"));
   Splits splits(Kind::kJackknife, strata);
   Random random(seed);
   EventGroups groups = GroupsFor(classes, ids, variables, 2 * strata);
   splits.fParts.push_back(AssignParts(groups, 2 * strata, random, ids, 0));
   splits.CheckTraining(classes);
   return splits;
}

void Splits::CheckTraining(Values classes) const
{
   const EventsByClass byClass(classes, {});
   for (std::size_t index = 0; index < fCount; ++index) {
      const Split split = At(index);
      if (split.test.empty())
         throw InputError("No event lies in fold ", index, ". Give more events or different ids, or fewer folds.");
      for (const auto &[label, members] : byClass.members)
         if (std::ranges::none_of(split.train, [&](std::size_t event) { return classes[event] == label; }))
            throw InputError("Fold ", index, " leaves no ", byClass.Name(label),
                             " to train on. Give more events that differ in their ids or variables.");
   }
}

/// The parts that a split of leave-p-out holds out, in rising order.
std::span<const int> Splits::LeftOut(std::size_t index) const
{
   const std::size_t p = fLeftOut.size() / fCount;
   return std::span(fLeftOut).subspan(index * p, p);
}

Split Splits::At(std::size_t index) const
{
   if (index >= fCount)
      throw InputError("There is no split ", index, ": there are ", fCount, ", numbered from 0.");
   const std::size_t perRepeat = fCount / fParts.size();
   const std::vector<int> &part = fParts[index / perRepeat];
   const int number = index % perRepeat;
   const std::span<const int> leftOut = LeftOut(index);

   Split split;
   for (std::size_t event = 0; event < part.size(); ++event) {
      bool tested = false;
      if (fKind == Kind::kFolds) {
         tested = part[event] == number;
      } else if (fKind == Kind::kLeaveOut) {
         tested = std::ranges::binary_search(leftOut, part[event]);
      } else {
         // The jackknife's stratum j has the part 2j for training, and 2j + 1 for validation.
         if (part[event] / 2 == number)
            continue;
         tested = part[event] % 2 == 1;
      }
      Indices &side = tested ? split.test : split.train;
      side.push_back(event);
   }
   return split;
}

Indices Splits::Revisited(std::size_t index) const
{
   Indices events = At(index).train;
   if (fCount == 1 || fKind == Kind::kJackknife)
      return events;

   // A split of the first repeat takes the part after the last one that it holds out.
   const std::vector<int> &part = fParts.front();
   const int parts = std::ranges::max(part) + 1;
   const int lastHeld = fKind == Kind::kLeaveOut ? LeftOut(index).back() : index;
   if (lastHeld >= parts) // a later repeat
      return {};
   const int next = (lastHeld + 1) % parts;
   std::erase_if(events, [&](std::size_t event) { return part[event] != next; });
   return events;
}

Splits Splits::Following(const Indices &leader) const
{
   Splits splits = *this;
   for (std::vector<int> &part : splits.fParts) {
      std::vector<int> wider;
      for (const std::size_t event : leader)
         wider.push_back(part.at(event));
      part = std::move(wider);
   }
   return splits;
}

std::vector<int> Splits::HeldOutBy() const
{
   if (fKind != Kind::kFolds)
      throw InputError("Leave-p-out and the jackknife keep no models to apply. Use k folds.");
   const int perRepeat = fCount / fParts.size();
   std::vector<int> splits;
   for (std::size_t event = 0; event < Events(); ++event)
      for (std::size_t repeat = 0; repeat < fParts.size(); ++repeat)
         splits.push_back(repeat * perRepeat + fParts[repeat][event]);
   return splits;
}

std::vector<int> Splits::Fold() const
{
   if (fKind == Kind::kFolds)
      return fParts.front();
   // Backwards, so that the first split to test an event is the one that stays.
   std::vector<int> fold(Events(), -1);
   for (std::size_t index = fCount; index-- > 0;)
      for (const std::size_t event : At(index).test)
         fold[event] = index;
   return fold;
}

} // namespace HepMargin::Stats
