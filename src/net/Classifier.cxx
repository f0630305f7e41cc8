#include "hepmargin/net/Classifier.h"

#include "hepmargin/core/Strings.h"
#include "hepmargin/core/Threads.h"
#include "net/Forward.h"

#include <algorithm>
#include <cmath>

namespace HepMargin::Net {

namespace {

/// In the order of Output.
constexpr const char *kOutputNames[] = {"MutualInformation", "Entropy", "VariationRatio", "Variance", "Spread",
                                        "Probability",       "Label",   "ScreenedLabel"};
constexpr double Prediction::*kOutputMembers[] = {
   &Prediction::mutualInformation, &Prediction::entropy, &Prediction::variationRatio,
   &Prediction::variance,          &Prediction::spread,  &Prediction::probability};

/// The first witnesses reject nearly all that the bank can, and the rest would slow down every bounded point.
constexpr std::size_t kScreening = 192;
constexpr std::size_t kGrain = 1024;

Detail DetailFor(Output output)
{
   return output >= Output::kLabel      ? Detail::kLabel
          : output >= Output::kVariance ? Detail::kProbability
                                        : Detail::kDoubt;
}

/// Nothing, where the output is 0 whatever the layers say: the label exactly, and a probability or its spread to 10⁻¹³.
std::optional<Query> Ask(const Network &network, const float *point, Output output, Detail detail)
{
   constexpr float kNegligible = -30 - kLeeway;
   if (output == Output::kScreenedLabel && Screen(network, point, kScreening) >= 0)
      return std::nullopt;
   const float fixed = LowestFixed(network, point);
   if ((detail != Detail::kDoubt && fixed < kNegligible) ||
       (detail == Detail::kLabel && fixed < 0 && network.heads.excessIsPositive))
      return std::nullopt;
   return Query{point, fixed};
}

double Pick(const Prediction &prediction, Output output)
{
   if (output >= Output::kLabel)
      return prediction.bounded;
   if (std::isnan(prediction.probability))
      throw ModelFileError("The model is damaged: its weights overflow.");
   return prediction.*kOutputMembers[static_cast<int>(output)];
}

} // namespace

Output ParseOutput(std::string_view name)
{
   std::string word(name);
   std::erase(word, '_');
   for (std::size_t k = 0; k < std::size(kOutputNames); ++k)
      if (EqualIgnoringCase(word, kOutputNames[k]))
         return static_cast<Output>(k);
   throw InputError("There is no output '", name, "'. Give one of ",
                    Listed({std::begin(kOutputNames), std::end(kOutputNames)}), '.');
}

const char *Name(Output output)
{
   return kOutputNames[static_cast<int>(output)];
}

const std::string &Classifier::Potential() const
{
   return fNetwork->potential;
}

const std::vector<std::string> &Classifier::Couplings() const
{
   return fNetwork->couplings;
}

const std::vector<std::string> &Classifier::Fields() const
{
   return fNetwork->fields;
}

Classifier Classifier::WithVariables(std::vector<std::string> variables, const std::vector<std::string> &labels) const
{
   if (!labels.empty() && labels.size() != variables.size())
      throw InputError("There are ", labels.size(), " labels for ", variables.size(), " variables.");
   // A variable that is labelled as a coupling, or else named as one, can be no other.
   const auto isCoupling = [&](const std::string &name) { return std::ranges::count(Couplings(), name) > 0; };
   std::vector<std::string> names = variables;
   for (std::size_t k = 0; k < labels.size(); ++k)
      if (std::ranges::any_of(Couplings(), [&](const auto &name) { return EqualIgnoringCase(name, labels[k]); }))
         names[k] = labels[k];

   Classifier matched = *this;
   matched.fColumns.clear();
   for (const std::string &coupling : Couplings()) {
      const bool exact = std::ranges::count(names, coupling) > 0;
      const auto matches = [&](const std::string &name) {
         return exact ? name == coupling : EqualIgnoringCase(name, coupling) && !isCoupling(name);
      };
      const auto count = std::ranges::count_if(names, matches);
      if (count == 0)
         throw InputError("No variable is the coupling ", coupling, ". The variables are ", Listed(variables),
                          ", and the couplings of ", Potential(), " are ", Listed(Couplings()), '.');
      if (count > 1)
         throw InputError("The coupling ", coupling, " matches ", count, " variables. Keep one.");
      matched.fColumns.push_back(std::ranges::find_if(names, matches) - names.begin());
   }
   matched.fVariables = std::move(variables);
   return matched;
}

/// Writes the couplings in their own order, at length one.
void Classifier::Scale(Point point, float *unit) const
{
   if (point.size != fVariables.size())
      throw InputError("The point has ", point.size, " values, but there must be ", fVariables.size(), ": ",
                       Listed(fVariables), '.');
   double square = 0, largest = 1;
   for (const std::size_t column : fColumns)
      square += point.values[column] * point.values[column];
   if (square > 1e-200 && square < 1e200) {
      const double factor = 1 / std::sqrt(square);
      for (const std::size_t column : fColumns)
         *unit++ = static_cast<float>(point.values[column] * factor);
      return;
   }
   square = largest = 0;
   for (const std::size_t column : fColumns) {
      if (!std::isfinite(point.values[column]))
         throw InputError("The point has ", fVariables[column], " = ", point.values[column],
                          ". Couplings must be finite.");
      largest = std::max(largest, std::abs(point.values[column]));
   }
   if (largest == 0)
      throw InputError("The point has all couplings zero, so it has no quartic potential. Leave it out.");
   for (const std::size_t column : fColumns)
      square += std::pow(point.values[column] / largest, 2);
   for (const std::size_t column : fColumns)
      *unit++ = static_cast<float>(point.values[column] / largest / std::sqrt(square));
}

Prediction Classifier::Predict(Point point) const
{
   float unit[kMaxCouplings];
   Scale(point, unit);
   const Query query{unit, LowestFixed(*fNetwork, unit)};
   Prediction prediction;
   Forward(*fNetwork, &query, 1, Detail::kDoubt, &prediction);
   Pick(prediction, Output::kProbability);
   return prediction;
}

double Classifier::Evaluate(Point point, Output output, double *spread) const
{
   float unit[kMaxCouplings];
   Scale(point, unit);
   const Detail detail = std::max(DetailFor(output), spread ? Detail::kProbability : Detail::kLabel);
   Prediction prediction;
   if (const auto query = Ask(*fNetwork, unit, output, detail))
      Forward(*fNetwork, &*query, 1, detail, &prediction);
   if (spread)
      *spread = prediction.spread;
   return Pick(prediction, output);
}

void Classifier::EvaluateMany(const double *points, std::size_t count, double *results, Output output,
                              unsigned threads) const
{
   const auto work = [&](std::size_t begin, std::size_t end) {
      float units[kBlock][kMaxCouplings];
      Query queries[kBlock];
      std::size_t waiting[kBlock], size = 0;
      for (std::size_t i = begin; i < end; ++i) {
         try {
            Scale({points + i * fVariables.size(), fVariables.size()}, units[size]);
         } catch (const InputError &error) {
            throw InputError("Row ", i, ": ", error.what());
         }
         results[i] = 0;
         if (const auto query = Ask(*fNetwork, units[size], output, DetailFor(output))) {
            queries[size] = *query;
            waiting[size++] = i;
         }
         if (size == kBlock || i + 1 == end) {
            Prediction predictions[kBlock];
            Forward(*fNetwork, queries, size, DetailFor(output), predictions);
            for (; size > 0; --size)
               results[waiting[size - 1]] = Pick(predictions[size - 1], output);
         }
      }
   };
   if (threads == 1 || count <= kGrain)
      work(0, count);
   else
      Team(threads).ForRanges(count, kGrain, work);
}

bool Classifier::RulesOut(Point point) const
{
   float unit[kMaxCouplings];
   Scale(point, unit);
   return Screen(*fNetwork, unit, fNetwork->planes.outputs) >= 0 || Propose(*fNetwork, unit, nullptr);
}

std::optional<std::vector<double>> Classifier::Witness(Point point) const
{
   float unit[kMaxCouplings], proposed[kMaxFields];
   Scale(point, unit);
   const std::size_t size = Fields().size();
   if (const std::ptrdiff_t found = Screen(*fNetwork, unit, fNetwork->planes.outputs); found >= 0)
      return std::vector(fNetwork->witnesses.begin() + found * size, fNetwork->witnesses.begin() + (found + 1) * size);
   if (!Propose(*fNetwork, unit, proposed))
      return std::nullopt;
   std::vector<double> field(size);
   for (std::size_t i = 0; i < fNetwork->heads.unfixed.size(); ++i)
      field[fNetwork->heads.unfixed[i]] = proposed[i];
   return field;
}

bool Classifier::IsDoubtful(const Prediction &prediction, double share, Output by) const
{
   if (!(share > 0 && share <= 1))
      throw InputError("The share is ", share, ", but it must be above 0 and at most 1.");
   if (by > Output::kVariance)
      throw InputError("Doubt is measured by MutualInformation, Entropy, VariationRatio or Variance, not ", Name(by),
                       '.');
   const auto level = static_cast<std::size_t>(std::nearbyint((1 - share) * kLevels));
   const std::size_t row = 2 * static_cast<int>(by) + prediction.bounded;
   return level == 0 || Pick(prediction, by) > fNetwork->quantiles[row * (kLevels + 1) + level];
}

} // namespace HepMargin::Net
