#pragma once

#include <string>

namespace HepMargin {

/// Throws a ModelFileError that names the cause unless the file is whole XML with a name that ends in .xml.
/// TMVA::Reader opens a weight file before any method is asked: it says only "FATAL error" for a truncated one, and
/// hangs on another ending.
void CheckWeightFile(const std::string &path);

} // namespace HepMargin
