#pragma once

#include <string>
#include <string_view>

namespace HepMargin {

/// Replaces the file in one step, so that a crash or a full disk leaves the earlier one whole. Missing folders
/// are made. As with a plain write, a link is followed and a file keeps its permissions.
void WriteAtomically(const std::string &path, std::string_view text);

/// Throws a ModelFileError unless the file exists and is whole XML.
void CheckXmlFile(const std::string &path);

} // namespace HepMargin
