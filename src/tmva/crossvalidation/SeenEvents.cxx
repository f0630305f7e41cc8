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

/// A variable's standard deviation, plus the rounding of its mean. It is 1 for a variable that is always 0.
double ScaleOf(const std::vector<TMVA::Event> &events, UInt_t variable)
{
   double mean = 0, variance = 0;
   for (const TMVA::Event &event : events)
      mean += static_cast<double>(event.GetValue(variable)) / events.size();
   for (const TMVA::Event &event : events)
      variance += std::pow(event.GetValue(variable) - mean, 2) / events.size();
   const double spread = std::sqrt(variance) + kTolerance * std::abs(mean);
   return spread > 0 ? spread : 1;
}

void Require(bool sound)
{
   if (!sound)
      throw ModelFileError("The list of training events in the weight file is damaged. Cross-validate again.");
}

/// A stream that holds every digit of a double, in any locale.
std::stringstream NumberStream(const char *text = "")
{
   std::stringstream stream(text ? text : "");
   stream.imbue(std::locale::classic());
   stream.precision(17);
   return stream;
}

template <class T>
T ReadNumber(std::istream &stream)
{
   T number{};
   stream >> number;
   Require(!stream.fail());
   return number;
}

std::size_t ReadCount(void *node, const char *attribute)
{
   auto stream = NumberStream(TMVA::gTools().xmlengine().GetAttr(node, attribute));
   return ReadNumber<std::size_t>(stream);
}

} // namespace

SeenEvents::SeenEvents(const std::vector<TMVA::Event> &events, Stats::EventIds ids, const Stats::Splits &splits)
{
   Random random(0);
   for (UInt_t k = 0; k < events.front().GetNVariables(); ++k) {
      // Random factors, so that no pattern in the variables cancels. In the second combination their signs alternate.
      const double factor = (1 + random.Uniform()) / ScaleOf(events, k);
      fFactors.push_back({factor, k % 2 == 0 ? factor : -factor});
   }
   for (std::size_t i = 0; i < events.size(); ++i)
      fRows.push_back({Project(events[i]), ids.empty() ? 0 : ids[i], {}});
   for (std::size_t model = 0; model < splits.Count(); ++model)
      for (const std::size_t i : splits.At(model).test)
         fRows[i].models.push_back(model);
   Index(!ids.empty());
}

void SeenEvents::Index(bool hasIds)
{
   std::ranges::stable_sort(fRows, {}, &Row::projection);
   if (!hasIds)
      return;
   for (std::size_t row = 0; row < fRows.size(); ++row)
      fRowOfId.try_emplace(fRows[row].id, row);
}

std::array<double, 2> SeenEvents::Project(const TMVA::Event &event) const
{
   if (event.GetNVariables() < fFactors.size())
      throw InputError("The event has ", event.GetNVariables(), " variables, but the model has ", fFactors.size(), ".");
   std::array<double, 2> projection{};
   for (std::size_t k = 0; k < fFactors.size(); ++k)
      for (const int side : {0, 1})
         projection[side] += fFactors[k][side] * Value(event, k);
   return projection;
}

std::uint64_t SeenEvents::Fingerprint(const TMVA::Event &event) const
{
   return std::bit_cast<std::uint64_t>(Project(event)[0]);
}

std::span<const int> SeenEvents::ModelsFor(const TMVA::Event &event) const
{
   const auto projection = Project(event);
   double reach = 0;
   for (std::size_t k = 0; k < fFactors.size(); ++k)
      reach += 2 * kTolerance * (1 + std::abs(fFactors[k][0] * Value(event, k)));
   if (!std::isfinite(reach))
      return {};

   // Look for the nearest row within reach. The reach shrinks to each better one.
   std::span<const int> nearest;
   const auto firstOf = [](const Row &row) { return row.projection[0]; };
   for (auto row = std::ranges::lower_bound(fRows, projection[0] - reach, {}, firstOf); row != fRows.end(); ++row) {
      if (reach == 0 || firstOf(*row) > projection[0] + reach)
         break;
      const double distance =
         std::max(std::abs(row->projection[0] - projection[0]), std::abs(row->projection[1] - projection[1]));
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
         text << '\n' << row.projection[0] << ' ' << row.projection[1] << ' ' << row.id;
         for (const int model : row.models)
            text << ' ' << model;
      }
      tools.AddChild(node, "Rows", text.str().c_str());
   }
}

void SeenEvents::ReadRows(const char *text, std::size_t modelsPerEvent, std::size_t models)
{
   auto stream = NumberStream(text);
   Row row{{}, 0, std::vector<int>(modelsPerEvent)};
   while (stream >> row.projection[0] >> row.projection[1] >> row.id) {
      for (int &model : row.models) {
         model = ReadNumber<int>(stream);
         Require(model >= 0 && static_cast<std::size_t>(model) < models);
      }
      fRows.push_back(row);
   }
}

SeenEvents SeenEvents::FromXml(void *node, std::size_t variables, std::size_t models)
{
   auto &tools = TMVA::gTools();
   Require(node != nullptr);
   const std::size_t events = ReadCount(node, "Events");
   const std::size_t modelsPerEvent = ReadCount(node, "ModelsPerEvent");
   const bool hasIds = ReadCount(node, "HasIds") != 0;
   Require(modelsPerEvent >= 1 && modelsPerEvent <= models);

   void *factorsNode = tools.GetChild(node, "Factors");
   Require(factorsNode != nullptr);
   auto factors = NumberStream(tools.GetContent(factorsNode));
   SeenEvents seen;
   seen.fFactors.resize(variables);
   for (auto &[first, second] : seen.fFactors) {
      first = ReadNumber<double>(factors);
      second = ReadNumber<double>(factors);
   }

   for (void *rows = tools.GetNextChild(factorsNode, "Rows"); rows; rows = tools.GetNextChild(rows, "Rows"))
      seen.ReadRows(tools.GetContent(rows), modelsPerEvent, models);
   Require(events > 0 && seen.fRows.size() == events);
   seen.Index(hasIds);
   return seen;
}

} // namespace HepMargin
