#include "hepmargin/tuning/Search.h"
#include "hepmargin/core/Error.h"
#include "hepmargin/tuning/SvmSpace.h"

#include <doctest/doctest.h>

#include <cmath>

using namespace HepMargin;
using namespace HepMargin::Tuning;

TEST_CASE("a grid visits each point once, and always moves to a neighbour")
{
   const auto bowl = [](const std::vector<double> &v) {
      return Stats::Estimate{std::pow(std::log10(v[0]) - 1, 2) + std::pow(v[1] - 3, 2) + v[2], 0.1};
   };
   Search search(
      {{"a", 0.1, 100, 1, Scale::kLogarithmic, 4}, {"b", 1, 4, 1, Scale::kWhole, 4}, {"c", 0, 2, 1, Scale::kLinear, 3}},
      bowl, false);
   search.Grid();
   REQUIRE(search.History().size() == 48);
   CHECK(search.Best().merit == doctest::Approx(0));
   for (std::size_t i = 1; i < 48; ++i) {
      const auto &from = search.History()[i - 1].values, &to = search.History()[i].values;
      CHECK(std::abs(std::log10(to[0] / from[0])) + std::abs(to[1] - from[1]) + std::abs(to[2] - from[2]) ==
            doctest::Approx(1));
   }
}

TEST_CASE("no trial leaves the range, wherever the minimiser goes")
{
   Search search({{"a", 0.5, 2, 9}}, [](const std::vector<double> &v) { return Stats::Estimate{v[0], 0.1}; }, true);
   search.Minimise([](const Minimisation &job) {
      for (const double units : {1e9, -1e9, double(NAN)})
         CHECK(std::isfinite(job.function({units})));
   });
   for (const Trial &trial : search.History())
      CHECK((trial.values[0] >= 0.5 && trial.values[0] <= 2));
   CHECK(search.Best().merit == 2);
}

TEST_CASE("Tune takes TMVA's ranges, and reaches inside sums and products")
{
   Svm::Options options;
   options.kernel = "RBF*Polynomial+MultiGauss";
   const auto names = [&](const char *tune) {
      options.tune = tune;
      std::string text;
      for (const Parameter &parameter : SvmSpace(options, {}, false))
         text += parameter.name + " ";
      return text;
   };
   CHECK(names("all") == "C Gamma GammaList Theta Order ");
   CHECK(names("Theta[0;1;10],c") == "C Theta ");
   const Parameter theta = SvmSpace(options, {}, false)[1];
   CHECK((theta.low == 0 && theta.high == 1 && theta.steps == 10 && theta.scale == Scale::kLinear));
   for (const char *bad : {"C[1]", "C[1;2", "C[", "C[0;1]", "C[1;2;0]", "C[a;b]", "C,C", "Depth", "Order[1;2.5]", ","})
      CHECK_THROWS_AS(names(bad), InputError);
}
