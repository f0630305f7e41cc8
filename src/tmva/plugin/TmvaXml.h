#pragma once

// The XML that TMVA reads and writes. The core works on text, and TMVA on the nodes of its own engine.

#include <string>

namespace HepMargin {

std::string XmlText(void *node);
void AppendXml(void *parent, const std::string &xml);

/// Throws an OutputError unless the weight file is whole. TMVA does not notice when it cannot write one.
void CheckWritten(const std::string &weightFile);

} // namespace HepMargin
