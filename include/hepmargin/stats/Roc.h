#pragma once

#include "hepmargin/stats/Values.h"

namespace HepMargin::Stats {

/// The signal and background of a set of events: sums of weights, and of their squares.
struct Yield {
   double s = 0, b = 0, s2 = 0, b2 = 0;

   void Add(double label, double weight)
   {
      const bool signal = label > 0;
      double &sum = signal ? s : b;
      double &squares = signal ? s2 : b2;
      sum += weight;
      squares += weight * weight;
   }
   Yield operator-(const Yield &other) const { return {s - other.s, b - other.b, s2 - other.s2, b2 - other.b2}; }

   /// The effective number of background events; 0 unless their weights sum to a positive number.
   double BackgroundEvents() const { return b > 0 && b2 > 0 ? b * b / b2 : 0; }
};

/// What passes each possible cut. Tied scores pass together.
class RocCurve {
public:
   RocCurve(Values label, Values score, Values weight = {});

   /// The cuts in falling order: +∞, which nothing passes, and then each distinct score.
   const std::vector<double> &Cuts() const { return fCuts; }
   /// For each cut, the events with score ≥ cut.
   const std::vector<Yield> &Passed() const { return fPassed; }
   const Yield &Total() const { return fPassed.back(); }

   /// The chance that a signal event outscores a background event, a tie counting half. The error is that of DeLong,
   /// DeLong and Clarke-Pearson, with each event's term scaled by its weight.
   Estimate Auc() const;

   /// The signal efficiency where the curve first rejects no more than this fraction of the background.
   Estimate Efficiency(double rejection) const;

private:
   Yield AtBackground(double efficiency) const;

   std::vector<double> fCuts;
   std::vector<Yield> fPassed;
};

Estimate RocAuc(Values label, Values score, Values weight = {});

} // namespace HepMargin::Stats
