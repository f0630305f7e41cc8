#include "hepmargin/svm/Model.h"

#include "hepmargin/core/Error.h"
#include "svm/Executor.h"
#include "svm/SupportVectors.h"
#include "svm/kernel/Panel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>

namespace HepMargin::Svm {

namespace {

/// Events are evaluated this many at a time.
constexpr std::size_t kBlock = 64;

/// A machine runs in single precision if that moves its decisions by less than this share of their spread.
constexpr double kSingleError = 2e-5;

/// The most numbers that a model may take when laid out for its kernel: 24 GB in both precisions.
constexpr double kMaxValues = 2e9;

/// The buffers that are in use at the same time.
enum class Buffer { kDecisions, kBeforeStep, kAfterStep, kFeatures, kPoints };

/// A thread's own buffer, grown on demand.
template <class T, Buffer>
std::span<T> Scratch(std::size_t size)
{
   thread_local std::vector<T> buffer;
   if (buffer.size() < size)
      buffer.resize(size);
   return {buffer.data(), size};
}

/// The features of some events, of which the first has the number `first`, in the thread's buffer.
TableView FeaturesOf(const ModelData &model, TableView events, std::size_t first)
{
   const std::size_t width = model.preprocessing.Sources().size();
   const auto buffer = Scratch<double, Buffer::kFeatures>(events.rows * width);
   for (std::size_t i = 0; i < events.rows; ++i) {
      CheckFinite(model, events[i], first + i);
      model.preprocessing.Apply(Transformed(model, events[i]), buffer.subspan(i * width, width));
   }
   return {buffer.data(), events.rows, width};
}

/// Undoes VarTransform on the decisions of a regression.
void RestoreTargets(const ModelData &model, std::span<const double> decisions, std::span<double> targets)
{
   std::ranges::copy(decisions, targets.begin());
   for (const Transformation &step : std::views::reverse(model.transformations))
      for (const ColumnMap &map : step) {
         const int target = map.output - std::ssize(model.variables);
         if (target >= 0)
            targets[target] = map.Invert(targets[target]);
      }
}

/// It is kept apart from 0 and 1, also in the single precision of a tree.
double SignalProbability(const Machine &machine, double decision)
{
   const double probability = 1 / (1 + std::exp(-machine.sigmoid.Logit(decision)));
   return std::clamp<double>(probability, std::numeric_limits<float>::min(), 1 - 0x1p-24);
}

/// Pairwise coupling: 1/p(a) = Σ_b p(b)/p(a), and each pair's machine gives one of those odds.
void ClassProbabilities(const ModelData &model, std::span<const double> decisions, std::span<double> probabilities)
{
   constexpr double kLargestLogit = 80;
   const std::span<double> inverses = probabilities; // in the same memory
   std::ranges::fill(inverses, 1);
   std::size_t pair = 0;
   for (std::size_t a = 0; a < model.classes; ++a)
      for (std::size_t b = a + 1; b < model.classes; ++b) {
         const double logit = model.machines[pair].sigmoid.Logit(decisions[pair]);
         const double odds = std::exp(std::clamp(logit, -kLargestLogit, kLargestLogit));
         inverses[a] += odds;
         inverses[b] += 1 / odds;
         ++pair;
      }
   double total = 0;
   for (std::size_t a = 0; a < model.classes; ++a) {
      probabilities[a] = 1 / inverses[a];
      total += probabilities[a];
   }
   for (double &probability : probabilities)
      probability /= total;
}

void Respond(const ModelData &model, std::span<const double> decisions, std::span<double> response)
{
   if (model.IsRegression())
      RestoreTargets(model, decisions, response);
   else if (model.classes == 2)
      response[0] = SignalProbability(model.machines[0], decisions[0]);
   else
      ClassProbabilities(model, decisions, response);
}

} // namespace

std::span<const double> Transformed(const ModelData &model, std::span<const double> event)
{
   if (model.transformations.empty())
      return event;
   const auto before = Scratch<double, Buffer::kBeforeStep>(event.size());
   const auto after = Scratch<double, Buffer::kAfterStep>(event.size());
   const double placeholder = model.preprocessing.Missing().value_or(0);
   for (std::size_t k = 0; k < event.size(); ++k)
      after[k] = std::isnan(event[k]) ? placeholder : event[k];

   for (const Transformation &step : model.transformations) {
      std::ranges::copy(after, before.begin());
      for (const ColumnMap &map : step)
         if (map.output < std::ssize(event)) // a variable, and not a target
            after[map.output] = map.Apply(before);
   }

   for (std::size_t k = 0; k < event.size(); ++k) {
      if (IsMissing(event[k], model.preprocessing.Missing()))
         after[k] = event[k];
      else if (std::isnan(after[k]))
         throw InputError("VarTransform overflows in ", model.variables[k], ": an event's variables are too large.");
   }
   return after;
}

void CheckFinite(const ModelData &model, std::span<const double> event, std::size_t number)
{
   for (std::size_t k = 0; k < event.size(); ++k)
      if (std::isinf(event[k]))
         throw InputError("Variable ", model.variables[k], " is infinite in event ", number,
                          ". Cut such events, or mark the value as missing.");
}

void CheckWidth(const ModelData &model, std::size_t columns)
{
   if (columns != model.variables.size())
      throw InputError("The events have ", columns, " variables, but the model has ", model.variables.size(), '.');
}

/// The model's data, with each machine's support vectors laid out for its kernel sums.
class Model::Evaluator {
public:
   explicit Evaluator(ModelData model) : Evaluator(model.preprocessing.Apply(model.supportVectors), model) {}

