#include "tmva/crossvalidation/LoadedEvents.h"

#include "hepmargin/core/Error.h"

#include <TLeaf.h>
#include <TMVA/DataInputHandler.h>
#include <TMVA/DataSetInfo.h>
#include <TNotifyLink.h>
#include <TTree.h>
#include <TTreeFormula.h>

#include <cmath>
#include <memory>
#include <span>

namespace HepMargin {

namespace {

/// Expressions on one tree or chain. As in TMVA, an entry whose variables are arrays holds an event per element, and an
/// array in any other expression adds no events.
class Formulas : public TNotifyLinkBase {
public:
   static constexpr int kPerEvent = -1;

   explicit Formulas(TTree &tree) : fTree(tree)
   {
      tree.LoadTree(0);
      PrependLink(tree);
   }
   ~Formulas() override { RemoveLink(fTree); }

   /// `element` is the place of a variable within an array of variables.
   std::size_t Add(const TString &expression, int element = kPerEvent)
   {
      auto formula = std::make_unique<TTreeFormula>("hepmargin", expression, &fTree);
      if (formula->GetNdim() == 0)
         throw InputError("The expression \"", expression, "\" cannot be read from the tree ", fTree.GetName(),
                          ". Check the names of its branches.");
      fColumns.push_back({std::move(formula), element});
      return fColumns.size() - 1;
   }

   /// The tree calls this when it, or a friend of it, moves to another file.
   bool Notify() override
   {
      for (Column &column : fColumns)
         column.formula->UpdateFormulaLeaves();
      return fNext ? fNext->Notify() : true; // the others that the tree tells
   }

   /// Returns the number of events in the entry. The first expressions are the variables.
   int Load(Long64_t number, std::size_t variables)
   {
      fNumber = number;
      if (fTree.LoadTree(number) < 0)
         Refuse("cannot be read.");
      for (Column &column : fColumns) {
         column.size = column.formula->GetNdata();
         if (column.size > 0)
            column.formula->EvalInstance(0); // only the first instance loads the branches
      }

      int events = 1;
      for (const auto &[formula, element, size] : std::span(fColumns).first(variables)) {
         if (size <= element)
            Refuse("has ", size, " elements in ", formula->GetTitle(), ", fewer than AddVariablesArray declares.");
         if (element != kPerEvent || size == 1)
            continue;
         if (events != 1 && size != events)
            Refuse("has arrays of ", events, " and ", size, " elements among its variables. Give each an index.");
         events = size;
      }
      return events;
   }

   double Value(std::size_t index, int event)
   {
      TTreeFormula &formula = *fColumns[index].formula;
      const double value = formula.EvalInstance(Instance(index, event));
      if (!std::isfinite(static_cast<Float_t>(value)))
         Refuse("has ", formula.GetTitle(), " = ", value,
                ", and TMVA takes nothing NaN or infinite. Cut it, or use -999.");
      return value;
   }

   /// The values of consecutive expressions, from `first` on.
   void Read(std::size_t first, int event, std::span<Float_t> values)
   {
      for (std::size_t k = 0; k < values.size(); ++k)
         values[k] = Value(first + k, event);
   }

   std::uint64_t Id(std::size_t index, int event)
   {
      TTreeFormula &formula = *fColumns[index].formula;
      // A plain branch is read as it is stored. A formula takes unsigned numbers through floating point.
      const TLeaf *leaf = formula.GetLeaf(0);
      const bool plainBranch = leaf && formula.IsInteger() && TString(formula.GetTitle()) == leaf->GetName();
      if (plainBranch)
         return leaf->GetValueLong64(Instance(index, event));
      const long double value = formula.EvalInstanceLD(Instance(index, event));
      const bool fitsIn64Bits = value >= -0x1p63L && value < 0x1p64L; // signed or unsigned
      if (value != std::floor(value) || !fitsIn64Bits)
         throw InputError("EventId=", formula.GetTitle(), " has the value ", value, ". Give an integer branch.");
      return value < 0 ? static_cast<std::int64_t>(value) : static_cast<std::uint64_t>(value);
   }

private:
   struct Column {
      std::unique_ptr<TTreeFormula> formula;
      int element;  ///< within an array of variables, or kPerEvent
      int size = 0; ///< of the expression's array in the current entry
   };

