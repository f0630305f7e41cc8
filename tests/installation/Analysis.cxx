#include <hepmargin/svm/WeightFile.h>
#include <hepmargin/tmva/Plugin.h>

#include <TMVA/Reader.h>

#include <cmath>

// A Reader gives what the model itself does.
int main(int, char **arguments)
{
   HepMargin::Plugin::Load();
   const HepMargin::Svm::Model model = HepMargin::Svm::WeightFile::Read(arguments[1]).model;
   float value = 0.5;
   TMVA::Reader reader("Silent");
   for (const std::string &variable : model.Data().variables)
      reader.AddVariable(variable, &value);
   reader.BookMVA("svm", arguments[1]);
   double expected = 0;
   model.Response(std::vector<double>(model.Data().variables.size(), value), {&expected, 1});
   return std::abs(reader.EvaluateMVA("svm") - expected) < 1e-6 ? 0 : 1;
}
