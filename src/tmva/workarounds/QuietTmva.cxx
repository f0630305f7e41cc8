#include "tmva/workarounds/QuietTmva.h"

#include <TH1.h>
#include <TMVA/Config.h>
#include <TMVA/Event.h>
#include <TROOT.h>

namespace HepMargin {

using TMVA::gConfig;

namespace {

/// The setting has no getter, but shows in the weight of an event in training.
bool IgnoresNegativeWeights()
{
   TMVA::Event event;
   event.SetWeight(-1);
   TMVA::Event::SetIsTraining(true);
   const bool ignored = event.GetWeight() == 0;
   TMVA::Event::SetIsTraining(false);
   return ignored;
}

} // namespace

QuietTmva::QuietTmva()
   : fDirectory(gROOT), fWasSilent(gConfig().IsSilent()), fHadColour(gConfig().UseColor()),
     fHadBar(gConfig().DrawProgressBar()), fAddedHistograms(TH1::AddDirectoryStatus()),
     fIgnoredNegativeWeights(IgnoresNegativeWeights())
{
   gConfig().SetSilent(true);
   TH1::AddDirectory(false);
}

QuietTmva::~QuietTmva()
{
   gConfig().SetSilent(fWasSilent);
   gConfig().SetUseColor(fHadColour);
   gConfig().SetDrawProgressBar(fHadBar);
   TH1::AddDirectory(fAddedHistograms);
   TMVA::Event::SetIsTraining(false);
   TMVA::Event::SetIgnoreNegWeightsInTraining(fIgnoredNegativeWeights);
}

} // namespace HepMargin
