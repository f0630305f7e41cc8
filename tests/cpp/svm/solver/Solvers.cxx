// Seeded random problems, which between them take every path of the solvers.

#include "hepmargin/core/Random.h"
#include "hepmargin/svm/Training.h"
#include "hepmargin/svm/WeightFile.h"
#include "hepmargin/tuning/SvmTuning.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

using namespace HepMargin;

namespace {

/// Overlapping classes, or with none a noisy sine to regress.
struct Events {
   Table values, targets;
   std::vector<int> labels;
   std::vector<double> weights;
   std::vector<std::string> classes;

   Events(std::size_t size, std::size_t variables, std::size_t count, Random &random)
      : values(size, variables), targets(count ? 0 : size, count ? 0 : 1), classes(count, "class")
   {
      for (std::size_t i = 0; i < size; ++i) {
         if (count)
            labels.push_back(i % count);
         for (double &x : values[i])
            x = random.Normal() + (count ? labels[i] : 0);
         if (!count)
            targets[i][0] = std::sin(values[i][0]) + 0.2 * random.Normal();
         weights.push_back(0.2 + random.Uniform());
      }
   }

   Svm::Sample View() const
   {
      return {values, std::vector<std::string>(values.Columns(), "x"), weights, classes, labels, targets};
   }
};

/// The Karush-Kuhn-Tucker conditions: how far the worst event is on the wrong side for its coefficient.
double Violation(const Events &events, const Svm::Fit &fit, double cost, double epsilon)
{
   const Svm::Machine &machine = fit.model.Data().machines[0];
   std::vector<double> beta(events.weights.size());
   for (std::size_t n = 0; n < machine.support.size(); ++n)
      beta[fit.supportEvents[machine.support[n]]] = machine.coefficients[n];
   const Table decisions = fit.model.Decision(events.values);
   double worst = 0;
   for (std::size_t i = 0; i < beta.size(); ++i) {
      const bool regression = events.classes.empty();
      const double target = regression ? events.targets[i][0] : 2 * events.labels[i] - 1;
      const double bound = cost * events.weights[i] * (1 - 1e-12);
      const double high = regression || target > 0 ? bound : 0;
      const double low = regression || target < 0 ? -bound : 0;
      const double residual = target - decisions[i][0];
      if (beta[i] < high)
         worst = std::max(worst, residual - (beta[i] < 0 ? -epsilon : epsilon));
      if (beta[i] > low)
         worst = std::max(worst, (beta[i] > 0 ? epsilon : -epsilon) - residual);
   }
   return worst;
}

} // namespace

TEST_CASE("a fit meets the conditions of optimality, with any number of threads")
{
   Random random(3);
   for (const char *kernel : {"RBF", "Linear", "Polynomial", "MultiGauss*Linear+RBF"})
      for (const std::size_t classes : {0, 2})
         for (const std::size_t size : {7, 333, 1501}) {
            const Events events(size, 1 + random.Below(5), classes, random);
            Svm::Options options;
            options.kernel = kernel;
            options.order = 2;
            options.cost = std::exp(6 * random.Uniform() - 3);
            options.epsilon = classes ? 0 : 0.1;
            options.scale = options.balance = false;
            options.redact = random.Below(2);
            options.threads = 1;
            INFO(kernel, ", ", classes, " classes, ", size, " events");
            const Svm::Fit fit = Svm::Train(events.View(), options);
            CHECK(Violation(events, fit, options.cost, *options.epsilon) < 1.2 * options.tolerance);
            options.threads = 3;
            CHECK(Svm::WriteWeights(Svm::Train(events.View(), options).model.Data()) ==
                  Svm::WriteWeights(fit.model.Data()));
         }
}

TEST_CASE("so does one with more free coefficients than a subproblem holds")
{
   Random random(4);
   const Events events(3000, 8, 2, random);
   Svm::Options options;
   options.gamma = 0.8;
   options.cost = 10;
   options.scale = options.balance = false;
   const Svm::Fit fit = Svm::Train(events.View(), options, {false, nullptr, {}});
   CHECK(fit.supportEvents.size() > 2048);
   CHECK(Violation(events, fit, options.cost, 0) < 1.2 * options.tolerance);
}

TEST_CASE("an awkward sample gives a small model that reads back, and lies close to the exact one")
{
   Random random(5);
   Events events(2400, 20, 3, random);
   for (std::size_t i = 0; i < events.weights.size(); ++i) {
      events.values[i][0] = std::exp(2 * events.values[i][0]);
      if (i % 7 == 0)
         events.values[i][1] = -999;
      if (i % 11 == 0)
         events.weights[i] = -events.weights[i];
   }
   Svm::Options options;
   const Svm::Model exact = Svm::Train(events.View(), options).model;
   const Table expected = exact.Response(events.values);
   options.maxSupportVectors = 90;
   for (const Svm::Model &small : {Svm::Train(events.View(), options).model, Svm::Compress(exact, 90)}) {
      CHECK(small.Data().supportVectors.Rows() <= 90);
      const Svm::WeightFile file{small, options, events.classes, {}, "", "", {}};
      const Table responses = Svm::WeightFile::Parse(file.Xml()).model.Response(events.values);
      CHECK(std::ranges::equal(responses.Values(), small.Response(events.values).Values()));
      double distance = 0;
      for (std::size_t n = 0; n < responses.Values().size(); ++n)
         distance += std::abs(responses.Values()[n] - expected.Values()[n]) / responses.Values().size();
      CHECK(distance < 0.03);
   }
}

TEST_CASE("tuning finds the best possible AUC of two Gaussians, with any number of threads")
{
   Random random(6);
   const Events events(600, 2, 2, random);
   Svm::Options options;
   options.tune = "C[0.1;10;2],Gamma[0.05;50;2]";
   options.tuner = "Grid";
   options.threads = 1;
   const Tuning::TunedSvm alone = Tuning::TuneSvm(events.View(), options, {});
   options.threads = 4;
   const Tuning::TunedSvm together = Tuning::TuneSvm(events.View(), options, {});
   CHECK(*alone.options.gamma == doctest::Approx(0.05));
   CHECK(std::abs(alone.history[alone.best].merit - std::erfc(-1 / std::sqrt(2)) / 2) < 0.05);
   CHECK(together.history[together.best].merit == alone.history[alone.best].merit);
}
