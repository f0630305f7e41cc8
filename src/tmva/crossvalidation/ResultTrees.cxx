#include "tmva/crossvalidation/ResultTrees.h"

#include "hepmargin/core/Error.h"
#include "tmva/plugin/OutputTree.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace HepMargin {

namespace {

constexpr std::string_view kOwnBranches[] = {"classID", "className", "weight", "cv_fold", "cv_event"};

/// An input that is named like another branch, as a spectator "weight" is, gets an underscore.
TString BranchName(const TMVA::VariableInfo &column, const std::vector<CrossValidationResult> &results)
{
   TString name = TString(column.GetInternalName()).ReplaceAll("[", "_").ReplaceAll("]", "");
   const bool taken = std::ranges::count(kOwnBranches, name.View()) > 0 ||
                      std::ranges::count(results, name.View(), &CrossValidationResult::title) > 0;
   return taken ? name + "_" : name;
}

/// TrainTree or TestTree, with the variables that its branches read.
class ResultTree {
public:
   ResultTree(TDirectory &folder, const char *name, const TMVA::DataSetInfo &data,
              const std::vector<CrossValidationResult> &results)
      : fData(data), fTree(folder, name, name),
        fInputs(data.GetNVariables() + data.GetNTargets() + data.GetNSpectators()), fScores(results.size())
   {
      std::vector<TMVA::VariableInfo> inputs = data.GetVariableInfos();
      Append(inputs, data.GetTargetInfos());
      Append(inputs, data.GetSpectatorInfos());

      fTree->Branch("classID", &fClassId);
      fTree->Branch("className", fClassName, "className/C");
      for (std::size_t k = 0; k < inputs.size(); ++k)
         fTree->Branch(BranchName(inputs[k], results), &fInputs[k]);
      for (UInt_t k = 0; k < data.GetNTargets(); ++k)
         fTree->SetAlias(Text("hepmargin_target", k).c_str(), BranchName(data.GetTargetInfo(k), results));
      fTree->Branch("weight", &fWeight);
      for (std::size_t k = 0; k < results.size(); ++k)
         fTree->Branch(results[k].title.c_str(), &fScores[k]);
      fTree->Branch("cv_fold", &fFold);
      fTree->Branch("cv_event", &fNumber);
   }

   void Fill(const TMVA::Event &event, std::size_t number, int fold, const std::vector<double> &scores)
   {
      fClassId = event.GetClass();
      std::snprintf(fClassName, sizeof fClassName, "%s", fData.GetClassInfo(fClassId)->GetName());
      auto next = fInputs.begin();
      for (const auto *values : {&event.GetValues(), &event.GetTargets(), &event.GetSpectators()})
         next = std::copy(values->begin(), values->end(), next);
      fWeight = event.GetOriginalWeight();
      std::ranges::copy(scores, fScores.begin());
      fFold = fold;
      fNumber = number;
      fTree->Fill();
   }

   void Write() { fTree.Write(); }

private:
   const TMVA::DataSetInfo &fData;
   OutputTree fTree;
   Int_t fClassId = 0, fFold = 0;
   Long64_t fNumber = 0;
   char fClassName[256] = {};
   std::vector<Float_t> fInputs; ///< variables, targets and spectators
   std::vector<double> fScores;
   double fWeight = 0;
};

} // namespace

void WriteJackknife(TDirectory &folder, const std::string &title, const std::vector<double> &values,
                    const std::vector<Stats::JackknifePoint> &points)
{
   const std::vector<std::string> columns{"value", "train",    "train_error", "validation", "validation_error",
                                          "gap",   "gap_error"};
   std::vector<std::vector<double>> rows;
   for (std::size_t n = 0; n < points.size(); ++n) {
      const auto &[train, validation, gap] = points[n];
      rows.push_back({values[n], train.value, train.error, validation.value, validation.error, gap.value, gap.error});
   }
   WriteTable(folder, "Jackknife", title, columns, rows);
}

void RefuseToReplaceFactoryTrees(TDirectory &folder)
{
   const auto *tree = folder.Get<TTree>("TestTree");
   if (tree && !IsOutputTree(*tree))
      throw InputError(folder.GetPath(), " has a Factory's TestTree, which the cross-validation would replace. Give it "
                                         "an output file of its own.");
}

void WriteResultTrees(TDirectory &folder, const TMVA::DataSetInfo &data, const std::vector<TMVA::Event> &events,
                      const std::vector<CrossValidationResult> &results)
{
   for (const bool training : {true, false}) {
      ResultTree tree(folder, training ? "TrainTree" : "TestTree", data, results);
      std::vector<double> scores(results.size());
      for (std::size_t i = 0; i < events.size(); ++i) {
         for (std::size_t k = 0; k < results.size(); ++k)
            scores[k] = training ? results[k].trainScore[i] : results[k].score[i];
         if (!std::isnan(scores[0])) // NaN marks an event that has no such score
            tree.Fill(events[i], i, results[0].fold[i], scores);
      }
      tree.Write();
   }
}

} // namespace HepMargin
