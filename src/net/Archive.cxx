#include "net/Archive.h"

#include "core/Simd.h"
#include "net/Encodings.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace HepMargin::Net {

using Xml::Damaged;

namespace {

static_assert(std::endian::native == std::endian::little, "arrays are stored little-endian");

constexpr int kFormat = 1;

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

/// Highway's portable conversion reads an infinite half as a large number, so the bits are looked at first.
void CheckFiniteHalves(const std::string &bytes, const std::string &name)
{
   constexpr char kExponentBits = 0x7c; // of the second byte
   for (std::size_t n = 1; n < bytes.size(); n += 2)
      if ((bytes[n] & kExponentBits) == kExponentBits)
         Damaged(name, " holds a number that is not finite");
}

std::vector<double> Decode(Xml::Node node, const std::string &name)
{
   const std::string type = Xml::Attribute(node, "type");
   const std::optional<std::string> bytes = FromBase64(node.text().get());
   if (!bytes)
      Damaged(name, " is not in base 64");
   if (type == "float16") {
      CheckFiniteHalves(*bytes, name);
      return Unpack<hwy::float16_t>(*bytes);
   }
   if (type == "float32")
      return Unpack<float>(*bytes);
   if (type == "float64")
      return Unpack<double>(*bytes);
   if (type == "int32")
      return Unpack<std::int32_t>(*bytes);
   if (type == "int64")
      return Unpack<std::int64_t>(*bytes);
   Damaged(name, " has the type ", type, ", where numbers are needed");
}

bool LengthFits(double length, std::size_t wanted)
{
   const bool whole = length == std::floor(length);
   if (wanted == Archive::kAtLeastOne)
      return whole && length >= 1;
   if (wanted == Archive::kAnyLength)
      return whole && length >= 0;
   return length == wanted;
}

} // namespace

Archive::Archive(Xml::Node root, const char *kind) : fRoot(root)
{
   if (!Xml::HasName(root, "hepmargin") || std::string_view(root.attribute("kind").value()) != kind)
      throw ModelFileError("This is not a ", kind, " file: it holds '", root.attribute("kind").as_string(root.name()),
                           "'.");
   const auto format = Xml::Whole(root, "format", 1, 1 << 30);
   if (format > kFormat)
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
   const Xml::Node node = Xml::NamedChild(fRoot, tag, name);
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
   if (!std::ranges::equal(lengths, shape, LengthFits))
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
   const std::string type = Xml::Attribute(Find("array", name), "type");
   if (type != "float16")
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
