#pragma once

#include "hepmargin/core/Error.h"

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace HepMargin::Net {

/// The values of a classifier's variables, at any positive scale. It points to them, and is made from any contiguous
/// container of doubles or from a list in braces.
struct Point {
   const double *values;
   std::size_t size;

   Point(std::initializer_list<double> list) : Point(list.begin(), list.size()) {}
   template <class Container, class = decltype(std::data(std::declval<const Container &>()))>
   Point(const Container &all) : Point(std::data(all), std::size(all))
   {
   }
   Point(const double *first, std::size_t count) : values(first), size(count) {}
};

/// What the members of the posterior say together. The names are those of Python's `Prediction`.
struct Prediction {
   bool bounded = false;
   double probability = 0; ///< the members' mean
   double spread = 0;      ///< their standard deviation
   double variance = 0;
   double entropy = 0;           ///< of the mean, in nats: all doubt
   double mutualInformation = 0; ///< the part of the entropy that comes from the members' disagreement
   double variationRatio = 0;    ///< the share of members outside the majority
};

/// One number for a point. Labels are 0 or 1.
enum class Output {
   kMutualInformation,
   kEntropy,
   kVariationRatio,
   kVariance,
   kSpread,
   kProbability,
   kLabel,
   kScreenedLabel
};

/// Between an output and its name without the k. Case and underscores do not matter.
Output ParseOutput(std::string_view name);
const char *Name(Output output);

struct Network;

/// A trained classifier of points as bounded from below. It is immutable and takes no lock, so one serves all threads,
/// and copies share the weights. A thread's first call allocates its working memory, and later ones allocate nothing.
/// A point of the wrong size, with a coupling that is not finite, or with all couplings zero is an InputError.
class Classifier {
public:
   /// Reads a folder from Python's `save` or `export_tmva`, a model.xml, or any weight file of the TMVA method BFB.
   explicit Classifier(const std::string &path);
   static Classifier Parse(std::string_view xml);

   const std::string &Potential() const;
   const std::vector<std::string> &Couplings() const;
   const std::vector<std::string> &Fields() const;

   /// The names of a point's values: the couplings, unless a weight file or WithVariables gave others.
   const std::vector<std::string> &Variables() const { return fVariables; }

   /// A copy for points that hold these variables, in any order and with others between them. Each coupling takes the
   /// variable with its name, or failing that, with its name in another case. `labels` go before the names.
   Classifier WithVariables(std::vector<std::string> variables, const std::vector<std::string> &labels = {}) const;

   /// Predict's probability, but far faster where it is below 10⁻¹³: there it may give 0.
   double Probability(Point point) const { return Evaluate(point, Output::kProbability); }
   Prediction Predict(Point point) const;

   /// The network's label, as in Python.
   bool Label(Point point) const { return Evaluate(point, Output::kLabel) != 0; }

   /// False if one of the bank's first witnesses rules the point out, which is never wrong, and otherwise Label. It is
   /// the fastest label of the network `dropout`, which has no fixed fields to do the same.
   bool ScreenedLabel(Point point) const { return Evaluate(point, Output::kScreenedLabel) != 0; }

   /// Whether the point is certainly not bounded: V is clearly negative at a field of the bank or of the network.
   bool RulesOut(Point point) const;

   /// That field, of length one and in the order of Fields().
   std::optional<std::vector<double>> Witness(Point point) const;

   /// Whether the prediction has more doubt than all but `share` of the calibration points of its class.
   bool IsDoubtful(const Prediction &prediction, double share = 0.05, Output by = Output::kMutualInformation) const;

   /// The output, and with `spread` the members' standard deviation too.
   double Evaluate(Point point, Output output, double *spread = nullptr) const;

   /// The same numbers for `count` points, stored one after the other. With 0 threads, it uses all allowed cores.
   void EvaluateMany(const double *points, std::size_t count, double *results, Output output = Output::kProbability,
                     unsigned threads = 1) const;

   /// The <Weights> element of a weight file, which Parse reads back: the whole model, and its variables.
   std::string WeightsXml() const;

   /// C++11 source of a class Read<name> that needs only the standard library, with TMVA's standalone interface.
   std::string StandaloneClass(std::string name) const;

private:
   Classifier() = default;
   void ToUnitLength(Point point, float *unit) const;

   friend struct ClassifierReader;
   std::shared_ptr<const Network> fNetwork;
   std::vector<std::string> fVariables;
   std::vector<std::size_t> fColumns; ///< for each coupling, its place among the variables
};

} // namespace HepMargin::Net
