#pragma once

#include "svm/MachineFit.h"
#include "svm/solver/ExactSolver.h"

namespace HepMargin::Svm {

/// Gives the solver a start by redaction (Bevan et al., "Support Vector Machines and generalisation in HEP", section
/// 2.3). A fit to a part of the events predicts which lie far from the margin's edge. Those are set aside, at 0 or at
/// their cost, while the others are solved. The solver then checks them like any event, and brings back those that were
/// misjudged, so the result is exact.
void StartByRedaction(const MachineTask &task, std::int64_t maxSteps, Executor &executor, ExactSolver &solver);

} // namespace HepMargin::Svm
