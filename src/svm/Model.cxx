#include "hepmargin/svm/Model.h"

#include "hepmargin/core/Error.h"
#include "svm/kernel/GramMatrix.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace HepMargin::Svm {

namespace {

/// Events are evaluated this many at a time.
constexpr std::size_t kBlock = 64;

/// A machine runs in single precision if that moves its decisions by less than this share of their spread.
constexpr double kSingleError = 2e-5;

/// The most numbers that a model may take when laid out for its kernel: 24 GB in both precisions.
constexpr double kMaxValues = 2e9;

/// A thread's own buffer, grown on demand. `Use` tells buffers of one type apart.
template <class T, int Use>
std::span<T> Scratch(std::size_t size)
{
   thread_local std::vector<T> buffer;
   if (buffer.size() < size)
      buffer.resize(size);
   return {buffer.data(), size};
}

/// An order that mixes neighbours far apart. Terms of either sign then alternate, and partial sums stay small.
std::vector<int> Interleaved(std::size_t count)
{
   auto stride = static_cast<std::size_t>(count / std::numbers::phi);
   while (count > 0 && std::gcd(stride, count) != 1)
      ++stride;
   std::vector<int> order(count);
   for (std::size_t n = 0; n < count; ++n)
      order[n] = n * stride % count;
   return order;
}

/// Keeps a probability apart from 0 and 1, also in the single precision of a tree.
double Inside(double probability)
{
   return std::clamp<double>(probability, std::numeric_limits<float>::min(), 1 - 0x1p-24);
}

} // namespace

class Model::Evaluator {
public:
   explicit Evaluator(ModelData model) : Evaluator(model.preprocessing.Apply(model.supportVectors), model) {}

   const ModelData data;

   void CheckWidth(std::size_t columns) const
   {
      if (columns != data.variables.size())
         throw InputError("The events have ", columns, " variables, but the model has ", data.variables.size(), '.');
   }

   std::size_t CostPerEvent() const
   {
      std::size_t points = 0;
      for (const Panels &panels : fPanels)
         points += RoundUp(panels.precise.Size(), 32);
      return points * (fEmbedding.Width() + 8);
   }

   /// Fills one row of `decisions` for each of up to kBlock events, of which the first has the number `first`.
   void Decide(TableView events, std::size_t first, double *decisions) const
   {
      const std::size_t width = fEmbedding.Features(), machines = fPanels.size();
      const auto buffer = Scratch<double, 0>(events.rows * width);
      for (std::size_t i = 0; i < events.rows; ++i) {
         for (std::size_t k = 0; k < events.columns; ++k)
            if (std::isinf(events[i][k]))
               throw InputError("Variable ", data.variables[k], " is infinite in event ", first + i,
                                ". Cut such events, or mark the value as missing.");
         data.preprocessing.Apply(Transformed(events[i]), buffer.subspan(i * width, width));
      }
      const TableView features{buffer.data(), events.rows, width};
      std::array<double, kBlock> sums;
      for (std::size_t m = 0; m < machines; ++m) {
         const Panels &panels = fPanels[m];
         panels.useFast ? Sum(panels.fast, features, sums.data()) : Sum(panels.precise, features, sums.data());
         for (std::size_t i = 0; i < events.rows; ++i) {
            if (!std::isfinite(sums[i]))
               Sum(panels.precise, {features[i].data(), 1, width}, &sums[i]);
            const double decision = sums[i] + data.machines[m].intercept;
            if (!std::isfinite(decision))
               throw InputError("The kernel overflows in event ", first + i, ": its variables are too large.");
            decisions[i * machines + m] = decision;
         }
      }
   }

   void Respond(std::span<const double> decisions, std::span<double> response) const
   {
      if (data.classes == 0)
         return RestoreTargets(decisions, response);
      if (data.classes == 2) {
         response[0] = Inside(1 / (1 + std::exp(-data.machines[0].sigmoid.Logit(decisions[0]))));
         return;
      }
      // 1/p(a) = Σ_b p(b)/p(a), and each pair's machine gives one of those odds.
      std::ranges::fill(response, 1);
      for (std::size_t a = 0, m = 0; a < data.classes; ++a)
         for (std::size_t b = a + 1; b < data.classes; ++b, ++m) {
            const double odds = std::exp(std::clamp(data.machines[m].sigmoid.Logit(decisions[m]), -80.0, 80.0));
            response[a] += odds;
            response[b] += 1 / odds;
         }
      double total = 0;
      for (double &probability : response)
         total += probability = 1 / probability;
      for (double &probability : response)
         probability /= total;
   }

private:
   struct Panels {
      Panel<float> fast;
      Panel<double> precise;
      bool useFast = false;
   };

   Evaluator(const Table &features, ModelData &model)
      : data(std::move(model)), fEmbedding(data.kernel, data.preprocessing.Sources(), features),
        fRows(AllIndices(kBlock))
   {
      double points = features.Rows();
      for (const Machine &machine : data.machines)
         points += RoundUp(fEmbedding.IsLinear() ? 1 : machine.support.size(), Panel<float>::kGroup);
      if (const double values = points * (fEmbedding.Width() + 1); values > kMaxValues)
         throw InputError("The model would take ", values, " numbers in memory, but the limit is ", kMaxValues,
                          ". Use fewer classes, variables, kernel terms or support vectors.");
      const auto singles = fEmbedding.Embed<float>(features);
      const auto doubles = fEmbedding.Embed<double>(features);
      for (const Machine &machine : data.machines) {
         std::vector<int> support;
         std::vector<double> coefficients;
         for (const int n : Interleaved(machine.support.size())) {
            support.push_back(machine.support[n]);
            coefficients.push_back(machine.coefficients[n]);
         }
         Panels &panels = fPanels.emplace_back();
         panels.fast.Assign(fEmbedding, singles.data(), support, coefficients);
         panels.precise.Assign(fEmbedding, doubles.data(), support, coefficients);
         support.resize(std::min(support.size(), kBlock));
         panels.useFast = SingleSuffices(panels, SelectRows(features, support));
      }
   }

