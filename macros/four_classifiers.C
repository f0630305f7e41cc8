// The whole project on one tree of 3HDM points. A Factory books the BFB network through PyKeras and natively, beside a
// tuned KernelSVM and a BDT. The last two are cross-validated, and one Reader loop applies all four.
//
//    ./run root -l -b -q macros/four_classifiers.C

#include <ROOT/RDataFrame.hxx>
#include <TFile.h>
#include <TLeaf.h>
#include <TMVA/DataLoader.h>
#include <TMVA/Factory.h>
#include <TMVA/Reader.h>
#include <TRandom3.h>
#include <TSystem.h>
#include <TTree.h>

#include <chrono>
#include <cstdio>

/// A flat scan in which about a third of the points are bounded, labelled by the oracle.
void MakeTree(const std::vector<std::string> &couplings, int points)
{
   TRandom3 random(1);
   ROOT::RDF::RNode scan = ROOT::RDataFrame(points);
   for (std::size_t k = 0; k < couplings.size(); ++k)
      scan = scan.Define(couplings[k],
                         [&random, k] { return float(k < 3 ? random.Uniform(0, 3) : random.Uniform(-1, 1)); });
   scan.Snapshot("scan", "points.root");
   if (gSystem->Exec("hepmargin bfb label 3hdm-z2z2 points.root --out scan.root") != 0)
      throw std::runtime_error("Labelling failed; the message is above.");
}

void four_classifiers(const char *folder = "four-classifiers", int points = 10000)
{
   HepMargin::Plugin::Load();
   gSystem->mkdir(folder, true);
   gSystem->cd(folder);
   if (gSystem->Exec("hepmargin bfb export 3hdm-z2z2 --out model --format tmva --format pykeras") != 0)
      throw std::runtime_error("The export failed; the message is above.");
   const std::vector<std::string> couplings = HepMargin::BfbReader("model").Variables();
   MakeTree(couplings, points);

   TFile source("scan.root");
   auto *tree = source.Get<TTree>("scan");
   TFile output("tmva.root", "RECREATE");
   TMVA::DataLoader loader("dataset");
   for (const auto &name : couplings)
      loader.AddVariable(name, 'F');
   loader.AddSignalTree(tree);
   loader.AddBackgroundTree(tree);
   loader.PrepareTrainingAndTestTree(TCut("bounded"), TCut("!bounded"), "");

   struct Method {
      const char *type, *title, *options;
      double cut; // a response above it means bounded
      std::string weightFile = Form("dataset/weights/job_%s.weights.xml", title);
      double right = 0; // how many points the Reader labels as the oracle does
      std::chrono::duration<double, std::micro> spent{};
   };
   Method methods[] = {{"PyKeras", "PyKeras", "Model=model", 0.5},
                       {"BFB", "BFB", "Model=model", 0.5},
                       {"KernelSVM", "SVM", "Tune=All", 0.5},
                       {"BDT", "BDT", "", 0}};
   TMVA::Factory factory("job", &output, "Silent:!DrawProgressBar:AnalysisType=Classification");
   for (const Method &method : methods)
      factory.BookMethod(&loader, method.type, method.title, method.options);
   factory.TrainAllMethods(); // leaves the first two as they are
   factory.TestAllMethods();
   factory.EvaluateAllMethods();

   HepMargin::CrossValidation cv("folds", &loader, "NumFolds=3:Silent");
   for (const Method &method : {methods[2], methods[3]})
      cv.BookMethod(method.type, method.title, method.options);
   cv.Evaluate();

   // The SVM and the BDT are applied as their folds, so no point is judged by a model that trained on it.
   TMVA::Reader reader("Silent");
   std::vector<float> values(couplings.size());
   tree->ResetBranchAddresses();
   tree->SetBranchStatus("*", true);
   for (std::size_t k = 0; k < couplings.size(); ++k) {
      reader.AddVariable(couplings[k], &values[k]);
      tree->SetBranchAddress(couplings[k].c_str(), &values[k]);
   }
   methods[2].weightFile = cv.GetResults()[0].weightFile;
   methods[3].weightFile = cv.GetResults()[1].weightFile;
   tree->GetEntry(0);
   for (const Method &method : methods) {
      reader.BookMVA(method.title, method.weightFile);
      reader.EvaluateMVA(method.title); // PyKeras compiles its model at the first event
   }
   for (int entry = 0; entry < points; ++entry) {
      tree->GetEntry(entry);
      const bool bounded = tree->GetLeaf("bounded")->GetValue();
      for (Method &method : methods) {
         const auto began = std::chrono::steady_clock::now();
         const bool saysBounded = reader.EvaluateMVA(method.title) > method.cut;
         method.spent += std::chrono::steady_clock::now() - began;
         if (saysBounded == bounded)
            ++method.right;
      }
   }

   std::printf("\n         Test AUC  Accuracy  µs per event  AUC out of fold\n");
   for (const Method &method : methods) {
      std::printf("%-8s %8.5f %9.4f %13.1f", method.title, factory.GetROCIntegral(&loader, method.title),
                  method.right / points, method.spent.count() / points);
      for (const auto &result : cv.GetResults())
         if (result.title == method.title)
            std::printf(" %16.5f", result.merit.value);
      std::printf("\n");
   }
}
