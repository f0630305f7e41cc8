#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace HepMargin {

/// The positions of the values in ascending order. Equal values keep their order.
std::vector<std::size_t> SortedOrder(std::span<const double> values);

} // namespace HepMargin
