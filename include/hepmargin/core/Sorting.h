#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace HepMargin {

/// The positions of the values in ascending order. Equal values keep their order.
std::vector<std::size_t> SortedOrder(std::span<const double> values);

/// The middle value or, of an even number, the upper of the two. There must be at least one.
double Median(std::vector<double> values);

} // namespace HepMargin
