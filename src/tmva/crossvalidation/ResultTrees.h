#pragma once

#include "hepmargin/tmva/CrossValidation.h"

#include <TDirectory.h>
#include <TMVA/DataSetInfo.h>
#include <TMVA/Event.h>

#include <string>
#include <vector>

namespace HepMargin {

void WriteJackknife(TDirectory &folder, const std::string &title, const std::vector<double> &values,
                    const std::vector<Stats::JackknifePoint> &points);

/// Throws an InputError if the folder has the trees of a TMVA::Factory, whose names are those of WriteResultTrees.
void RefuseToReplaceFactoryTrees(TDirectory &folder);

/// Writes TrainTree and TestTree as TMVA::Factory does, with two more branches: the fold and the event's number.
void WriteResultTrees(TDirectory &folder, const TMVA::DataSetInfo &data, const std::vector<TMVA::Event> &events,
                      const std::vector<CrossValidationResult> &results);

} // namespace HepMargin
