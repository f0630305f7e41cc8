#include "net/Encodings.h"

#include <array>
#include <cstdlib>

namespace HepMargin::Net {

namespace {

constexpr bool IsSpace(unsigned char c)
{
   return c == ' ' || (c >= '\t' && c <= '\r');
}

/// The remainder of each byte, on division by the polynomial of CRC-32.
constexpr std::array<std::uint32_t, 256> MakeRemainders()
{
   constexpr std::uint32_t kPolynomial = 0xedb88320;
   std::array<std::uint32_t, 256> remainders{};
   for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t remainder = byte;
      for (int bit = 0; bit < 8; ++bit) {
         const bool lowestBit = remainder & 1;
         remainder >>= 1;
         if (lowestBit)
            remainder ^= kPolynomial;
      }
      remainders[byte] = remainder;
   }
   return remainders;
}

/// The value of each character as a digit of base 64, or −1.
constexpr std::array<std::int8_t, 256> MakeDigitValues()
{
   constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
   std::array<std::int8_t, 256> values{};
   values.fill(-1);
   for (std::int8_t value = 0; value < 64; ++value)
      values[kDigits[value]] = value;
   return values;
}

constexpr auto kRemainders = MakeRemainders();
constexpr auto kDigitValues = MakeDigitValues();

} // namespace

void Checksum::Add(std::string_view text)
{
   std::uint32_t state = fState;
   for (const unsigned char c : text)
      if (!IsSpace(c))
         state = (state >> 8) ^ kRemainders[(state ^ c) & 0xff];
   fState = state;
}

bool Checksum::Is(const char *hexadecimal) const
{
   return std::strtoul(hexadecimal, nullptr, 16) == ~fState;
}

std::optional<std::string> FromBase64(std::string_view text)
{
   std::string bytes;
   std::uint32_t pending = 0, pendingBits = 0;
   for (const unsigned char c : text) {
      if (IsSpace(c) || c == '=')
         continue;
      if (kDigitValues[c] < 0)
         return std::nullopt;
      pending = (pending << 6) | kDigitValues[c];
      pendingBits += 6;
      if (pendingBits >= 8) {
         pendingBits -= 8;
         bytes += static_cast<char>(pending >> pendingBits);
      }
   }
   return bytes;
}

} // namespace HepMargin::Net
