#pragma once

#include "hepmargin/core/Table.h"
#include "hepmargin/svm/Status.h"
#include "hepmargin/svm/kernel/Kernel.h"
#include "hepmargin/svm/sample/Preprocessing.h"
#include "hepmargin/svm/sample/Transformation.h"

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace HepMargin::Svm {

/// Turns a decision value into the log-odds of the positive class.
struct Sigmoid {
   double slope = 1;
   double offset = 0;

   double Logit(double decision) const { return slope * decision + offset; }
};

/// One decision function: Σ coefficient × K(support vector, event) + intercept.
struct Machine {
   std::vector<int> support; ///< rows of the model's support vectors
   std::vector<double> coefficients;
   double intercept = 0;
   Sigmoid sigmoid;
   Status status;
};

/// How many machines a classifier has.
constexpr std::size_t PairsOf(std::size_t classes)
{
   return classes * (classes - 1) / 2;
}

/// Everything that a model is.
struct ModelData {
   std::vector<std::string> variables;
   /// 0 in regression, which has a machine for each target. Classification has one for each pair of classes a < b, in
   /// the order (0, 1), (0, 2), ... (1, 2), ..., with b as its positive class.
   std::size_t classes = 2;
   std::vector<Transformation> transformations; ///< none inside TMVA, which applies them itself
   Preprocessing preprocessing;
   Kernel kernel;
   Table supportVectors;            ///< their variables, before preprocessing
   std::vector<int> supportClasses; ///< the class of each; 0 in regression
   std::vector<Machine> machines;

   bool IsRegression() const { return classes == 0; }
};

/// Throws an InputError unless events with this many columns suit the model.
void CheckWidth(const ModelData &model, std::size_t columns);

/// Throws an InputError, which calls the event by this number, if a variable is infinite.
void CheckFinite(const ModelData &model, std::span<const double> event, std::size_t number);

/// The variables after VarTransform, valid until this thread's next call. One that was missing before is missing after.
std::span<const double> Transformed(const ModelData &model, std::span<const double> event);

/// A trained model. It never changes, so one serves all threads, and copies share their data.
class Model {
public:
   explicit Model(ModelData data);

   const ModelData &Data() const;
   /// The worst over the machines, with their steps added.
   Status FitStatus() const;

   /// How many numbers a response has: one for two classes, else one per class or target.
   std::size_t Responses() const;

   /// The probability of signal, of each class, or each target's value. Allocates only in a thread's first call.
   void Response(std::span<const double> event, std::span<double> response) const;

   /// Responses for many events. Each is bit for bit what the event gets alone. 0 threads means all allowed.
   Table Response(TableView events, unsigned threads = 0, const ProgressCallback &progress = {}) const;

   /// The decision value of each machine.
   Table Decision(TableView events, unsigned threads = 0, const ProgressCallback &progress = {}) const;

private:
   class Evaluator;
   std::shared_ptr<const Evaluator> fEvaluator;
};

/// Each variable's share of the change in the decision values when it alone is shuffled among the support vectors.
std::vector<double> RankVariables(const Model &model, unsigned threads = 0);

} // namespace HepMargin::Svm
