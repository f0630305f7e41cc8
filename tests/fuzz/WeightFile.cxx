// A weight file is refused with an Error, or gives a model that evaluates, exports and reads back.

#include "hepmargin/svm/WeightFile.h"

#include "Mutator.h"
#include "hepmargin/core/Error.h"
#include "hepmargin/svm/files/Standalone.h"

#include <cmath>

using namespace HepMargin;

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size)
{
   try {
      const auto file = Svm::WeightFile::Parse({data, size});
      std::vector<double> event(file.model.Data().variables.size(), 0.5), response(file.model.Responses());
      file.model.Response(event, response);
      if (std::isnan(response[0]))
         std::abort();
      Svm::StandaloneClass(file.model, "Fuzzed");
      Svm::WeightFile::Parse(file.Xml());
   } catch (const Error &) {
   }
   return 0;
}
