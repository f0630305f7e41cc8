#pragma once

// The parts of an SVM's weight file.

#include "core/Xml.h"
#include "hepmargin/svm/Model.h"
#include "hepmargin/svm/Options.h"

namespace HepMargin::Svm::Xml {

using namespace HepMargin::Xml;

ModelData ReadWeights(Node weights, std::vector<std::string> variables);
void AppendWeights(Node parent, const ModelData &model);

/// The <Weights> of TMVA's own SVM, which names its kernel only among the options.
ModelData ReadStockWeights(Node weights, std::vector<std::string> variables, Options &options, bool regression);

std::vector<Transformation> ReadTransformations(Node transformations, const std::vector<std::string> &variables,
                                                const std::vector<std::string> &targets);

} // namespace HepMargin::Svm::Xml
