#pragma once

#include "hepmargin/svm/Model.h"

namespace HepMargin::Svm {

/// Gives a machine the coefficients that are not 0, with their positions as its support.
void SetSupport(Machine &machine, std::span<const double> coefficients);

/// Takes the events that the model's machines use as its support vectors, by class and then by event, as libsvm lists
/// them. The machines' `support` turns from events into those rows. Returns the events.
std::vector<int> GatherSupport(ModelData &model, TableView events, std::span<const int> labels);

/// An order of `count` support vectors that takes them from far apart in turn, and so mixes the classes.
std::vector<int> InterleavedOrder(std::size_t count);

} // namespace HepMargin::Svm
