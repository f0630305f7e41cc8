#pragma once

#include <string>

namespace HepMargin {

/// A Python statement that sets the environment for this back end: "jax" or "tensorflow".
std::string KerasSettings(const std::string &backend);

} // namespace HepMargin