   const ModelData data;

   std::size_t CostPerEvent() const
   {
      std::size_t cost = 0;
      for (const Panels &panels : fPanels)
         cost += fEmbedding.Cost(panels.precise.Size());
      return cost;
   }

   /// Fills one row of `decisions` for each of up to kBlock events, of which the first has the number `first`.
   void Decide(TableView events, std::size_t first, double *decisions) const
   {
      const TableView features = FeaturesOf(data, events, first);
      const std::size_t machines = fPanels.size();
      std::array<double, kBlock> sums;
      for (std::size_t m = 0; m < machines; ++m) {
         const Panels &panels = fPanels[m];
         if (panels.useFast)
            Sum(panels.fast, features, sums.data());
         else
            Sum(panels.precise, features, sums.data());
         for (std::size_t i = 0; i < events.rows; ++i) {
            if (!std::isfinite(sums[i])) // it may fit in double precision
               Sum(panels.precise, {features[i].data(), 1, features.columns}, &sums[i]);
            const double decision = sums[i] + data.machines[m].intercept;
            if (!std::isfinite(decision))
               throw InputError("The kernel overflows in event ", first + i, ": its variables are too large.");
            decisions[i * machines + m] = decision;
         }
      }
   }

private:
   struct Panels {
      Panel<float> fast;
      Panel<double> precise;
      bool useFast = false;
   };

   /// `features` are those of the support vectors. The model is moved from.
   Evaluator(const Table &features, ModelData &model)
      : data(std::move(model)), fEmbedding(data.kernel, data.preprocessing.Sources(), features),
        fRows(AllIndices(kBlock))
   {
      CheckMemory();
      const auto singles = fEmbedding.Embed<float>(features);
      const auto doubles = fEmbedding.Embed<double>(features);
      for (const Machine &machine : data.machines) {
         // Terms of either sign then alternate, and partial sums stay small.
         const std::vector<int> order = InterleavedOrder(machine.support.size());
         std::vector<int> support = Select(machine.support, order);
         const std::vector<double> coefficients = Select(machine.coefficients, order);
         Panels &panels = fPanels.emplace_back();
         panels.fast.Assign(fEmbedding, singles.data(), support, coefficients);
         panels.precise.Assign(fEmbedding, doubles.data(), support, coefficients);
         if (support.size() >= kBlock) { // smaller machines gain nothing from single precision
            support.resize(kBlock);
            panels.useFast = SingleSuffices(panels, SelectRows(features, support));
         }
      }
   }

