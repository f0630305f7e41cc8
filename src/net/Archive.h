#pragma once

#include "core/Xml.h"

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace HepMargin::Net {

/// Finite numbers, with the last index fastest.
struct Array {
   std::vector<std::size_t> shape;
   std::vector<double> values;
};

/// The entries of a <hepmargin> element, as docs/bfb-files.md describes them. Memory follows what a file holds, never
/// a shape that it claims.
class Archive {
public:
   /// In a wanted shape, these stand for a length that the file decides.
   static constexpr std::size_t kAtLeastOne = std::numeric_limits<std::size_t>::max();
   static constexpr std::size_t kAnyLength = kAtLeastOne - 1;

   /// Checks the kind, the format and the checksum of every entry.
   Archive(Xml::Node root, const char *kind);

   std::string Text(const std::string &name) const;
   std::vector<std::string> Names(const std::string &name, std::size_t most) const;
   std::size_t Count(const std::string &name, std::size_t most) const;
   Array Numbers(const std::string &name, std::initializer_list<std::size_t> shape) const;

   /// The same, for an array that must be in half precision.
   Array Halves(const std::string &name, std::initializer_list<std::size_t> shape) const;

   /// The same, for whole numbers below `limit`.
   std::vector<std::uint32_t> Indices(const std::string &name, std::initializer_list<std::size_t> shape,
                                      std::size_t limit) const;

private:
   Xml::Node Find(const char *tag, const std::string &name) const;

   Xml::Node fRoot;
};

} // namespace HepMargin::Net
