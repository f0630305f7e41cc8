#include "hepmargin/net/Classifier.h"
#include "hepmargin/core/Random.h"

#include <doctest/doctest.h>

#include <filesystem>
#include <thread>

using namespace HepMargin;
using Net::Output;

namespace {

/// __FILE__ may be relative to the build folder, which holds the program.
std::string Stored(const std::string &name)
{
   namespace fs = std::filesystem;
   fs::path folder = fs::canonical("/proc/self/exe").parent_path();
   while (folder.has_relative_path() && !fs::exists(folder / __FILE__))
      folder = folder.parent_path();
   return (folder / __FILE__).parent_path() / "../../bfb/format_1" / name;
}

/// Around the edge of the inert doublet's bounded region, with any extra variables too.
std::vector<double> RandomPoints(std::size_t count, std::size_t size)
{
   Random random(0);
   std::vector<double> points(count * size);
   for (double &value : points)
      value = random.Normal() + 0.7;
   return points;
}

} // namespace

TEST_CASE("threads share one classifier of either kind, and get what a batch gets")
{
   const Net::Classifier classifiers[] = {Net::Classifier(Stored("classifier")),
                                          Net::Classifier(Stored("BFB.weights.xml"))};
   constexpr std::size_t kCount = 3001, kThreads = 4;
   const std::vector<double> points = RandomPoints(kCount, 6);
   for (const Output output :
        {Output::kProbability, Output::kMutualInformation, Output::kLabel, Output::kScreenedLabel}) {
      std::vector<std::vector<double>> found(kThreads, std::vector<double>(2 * kCount));
      {
         std::vector<std::jthread> threads;
         for (auto &results : found)
            threads.emplace_back([&] {
               // Taking turns, so that each thread's working memory serves both.
               for (std::size_t n = 0; n < 2 * kCount; ++n) {
                  const std::size_t size = classifiers[n % 2].Variables().size();
                  const Net::Point point(&points[n / 2 * size], size);
                  results[n % 2 * kCount + n / 2] = classifiers[n % 2].Evaluate(point, output);
                  classifiers[n % 2].RulesOut(point);
               }
            });
      }
      std::vector<double> batch(2 * kCount);
      for (std::size_t k = 0; k < 2; ++k)
         classifiers[k].EvaluateMany(points.data(), kCount, &batch[k * kCount], output, 3);
      for (const auto &results : found)
         CHECK(results == batch);
   }
}

TEST_CASE("a classifier follows the inert doublet's conditions, with variables in any order")
{
   const Net::Classifier classifier(Stored("classifier"));
   CHECK(classifier.Label({1, 1, -0.8, 0, 0}));
   CHECK_FALSE(classifier.RulesOut({1, 1, -0.8, 0, 0}));
   CHECK_FALSE(classifier.Label({1, 1, -1.2, 0, 0}));
   CHECK(classifier.Witness({1, 1, -1.2, 0, 0}).value().size() == classifier.Fields().size());

   const Net::Classifier shuffled = classifier.WithVariables({"L3", "mass", "l5", "l4", "l2", "l1"});
   const double expected = classifier.Probability({1, 4, -1.5, -0.3, 0.2});
   CHECK(shuffled.Probability({-1.5, NAN, 0.2, -0.3, 4, 1}) == expected);
   CHECK(Net::Classifier::Parse(shuffled.WeightsXml()).Probability({-1.5, 0, 0.2, -0.3, 4, 1}) == expected);
   CHECK_THROWS_AS(classifier.Probability({1, 1}), InputError);
   CHECK_THROWS_AS(classifier.WithVariables({"l1", "l2"}), InputError);
}
