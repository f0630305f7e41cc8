#pragma once

// The checksum and the text encoding of an archive's entries. Both pass over white space.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace HepMargin::Net {

/// zlib's CRC-32.
class Checksum {
public:
   void Add(std::string_view text);
   bool Is(const char *hexadecimal) const;

private:
   std::uint32_t fState = ~0u;
};

/// The bytes; nothing if the text is not in base 64.
std::optional<std::string> FromBase64(std::string_view text);

} // namespace HepMargin::Net
