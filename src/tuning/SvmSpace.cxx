#include "hepmargin/tuning/SvmSpace.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace HepMargin::Tuning {

namespace {

/// Every parameter that has an effect on this kernel, with its default range.
std::vector<Parameter> Tunable(const Svm::Options &options, SampleScales scales)
{
   const double width = scales.width;
   const auto terms = Svm::ParseKernel(options.KernelExpression());
   const auto has = [&](int Svm::KernelTerm::*factor) {
      return std::ranges::any_of(terms, [&](const Svm::KernelTerm &term) { return term.*factor > 0; });
   };
   const auto widths = [&](const char *name, double start) {
      return Parameter{name, std::min(width / 100, start), std::max(width * 100, start), start};
   };
   const double gamma = options.gamma.value_or(width);
   const auto &list = options.gammaList;

   // The start is the user's C, unless the weights or the size of a polynomial's values put that far off.
   const bool polynomial = has(&Svm::KernelTerm::polynomial), bounded = !polynomial && !has(&Svm::KernelTerm::linear);
   const double natural =
      (bounded ? 1 : std::min(1.0, 10 * std::pow(width, polynomial ? options.order : 1))) / scales.meanCost;
   const double ratio = options.cost / natural,
                start = ratio > 1e-2 && ratio < (bounded ? 1e3 : 5) ? options.cost : natural;
   std::vector<Parameter> space{
      {"C", natural / (bounded ? 100 : 1000), natural * (bounded ? 1000 : 100), start, Scale::kLogarithmic, 6, false}};
   if (has(&Svm::KernelTerm::rbf))
      space.push_back(widths("Gamma", gamma));
   if (has(&Svm::KernelTerm::multiGauss))
      space.push_back(widths("GammaList", list.empty() ? gamma : std::reduce(list.begin(), list.end()) / list.size()));
   if (polynomial) {
      space.push_back({"Theta", 0.1, 100, options.theta, Scale::kLogarithmic, 4, false});
      space.push_back({"Order", 1, std::max(options.order, 4) * 1.0, options.order * 1.0, Scale::kWhole, 4, false});
   }
   return space;
}

/// Narrows a parameter to "[low;high]" or "[low;high;steps]".
void SetRange(Parameter &parameter, std::string range)
{
   const std::string given = range;
   std::ranges::replace(range, ';', ' ');
   const auto numbers = range.ends_with(']') ? ParseNumbers(range.substr(1, range.size() - 2)) : std::nullopt;
   const double steps = numbers && numbers->size() == 3 ? numbers->back() : parameter.steps;
   if (!numbers || numbers->size() < 2 || numbers->size() > 3 || steps < 1 || steps > 1e6 || steps != std::floor(steps))
      throw InputError("Tune has the range ", parameter.name, given, ". Give [low;high] or [low;high;steps].");
   parameter.low = (*numbers)[0];
   parameter.high = (*numbers)[1];
   parameter.steps = steps;
   if ((parameter.name == "Theta" || parameter.name == "Epsilon") && parameter.low <= 0)
      parameter.scale = Scale::kLinear;
   for (const double end : {parameter.low, parameter.high})
      Svm::Options().Set(parameter.name == "GammaList" ? "Gamma" : parameter.name, FormatNumber(end));
}

} // namespace

std::vector<Parameter> SvmSpace(const Svm::Options &options, SampleScales scales, bool regression)
{
   std::vector<Parameter> tunable = Tunable(options, scales), space;
   if (options.tune.empty() || EqualIgnoringCase(options.tune, "All"))
      return tunable;
   if (regression) // in the target's units, so only the user can give its range
      tunable.push_back({"Epsilon", NAN, NAN, options.epsilon.value_or(NAN), Scale::kLogarithmic, 4, false});
   const auto find = [](std::vector<Parameter> &among, std::string_view name) {
      return std::ranges::find_if(among, [&](const Parameter &one) { return EqualIgnoringCase(one.name, name); });
   };
   for (const auto part : std::views::split(options.tune, ',')) {
      std::string entry(part.begin(), part.end());
      std::erase(entry, ' ');
      const std::string name = entry.substr(0, entry.find('['));
      auto found = find(tunable, name);
      if (found == tunable.end() && EqualIgnoringCase(name, "Gamma"))
         found = find(tunable, "GammaList");
      if (found == tunable.end() || find(space, found->name) != space.end()) {
         std::vector<std::string> names;
         for (const Parameter &parameter : tunable)
            names.push_back(parameter.name);
         throw InputError("Tune names \"", name,
                          "\", which this kernel cannot tune, or names it twice. Give All, or any of ", Listed(names),
                          ".");
      }
      space.push_back(*found);
      if (name.size() < entry.size())
         SetRange(space.back(), entry.substr(name.size()));
   }
   // The first parameter changes fastest in a grid, and a change of C is the cheapest from a warm start.
   std::ranges::stable_partition(space, [](const Parameter &parameter) { return parameter.name == "C"; });
   return space;
}

Svm::Options WithValues(Svm::Options options, const std::vector<Parameter> &space, const std::vector<double> &values,
                        const std::vector<double> &shape)
{
   for (std::size_t k = 0; k < space.size(); ++k) {
      if (space[k].name != "GammaList") {
         options.Set(space[k].name, FormatNumber(values[k]));
         continue;
      }
      options.gammaList = shape;
      for (double &gamma : options.gammaList)
         gamma *= values[k];
   }
   return options;
}

} // namespace HepMargin::Tuning
