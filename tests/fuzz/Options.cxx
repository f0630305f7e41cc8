// The parsers of options, kernel expressions, tuning ranges and figures of merit either succeed or throw an Error.

#include "Mutator.h"
#include "hepmargin/core/Error.h"
#include "hepmargin/stats/Merit.h"
#include "hepmargin/tuning/SvmSpace.h"
#include "tmva/crossvalidation/CrossValidationOptions.cxx" // free of ROOT, but not part of the core

#include <sstream>

using namespace HepMargin;

namespace {

void TrySvm(const std::string &text)
{
   Svm::Options options, again;
   std::istringstream entries(text);
   for (std::string name, value; std::getline(entries, name, '=') && std::getline(entries, value, ':');)
      options.Set(name, value);
   for (const Svm::OptionInfo &option : Svm::OptionTable())
      if (!option.set(again, option.get(options)) || option.get(again) != option.get(options))
         std::abort(); // what is written to a weight file must read back
   options.MakeKernel({"x", "y"});
   Tuning::SvmSpace(options, {}, Stats::Merit(options.figureOfMerit).IsRegression());
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size)
{
   try {
      if (size % 4 == 0)
         const CrossValidationOptions options({data, size});
      else
         TrySvm({data, size});
   } catch (const Error &) {
   }
   return 0;
}
