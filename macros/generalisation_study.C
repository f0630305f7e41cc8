// The H→ττ study of "Support Vector Machines and generalisation in HEP": three
// tuned kernels and a BDT, with a hold-out and with five folds, and the jackknife of BDTs of depth 2 to 10.
//
//    ./run root -l -b -q 'macros/generalisation_study.C("higgsml.csv")'
//    ./run python -c 'from hepmargin import report; report.from_tmva("study-folds.root", "study.html")'
//
// The input is as for svm_htautau.C. The second argument keeps only the first events, for a quick look.

#include <ROOT/RCsvDS.hxx>
#include <ROOT/RDataFrame.hxx>
#include <TFile.h>
#include <TMVA/DataLoader.h>
#include <TSystem.h>
#include <TTree.h>

#include <cstdio>
#include <ranges>

void generalisation_study(TString table = gSystem->GetDirName(__FILE__) + "/../../shared/data/events/higgsml.csv",
                          unsigned events = 0)
{
   HepMargin::Plugin::Load();
   ROOT::RDF::FromCSV(table.View())
      .Filter(Form("%u == 0 || rdfentry_ < %u", events, events))
      .Define("isSignal", "Label == \"s\"")
      .Snapshot("events", "study.root");
   std::unique_ptr<TFile> input(TFile::Open("study.root"));

   TMVA::DataLoader loader("study");
   for (const char *variable : {"DER_mass_MMC", "DER_mass_transverse_met_lep", "DER_deltar_tau_lep",
                                "DER_pt_ratio_lep_tau", "DER_met_phi_centrality", "PRI_met"})
      loader.AddVariable(variable, 'F');
   loader.AddSignalTree(input->Get<TTree>("events"));
   loader.AddBackgroundTree(input->Get<TTree>("events"));
   loader.PrepareTrainingAndTestTree(TCut("isSignal"), TCut("!isSignal"), "");
   loader.SetWeightExpression("NormWeight");

   for (const auto &[job, split] : {std::pair{"holdout", "HoldOut=0.5"}, std::pair{"folds", "NumFolds=5"}}) {
      std::printf("== %s\n", split);
      std::unique_ptr<TFile> output(TFile::Open(Form("study-%s.root", job), "RECREATE"));
      HepMargin::CrossValidation cv(job, &loader, output.get(), split);
      // Each fold tunes on its own training events, so these figures are nested.
      cv.BookMethod("BDT", "BDT");
      for (const char *kernel : {"RBF", "MultiGauss", "Polynomial"})
         cv.BookMethod("KernelSVM", kernel, Form("Kernel=%s:Tune=All", kernel));
      cv.Evaluate();
      if (job == std::string("holdout"))
         continue;

      const auto &bdt = cv.GetResults()[0];
      for (const auto &svm : cv.GetResults() | std::views::drop(1)) {
         const auto found = HepMargin::Stats::CompareClassifiers(svm.truth, svm.score, bdt.score, svm.weight);
         std::printf("Expected significance: %s %.2f, BDT %.2f, p = %.2f\n", svm.title.c_str(), found.first.value,
                     found.second.value, found.test.pValue);
      }
      cv.Jackknife("BDT", "NTrees=100:MinNodeSize=0.5", "MaxDepth", {2, 3, 4, 5, 6, 7, 8, 9, 10});
   }
}
