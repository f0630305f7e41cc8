// The work of the table's row on RDataFrame. It stands apart, since it takes seconds to compile.

#include <TMVA/RReader.hxx>

void FrameWithSvmReader(const char *file, const char *weights)
{
   ROOT::EnableImplicitMT();
   HepMargin::SvmReader(weights).Define(ROOT::RDataFrame("events", file), "score").Mean<double>("score").GetValue();
}

void FrameWithRReader(const char *file, const char *weights)
{
   ROOT::EnableImplicitMT();
   TMVA::Experimental::RReader reader(weights);
   ROOT::RDataFrame("events", file)
      .Define("score", TMVA::Experimental::Compute<11, float>(reader), reader.GetVariableNames())
      .Mean<std::vector<float>>("score")
      .GetValue();
}
