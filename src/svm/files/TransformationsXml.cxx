// Reads TMVA's VarTransform steps. Each stores its numbers once per class and then for all classes together. A Reader
// does not know an event's class, and uses the last.

#include "hepmargin/svm/WeightFile.h"
#include "hepmargin/svm/sample/Sample.h"
#include "svm/files/XmlElements.h"

#include <algorithm>
#include <map>

namespace HepMargin::Svm {

namespace Xml {

namespace {

constexpr std::size_t kMaxSteps = 32;

Node Last(Node parent, const char *name)
{
   Node last = Child(parent, name);
   while (last.next_sibling(name))
      last = last.next_sibling(name);
   return last;
}

/// The columns that an <Input> or <Output> lists. They count the variables first, then the targets.
std::vector<int> ReadColumns(Node list, const std::vector<std::string> &variables,
                             const std::vector<std::string> &targets)
{
   // The elements of an array branch share one expression, and come in order.
   std::multimap<std::pair<std::string, std::string>, std::size_t> unused;
   for (std::size_t k = 0; k < variables.size(); ++k)
      unused.insert({{"Variable", variables[k]}, k});
   for (std::size_t k = 0; k < targets.size(); ++k)
      unused.insert({{"Target", targets[k]}, variables.size() + k});
   std::vector<int> columns;
   for (const Node node : list.children()) {
      const std::pair<std::string, std::string> key{Attribute(node, "Type"), Attribute(node, "Expression")};
      const auto found = unused.lower_bound(key);
      if (found == unused.end() || found->first != key)
         throw ModelFileError("VarTransform uses ", key.second, ", which is neither a variable nor a target.");
      columns.push_back(found->second);
      unused.erase(found);
   }
   return columns;
}

void ReadNormalisation(Node node, Transformation &maps)
{
   // As TMVA does, this maps the range to [−1, 1], or with NoOffset only scales it.
   const bool centred = std::string_view(node.attribute("UseOffsetOrNot").value()) != "NoOffset";
   Node range = Child(Child(Last(node, "Class"), "Ranges"), "Range");
   for (ColumnMap &map : maps) {
      const float low = Number(range, "Min"), high = Number(range, "Max");
      const float span = centred ? (high - low) / 2 : std::max(std::abs(low), std::abs(high));
      map.factors = {span > 0 ? 1 / span : 0};
      map.normalises = true;
      map.origin = centred ? low : 0;
      map.constant = centred ? -1 : 0;
      range = range.next_sibling("Range");
   }
}

/// Decorrelation is a symmetric matrix. PCA has its eigenvectors in columns, and subtracts the means first.
void ReadRotation(Node matrixNode, Node meansNode, const std::vector<int> &inputs, Transformation &maps)
{
   const std::size_t size = inputs.size();
   const std::vector<double> matrix = Numbers(matrixNode, size * size);
   const std::vector<double> means = meansNode ? Numbers(meansNode, size) : std::vector<double>(size);
   for (std::size_t i = 0; i < size; ++i) {
      maps[i].inputs = inputs;
      maps[i].factors.clear();
      for (std::size_t j = 0; j < size; ++j) {
         maps[i].factors.push_back(matrix[j * size + i]);
         maps[i].constant -= means[j] * matrix[j * size + i];
      }
   }
}

struct Histogram {
   std::vector<double> edges, contents;
};

Histogram ReadHistogram(Node pdf)
{
   const Node node = Child(pdf, "Histogram");
   const std::size_t bins = Whole(node, "NBins", 1, 1'000'000);
   Histogram histogram{{}, Numbers(node, bins)};
   const double low = Number(node, "XMin"), high = Number(node, "XMax");
   if (Whole(node, "HasEquidistantBins", 0, 1) == 1) {
      for (std::size_t n = 0; n <= bins; ++n)
         histogram.edges.push_back(std::lerp(low, high, static_cast<double>(n) / bins));
   } else {
      histogram.edges = Numbers(Child(pdf, "HistogramBinning"), bins + 1);
   }
   if (!(histogram.edges.front() < histogram.edges.back()) || !std::ranges::is_sorted(histogram.edges))
      Damaged("the bins of a cumulative distribution are not in order");
   return histogram;
}

/// Which interval between rising limits holds x. The first and the last take what lies beyond them.
std::size_t IntervalOf(const std::vector<double> &limits, double x)
{
   return std::upper_bound(limits.begin() + 1, limits.end() - 1, x) - limits.begin() - 1;
}

/// TMVA::PDF joins the histogram's bin centres by lines, and samples those in 10,000 equal bins.
void ReadCumulative(Node pdf, ColumnMap &map)
{
   constexpr int kSamples = 10'000;
   constexpr double kLeast = 1e-12;
   const auto [edges, contents] = ReadHistogram(pdf);
   map.low = edges.front();
   map.high = edges.back();
   std::vector<double> centres;
   for (std::size_t n = 0; n < contents.size(); ++n)
      centres.push_back((edges[n] + edges[n + 1]) / 2);

   for (int sample = 0; sample < kSamples; ++sample) {
      const double x = std::lerp(map.low, map.high, (sample + 0.5) / kSamples);
      double share = 0;
      if (centres.size() > 1) {
         const std::size_t n = IntervalOf(centres, x);
         share = std::lerp(contents[n], contents[n + 1], (x - centres[n]) / (centres[n + 1] - centres[n]));
      }
      if (!(share > kLeast)) // TMVA then takes the bin's own content
         share = std::max(contents[IntervalOf(edges, x)], kLeast);
      map.cumulative.push_back(static_cast<float>(share));
   }
}

void ReadCumulatives(Node node, Transformation &maps)
{
   Node variable = Child(node, "Variable");
   for (ColumnMap &map : maps) {
      ReadCumulative(Child(variable.last_child(), "PDF"), map);
      map.gaussian = std::string_view(Attribute(node, "FlatOrGauss")) == "Gauss";
      variable = variable.next_sibling("Variable");
   }
}

/// A target can be restored only if it is mapped by itself, onto itself.
void CheckInvertible(const ColumnMap &map, int variables)
{
   const bool touchesTarget = map.output >= variables || std::ranges::max(map.inputs) >= variables;
   if (touchesTarget && map.inputs != std::vector{map.output})
      throw ModelFileError("VarTransform mixes a target with other columns, so it cannot be undone.");
}

void ReadStep(Node node, const std::vector<int> &inputs, Transformation &maps)
{
   const std::string name = Attribute(node, "Name");
   if (name == "Normalize")
      ReadNormalisation(node, maps);
   else if (name == "Decorrelation")
      ReadRotation(Last(node, "Matrix"), {}, inputs, maps);
   else if (name == "PCA")
      ReadRotation(Last(node, "Eigenvectors"), Last(node, "Statistics"), inputs, maps);
   else if (name == "Gauss" || name == "Uniform")
      ReadCumulatives(node, maps);
   else if (name != "Rearrange")
      throw ModelFileError("The weight file has the unknown transformation ", name, '.');
}

} // namespace

std::vector<Transformation> ReadTransformations(Node transformations, const std::vector<std::string> &variables,
                                                const std::vector<std::string> &targets)
{
   std::vector<Transformation> steps;
   for (const Node node : transformations.children("Transform")) {
      if (std::string_view(Attribute(node, "Name")) == "Id")
         continue;
      if (steps.size() == kMaxSteps)
         throw ModelFileError("VarTransform has more than ", kMaxSteps, " steps, which is the limit.");
      const Node selection = Child(node, "Selection");
      const std::vector<int> inputs = ReadColumns(Child(selection, "Input"), variables, targets);
      const std::vector<int> outputs = ReadColumns(Child(selection, "Output"), variables, targets);
      if (inputs.size() != outputs.size())
         Damaged("a transformation has ", inputs.size(), " inputs and ", outputs.size(), " outputs");
      Transformation &maps = steps.emplace_back(inputs.size());
      for (std::size_t n = 0; n < inputs.size(); ++n) {
         maps[n].output = outputs[n];
         maps[n].inputs = {inputs[n]};
         maps[n].factors = {1};
      }
      ReadStep(node, inputs, maps);
      for (const ColumnMap &map : maps)
         CheckInvertible(map, variables.size());
   }
   return steps;
}

} // namespace Xml

std::vector<Transformation> ReadTransformations(std::string_view xml, const std::vector<std::string> &variables,
                                                const std::vector<std::string> &targets)
{
   pugi::xml_document document;
   return Xml::ReadTransformations(Xml::Parse(document, xml), variables, targets);
}

} // namespace HepMargin::Svm
