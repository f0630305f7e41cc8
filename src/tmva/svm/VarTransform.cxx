#include "tmva/svm/VarTransform.h"

#include "hepmargin/svm/sample/Preprocessing.h"

#include <TMVA/VariableTransformBase.h>

#include <cmath>

namespace HepMargin {

void ReadVariables(const TMVA::Event &original, const TMVA::Event &transformed, std::optional<double> placeholder,
                   std::span<double> values)
{
   const bool wasTransformed = &transformed != &original;
   for (std::size_t k = 0; k < values.size(); ++k) {
      values[k] = original.GetValue(k);
      if (wasTransformed && !Svm::IsMissing(values[k], placeholder) && !std::isinf(values[k]))
         values[k] = transformed.GetValue(k);
   }
}

bool MixesVariables(const TMVA::TransformationHandler &handler)
{
   for (const TObject *step : handler.GetTransformationList()) {
      const auto kind = static_cast<const TMVA::VariableTransformBase *>(step)->GetVariableTransform();
      if (kind == TMVA::Types::kDecorrelated || kind == TMVA::Types::kPCA)
         return true;
   }
   return false;
}

} // namespace HepMargin
