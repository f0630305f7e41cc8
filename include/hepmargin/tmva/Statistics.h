#pragma once

// All of HepMargin::Stats. A macro needs no #include for it once the library is loaded.
#include "hepmargin/stats/Comparison.h"
#include "hepmargin/stats/Counts.h"
#include "hepmargin/stats/Jackknife.h"
#include "hepmargin/stats/OutOfFold.h"
#include "hepmargin/stats/Overtraining.h"
#include "hepmargin/stats/TwoSample.h"