   int Instance(std::size_t index, int event) const
   {
      const Column &column = fColumns[index];
      if (column.element != kPerEvent)
         return column.element;
      return column.size > 1 ? event : 0;
   }

   [[noreturn]] void Refuse(const auto &...cause) const
   {
      throw InputError("Entry ", fNumber, " of the tree ", fTree.GetName(), ' ', cause...);
   }

   TTree &fTree;
   Long64_t fNumber = 0;
   std::vector<Column> fColumns;
};

/// Adds the variables, then the targets, then the spectators.
void AddInputs(const TMVA::DataSetInfo &data, Formulas &formulas)
{
   UInt_t variable = 0;
   while (variable < data.GetNVariables()) {
      const TString &expression = data.GetVariableInfo(variable).GetExpression();
      if (data.IsVariableFromArray(variable)) {
         const int size = data.GetVarArraySize(expression);
         for (int element = 0; element < size; ++element)
            formulas.Add(expression, element);
         variable += size;
      } else {
         formulas.Add(expression);
         ++variable;
      }
   }
   for (const TMVA::VariableInfo &target : data.GetTargetInfos())
      formulas.Add(target.GetExpression());
   for (const TMVA::VariableInfo &spectator : data.GetSpectatorInfos())
      formulas.Add(spectator.GetExpression());
}

TString OrOne(const TString &expression)
{
   return expression.IsWhitespace() ? "1" : expression;
}

void ReadTree(const TMVA::TreeInfo &input, const TMVA::DataSetInfo &data, const TMVA::ClassInfo &ofClass,
              const std::string &idExpression, LoadedEvents &loaded)
{
   TTree &tree = *input.GetTree();
   Formulas formulas(tree);
   AddInputs(data, formulas);
   const std::size_t cut = formulas.Add(OrOne(ofClass.GetCut().GetTitle()));
   const std::size_t weight = formulas.Add(OrOne(ofClass.GetWeight()));
   const std::size_t id = formulas.Add(OrOne(idExpression));

   std::vector<Float_t> variables(data.GetNVariables()), targets(data.GetNTargets()), spectators(data.GetNSpectators());
   const Long64_t entries = tree.GetEntries();
   for (Long64_t entry = 0; entry < entries; ++entry) {
      const int events = formulas.Load(entry, variables.size());
      for (int event = 0; event < events; ++event) {
         if (formulas.Value(cut, event) < 0.5)
            continue;
         formulas.Read(0, event, variables);
         formulas.Read(variables.size(), event, targets);
         formulas.Read(variables.size() + targets.size(), event, spectators);
         const double eventWeight = input.GetWeight() * formulas.Value(weight, event);
         loaded.events.emplace_back(variables, targets, spectators, ofClass.GetNumber(), eventWeight);
         if (!idExpression.empty())
            loaded.ids.push_back(formulas.Id(id, event));
      }
   }
}

} // namespace

LoadedEvents::LoadedEvents(TMVA::DataLoader &loader, const std::string &idExpression)
{
   const TMVA::DataSetInfo &data = loader.GetDataSetInfo();
   if (data.GetNClasses() == 0 || data.GetNVariables() == 0)
      throw InputError("The sample is empty: the loader ", loader.GetName(), " has no ",
                       data.GetNClasses() == 0 ? "trees" : "variables", ". Add them before cross-validating.");
   for (UInt_t number = 0; number < data.GetNClasses(); ++number) {
      const TMVA::ClassInfo &ofClass = *data.GetClassInfo(number);
      const std::size_t before = events.size();
      const auto &inputs = loader.DataInput();
      for (auto input = inputs.begin(ofClass.GetName()); input != inputs.end(ofClass.GetName()); ++input)
         if (input->GetEntries() > 0)
            ReadTree(*input, data, ofClass, idExpression, *this);
      if (events.size() == before)
         throw InputError("The sample is empty: no ", ofClass.GetName(), " event passes the cut \"",
                          ofClass.GetCut().GetTitle(), "\". Check the trees and the cut.");
   }
}

} // namespace HepMargin
