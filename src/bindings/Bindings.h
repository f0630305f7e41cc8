#pragma once

// What the parts of the module hepmargin._core share. Its type stubs are generated from the bindings, so every argument
// has a name, and no result is a bare nanobind::object.

#include "Arrays.h"
#include "hepmargin/svm/Options.h"

#include <nanobind/nanobind.h>

#include <map>
#include <string>
#include <vector>

namespace HepMargin {

namespace nb = nanobind;
using namespace nb::literals;

using Names = std::vector<std::string>;
using OptionTexts = std::map<std::string, std::string>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

Svm::Options ToOptions(const OptionTexts &texts);

void BindNet(nb::module_ module);
void BindStats(nb::module_ module);
void BindSvm(nb::module_ module);
void BindTuning(nb::module_ module);

} // namespace HepMargin
