#pragma once

#include "hepmargin/net/Classifier.h"

#include <ROOT/RDataFrame.hxx>
#include <ROOT/RVec.hxx>

#include <string>
#include <vector>

namespace HepMargin {

/// What a data frame's compiled expression calls. A list in braces needs no memory, whatever its length.
struct BfbCall {
   const Net::Classifier *classifier = nullptr;
   Net::Output output = Net::Output::kProbability;

   double operator()(std::initializer_list<double> point) const;
};

/// Applies a BFB classifier in RDataFrame and PyROOT, without a TMVA::Reader. It has no state and takes no lock, so
/// one serves all threads. An output is named as in the method's option Output.
class BfbReader {
public:
   /// From the folder of a saved classifier, or a weight file of BFB.
   explicit BfbReader(const std::string &path) : fClassifier(path) {}

   const Net::Classifier &Classifier() const { return fClassifier; }
   const std::vector<std::string> &Variables() const { return fClassifier.Variables(); }

   /// The probability that the point is bounded.
   double operator()(const ROOT::RVecD &point) const { return fClassifier.Probability(point); }
   Net::Prediction Predict(const ROOT::RVecD &point) const { return fClassifier.Predict(point); }

   /// A field at which V is negative, so that the point is certainly not bounded. It is empty if none is found.
   std::vector<double> Witness(const ROOT::RVecD &point) const;

   /// Adds the output to an RDataFrame as a column of doubles. `columns` holds a column or an expression for each
   /// variable. It may be left out if every variable is a column: text from a file is never run as code.
   template <class Frame>
   ROOT::RDF::RNode Define(Frame frame, const std::string &name, const std::string &output = "Probability",
                           std::vector<std::string> columns = {}) const
   {
      return DefineOnNode(frame, name, output, std::move(columns));
   }

private:
   ROOT::RDF::RNode DefineOnNode(ROOT::RDF::RNode frame, const std::string &name, const std::string &output,
                                 std::vector<std::string> columns) const;

   Net::Classifier fClassifier;
};

} // namespace HepMargin
