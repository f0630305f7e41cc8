#pragma once

// The parts of an SVM's weight file.

#include "core/Xml.h"
#include "hepmargin/svm/Model.h"
#include "hepmargin/svm/Options.h"
#include "hepmargin/svm/WeightFile.h"

namespace HepMargin::Svm::Xml {

using namespace HepMargin::Xml;

constexpr int kFormat = 2;

/// Refuses a file whose format version, in this attribute of <Weights>, is newer.
void CheckFormat(Node weights, const char *attribute);

/// Whether these <Weights> are those of a k-fold model.
inline bool HoldsFolds(Node weights)
{
   return !weights.attribute("Folds").empty();
}

/// The top element of a single model's file. Reading it takes its <Weights> out.
WeightFile ReadMethodSetup(Node root);
void AppendMethodSetup(Node parent, const WeightFile &file);

std::string PrintDocument(Node document);
void WriteWeightFile(const std::string &path, const std::string &xml);

/// The frame is TMVA's part of a weight file: all but <Weights>. This makes one, for a model that no Factory trained.
void AppendFrame(Node document, const WeightFile &file);
bool IsFrameOfHepMargin(Node root);

/// An entry of <GeneralInfo>; empty if there is none.
std::string ReadInfo(Node root, const char *name);

/// The names of the columns of one kind: Variable or Target.
std::vector<std::string> ReadColumnNames(Node root, const std::string &kind);

ModelData ReadWeights(Node weights, std::vector<std::string> variables);
void AppendWeights(Node parent, const ModelData &model);

/// The <Weights> of TMVA's own SVM, which names its kernel only among the options.
ModelData ReadStockWeights(Node weights, std::vector<std::string> variables, Options &options, bool regression);

std::vector<Transformation> ReadTransformations(Node transformations, const std::vector<std::string> &variables,
                                                const std::vector<std::string> &targets);

} // namespace HepMargin::Svm::Xml
