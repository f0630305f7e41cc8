#include "tmva/crossvalidation/ResultTrees.h"

#include "hepmargin/core/Error.h"

#include <TFile.h>
#include <TTree.h>

#include <algorithm>
#include <cmath>
#include <memory>

namespace HepMargin {

namespace {

constexpr const char *kFormatAlias = "hepmargin_format", *kFormatVersion = "1";
constexpr std::string_view kOwnBranches[] = {"classID", "className", "weight", "cv_fold", "cv_event"};

/// An input that is named like another branch, as a spectator "weight" is, gets an underscore.
TString BranchName(const TMVA::VariableInfo &column, const std::vector<CrossValidationResult> &results)
{
   TString name = TString(column.GetInternalName()).ReplaceAll("[", "_").ReplaceAll("]", "");
   const bool taken = std::ranges::count(kOwnBranches, name.View()) > 0 ||
                      std::ranges::count(results, name.View(), &CrossValidationResult::title) > 0;
   return taken ? name + "_" : name;
}

/// A tree that lives in a folder until it is written.
class OutputTree {
public:
   OutputTree(TDirectory &folder, const std::string &name, const std::string &title)
      : fTree(std::make_unique<TTree>(name.c_str(), title.c_str(), 99, &folder))
   {
      if (!folder.IsWritable())
         throw OutputError("The output file ", folder.GetPath(), " is not open for writing.");
      fTree->SetAlias(kFormatAlias, kFormatVersion);
   }

   TTree *operator->() { return fTree.get(); }

   void Write()
   {
      if (fTree->Write("", TObject::kOverwrite) <= 0 || fTree->GetCurrentFile()->TestBit(TFile::kWriteError))
         throw OutputError("The tree ", fTree->GetName(), " cannot be written to the output file.");
   }

private:
   std::unique_ptr<TTree> fTree;
};

} // namespace

void WriteTable(TDirectory &folder, const std::string &name, const std::string &title, const NamedColumns &columns)
{
   const TDirectory::TContext inside(&folder);
   OutputTree tree(folder, name, title);
   std::vector<double> row(columns.size());
   for (std::size_t k = 0; k < row.size(); ++k)
      tree->Branch(columns[k].first.c_str(), &row[k], "value/D");
   for (std::size_t i = 0; i < columns.front().second.size(); ++i) {
      for (std::size_t k = 0; k < row.size(); ++k)
         row[k] = columns[k].second[i];
      tree->Fill();
   }
   tree.Write();
}

void WriteJackknife(TDirectory &folder, const std::string &title, const std::vector<double> &values,
                    const std::vector<Stats::JackknifePoint> &points)
{
   NamedColumns table{{"value", values},        {"train", {}}, {"train_error", {}}, {"validation", {}},
                      {"validation_error", {}}, {"gap", {}},   {"gap_error", {}}};
   for (const auto &[train, validation, gap] : points) {
      std::size_t column = 1;
      for (const Stats::Estimate &estimate : {train, validation, gap}) {
         table[column++].second.push_back(estimate.value);
         table[column++].second.push_back(estimate.error);
      }
   }
   WriteTable(folder, "Jackknife", title, table);
}

void RefuseToReplaceFactoryTrees(TDirectory &folder)
{
   if (const auto *tree = folder.Get<TTree>("TestTree"); tree && !tree->GetAlias(kFormatAlias))
      throw InputError(folder.GetPath(), " has a Factory's TestTree, which the cross-validation would replace. Give it "
                                         "an output file of its own.");
}

void WriteResultTrees(TDirectory &folder, const TMVA::DataSetInfo &data, const std::vector<TMVA::Event> &events,
                      const std::vector<CrossValidationResult> &results)
{
   const TDirectory::TContext inside(&folder);
   for (const bool training : {true, false}) {
      const char *name = training ? "TrainTree" : "TestTree";
      OutputTree tree(folder, name, name);
      Int_t classId = 0, fold = 0;
      Long64_t number = 0;
      char className[256] = {};
      std::vector<Float_t> inputs(data.GetNVariables() + data.GetNTargets() + data.GetNSpectators());
      std::vector<double> scores(results.size());
      double weight = 0;

      tree->Branch("classID", &classId);
      tree->Branch("className", className, "className/C");
      Float_t *input = inputs.data();
      for (const auto *columns : {&data.GetVariableInfos(), &data.GetTargetInfos(), &data.GetSpectatorInfos()})
         for (const TMVA::VariableInfo &column : *columns)
            tree->Branch(BranchName(column, results), input++);
      for (UInt_t k = 0; k < data.GetNTargets(); ++k)
         tree->SetAlias(Text("hepmargin_target", k).c_str(), BranchName(data.GetTargetInfo(k), results));
      tree->Branch("weight", &weight);
      for (std::size_t k = 0; k < results.size(); ++k)
         tree->Branch(results[k].title.c_str(), &scores[k]);
      tree->Branch("cv_fold", &fold);
      tree->Branch("cv_event", &number);

      for (; number < std::ssize(events); ++number) {
         const TMVA::Event &event = events[number];
         for (std::size_t k = 0; k < results.size(); ++k)
            scores[k] = (training ? results[k].trainScore : results[k].score)[number];
         if (std::isnan(scores[0]))
            continue;
         classId = event.GetClass();
         std::snprintf(className, sizeof className, "%s", data.GetClassInfo(classId)->GetName());
         input = inputs.data();
         for (const auto *values : {&event.GetValues(), &event.GetTargets(), &event.GetSpectators()})
            input = std::ranges::copy(*values, input).out;
         weight = event.GetOriginalWeight();
         fold = results[0].fold[number];
         tree->Fill();
      }
      tree.Write();
   }
}

} // namespace HepMargin
