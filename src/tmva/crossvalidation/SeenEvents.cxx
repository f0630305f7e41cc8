#include "tmva/crossvalidation/SeenEvents.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Random.h"

#include <TMVA/Tools.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <locale>
#include <sstream>

namespace HepMargin {

namespace {

/// How far each variable may be off, as a part of its size plus its spread: some thirty roundings of a float.
constexpr double kTolerance = 2e-6;
/// ROOT's XML parser holds one node at a time in a buffer of limited size.
constexpr std::size_t kRowsPerNode = 1000;

/// TMVA trains on no NaN, so an event that has one was trained on with the usual placeholder.
double Value(const TMVA::Event &event, std::size_t k)
{
   return std::isnan(event.GetValue(k)) ? -999 : event.GetValue(k);
}

std::stringstream NumberStream(const char *text = "")
{
   std::stringstream stream(text ? text : "");
   stream.imbue(std::locale::classic());
   stream.precision(17);
   return stream;
}

} // namespace

SeenEvents::SeenEvents(const std::vector<TMVA::Event> &events, Stats::EventIds ids, const Stats::Splits &splits)
{
   Random random(0);
   for (UInt_t k = 0; k < events.front().GetNVariables(); ++k) {
      double mean = 0, variance = 0;
      for (const TMVA::Event &event : events)
         mean += static_cast<double>(event.GetValue(k)) / events.size();
      for (const TMVA::Event &event : events)
         variance += std::pow(event.GetValue(k) - mean, 2) / events.size();
      const double spread = std::sqrt(variance) + kTolerance * std::abs(mean);
      const double factor = (1 + random.Uniform()) / (spread > 0 ? spread : 1);
      fFactors.push_back({factor, k % 2 ? -factor : factor});
   }
   for (std::size_t i = 0; i < events.size(); ++i)
      fRows.push_back({Sketch(events[i]), ids.empty() ? 0 : ids[i], {}});
   for (std::size_t model = 0; model < splits.Count(); ++model)
      for (const std::size_t i : splits.At(model).test)
         fRows[i].models.push_back(model);
   Index(!ids.empty());
}

void SeenEvents::Index(bool hasIds)
{
   std::ranges::stable_sort(fRows, {}, &Row::sketch);
   for (std::size_t row = 0; hasIds && row < fRows.size(); ++row)
      fRowOfId.try_emplace(fRows[row].id, row);
}

std::array<double, 2> SeenEvents::Sketch(const TMVA::Event &event) const
{
   if (event.GetNVariables() < fFactors.size())
      throw InputError("The event has ", event.GetNVariables(), " variables, but the model has ", fFactors.size(), ".");
   std::array<double, 2> sketch{};
   for (std::size_t k = 0; k < fFactors.size(); ++k)
      for (const int side : {0, 1})
         sketch[side] += fFactors[k][side] * Value(event, k);
   return sketch;
}

std::uint64_t SeenEvents::Fingerprint(const TMVA::Event &event) const
{
   return std::bit_cast<std::uint64_t>(Sketch(event)[0]);
}

std::span<const int> SeenEvents::ModelsFor(const TMVA::Event &event) const
{
   const auto sketch = Sketch(event);
   double reach = 0;
   for (std::size_t k = 0; k < fFactors.size(); ++k)
      reach += 2 * kTolerance * (1 + std::abs(fFactors[k][0] * Value(event, k)));
   if (!std::isfinite(reach))
      return {};
   std::span<const int> nearest;
   auto row = std::ranges::lower_bound(fRows, sketch[0] - reach, {}, [](const Row &one) { return one.sketch[0]; });
   for (; row != fRows.end() && row->sketch[0] <= sketch[0] + reach && reach > 0; ++row) {
      const double distance = std::max(std::abs(row->sketch[0] - sketch[0]), std::abs(row->sketch[1] - sketch[1]));
      if (distance < reach) {
         reach = distance;
         nearest = row->models;
      }
   }
   return nearest;
}

std::span<const int> SeenEvents::ModelsFor(std::uint64_t id) const
{
   const auto found = fRowOfId.find(id);
   return found == fRowOfId.end() ? std::span<const int>() : fRows[found->second].models;
}

void SeenEvents::AddXmlTo(void *parent) const
{
   auto &tools = TMVA::gTools();
   void *node = tools.AddChild(parent, "SeenEvents");
   tools.AddAttr(node, "Events", fRows.size());
   tools.AddAttr(node, "ModelsPerEvent", fRows.front().models.size());
   tools.AddAttr(node, "HasIds", static_cast<int>(HasIds()));
   auto factors = NumberStream();
   for (const auto &[first, second] : fFactors)
      factors << first << ' ' << second << ' ';
   tools.AddChild(node, "Factors", factors.str().c_str());
   for (std::size_t begin = 0; begin < fRows.size(); begin += kRowsPerNode) {
      auto text = NumberStream();
      for (const Row &row : std::span(fRows).subspan(begin, std::min(kRowsPerNode, fRows.size() - begin))) {
         text << '\n' << row.sketch[0] << ' ' << row.sketch[1] << ' ' << row.id;
         for (const int model : row.models)
            text << ' ' << model;
      }
      tools.AddChild(node, "Rows", text.str().c_str());
   }
}

SeenEvents SeenEvents::FromXml(void *node, std::size_t variables, std::size_t models)
{
   auto &tools = TMVA::gTools();
   const auto require = [](bool sound) {
      if (!sound)
         throw ModelFileError("The list of training events in the weight file is damaged. Cross-validate again.");
   };
   std::size_t events = 0, perEvent = 0;
   int hasIds = 0;
   const auto read = [&](const char *name, auto &value) {
      require(node && !(NumberStream(tools.xmlengine().GetAttr(node, name)) >> value).fail());
   };
   read("Events", events);
   read("ModelsPerEvent", perEvent);
   read("HasIds", hasIds);
   void *child = tools.GetChild(node, "Factors");
   require(child && perEvent >= 1 && perEvent <= models);

   SeenEvents seen;
   seen.fFactors.resize(variables);
   auto factors = NumberStream(tools.GetContent(child));
   for (auto &[first, second] : seen.fFactors)
      require(!(factors >> first >> second).fail());
   while ((child = tools.GetNextChild(child, "Rows"))) {
      auto text = NumberStream(tools.GetContent(child));
      for (Row row{{}, 0, std::vector<int>(perEvent)}; text >> row.sketch[0] >> row.sketch[1] >> row.id;) {
         for (int &model : row.models)
            require(text >> model && model >= 0 && static_cast<std::size_t>(model) < models);
         seen.fRows.push_back(row);
      }
   }
   require(events > 0 && seen.fRows.size() == events);
   seen.Index(hasIds);
   return seen;
}

} // namespace HepMargin
