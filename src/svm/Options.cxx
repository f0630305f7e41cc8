#include "hepmargin/svm/Options.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

#include <algorithm>
#include <cmath>

namespace HepMargin::Svm {

namespace {

/// How values of one type are read from text and written back.
template <class T>
struct Syntax {
   std::string accepted;
   std::function<std::optional<T>(std::string_view)> parse;
   std::function<std::string(const T &)> format;
};

bool IsAnyOf(std::string_view text, std::initializer_list<std::string_view> words)
{
   return std::ranges::any_of(words, [&](auto word) { return EqualIgnoringCase(text, word); });
}

template <class T>
Syntax<T> Number(std::string accepted, std::function<bool(double)> inRange)
{
   return {accepted,
           [=](std::string_view text) {
              const auto number = ParseNumber(text);
              return number && inRange(*number) ? std::optional(static_cast<T>(*number)) : std::nullopt;
           },
           [](T number) { return FormatNumber(static_cast<double>(number)); }};
}

template <class T>
Syntax<T> Whole(std::int64_t least, std::int64_t most)
{
   return Number<T>(Text("a whole number from ", least, " to ", most),
                    [=](double x) { return x == std::floor(x) && x >= least && x <= most; });
}

template <class T>
Syntax<std::optional<T>> OrNone(Syntax<T> plain)
{
   return {plain.accepted + ", or None",
           [=](std::string_view text) -> std::optional<std::optional<T>> {
              if (IsAnyOf(text, {"None"}))
                 return std::optional<T>();
              const auto value = plain.parse(text);
              return value ? std::make_optional(value) : std::nullopt;
           },
           [=](const std::optional<T> &value) { return value ? plain.format(*value) : "None"; }};
}

Syntax<bool> Flag()
{
   return {"True or False",
           [](std::string_view text) {
              const bool on = IsAnyOf(text, {"True", "T", "kTRUE", "1"});
              return on || IsAnyOf(text, {"False", "F", "kFALSE", "0"}) ? std::optional(on) : std::nullopt;
           },
           [](bool on) { return on ? "True" : "False"; }};
}

Syntax<std::string> Words(std::string accepted)
{
   return {accepted, [](std::string_view text) { return std::string(IsAnyOf(text, {"None"}) ? "" : text); },
           [](const std::string &text) { return text.empty() ? "None" : text; }};
}

Syntax<std::string> Either(std::string first, std::string second)
{
   return {first + " or " + second,
           [=](std::string_view text) -> std::optional<std::string> {
              if (!IsAnyOf(text, {first, second}))
                 return std::nullopt;
              return EqualIgnoringCase(text, first) ? first : second;
           },
           std::identity()};
}

Syntax<std::vector<double>> Widths()
{
   return {"numbers of at least 0, not all 0, separated by commas",
           [](std::string_view text) -> std::optional<std::vector<double>> {
              auto numbers = ParseNumbers(IsAnyOf(text, {"None"}) ? "" : text);
              if (numbers && !numbers->empty() && (std::ranges::min(*numbers) < 0 || std::ranges::max(*numbers) == 0))
                 return std::nullopt;
              return numbers;
           },
           [](const std::vector<double> &numbers) { return numbers.empty() ? "None" : FormatNumbers(numbers, ","); }};
}

template <class T>
OptionInfo Row(std::string name, std::string pythonName, T Options::*member, Syntax<T> syntax, std::string help)
{
   return {name,
           pythonName,
           help,
           syntax.accepted,
           [=](Options &options, std::string_view text) {
              const auto value = syntax.parse(text);
              if (value)
                 options.*member = *value;
              return value.has_value();
           },
           [=](const Options &options) { return syntax.format(options.*member); }};
}

std::vector<OptionInfo> MakeTable()
{
   const auto positive = Number<double>("a number above 0", [](double x) { return x > 0; });
   const auto notNegative = Number<double>("a number of at least 0", [](double x) { return x >= 0; });
   const auto any = Number<double>("a number", [](double) { return true; });
   return {
      Row("Kernel", "", &Options::kernel, Words("a kernel or an expression"),
          "Linear, RBF, MultiGauss, Polynomial, or sums and products of them; Sum or Prod takes KernelList"),
      Row("KernelList", "", &Options::kernelList, Words("an expression"), "The expression for Kernel=Sum or Prod"),
      Row("Gamma", "", &Options::gamma, OrNone(positive), "Width of RBF; None is 1 / number of variables"),
      Row("GammaList", "", &Options::gammaList, Widths(), "Widths of MultiGauss, one per variable; None is Gamma"),
      Row("Order", "degree", &Options::order, Whole<int>(1, 50), "Power of Polynomial"),
      Row("Theta", "coef0", &Options::theta, any, "Constant of Polynomial"),
      Row("C", "", &Options::cost, positive, "Cost of an event inside the margin"),
      Row("Epsilon", "", &Options::epsilon, OrNone(notNegative),
          "Regression: the residual that costs nothing; None is 1% of the target's spread, or 0.1 without Scale"),
      Row("Scale", "", &Options::scale, Flag(), "Standardise each variable and target"),
      Row("Balance", "", &Options::balance, Flag(),
          "Give each class the same total cost, with a mean of C per event; False is C times the weight"),
      Row("Missing", "", &Options::missing, OrNone(any), "This value, like NaN, means not measured"),
      Row("NegWeights", "negative_weights", &Options::negativeWeights, Either("Cancel", "Ignore"),
          "Cancel negative weights against the nearest events of the same class, or drop their events"),
      Row("Tol", "", &Options::tolerance,
          Number<double>("a number from 1e-12 to 1", [](double x) { return x >= 1e-12 && x <= 1; }),
          "Stop when no pair of events violates optimality by this much, as libsvm does"),
      Row("MaxIter", "max_iter", &Options::maxIterations, OrNone(Whole<std::int64_t>(1, 1'000'000'000)),
          "Give up after this many solver steps per event; None is 1000, or more for small samples"),
      Row("Redact", "", &Options::redact, Flag(), "Set aside events far from the boundary, and check them afterwards"),
      Row("MaxSupportVectors", "max_support_vectors", &Options::maxSupportVectors,
          OrNone(Whole<std::int64_t>(1, 1'000'000'000)), "A budget on the model's size"),
      Row("Tune", "", &Options::tune, Words("All, or ranges such as C[0.1;100;4]"),
          "The parameters to tune, on training events only"),
      Row("Tuner", "", &Options::tuner, Either("Minuit", "Grid"), "How to search"),
      Row("TuneFolds", "", &Options::tuneFolds, Whole<int>(2, 1000), "Folds of the cross-validation that tuning uses"),
      Row("FigureOfMerit", "", &Options::figureOfMerit, Words("a figure of merit"), "What tuning optimises"),
      Row("Loss", "", &Options::loss, Words("any word"), "Without effect, as in TMVA's SVM"),
      Row("Threads", "", &Options::threads, Whole<int>(0, 1024), "0 is all allowed cores"),
      Row("Seed", "random_state", &Options::seed, Whole<std::int64_t>(0, 4'294'967'295), "Seed of every random choice"),
   };
}

} // namespace

const std::vector<OptionInfo> &OptionTable()
{
   static const std::vector<OptionInfo> table = MakeTable();
   return table;
}

void Options::Set(std::string_view name, std::string_view value)
{
   std::vector<std::string> names;
   for (const OptionInfo &option : OptionTable()) {
      if (!name.empty() && IsAnyOf(name, {option.name, option.pythonName})) {
         if (!option.set(*this, value))
            throw InputError(std::string(name), '=', value, " cannot be used. Give ", option.accepted, '.');
         return;
      }
      names.push_back(option.name);
   }
   throw InputError("KernelSVM has no option \"", name, "\". Its options are ", Listed(names), '.');
}

const std::string &Options::KernelExpression() const
{
   if (!IsAnyOf(kernel, {"Sum", "Prod"}))
      return kernel;
   if (kernelList.empty())
      throw InputError("Kernel=", kernel, " needs a KernelList, such as RBF*Polynomial or RBF+MultiGauss.");
   return kernelList;
}

Kernel Options::MakeKernel(const std::vector<std::string> &variables) const
{
   Kernel made{KernelExpression(), gamma.value_or(1.0 / variables.size()), gammaList, order, theta};
   ParseKernel(made.expression);
   if (gammaList.empty())
      made.gammas.assign(variables.size(), made.gamma);
   else if (gammaList.size() != variables.size())
      throw InputError("GammaList (gamma) has ", gammaList.size(), " values, but there are ", variables.size(),
                       " variables (", variables.front(), variables.size() > 1 ? ", …" : "",
                       "). Give one per variable.");
   return made;
}

} // namespace HepMargin::Svm
