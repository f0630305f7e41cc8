#include "net/Archive.h"

#include "core/Simd.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace HepMargin::Net {

using Xml::Damaged;

namespace {

static_assert(std::endian::native == std::endian::little, "arrays are stored little-endian");

constexpr int kFormat = 1;

constexpr bool IsSpace(unsigned char c)
{
   return c == ' ' || (c >= '\t' && c <= '\r');
}

/// zlib's CRC-32, of the text without its white space.
class Checksum {
public:
   void Add(std::string_view text)
   {
      static constexpr auto kTable = [] {
         std::array<std::uint32_t, 256> table{};
         for (std::uint32_t byte = 0; byte < 256; ++byte) {
            table[byte] = byte;
            for (int bit = 0; bit < 8; ++bit)
               table[byte] = (table[byte] >> 1) ^ (table[byte] & 1 ? 0xedb88320 : 0);
         }
         return table;
      }();
      for (const unsigned char c : text)
         if (!IsSpace(c))
            fState = (fState >> 8) ^ kTable[(fState ^ c) & 0xff];
   }

   bool Is(const char *hexadecimal) const { return std::strtoul(hexadecimal, nullptr, 16) == ~fState; }

private:
   std::uint32_t fState = ~0u;
};

std::string FromBase64(std::string_view text, const std::string &name)
{
   static constexpr auto kDigits = [] {
      std::array<std::int8_t, 256> digits{};
      digits.fill(-1);
      for (std::int8_t digit = 0; digit < 64; ++digit)
         digits["ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[digit]] = digit;
      return digits;
   }();
   std::string bytes;
   std::uint32_t pending = 0, bits = 0;
   for (const unsigned char c : text) {
      if (IsSpace(c) || c == '=')
         continue;
      if (kDigits[c] < 0)
         Damaged(name, " is not in base 64");
      pending = pending << 6 | kDigits[c];
      if ((bits += 6) >= 8)
         bytes += static_cast<char>(pending >> (bits -= 8));
   }
   return bytes;
}

template <class T>
std::vector<double> Unpack(const std::string &bytes)
{
   std::vector<double> values(bytes.size() / sizeof(T));
   for (std::size_t n = 0; n < values.size(); ++n) {
      T value;
      std::memcpy(&value, &bytes[n * sizeof(T)], sizeof(T));
      values[n] = hwy::ConvertScalarTo<double>(value);
   }
   return values;
}

std::vector<double> Decode(Xml::Node node, const std::string &name)
{
   const std::string type = Xml::Attribute(node, "type"), bytes = FromBase64(node.text().get(), name);
   using Unpacker = std::pair<std::string_view, std::vector<double> (*)(const std::string &)>;
   for (const auto &[known, unpack] : {Unpacker{"float16", Unpack<hwy::float16_t>}, Unpacker{"float32", Unpack<float>},
                                       Unpacker{"float64", Unpack<double>}, Unpacker{"int32", Unpack<std::int32_t>},
                                       Unpacker{"int64", Unpack<std::int64_t>}})
      if (type == known) {
         // Highway's portable conversion reads an infinite half as a large number.
         for (std::size_t n = 1; type == "float16" && n < bytes.size(); n += 2)
            if ((bytes[n] & 0x7c) == 0x7c)
               Damaged(name, " holds a number that is not finite");
         return unpack(bytes);
      }
   Damaged(name, " has the type ", type, ", where numbers are needed");
}

} // namespace

Archive::Archive(Xml::Node root, const char *kind) : fRoot(root)
{
   if (std::string_view(root.name()) != "hepmargin" || std::string_view(root.attribute("kind").value()) != kind)
      throw ModelFileError("This is not a ", kind, " file: it holds '", root.attribute("kind").as_string(root.name()),
                           "'.");
   if (const auto format = Xml::Whole(root, "format", 1, 1 << 30); format > kFormat)
      throw ModelFileError("The model has format ", format, ", and this version reads up to ", kFormat,
                           ". Update hepmargin.");
   for (const Xml::Node entry : root.children()) {
      Checksum checksum;
      checksum.Add(entry.text().get());
      for (const Xml::Node item : entry.children("item"))
         checksum.Add(item.text().get());
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION // a fuzzer would never get past it
      if (!checksum.Is(Xml::Attribute(entry, "crc32")))
         Damaged("the entry ", entry.attribute("name").value(), " fails its checksum");
#endif
   }
}

Xml::Node Archive::Find(const char *tag, const std::string &name) const
{
   const Xml::Node node = fRoot.find_child_by_attribute(tag, "name", name.c_str());
   if (!node)
      Damaged("the entry ", name, " is missing");
   return node;
}

std::string Archive::Text(const std::string &name) const
{
   return PercentDecoded(Find("text", name).text().get());
}

std::vector<std::string> Archive::Names(const std::string &name, std::size_t most) const
{
   std::vector<std::string> names;
   for (const Xml::Node item : Find("names", name).children("item"))
      names.push_back(PercentDecoded(item.text().get()));
   if (names.empty() || names.size() > most)
      Damaged("it has ", names.size(), ' ', name, ", where 1 to ", most, " are allowed");
   return names;
}

std::size_t Archive::Count(const std::string &name, std::size_t most) const
{
   const double count = ParseNumber(Find("json", name).text().get()).value_or(0);
   if (count != std::floor(count) || count < 1 || count > most)
      Damaged(name, " is not a whole number from 1 to ", most);
   return static_cast<std::size_t>(count);
}

Array Archive::Numbers(const std::string &name, std::initializer_list<std::size_t> shape) const
{
   const Xml::Node node = Find("array", name);
   const char *claimed = Xml::Attribute(node, "shape");
   const std::vector<double> lengths = ParseNumbers(claimed).value_or(std::vector<double>());
   const auto fits = [](double length, std::size_t wanted) {
      return wanted < kAny ? length == wanted : length == std::floor(length) && length >= (wanted == kSome);
   };
   if (!std::ranges::equal(lengths, shape, fits))
      Damaged(name, " has shape (", claimed, "), which does not fit the other entries");

   Array array{{}, Decode(node, name)};
   double size = 1;
   for (const double length : lengths)
      size *= length;
   if (size != array.values.size())
      Damaged(name, " has shape (", claimed, "), but holds ", array.values.size(), " numbers");
   if (!std::ranges::all_of(array.values, [](double x) { return std::abs(x) <= std::numeric_limits<float>::max(); }))
      Damaged(name, " holds a number that is not finite");
   array.shape.assign(lengths.begin(), lengths.end());
   return array;
}

Array Archive::Halves(const std::string &name, std::initializer_list<std::size_t> shape) const
{
   if (const std::string type = Xml::Attribute(Find("array", name), "type"); type != "float16")
      Damaged(name, " has the type ", type, ", not float16");
   return Numbers(name, shape);
}

std::vector<std::uint32_t> Archive::Indices(const std::string &name, std::initializer_list<std::size_t> shape,
                                            std::size_t limit) const
{
   const std::vector<double> values = Numbers(name, shape).values;
   if (!std::ranges::all_of(values, [&](double x) { return x == std::floor(x) && x >= 0 && x < limit; }))
      Damaged(name, " holds a number that is not an index below ", limit);
   return {values.begin(), values.end()};
}

} // namespace HepMargin::Net