   bool SingleSuffices(const Panels &panels, TableView probes) const
   {
      std::array<double, kBlock> fast, precise;
      Sum(panels.fast, probes, fast.data());
      Sum(panels.precise, probes, precise.data());
      const double mean = std::accumulate(precise.begin(), precise.begin() + probes.rows, 0.0) / probes.rows;
      double errors = 0, spread = 0;
      for (std::size_t i = 0; i < probes.rows; ++i) {
         errors += std::pow(fast[i] - precise[i], 2);
         spread += std::pow(precise[i] - mean, 2);
      }
      // The largest error in a sample is some three times the root mean square. Small models gain nothing.
      return probes.rows == kBlock && 3 * std::sqrt(errors) < kSingleError * std::sqrt(spread);
   }

   template <class T>
   void Sum(const Panel<T> &panel, TableView features, double *sums) const
   {
      const auto points = Scratch<T, 1>(features.rows * fEmbedding.Width());
      for (std::size_t i = 0; i < features.rows; ++i)
         fEmbedding.Embed(features[i], &points[i * fEmbedding.Width()]);
      std::fill_n(sums, features.rows, 0);
      panel.AddSums(fEmbedding, points.data(), std::span(fRows).first(features.rows), sums);
   }

   /// A variable that was missing before VarTransform is missing after it.
   std::span<const double> Transformed(std::span<const double> event) const
   {
      if (data.transformations.empty())
         return event;
      const auto before = Scratch<double, 2>(event.size()), after = Scratch<double, 3>(event.size());
      const double placeholder = data.preprocessing.Missing().value_or(0);
      std::ranges::replace_copy_if(event, after.begin(), [](double x) { return std::isnan(x); }, placeholder);
      for (const Transformation &step : data.transformations) {
         std::ranges::copy(after, before.begin());
         for (const ColumnMap &map : step)
            if (map.output < std::ssize(event))
               after[map.output] = map.Apply(before);
      }
      for (std::size_t k = 0; k < event.size(); ++k)
         if (data.preprocessing.IsMissing(event[k]))
            after[k] = event[k];
         else if (std::isnan(after[k]))
            throw InputError("VarTransform overflows in ", data.variables[k], ": an event's variables are too large.");
      return after;
   }

   void RestoreTargets(std::span<const double> decisions, std::span<double> targets) const
   {
      std::ranges::copy(decisions, targets.begin());
      for (auto step = data.transformations.rbegin(); step != data.transformations.rend(); ++step)
         for (const ColumnMap &map : *step)
            if (const int target = map.output - std::ssize(data.variables); target >= 0)
               targets[target] = map.Invert(targets[target]);
   }

   Embedding fEmbedding;
   std::vector<int> fRows;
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
   fEvaluator->CheckWidth(event.size());
   if (response.size() != Responses())
      throw InputError("The model has ", Responses(), " responses, but there is room for ", response.size(), '.');
   const auto decisions = Scratch<double, 4>(Data().machines.size());
   fEvaluator->Decide({event.data(), 1, event.size()}, 0, decisions.data());
   fEvaluator->Respond(decisions, response);
}

Table Model::Decision(TableView events, unsigned threads, const ProgressCallback &progress) const
{
   fEvaluator->CheckWidth(events.columns);
   Table decisions(events.rows, Data().machines.size());
   Executor(threads, progress)
      .ForRanges(events.rows, fEvaluator->CostPerEvent(), [&](std::size_t begin, std::size_t end) {
         for (std::size_t i = begin; i < end; i += kBlock)
            fEvaluator->Decide({events[i].data(), std::min(kBlock, end - i), events.columns}, i, decisions[i].data());
      });
   return decisions;
}

Table Model::Response(TableView events, unsigned threads, const ProgressCallback &progress) const
{
   const Table decisions = Decision(events, threads, progress);
   Table responses(events.rows, Responses());
   for (std::size_t i = 0; i < events.rows; ++i)
      fEvaluator->Respond(decisions[i], responses[i]);
   return responses;
}

std::vector<double> RankVariables(const Model &model, unsigned threads)
{
   // The support vectors have been through VarTransform already.
   ModelData data = model.Data();
   data.transformations.clear();
   const Model bare = model.Data().transformations.empty() ? model : Model(data);
   std::vector<int> rows = Interleaved(data.supportVectors.Rows());
   rows.resize(std::min<std::size_t>(rows.size(), 256));
   const Table events = SelectRows(data.supportVectors, rows);
   const Table before = bare.Decision(events, threads);

   std::vector<double> changes(events.Columns());
   for (std::size_t k = 0; k < events.Columns(); ++k) {
      Table shuffled = events;
      for (std::size_t i = 0; i < rows.size(); ++i)
         shuffled[i][k] = events[(i + 1) % rows.size()][k];
      const Table after = bare.Decision(shuffled, threads);
      for (std::size_t n = 0; n < after.Values().size(); ++n)
         changes[k] += std::pow(after.Values()[n] - before.Values()[n], 2);
   }
   const double total = std::accumulate(changes.begin(), changes.end(), 0.0);
   for (double &change : changes)
      change = total > 0 ? change / total : 1.0 / changes.size();
   return changes;
}

} // namespace HepMargin::Svm
