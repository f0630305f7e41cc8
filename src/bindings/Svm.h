#pragma once

#include "Spans.h"
#include "hepmargin/svm/Training.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <map>
#include <string>

namespace HepMargin {

using Matrix = nanobind::ndarray<const double, nanobind::ndim<2>, nanobind::c_contig, nanobind::device::cpu>;
using OptionTexts = std::map<std::string, std::string>;

inline TableView View(const Matrix &matrix)
{
   return {matrix.data(), matrix.shape(0), matrix.shape(1)};
}

Svm::Options ToOptions(const OptionTexts &texts);

void BindSvm(nanobind::module_ &module);

} // namespace HepMargin
