// A plain ROOT finds the installed plugin, trains with it, and applies the result.
int plugin()
{
   HepMargin::Plugin::Load();
   TRandom3 random(1);
   TMVA::DataLoader loader("data");
   loader.AddVariable("x", 'F');
   loader.AddVariable("y", 'F');
   for (int i = 0; i < 400; ++i)
      for (const auto part : {TMVA::Types::kTraining, TMVA::Types::kTesting}) {
         loader.AddEvent("Signal", part, {random.Gaus(1), random.Gaus()}, 1);
         loader.AddEvent("Background", part, {random.Gaus(-1), random.Gaus()}, 1);
      }
   loader.PrepareTrainingAndTestTree("", "");
   TMVA::Factory factory("job", "Silent:!DrawProgressBar:AnalysisType=Classification");
   factory.BookMethod(&loader, "KernelSVM", "svm", "Tune=All:TuneFolds=2");
   factory.TrainAllMethods();

   float x = 2, y = 0;
   TMVA::Reader reader("Silent");
   reader.AddVariable("x", &x);
   reader.AddVariable("y", &y);
   reader.BookMVA("svm", "data/weights/job_svm.weights.xml");
   const double signal = reader.EvaluateMVA("svm");
   x = -2;
   const double background = reader.EvaluateMVA("svm");
#if __cplusplus >= 202002L
   // These need the installed headers.
   const HepMargin::SvmReader columns("data/weights/job_svm.weights.xml");
   if (HepMargin::Stats::RocAuc(std::vector<double>{1, 0}, std::vector{signal, background}).value != 1)
      return 1;
#endif
   return signal > 0.8 && background < 0.2 ? 0 : 1;
}
