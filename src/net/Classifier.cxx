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

/// The first witnesses reject nearly all that the bank can, and the rest would slow down every bounded point.
constexpr std::size_t kScreening = 192;
constexpr std::size_t kPointsPerTask = 1024;

/// Where a fixed field has a V below this, no logit is above −30, and so no probability above 10⁻¹³.
constexpr float kNegligible = -30 - kLeeway;

bool IsLabel(Output output)
{
   return output == Output::kLabel || output == Output::kScreenedLabel;
}

Detail DetailFor(Output output)
{
   if (IsLabel(output))
      return Detail::kLabel;
   if (output == Output::kProbability || output == Output::kSpread || output == Output::kVariance)
      return Detail::kProbability;
   return Detail::kDoubt;
}

/// The query for the layers, or nothing where the output is 0 whatever they say: the label exactly, and a probability
/// or its spread to 10⁻¹³.
std::optional<Query> QueryUnlessZero(const Network &network, const float *point, Output output, Detail detail)
{
   if (output == Output::kScreenedLabel && Screen(network, point, kScreening))
      return std::nullopt;
   const float lowestFixed = LowestFixed(network, point);
   if (detail != Detail::kDoubt && lowestFixed < kNegligible)
      return std::nullopt;
   if (detail == Detail::kLabel && lowestFixed < 0 && network.heads.excessIsPositive)
      return std::nullopt;
   return Query{point, lowestFixed};
}

void CheckFinite(const Prediction &prediction)
{
   if (std::isnan(prediction.probability))
      throw ModelFileError("The model is damaged: its weights overflow.");
}

double Pick(const Prediction &prediction, Output output)
{
   if (IsLabel(output))
      return prediction.bounded ? 1 : 0;
   CheckFinite(prediction);
   switch (output) {
   case Output::kMutualInformation:
      return prediction.mutualInformation;
   case Output::kEntropy:
      return prediction.entropy;
   case Output::kVariationRatio:
      return prediction.variationRatio;
   case Output::kVariance:
      return prediction.variance;
   case Output::kSpread:
      return prediction.spread;
   default:
      return prediction.probability;
   }
}

/// Gathers the points that need the layers, so that kBlock of them share one reading of the weights.
class PointBlock {
public:
   PointBlock(const Network &network, Output output) : fNetwork(network), fOutput(output), fDetail(DetailFor(output)) {}

   /// Where the next point's couplings are to be written, before Add.
   float *Next() { return fPoints[fSize]; }

   /// `result` is set by the time of Flush.
   void Add(double &result)
   {
      result = 0;
      const std::optional<Query> query = QueryUnlessZero(fNetwork, Next(), fOutput, fDetail);
      if (!query)
         return;
      fQueries[fSize] = *query;
      fResults[fSize] = &result;
      ++fSize;
      if (fSize == kBlock)
         Flush();
   }

   void Flush()
   {
      Prediction predictions[kBlock];
      Forward(fNetwork, fQueries, fSize, fDetail, predictions);
      for (std::size_t n = 0; n < fSize; ++n)
         *fResults[n] = Pick(predictions[n], fOutput);
      fSize = 0;
   }

private:
   const Network &fNetwork;
   Output fOutput;
   Detail fDetail;
   std::size_t fSize = 0;
   float fPoints[kBlock][kMaxCouplings];
   Query fQueries[kBlock];
   double *fResults[kBlock];
};

bool Contains(const std::vector<std::string> &names, const std::string &name)
{
   return std::ranges::find(names, name) != names.end();
}

/// The places of the names that stand for a coupling: those equal to it or, failing that, those that differ only in
/// case and are no other coupling.
std::vector<std::size_t> PlacesOf(const std::string &coupling, const std::vector<std::string> &names,
                                  const std::vector<std::string> &couplings)
{
   std::vector<std::size_t> equal, alike;
   for (std::size_t k = 0; k < names.size(); ++k) {
      if (names[k] == coupling)
         equal.push_back(k);
      else if (EqualIgnoringCase(names[k], coupling) && !Contains(couplings, names[k]))
         alike.push_back(k);
   }
   return equal.empty() ? alike : equal;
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
   // A variable that is labelled as a coupling goes by its label.
   std::vector<std::string> names = variables;
   for (std::size_t k = 0; k < labels.size(); ++k)
      if (std::ranges::any_of(Couplings(), [&](const auto &name) { return EqualIgnoringCase(name, labels[k]); }))
         names[k] = labels[k];

   Classifier matched = *this;
   matched.fColumns.clear();
   for (const std::string &coupling : Couplings()) {
      const std::vector<std::size_t> places = PlacesOf(coupling, names, Couplings());
      if (places.empty())
         throw InputError("No variable is the coupling ", coupling, ". The variables are ", Listed(variables),
                          ", and the couplings of ", Potential(), " are ", Listed(Couplings()), '.');
      if (places.size() > 1)
         throw InputError("The coupling ", coupling, " matches ", places.size(), " variables. Keep one.");
      matched.fColumns.push_back(places.front());
   }
   matched.fVariables = std::move(variables);
   return matched;
}

