#pragma once

#include <TDirectory.h>

namespace HepMargin {

/// While it lives, TMVA is silent and leaves nothing in the user's file. Then the settings that a Factory and its
/// methods change for the whole process are as they were.
class QuietTmva {
public:
   QuietTmva();
   ~QuietTmva();
   QuietTmva(const QuietTmva &) = delete;

private:
   TDirectory::TContext fDirectory;
   bool fWasSilent, fHadColour, fHadBar, fAddedHistograms, fIgnoredNegativeWeights;
};

} // namespace HepMargin
