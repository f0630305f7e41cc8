#pragma once

#include <Minuit2/MnPrint.h>

namespace HepMargin {

/// While it lives, Minuit2 prints nothing. Its only print level is that of the whole process.
class QuietMinuit {
public:
   QuietMinuit() : fLevel(ROOT::Minuit2::MnPrint::SetGlobalLevel(-1)) {}
   ~QuietMinuit() { ROOT::Minuit2::MnPrint::SetGlobalLevel(fLevel); }
   QuietMinuit(const QuietMinuit &) = delete;

private:
   int fLevel;
};

} // namespace HepMargin
