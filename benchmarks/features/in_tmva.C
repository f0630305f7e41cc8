// The work of the table's rows in TMVA. Each function is called in a new `root`, or from PyROOT.

#include <TMVA/CrossValidation.h>

TMVA::DataLoader *Load(const char *file, const std::string &analysis, const char *split)
{
   auto *tree = TFile::Open(file)->Get<TTree>("events");
   gROOT->cd();
   auto *loader = new TMVA::DataLoader("data");
   for (int k = 0; k < 11; ++k)
      loader->AddVariable(Form("x%d", k), 'F');
   if (analysis == "Regression") {
      loader->AddTarget("target");
      loader->AddRegressionTree(tree);
   } else if (analysis == "Multiclass") {
      for (int kind = 0; kind < 4; ++kind)
         loader->AddTree(tree, Form("kind%d", kind), 1, Form("kind==%d", kind));
   } else {
      loader->AddTree(tree, "Signal", 1, "label==1");
      loader->AddTree(tree, "Background", 1, "label==0");
   }
   loader->PrepareTrainingAndTestTree("", split);
   return loader;
}

/// Half of the events train, and half test.
void Train(const char *file, const char *analysis, const char *method, const char *options, const char *job = "job")
{
   TFile output(Form("%s.root", job), "RECREATE");
   TMVA::Factory factory(job, &output, Form("Silent:!DrawProgressBar:AnalysisType=%s", analysis));
   factory.BookMethod(Load(file, analysis, ""), method, method, options);
   factory.TrainAllMethods();
   factory.TestAllMethods();
   factory.EvaluateAllMethods();
}

template <class Validation>
void CrossValidate(const char *file, const char *options)
{
   TFile output("folds.root", "RECREATE");
   Validation validation("folds", Load(file, "Classification", "nTest_Signal=1:nTest_Background=1"), &output, options);
   validation.BookMethod("KernelSVM", "svm", "");
   validation.Evaluate();
}

/// The variables are the first branches.
void Read(const char *file, const char *weights, int variables = 11)
{
   auto *tree = TFile::Open(file)->Get<TTree>("events");
   std::vector<std::string> names;
   for (int k = 0; k < variables; ++k)
      names.push_back(tree->GetListOfBranches()->At(k)->GetName());
   std::vector<float> values(names.size());
   TMVA::Reader reader("Silent");
   for (std::size_t k = 0; k < names.size(); ++k) {
      reader.AddVariable(names[k], &values[k]);
      tree->SetBranchAddress(names[k].c_str(), &values[k]);
   }
   reader.BookMVA("method", weights);
   for (Long64_t entry = 0; tree->GetEntry(entry) > 0; ++entry)
      reader.EvaluateMVA("method");
}
