#include "svm/sample/EventWeights.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace HepMargin::Svm {

namespace {

/// In a small sample, weights up to this many times the mean are left alone.
constexpr double kLeastRatio = 30;

std::vector<std::vector<int>> ByClass(const Sample &sample, std::span<const int> events)
{
   std::vector<std::vector<int>> classes(sample.LabelCount());
   for (const int event : events)
      classes[sample.LabelOf(event)].push_back(event);
   std::erase_if(classes, [](const std::vector<int> &ofClass) { return ofClass.empty(); });
   return classes;
}

std::string ClassName(const Sample &sample, int event)
{
   return sample.IsRegression() ? "the sample" : "class " + sample.classes[sample.LabelOf(event)];
}

/// The largest limit that is `ratio` times the mean of the sizes once they are cut down to it.
double LimitOn(std::vector<double> sizes)
{
   const double count = sizes.size();
   const double ratio = std::max(std::sqrt(count), kLeastRatio);
   const double largest = std::ranges::max(sizes);
   if (largest <= ratio * std::accumulate(sizes.begin(), sizes.end(), 0.0) / count)
      return largest;

   // With `cut` sizes at the limit, limit = ratio × (sum of the others + cut × limit) / count.
   std::ranges::sort(sizes);
   std::vector<double> sums(sizes.size());
   std::partial_sum(sizes.begin(), sizes.end(), sums.begin());
   for (std::size_t cut = 1; cut * ratio < count; ++cut) {
      const std::size_t largestOther = sizes.size() - 1 - cut;
      const double limit = ratio * sums[largestOther] / (count - cut * ratio);
      if (sizes[largestOther] <= limit)
         return limit;
   }
   return largest;
}

} // namespace

std::vector<double> TruncatedWeights(const Sample &sample, std::span<const int> used, std::vector<std::string> &notes)
{
   std::vector<double> truncated;
   if (sample.weights.empty())
      return truncated;
   const auto sizeOf = [&](int event) { return std::abs(sample.weights[event]); };
   for (const std::vector<int> &events : ByClass(sample, used)) {
      std::vector<double> sizes(events.size());
      std::ranges::transform(events, sizes.begin(), sizeOf);
      const double limit = LimitOn(sizes);
      const auto outliers = std::ranges::count_if(sizes, [&](double size) { return size > limit; });
      if (outliers == 0)
         continue;

      if (truncated.empty())
         truncated.assign(sample.weights.begin(), sample.weights.end());
      for (const int event : events)
         truncated[event] = std::clamp(truncated[event], -limit, limit);
      const int heaviest = std::ranges::max(events, {}, sizeOf);
      notes.push_back(Text("Event ", heaviest, " has the weight ", sample.weights[heaviest], ", which would dominate ",
                           ClassName(sample, heaviest), ". The fit limits weights to ", limit, ", which changes ",
                           outliers, " of ", events.size(), '.'));
   }
   return truncated;
}

void NoteEffectiveSizes(const Sample &sample, std::span<const int> used, std::vector<std::string> &notes)
{
   std::vector<std::string> sizes;
   bool areUnequal = false;
   for (const std::vector<int> &events : ByClass(sample, used)) {
      const double unit = sample.WeightOf(events.front()); // so that no square overflows
      double sum = 0, squares = 0;
      for (const int event : events) {
         const double weight = sample.WeightOf(event) / unit;
         sum += weight;
         squares += weight * weight;
         areUnequal = areUnequal || weight != 1;
      }
      const long effective = std::lround(sum * sum / squares);
      sizes.push_back(Text(effective, " of ", events.size(), " events in ", ClassName(sample, events.front())));
   }
   if (areUnequal)
      notes.push_back(Text("The effective sample size is ", Listed(sizes), '.'));
}

} // namespace HepMargin::Svm
