#include "tmva/LoadedEvents.h"

#include "hepmargin/core/Error.h"

#include <TLeaf.h>
#include <TMVA/DataInputHandler.h>
#include <TMVA/DataSetInfo.h>
#include <TTree.h>
#include <TTreeFormula.h>

#include <algorithm>
#include <cmath>
#include <memory>

namespace HepMargin {

namespace {

/// Expressions on one tree or chain. As in TMVA, an entry whose expressions are arrays holds an event per element.
class Formulas {
public:
   explicit Formulas(TTree &tree) : fTree(tree) { tree.LoadTree(0); }

   /// `element` is the place of a variable within an array of variables, or -1.
   std::size_t Add(const TString &expression, int element = -1)
   {
      auto formula = std::make_unique<TTreeFormula>("hepmargin", expression, &fTree);
      if (formula->GetNdim() == 0)
         throw InputError("The expression \"", expression, "\" cannot be read from the tree ", fTree.GetName(),
                          ". Check the names of its branches.");
      fEntries.push_back({std::move(formula), element});
      return fEntries.size() - 1;
   }

   /// Returns the number of events in the entry.
   int Load(Long64_t entry)
   {
      if (fTree.LoadTree(entry) < 0)
         throw InputError("Entry ", entry, " of the tree ", fTree.GetName(), " cannot be read.");
      const bool newFile = std::exchange(fTreeNumber, fTree.GetTreeNumber()) != fTree.GetTreeNumber();
      int events = -1;
      for (auto &[formula, element] : fEntries) {
         if (newFile)
            formula->UpdateFormulaLeaves();
         const int size = formula->GetNdata();
         if (size > 0)
            formula->EvalInstance(0); // only the first instance loads the branches
         if (size == 0 || (element < 0 && formula->GetMultiplicity() > 0))
            events = events < 0 ? size : std::min(events, size);
      }
      return events < 0 ? 1 : events;
   }

   double Value(std::size_t index, int event) { return fEntries[index].formula->EvalInstance(Instance(index, event)); }

   std::uint64_t Id(std::size_t index, int event)
   {
      TTreeFormula &formula = *fEntries[index].formula;
      // A plain branch is read as it is stored. A formula takes unsigned numbers through floating point.
      if (TLeaf *leaf = formula.GetLeaf(0);
          leaf && formula.IsInteger() && TString(formula.GetTitle()) == leaf->GetName())
         return leaf->GetValueLong64(Instance(index, event));
      const long double value = formula.EvalInstanceLD(Instance(index, event));
      if (value != std::floor(value) || !(value >= -0x1p63L && value < 0x1p64L))
         throw InputError("EventId=", formula.GetTitle(), " has the value ", value, ". Give an integer branch.");
      return value < 0 ? static_cast<std::int64_t>(value) : static_cast<std::uint64_t>(value);
   }

private:
   struct Entry {
      std::unique_ptr<TTreeFormula> formula;
      int element;
   };

   int Instance(std::size_t index, int event) const
   {
      const auto &[formula, element] = fEntries[index];
      return element >= 0 ? element : formula->GetMultiplicity() > 0 ? event : 0;
   }

   TTree &fTree;
   int fTreeNumber = -1;
   std::vector<Entry> fEntries;
};

void ReadTree(const TMVA::TreeInfo &input, const TMVA::DataSetInfo &data, const TMVA::ClassInfo &ofClass,
              const std::string &idExpression, LoadedEvents &loaded)
{
   TTree &tree = *input.GetTree();
   Formulas formulas(tree);
   int element = -1;
   for (UInt_t k = 0; k < data.GetNVariables(); ++k) {
      const TString &expression = data.GetVariableInfo(k).GetExpression();
      element = !data.IsVariableFromArray(k) ? -1 : (element + 1) % data.GetVarArraySize(expression);
      formulas.Add(expression, element);
      if (element + 1 == data.GetVarArraySize(expression))
         element = -1;
   }
   for (const auto *columns : {&data.GetTargetInfos(), &data.GetSpectatorInfos()})
      for (const TMVA::VariableInfo &column : *columns)
         formulas.Add(column.GetExpression());
   const auto orOne = [](const TString &expression) { return expression.IsWhitespace() ? "1" : expression; };
   const std::size_t cut = formulas.Add(orOne(ofClass.GetCut().GetTitle()));
   const std::size_t weight = formulas.Add(orOne(ofClass.GetWeight()));
   const std::size_t id = formulas.Add(orOne(idExpression));

   std::vector<Float_t> values(data.GetNVariables()), targets(data.GetNTargets()), spectators(data.GetNSpectators());
   for (Long64_t entry = 0, entries = tree.GetEntries(); entry < entries; ++entry) {
      for (int event = 0, events = formulas.Load(entry); event < events; ++event) {
         if (formulas.Value(cut, event) < 0.5)
            continue;
         std::size_t index = 0;
         for (auto *column : {&values, &targets, &spectators})
            for (Float_t &value : *column)
               value = formulas.Value(index++, event);
         if (!std::ranges::all_of(values, [](Float_t value) { return std::isfinite(value); }))
            throw InputError("Entry ", entry, " of the tree ", tree.GetName(),
                             " has a variable that is NaN or infinite, which TMVA cannot load. Cut it, or use -999.");
         loaded.events.emplace_back(values, targets, spectators, ofClass.GetNumber(),
                                    input.GetWeight() * formulas.Value(weight, event));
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
