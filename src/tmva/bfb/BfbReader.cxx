#include "hepmargin/tmva/BfbReader.h"

#include "tmva/plugin/FrameColumns.h"

namespace HepMargin {

double BfbCall::operator()(std::initializer_list<double> point) const
{
   return classifier->Evaluate(point, output);
}

std::vector<double> BfbReader::Witness(const ROOT::RVecD &point) const
{
   return fClassifier.Witness(point).value_or(std::vector<double>());
}

ROOT::RDF::RNode BfbReader::DefineOnNode(ROOT::RDF::RNode frame, const std::string &name, const std::string &output,
                                         std::vector<std::string> columns) const
{
   FrameColumns inputs(frame, name);
   const std::string arguments = inputs.ArgumentList(Variables(), columns);
   // The first column keeps the classifier alive for as long as the frame.
   const auto call = [classifier = fClassifier, chosen = Net::ParseOutput(output)] {
      return BfbCall{&classifier, chosen};
   };
   const std::string caller = inputs.HiddenName();
   frame = frame.Define(caller, call);
   return frame.Define(name, caller + "({" + arguments + "})");
}

} // namespace HepMargin
