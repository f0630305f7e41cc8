#pragma once

#include "hepmargin/svm/Model.h"

#include <span>

namespace HepMargin::Svm {

/// An event's decision value from a fit that did not see it.
struct HeldOutDecision {
   double decision;
   double weight;
   bool positive;
};

/// Platt's sigmoid, by weighted maximum likelihood. The slope is positive, so the probability ranks events as the
/// decision does. The offset stays 0, which puts probability ½ on the boundary, unless the events ask for it at 3σ.
Sigmoid Calibrate(std::span<const HeldOutDecision> events);

} // namespace HepMargin::Svm