   void CheckMemory() const
   {
      double points = data.supportVectors.Rows();
      for (const Machine &machine : data.machines)
         points += RoundUp(fEmbedding.IsLinear() ? 1 : machine.support.size(), Panel<float>::kGroup);
      const double values = points * (fEmbedding.Width() + 1);
      if (values > kMaxValues)
         throw InputError("The model would take ", values, " numbers in memory, but the limit is ", kMaxValues,
                          ". Use fewer classes, variables, kernel terms or support vectors.");
   }

   /// Compares the two precisions on kBlock events.
   bool SingleSuffices(const Panels &panels, TableView probes) const
   {
      std::array<double, kBlock> fast, precise;
      Sum(panels.fast, probes, fast.data());
      Sum(panels.precise, probes, precise.data());
      const double mean = std::accumulate(precise.begin(), precise.end(), 0.0) / kBlock;
      double errors = 0, spread = 0;
      for (std::size_t i = 0; i < kBlock; ++i) {
         errors += std::pow(fast[i] - precise[i], 2);
         spread += std::pow(precise[i] - mean, 2);
      }
      // The largest error in a sample is some three times the root mean square.
      return 3 * std::sqrt(errors) < kSingleError * std::sqrt(spread);
   }

   /// sums[i] = Σ coefficient × K(support vector, features[i]).
   template <class T>
   void Sum(const Panel<T> &panel, TableView features, double *sums) const
   {
      const auto points = Scratch<T, Buffer::kPoints>(features.rows * fEmbedding.Width());
      for (std::size_t i = 0; i < features.rows; ++i)
         fEmbedding.Embed(features[i], &points[i * fEmbedding.Width()]);
      std::fill_n(sums, features.rows, 0);
      panel.AddSums(fEmbedding, points.data(), std::span(fRows).first(features.rows), sums);
   }

   Embedding fEmbedding;
   std::vector<int> fRows; ///< 0 ... kBlock − 1
   std::vector<Panels> fPanels;
};

Model::Model(ModelData data) : fEvaluator(std::make_shared<Evaluator>(std::move(data))) {}

const ModelData &Model::Data() const
{
   return fEvaluator->data;
}

Status Model::FitStatus() const
{
   Status worst;
   for (const Machine &machine : Data().machines) {
      worst.converged = worst.converged && machine.status.converged;
      worst.gap = std::max(worst.gap, machine.status.gap);
      worst.steps += machine.status.steps;
   }
   return worst;
}

std::size_t Model::Responses() const
{
   return Data().classes > 2 ? Data().classes : Data().machines.size();
}

void Model::Response(std::span<const double> event, std::span<double> response) const
{
   CheckWidth(Data(), event.size());
   if (response.size() != Responses())
      throw InputError("The model has ", Responses(), " responses, but there is room for ", response.size(), '.');
   const auto decisions = Scratch<double, Buffer::kDecisions>(Data().machines.size());
   fEvaluator->Decide({event.data(), 1, event.size()}, 0, decisions.data());
   Respond(Data(), decisions, response);
}

Table Model::Decision(TableView events, unsigned threads, const ProgressCallback &progress) const
{
   CheckWidth(Data(), events.columns);
   Table decisions(events.rows, Data().machines.size());
   Executor executor(threads, progress);
   executor.ExpectWork([&] { return static_cast<double>(events.rows) * fEvaluator->CostPerEvent(); });
   executor.ForRanges(events.rows, fEvaluator->CostPerEvent(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t first = begin; first < end; first += kBlock) {
         const TableView block{events[first].data(), std::min(kBlock, end - first), events.columns};
         fEvaluator->Decide(block, first, decisions[first].data());
      }
   });
   return decisions;
}

Table Model::Response(TableView events, unsigned threads, const ProgressCallback &progress) const
{
   const Table decisions = Decision(events, threads, progress);
   Table responses(events.rows, Responses());
   for (std::size_t i = 0; i < events.rows; ++i)
      Respond(Data(), decisions[i], responses[i]);
   return responses;
}

} // namespace HepMargin::Svm
