// Trains a 2HDM classifier, evaluates it in a TMVA Factory and applies it in a Reader, both through PyKeras.
//
//    ./run root -l -b -q macros/bfb_pykeras.C

#include <TFile.h>
#include <TMVA/DataLoader.h>
#include <TMVA/Factory.h>
#include <TMVA/Reader.h>
#include <TPython.h>
#include <TSystem.h>
#include <TTree.h>

R__LOAD_LIBRARY(libROOTTPython) // ROOT can hang if it has to find this library while it compiles the macro

void bfb_pykeras(const char *folder = "bfb-example", int rounds = 4)
{
   HepMargin::Plugin::Load();
   gSystem->mkdir(folder, true);
   gSystem->cd(folder);

   // Training is Python's part. It also labels a scan with the oracle, and writes it as a tree.
   const char *training = R"(
import numpy, uproot
from hepmargin import bfb
potential = bfb.potential("2hdm")
classifier = bfb.train(potential, rounds=%d, steps=1500)
classifier.save("2hdm")
classifier.export_pykeras("2hdm")
scan = numpy.random.default_rng(1).uniform([0, 0] + [-1] * 8, [6, 6, 4] + [1] * 7, (4000, 10)).astype("f4")
with uproot.recreate("scan.root") as file:
    file.mktree("scan", dict(zip(potential.couplings, scan.T), bounded=bfb.Oracle(potential).label(scan).bounded))
)";
   if (!TPython::Exec(Form(training, rounds)))
      throw std::runtime_error("Training failed; Python's message is above.");

   const std::vector<TString> couplings{"l1", "l2", "l3", "l4", "re_l5", "im_l5", "re_l6", "im_l6", "re_l7", "im_l7"};
   TFile source("scan.root");
   auto *tree = source.Get<TTree>("scan");
   {
      TFile output("tmva.root", "RECREATE");
      TMVA::Factory factory("bfb", &output, "Silent:AnalysisType=Classification");
      TMVA::DataLoader loader("dataset");
      for (const auto &name : couplings)
         loader.AddVariable(name, 'F');
      loader.SetInputTrees(tree, "bounded", "!bounded");
      loader.PrepareTrainingAndTestTree("", "nTrain_Signal=100:nTrain_Background=100");
      factory.BookMethod(&loader, "PyKeras", "PyKeras", "Model=2hdm");
      factory.TrainAllMethods(); // leaves the model as it is
      factory.TestAllMethods();
      factory.EvaluateAllMethods();
      printf("Factory AUC: %.5f\n", factory.GetROCIntegral(&loader, "PyKeras"));
   }

   TMVA::Reader reader("Silent");
   std::vector<float> values(couplings.size());
   for (std::size_t k = 0; k < couplings.size(); ++k) {
      reader.AddVariable(couplings[k], &values[k]);
      tree->SetBranchAddress(couplings[k], &values[k]);
   }
   bool bounded = false;
   tree->SetBranchAddress("bounded", &bounded);
   reader.BookMVA("PyKeras", "2hdm/PyKeras.weights.xml");
   int right = 0;
   for (int event = 0; event < 100; ++event) {
      tree->GetEntry(event);
      right += (reader.EvaluateMVA("PyKeras") > 0.5) == bounded;
   }
   printf("Reader gives the oracle's label: %d of 100\n", right);
}
