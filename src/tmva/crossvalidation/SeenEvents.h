#pragma once

#include "hepmargin/stats/Splits.h"

#include <TMVA/Event.h>

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace HepMargin {

/// The events of a cross-validation, and for each the models that did not train on it.
///
/// An event is known by its id, or by its projection: two fixed linear combinations of its variables. That is matched
/// within rounding, since a program seldom computes an expression to the same last bit as TTreeFormula did.
class SeenEvents {
public:
   SeenEvents() = default;
   SeenEvents(const std::vector<TMVA::Event> &events, Stats::EventIds ids, const Stats::Splits &splits);

   /// Both give nothing for an event that was not in the sample.
   std::span<const int> ModelsFor(const TMVA::Event &event) const;
   std::span<const int> ModelsFor(std::uint64_t id) const;

   bool HasIds() const { return !fRowOfId.empty(); }
   /// A number that stands in for the id of an event that has none.
   std::uint64_t Fingerprint(const TMVA::Event &event) const;

   void AddXmlTo(void *parent) const;
   static SeenEvents FromXml(void *node, std::size_t variables, std::size_t models);

private:
   struct Row {
      std::array<double, 2> projection;
      std::uint64_t id;
      std::vector<int> models;
   };

   std::array<double, 2> Project(const TMVA::Event &event) const;
   void ReadRows(const char *text, std::size_t modelsPerEvent, std::size_t models);
   void Index(bool hasIds);

   std::vector<std::array<double, 2>> fFactors; ///< per variable
   std::vector<Row> fRows;                      ///< in rising order of projection
   std::unordered_map<std::uint64_t, std::size_t> fRowOfId;
};

} // namespace HepMargin
