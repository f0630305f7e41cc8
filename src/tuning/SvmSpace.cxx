#include "hepmargin/tuning/SvmSpace.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace HepMargin::Tuning {

namespace {

/// Which of the basic kernels an expression holds: their powers, summed over its terms.
Svm::KernelTerm FactorsOf(const std::string &expression)
{
   Svm::KernelTerm factors;
   for (const Svm::KernelTerm &term : Svm::ParseKernel(expression)) {
      factors.linear += term.linear;
      factors.polynomial += term.polynomial;
      factors.rbf += term.rbf;
      factors.multiGauss += term.multiGauss;
   }
   return factors;
}

/// The range of C lies around a natural value, which follows the weights and the size of the kernel's values. The start
/// is the user's C, unless that is far off.
Parameter CostParameter(const Svm::Options &options, SampleScales scales, const Svm::KernelTerm &factors)
{
   Parameter cost{.name = "C", .steps = 6, .explore = false};
   double natural = 0, mostForStart = 0;
   if (factors.linear == 0 && factors.polynomial == 0) { // Gaussians are at most 1
      natural = 1 / scales.meanCost;
      cost.low = natural / 100;
      cost.high = natural * 1000;
      mostForStart = 1000;
   } else { // x·y is about 1 / width, and a large C makes the fit slow
      const int degree = factors.polynomial > 0 ? options.order : 1;
      natural = std::min(1.0, 10 * std::pow(scales.width, degree)) / scales.meanCost;
      cost.low = natural / 1000;
      cost.high = natural * 100;
      mostForStart = 5;
   }
   const double ratio = options.cost / natural;
   cost.start = ratio > 0.01 && ratio < mostForStart ? options.cost : natural;
   return cost;
}

/// Two decades on either side of the natural width, and as far as the start.
Parameter WidthParameter(const char *name, double start, double natural)
{
   return {name, std::min(natural / 100, start), std::max(natural * 100, start), start};
}

/// Every parameter that has an effect on this kernel, with its default range.
std::vector<Parameter> Tunable(const Svm::Options &options, SampleScales scales)
{
   const Svm::KernelTerm factors = FactorsOf(options.KernelExpression());
   const double gamma = options.gamma.value_or(scales.width);
   std::vector<Parameter> space{CostParameter(options, scales, factors)};
   if (factors.rbf > 0)
      space.push_back(WidthParameter("Gamma", gamma, scales.width));
   if (factors.multiGauss > 0) {
      const std::vector<double> &list = options.gammaList;
      const double mean = list.empty() ? gamma : std::reduce(list.begin(), list.end()) / list.size();
      space.push_back(WidthParameter("GammaList", mean, scales.width));
   }
   if (factors.polynomial > 0) {
      const double order = options.order;
      space.push_back({"Theta", 0.1, 100, options.theta, Scale::kLogarithmic, 4, false});
      space.push_back({"Order", 1, std::max(order, 4.0), order, Scale::kWhole, 4, false});
   }
   return space;
}

/// The two or three numbers of "[low;high]" or "[low;high;steps]"; nothing for any other text.
std::optional<std::vector<double>> ParseRange(std::string range)
{
   constexpr double kMostSteps = 1e6;
   if (!range.ends_with(']'))
      return std::nullopt;
   std::ranges::replace(range, ';', ' ');
   const auto numbers = ParseNumbers(range.substr(1, range.size() - 2));
   if (!numbers || numbers->size() < 2 || numbers->size() > 3)
      return std::nullopt;
   if (numbers->size() == 3) {
      const double steps = numbers->back();
      if (steps < 1 || steps > kMostSteps || steps != std::floor(steps))
         return std::nullopt;
   }
   return numbers;
}

void SetRange(Parameter &parameter, const std::string &range)
{
   const auto numbers = ParseRange(range);
   if (!numbers)
      throw InputError("Tune has the range ", parameter.name, range, ". Give [low;high] or [low;high;steps].");
   parameter.low = numbers->at(0);
   parameter.high = numbers->at(1);
   if (numbers->size() == 3)
      parameter.steps = numbers->at(2);
   if ((parameter.name == "Theta" || parameter.name == "Epsilon") && parameter.low <= 0)
      parameter.scale = Scale::kLinear;

   // The option's own check throws for an end that it cannot take.
   const std::string option = parameter.name == "GammaList" ? "Gamma" : parameter.name;
   for (const double end : {parameter.low, parameter.high})
      Svm::Options().Set(option, FormatNumber(end));
}

const Parameter *Find(const std::vector<Parameter> &parameters, std::string_view name)
{
   for (const Parameter &parameter : parameters)
      if (EqualIgnoringCase(parameter.name, name))
         return &parameter;
   return nullptr;
}

/// The parameter for one entry of Tune, such as "C[0.1;100]". `chosen` holds those of the entries before.
Parameter ParseEntry(std::string entry, const std::vector<Parameter> &tunable, const std::vector<Parameter> &chosen)
{
   std::erase(entry, ' ');
   const std::string name = entry.substr(0, entry.find('['));
   const Parameter *found = Find(tunable, name);
   if (!found && EqualIgnoringCase(name, "Gamma"))
      found = Find(tunable, "GammaList");
   if (!found || Find(chosen, found->name)) {
      std::vector<std::string> names;
      for (const Parameter &parameter : tunable)
         names.push_back(parameter.name);
      throw InputError("Tune names \"", name,
                       "\", which this kernel cannot tune, or names it twice. Give All, or any of ", Listed(names),
                       ".");
   }
   Parameter parameter = *found;
   if (name.size() < entry.size())
      SetRange(parameter, entry.substr(name.size()));
   return parameter;
}

} // namespace

std::vector<Parameter> SvmSpace(const Svm::Options &options, SampleScales scales, bool regression)
{
   std::vector<Parameter> tunable = Tunable(options, scales);
   if (options.tune.empty() || EqualIgnoringCase(options.tune, "All"))
      return tunable;
   if (regression) // in the target's units, so only the user can give its range
      tunable.push_back({"Epsilon", NAN, NAN, options.epsilon.value_or(NAN), Scale::kLogarithmic, 4, false});

   std::vector<Parameter> space;
   for (const std::string &entry : SplitText(options.tune, ','))
      space.push_back(ParseEntry(entry, tunable, space));
   // The first parameter changes fastest in a grid, and a change of C is the cheapest from a warm start.
   std::ranges::stable_partition(space, [](const Parameter &parameter) { return parameter.name == "C"; });
   return space;
}

Svm::Options WithValues(Svm::Options options, const std::vector<Parameter> &space, const std::vector<double> &values,
                        const std::vector<double> &relativeWidths)
{
   for (std::size_t k = 0; k < space.size(); ++k) {
      if (space[k].name != "GammaList") {
         options.Set(space[k].name, FormatNumber(values[k]));
         continue;
      }
      options.gammaList = relativeWidths;
      for (double &gamma : options.gammaList)
         gamma *= values[k];
   }
   return options;
}

} // namespace HepMargin::Tuning
