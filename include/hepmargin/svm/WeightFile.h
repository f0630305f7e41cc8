#pragma once

#include "hepmargin/svm/Model.h"
#include "hepmargin/svm/Options.h"

#include <string>
#include <string_view>
#include <vector>

namespace HepMargin::Svm {

/// The <Weights> element of a weight file: the whole model, bit for bit, but for its variables' names and VarTransform.
std::string WriteWeights(const ModelData &model);
ModelData ReadWeights(std::string_view xml, std::vector<std::string> variables);

/// TMVA's <Transformations> element, for columns with these expressions.
std::vector<Transformation> ReadTransformations(std::string_view xml, const std::vector<std::string> &variables,
                                                const std::vector<std::string> &targets);

/// A single model's weight file, as TMVA::Reader books it, read and written without ROOT. Ensemble also reads k folds.
struct WeightFile {
   Model model;
   Options options;
   std::vector<std::string> classes; ///< in the model's order: of two, the second is the signal
   std::vector<std::string> targets;
   std::string labels; ///< how Python spells the classes, as JSON; empty if TMVA wrote the file
   std::string frame;  ///< TMVA's part of the file as it was read; empty to have one made
   std::vector<std::string> warnings;
   bool fromTmva = false; ///< whether the file that was read is from a Factory

   /// Reads a file of KernelSVM or of TMVA's own SVM. Either is written back as KernelSVM.
   static WeightFile Read(const std::string &path);
   static WeightFile Parse(std::string_view xml);

   std::string Xml() const;
   void Write(const std::string &path) const;
};

} // namespace HepMargin::Svm
