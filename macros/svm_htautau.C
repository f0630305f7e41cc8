// Trains KernelSVM beside TMVA's BDT on H→ττ events, and applies it in a Reader loop.
//
//    ./run root -l -b -q 'macros/svm_htautau.C("higgsml.csv")'
//
// The input is a table from the ATLAS Higgs Boson Machine Learning Challenge 2014 (CERN Open Data record 328,
// doi:10.7483/OPENDATA.ATLAS.ZBP2.M5T8), with a column NormWeight. Without an argument, the macro looks for it in
// shared/data/events beside the checkout.

#include <ROOT/RCsvDS.hxx>
#include <ROOT/RDataFrame.hxx>
#include <TFile.h>
#include <TMVA/DataLoader.h>
#include <TMVA/Factory.h>
#include <TMVA/Reader.h>
#include <TSystem.h>
#include <TTree.h>

#include <iostream>

void svm_htautau(TString table = gSystem->GetDirName(__FILE__) + "/../../shared/data/events/higgsml.csv")
{
   HepMargin::Plugin::Load();
   const std::vector<std::string> variables = {"DER_mass_MMC",           "DER_mass_transverse_met_lep",
                                               "DER_deltar_tau_lep",     "DER_pt_ratio_lep_tau",
                                               "DER_met_phi_centrality", "PRI_met"};

   ROOT::RDF::FromCSV(table.View()).Define("isSignal", "Label == \"s\"").Snapshot("events", "htautau.root");
   std::unique_ptr<TFile> input(TFile::Open("htautau.root"));
   auto *tree = input->Get<TTree>("events");

   {
      std::unique_ptr<TFile> output(TFile::Open("htautau-tmva.root", "RECREATE"));
      TMVA::DataLoader loader("htautau");
      for (const std::string &variable : variables)
         loader.AddVariable(variable, 'F');
      loader.SetInputTrees(tree, TCut("isSignal"), TCut("!isSignal"));
      loader.SetWeightExpression("NormWeight");
      loader.PrepareTrainingAndTestTree("", "SplitMode=Random");

      TMVA::Factory factory("job", output.get(), "!DrawProgressBar:AnalysisType=Classification");
      factory.BookMethod(&loader, "KernelSVM", "svm", "");
      factory.BookMethod(&loader, "BDT", "bdt", "");
      factory.TrainAllMethods();
      factory.TestAllMethods();
      factory.EvaluateAllMethods();
      for (const char *title : {"svm", "bdt"})
         std::cout << "AUC of " << title << ": " << factory.GetROCIntegral(&loader, title) << '\n';
   }

   TMVA::Reader reader("Silent");
   std::vector<double> branches(variables.size());
   std::vector<float> values(variables.size());
   for (std::size_t k = 0; k < variables.size(); ++k) {
      tree->SetBranchAddress(variables[k].c_str(), &branches[k]);
      reader.AddVariable(variables[k], &values[k]);
   }
   reader.BookMVA("svm", "htautau/weights/job_svm.weights.xml");
   long selected = 0;
   for (Long64_t entry = 0; entry < tree->GetEntries(); ++entry) {
      tree->GetEntry(entry);
      std::copy(branches.begin(), branches.end(), values.begin());
      if (reader.EvaluateMVA("svm") > 0.8)
         ++selected;
   }
   std::cout << "Events above 0.8: " << selected << '\n';
   tree->ResetBranchAddresses();
}
