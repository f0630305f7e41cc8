// A BFB model is refused with an Error, or evaluates, exports and reads back.

#include "hepmargin/net/Classifier.h"

#include "Mutator.h"

using namespace HepMargin;

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size)
{
   try {
      const auto classifier = Net::Classifier::Parse({data, size});
      const std::vector<double> point(classifier.Variables().size(), -0.5);
      const Net::Prediction prediction = classifier.Predict(point);
      if (!(prediction.probability >= 0 && prediction.probability <= 1))
         std::abort();
      classifier.IsDoubtful(prediction);
      classifier.ScreenedLabel(point);
      classifier.Witness(point);
      if (size % 16 == 0) // these are slow
         Net::Classifier::Parse(classifier.WeightsXml()).StandaloneClass("Fuzzed");
   } catch (const Error &) {
   }
   return 0;
}
