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

bool IsNone(std::string_view text)
{
   return EqualIgnoringCase(text, "None");
}

template <class T>
Syntax<T> Number(std::string accepted, std::function<bool(double)> inRange)
{
   const auto parse = [inRange](std::string_view text) -> std::optional<T> {
      const std::optional<double> number = ParseNumber(text);
      if (!number || !inRange(*number))
         return std::nullopt;
      return static_cast<T>(*number);
   };
   const auto format = [](T number) { return FormatNumber(static_cast<double>(number)); };
   return {accepted, parse, format};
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
   using Value = std::optional<T>;
   const auto parse = [plain](std::string_view text) -> std::optional<Value> {
      if (IsNone(text))
         return std::make_optional(Value());
      const Value value = plain.parse(text);
      if (!value)
         return std::nullopt;
      return std::make_optional(value);
   };
   const auto format = [plain](const Value &value) { return value ? plain.format(*value) : "None"; };
   return {plain.accepted + ", or None", parse, format};
}

Syntax<bool> Flag()
{
   const auto parse = [](std::string_view text) -> std::optional<bool> {
      if (IsAnyOfIgnoringCase(text, {"True", "T", "kTRUE", "1"}))
         return true;
      if (IsAnyOfIgnoringCase(text, {"False", "F", "kFALSE", "0"}))
         return false;
      return std::nullopt;
   };
   const auto format = [](bool on) { return on ? "True" : "False"; };
   return {"True or False", parse, format};
}

/// Any text. "None" stands for the empty one.
Syntax<std::string> Words(std::string accepted)
{
   const auto parse = [](std::string_view text) { return std::string(IsNone(text) ? "" : text); };
   const auto format = [](const std::string &text) { return text.empty() ? "None" : text; };
   return {accepted, parse, format};
}

Syntax<std::string> Either(std::string first, std::string second)
{
   const auto parse = [first, second](std::string_view text) -> std::optional<std::string> {
      if (EqualIgnoringCase(text, first))
         return first;
      if (EqualIgnoringCase(text, second))
         return second;
      return std::nullopt;
   };
   return {first + " or " + second, parse, std::identity()};
}

Syntax<std::vector<double>> Widths()
{
   const auto parse = [](std::string_view text) -> std::optional<std::vector<double>> {
      if (IsNone(text))
         return std::vector<double>();
      const auto widths = ParseNumbers(text);
      if (!widths || widths->empty())
         return widths;
      const auto [lowest, highest] = std::ranges::minmax(*widths);
      if (lowest < 0 || highest == 0)
         return std::nullopt;
      return widths;
   };
   const auto format = [](const std::vector<double> &widths) {
      return widths.empty() ? "None" : FormatNumbers(widths, ",");
   };
   return {"numbers of at least 0, not all 0, separated by commas", parse, format};
}

template <class T>
OptionInfo Row(std::string name, std::string pythonName, T Options::*member, Syntax<T> syntax, std::string help)
{
   const auto set = [member, syntax](Options &options, std::string_view text) {
      const std::optional<T> value = syntax.parse(text);
      if (value)
         options.*member = *value;
      return value.has_value();
   };
   const auto get = [member, syntax](const Options &options) { return syntax.format(options.*member); };
   return {name, pythonName, help, syntax.accepted, set, get};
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
      Row("Missing", "", &Options::missing, OrNone(any),
          "This value, like NaN, means not measured; None also turns off the search for other placeholders"),
      Row("AllowOutside", "allow_outside", &Options::allowOutside, Flag(),
          "Apply the model even if most events lie outside the range of the training"),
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
      if (!name.empty() && IsAnyOfIgnoringCase(name, {option.name, option.pythonName})) {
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
   if (!IsAnyOfIgnoringCase(kernel, {"Sum", "Prod"}))
      return kernel;
   if (kernelList.empty())
      throw InputError("Kernel=", kernel, " needs a KernelList, such as RBF*Polynomial or RBF+MultiGauss.");
   return kernelList;
}

Kernel Options::MakeKernel(const std::vector<std::string> &variables) const
{
   Kernel made{KernelExpression(), gamma.value_or(1.0 / variables.size()), gammaList, order, theta};
   ParseKernel(made.expression); // for its errors
   if (gammaList.empty())
      made.gammas.assign(variables.size(), made.gamma);
   else if (gammaList.size() != variables.size())
      throw InputError("GammaList (gamma) has ", gammaList.size(), " values, but there are ", variables.size(),
                       " variables (", variables.front(), variables.size() > 1 ? ", …" : "",
                       "). Give one per variable.");
   return made;
}

} // namespace HepMargin::Svm
