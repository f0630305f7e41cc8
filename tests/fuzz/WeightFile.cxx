// A weight file is refused with an Error, or gives a model that evaluates, exports and reads back.

#include "hepmargin/svm/kfold/Ensemble.h"

#include "Mutator.h"
#include "hepmargin/core/Error.h"

#include <cmath>

using namespace HepMargin;

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size)
{
   try {
      const auto file = Svm::Ensemble::Parse({data, size});
      const Svm::Model &first = file.First().model;
      std::vector<double> event(first.Data().variables.size(), 0.5), response(first.Responses());
      file.Response(event, file.KnowsIds() ? std::optional<std::uint64_t>(7) : std::nullopt, response);
      if (std::isnan(response[0]))
         std::abort();
      Svm::StandaloneClass(file, "Fuzzed");
      Svm::Ensemble::Parse(file.Xml());
   } catch (const Error &) {
   }
   return 0;
}
