// The list of a cross-validation's events in a weight file.

#include "core/Xml.h"
#include "hepmargin/stats/FoldChoice.h"

#include <algorithm>
#include <charconv>

namespace HepMargin::Stats {

namespace {

using namespace HepMargin::Xml;

/// ROOT's XML parser holds one node at a time in a buffer of limited size.
constexpr std::size_t kRowsPerNode = 1000;

void Require(bool sound)
{
   if (!sound)
      Damaged("its list of training events is incomplete, or is not in order");
}

/// Reads the numbers in an element, one at a time. Unlike ParseNumbers, it keeps all 64 bits of an id.
class NumberReader {
public:
   explicit NumberReader(Node node) : fText(node.text().get()) {}

   bool HasMore()
   {
      fText.remove_prefix(std::min(fText.find_first_not_of(" \t\r\n"), fText.size()));
      return !fText.empty();
   }

   double Real()
   {
      const auto number = ParseNumber(Word());
      Require(number.has_value());
      return *number;
   }

   std::uint64_t Id()
   {
      const std::string_view word = Word();
      std::uint64_t id = 0;
      const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), id);
      Require(error == std::errc() && end == word.data() + word.size());
      return id;
   }

   void AppendModels(const SeenEvents &seen, std::vector<int> &models)
   {
      for (std::size_t repeat = 0; repeat < seen.repeats; ++repeat) {
         const std::uint64_t model = Id();
         Require(model < seen.models);
         models.push_back(model);
      }
   }

private:
   std::string_view Word()
   {
      Require(HasMore());
      const std::string_view word = fText.substr(0, fText.find_first_of(" \t\r\n"));
      fText.remove_prefix(word.size());
      return word;
   }

   std::string_view fText;
};

/// Calls `readRow` until the <Rows> of a list are used up.
template <class ReadRow>
void ReadRows(Node list, ReadRow readRow)
{
   std::int64_t count = 0;
   for (const Node rows : list.children("Rows"))
      for (NumberReader numbers(rows); numbers.HasMore(); ++count)
         readRow(numbers);
   Require(count > 0 && count == Number(list, "Events"));
}

void ReadProjection(NumberReader &numbers, SeenEvents &seen)
{
   seen.firstProjections.push_back(numbers.Real());
   seen.secondProjections.push_back(numbers.Real());
}

/// Format 1 has one list, in the order of the projections, whose rows also hold the id.
void ReadFormat1(Node list, SeenEvents &seen)
{
   seen.version = 1;
   seen.repeats = Whole(list, "ModelsPerEvent", 1, seen.models);
   seen.factors = Numbers(Child(list, "Factors"), 2 * seen.variables);
   std::vector<std::uint64_t> ids;
   ReadRows(list, [&](NumberReader &numbers) {
      ReadProjection(numbers, seen);
      ids.push_back(numbers.Id());
      numbers.AppendModels(seen, seen.modelsOfPoints);
   });
   if (Whole(list, "HasIds", 0, 1) == 0)
      return;
   std::vector<int> order = AllIndices(ids.size());
   std::ranges::stable_sort(order, {}, [&](int row) { return ids[row]; });
   seen.ids = Select(ids, order);
   for (const int row : order)
      Append(seen.modelsOfIds, std::span(seen.modelsOfPoints).subspan(row * seen.repeats, seen.repeats));
}

void ReadChoice(Node node, SeenEvents &seen)
{
   seen.version = Whole(node, "Version", 1, 2);
   seen.repeats = Whole(node, "Repeats", 1, seen.models);
   seen.idName = node.attribute("EventId").value();
   if (Number(node, "Models") != seen.models || seen.models % seen.repeats != 0)
      Damaged("it has ", seen.models, " folds, which is not what its list of training events says");
   if (seen.idName.empty()) {
      const Node list = Child(node, "ByVariables");
      seen.factors = Numbers(Child(list, "Factors"), 2 * seen.variables);
      ReadRows(list, [&](NumberReader &numbers) {
         ReadProjection(numbers, seen);
         numbers.AppendModels(seen, seen.modelsOfPoints);
      });
   }
   if (!seen.idName.empty() || node.child("ById"))
      ReadRows(Child(node, "ById"), [&](NumberReader &numbers) {
         seen.ids.push_back(numbers.Id());
         numbers.AppendModels(seen, seen.modelsOfIds);
      });
}

bool ReadAveragesNew(Node node)
{
   const std::string_view value = Attribute(node, "NewEvents");
   if (value != "Average" && value != "Fold")
      Damaged("NewEvents is neither Average nor Fold");
   return value == "Average";
}

/// A row has the text that `keyOf` gives for its number, and then its models.
template <class KeyOf>
void WriteRows(Node list, const std::vector<int> &models, std::size_t repeats, KeyOf keyOf)
{
   const std::size_t count = models.size() / repeats;
   Set(list, "Events", std::to_string(count));
   for (std::size_t begin = 0; begin < count; begin += kRowsPerNode) {
      std::string text;
      for (std::size_t row = begin; row < std::min(begin + kRowsPerNode, count); ++row) {
         text += '\n' + keyOf(row);
         for (const int model : std::span(models).subspan(row * repeats, repeats))
            text += ' ' + std::to_string(model);
      }
      list.append_child("Rows").text() = text.c_str();
   }
}

} // namespace

FoldChoice FoldChoice::FromXml(std::string_view xml, std::size_t variables, std::size_t models)
{
   pugi::xml_document document;
   const Node weights = Parse(document, xml);
   if (models < 2 || models > Splits::kMostSplits)
      Damaged("it has ", models, " folds");
   SeenEvents seen;
   seen.variables = variables;
   seen.models = models;
   const bool isFormat1 = std::string_view(weights.attribute("FormatVersion").value()) == "1";
   if (isFormat1)
      ReadFormat1(Child(weights, "SeenEvents"), seen);
   else
      ReadChoice(Child(weights, "FoldChoice"), seen);
   Require(std::ranges::is_sorted(seen.firstProjections) && std::ranges::is_sorted(seen.ids));
   return {std::move(seen), ReadAveragesNew(isFormat1 ? weights : weights.child("FoldChoice"))};
}

std::string FoldChoice::Xml() const
{
   RequireModelForEach();
   const SeenEvents &seen = *fSeen;
   pugi::xml_document document;
   Node node = document.append_child("FoldChoice");
   Set(node, "Version", seen.version);
   Set(node, "Models", seen.models);
   Set(node, "Repeats", seen.repeats);
   Set(node, "NewEvents", fAveragesNew ? "Average" : "Fold");
   if (NeedsId()) {
      Set(node, "EventId", seen.idName);
   } else {
      Node list = node.append_child("ByVariables");
      list.append_child("Factors").text() = FormatNumbers(seen.factors).c_str();
      WriteRows(list, seen.modelsOfPoints, seen.repeats, [&](std::size_t row) {
         return FormatNumber(seen.firstProjections[row]) + ' ' + FormatNumber(seen.secondProjections[row]);
      });
   }
   if (KnowsIds())
      WriteRows(node.append_child("ById"), seen.modelsOfIds, seen.repeats,
                [&](std::size_t row) { return std::to_string(seen.ids[row]); });
   return Print(document);
}

} // namespace HepMargin::Stats
