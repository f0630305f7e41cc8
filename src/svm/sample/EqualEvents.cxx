#include "svm/sample/EqualEvents.h"

#include "hepmargin/core/Sorting.h"
#include "hepmargin/svm/sample/Preprocessing.h"
#include "svm/sample/NegativeWeights.h"

#include <algorithm>
#include <cmath>
#include <compare>
#include <limits>

namespace HepMargin::Svm {

namespace {

/// An event with its first variable, which nearly always settles its place, kept at hand.
struct Entry {
   double first;
   int event;
};

/// The lexicographic order of events by their variables and then their targets. Missing values are equal, and lowest.
class EventOrder {
public:
   EventOrder(const Sample &sample, std::optional<double> missing) : fSample(sample), fMissing(missing) {}

   double Value(int event, std::size_t column) const
   {
      if (column >= fSample.events.columns)
         return fSample.targets[event][column - fSample.events.columns];
      const double x = fSample.events[event][column];
      return IsMissing(x, fMissing) ? -std::numeric_limits<double>::infinity() : x;
   }

   std::partial_ordering Compare(const Entry &a, const Entry &b) const
   {
      const std::size_t columns = fSample.events.columns + fSample.targets.columns;
      std::partial_ordering order = a.first <=> b.first;
      for (std::size_t column = 1; column < columns && order == 0; ++column)
         order = Value(a.event, column) <=> Value(b.event, column);
      return order;
   }

private:
   const Sample &fSample;
   std::optional<double> fMissing;
};

/// Finishes the sorting of entries that are in the order of their first variable.
void SortTies(std::vector<Entry> &entries, const EventOrder &order)
{
   auto begin = entries.begin();
   while (begin != entries.end()) {
      const auto end =
         std::find_if(begin, entries.end(), [&](const Entry &entry) { return entry.first != begin->first; });
      if (end - begin > 1)
         std::stable_sort(begin, end, [&](const Entry &a, const Entry &b) { return order.Compare(a, b) < 0; });
      begin = end;
   }
}

/// The events of each class, in order. Sorting by one number first is several times faster than comparing events.
std::vector<std::vector<Entry>> SortedClasses(const Sample &sample, std::span<const int> events,
                                              const EventOrder &order)
{
   std::vector<double> firsts(events.size());
   for (std::size_t n = 0; n < events.size(); ++n)
      firsts[n] = order.Value(events[n], 0);
   std::vector<std::vector<Entry>> classes(sample.LabelCount());
   for (const std::size_t n : SortedOrder(firsts))
      classes[sample.LabelOf(events[n])].push_back({firsts[n], events[n]});
   for (std::vector<Entry> &entries : classes)
      SortTies(entries, order);
   return classes;
}

void AddUnlessCancelled(const Sample &sample, std::span<const int> equal, std::vector<EqualEvents> &groups)
{
   double sum = 0, absoluteSum = 0;
   for (const int event : equal) {
      sum += sample.WeightOf(event);
      absoluteSum += std::abs(sample.WeightOf(event));
   }
   if (std::abs(sum) > kCancelled * absoluteSum)
      groups.push_back({equal, sum});
}

} // namespace

std::vector<EqualEvents> GroupEqualEvents(const Sample &sample, std::vector<int> &events, std::optional<double> missing)
{
   const EventOrder order(sample, missing);
   std::vector<EqualEvents> groups;
   std::span<int> unwritten = events;
   for (const std::vector<Entry> &entries : SortedClasses(sample, events, order)) {
      std::ranges::transform(entries, unwritten.begin(), &Entry::event);
      std::size_t begin = 0;
      while (begin < entries.size()) {
         std::size_t end = begin + 1;
         while (end < entries.size() && order.Compare(entries[begin], entries[end]) == 0)
            ++end;
         AddUnlessCancelled(sample, unwritten.subspan(begin, end - begin), groups);
         begin = end;
      }
      unwritten = unwritten.subspan(entries.size());
   }
   return groups;
}

} // namespace HepMargin::Svm