/// Writes the couplings in their own order, at length one.
void Classifier::ToUnitLength(Point point, float *unit) const
{
   if (point.size != fVariables.size())
      throw InputError("The point has ", point.size, " values, but there must be ", fVariables.size(), ": ",
                       Listed(fVariables), '.');
   double square = 0;
   for (const std::size_t column : fColumns)
      square += point.values[column] * point.values[column];
   if (square > 1e-200 && square < 1e200) {
      const double factor = 1 / std::sqrt(square);
      for (std::size_t k = 0; k < fColumns.size(); ++k)
         unit[k] = static_cast<float>(point.values[fColumns[k]] * factor);
      return;
   }

   // The point is not valid, or its square is in danger of leaving the range of a double.
   double largest = 0;
   for (const std::size_t column : fColumns) {
      if (!std::isfinite(point.values[column]))
         throw InputError("The point has ", fVariables[column], " = ", point.values[column],
                          ". Couplings must be finite.");
      largest = std::max(largest, std::abs(point.values[column]));
   }
   if (largest == 0)
      throw InputError("The point has all couplings zero, so it has no quartic potential. Leave it out.");
   double relativeSquare = 0;
   for (const std::size_t column : fColumns)
      relativeSquare += std::pow(point.values[column] / largest, 2);
   for (std::size_t k = 0; k < fColumns.size(); ++k)
      unit[k] = static_cast<float>(point.values[fColumns[k]] / largest / std::sqrt(relativeSquare));
}

Prediction Classifier::Predict(Point point) const
{
   float unit[kMaxCouplings];
   ToUnitLength(point, unit);
   const Query query{unit, LowestFixed(*fNetwork, unit)};
   Prediction prediction;
   Forward(*fNetwork, &query, 1, Detail::kDoubt, &prediction);
   CheckFinite(prediction);
   return prediction;
}

double Classifier::Evaluate(Point point, Output output, double *spread) const
{
   float unit[kMaxCouplings];
   ToUnitLength(point, unit);
   Detail detail = DetailFor(output);
   if (spread && detail == Detail::kLabel)
      detail = Detail::kProbability;
   Prediction prediction;
   if (const auto query = QueryUnlessZero(*fNetwork, unit, output, detail))
      Forward(*fNetwork, &*query, 1, detail, &prediction);
   if (spread)
      *spread = prediction.spread;
   return Pick(prediction, output);
}

void Classifier::EvaluateMany(const double *points, std::size_t count, double *results, Output output,
                              unsigned threads) const
{
   const auto work = [&](std::size_t begin, std::size_t end) {
      PointBlock block(*fNetwork, output);
      for (std::size_t i = begin; i < end; ++i) {
         try {
            ToUnitLength({points + i * fVariables.size(), fVariables.size()}, block.Next());
         } catch (const InputError &error) {
            throw InputError("Row ", i, ": ", error.what());
         }
         block.Add(results[i]);
      }
      block.Flush();
   };
   if (threads == 1 || count <= kPointsPerTask)
      work(0, count);
   else
      Team(threads).ForRanges(count, kPointsPerTask, work);
}

bool Classifier::RulesOut(Point point) const
{
   float unit[kMaxCouplings];
   ToUnitLength(point, unit);
   return Screen(*fNetwork, unit, fNetwork->planes.outputs).has_value() || Propose(*fNetwork, unit, nullptr);
}

std::optional<std::vector<double>> Classifier::Witness(Point point) const
{
   float unit[kMaxCouplings], proposed[kMaxFields];
   ToUnitLength(point, unit);
   const std::size_t size = Fields().size();
   if (const std::optional<std::size_t> index = Screen(*fNetwork, unit, fNetwork->planes.outputs)) {
      const auto first = fNetwork->witnesses.begin() + *index * size;
      return std::vector(first, first + size);
   }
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
   if (level == 0)
      return true;
   const std::size_t measure = static_cast<std::size_t>(by);
   const std::size_t row = 2 * measure + (prediction.bounded ? 1 : 0);
   return Pick(prediction, by) > fNetwork->quantiles[row * (kLevels + 1) + level];
}

} // namespace HepMargin::Net
