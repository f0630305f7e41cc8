#pragma once

#include "hepmargin/core/TimeLeft.h"
#include "hepmargin/svm/Status.h"

#include <TMVA/MsgLogger.h>

namespace HepMargin {

/// A ProgressCallback that tells TMVA's log now and then how long a fit will still take.
class ProgressLog {
public:
   explicit ProgressLog(TMVA::MsgLogger &log) : fLog(log) {}

   void operator()(const Svm::Status &status)
   {
      if (const auto line = fTimeLeft.Line(status.done))
         fLog << TMVA::kINFO << *line << TMVA::Endl;
   }

private:
   TMVA::MsgLogger &fLog;
   TimeLeft fTimeLeft;
};

} // namespace HepMargin
