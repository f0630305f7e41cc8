#pragma once

#include <string>

namespace HepMargin {

/// Python that sets the environment for this back end: "jax" or "tensorflow".
std::string PythonToChooseBackend(const std::string &backend);

} // namespace HepMargin
