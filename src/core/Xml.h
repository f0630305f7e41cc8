#pragma once

// Checked access to the XML of a weight file. Whatever is absent or malformed is a ModelFileError that names it.

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

#include <pugixml.hpp>

#include <cmath>
#include <filesystem>
#include <sstream>

namespace HepMargin::Xml {

using Node = pugi::xml_node;

/// TMVA's files nest about 8 deep, and its parser recurses.
constexpr int kMaxDepth = 64;
constexpr std::uintmax_t kMaxFileSize = 4'000'000'000;

template <class... Parts>
[[noreturn]] void Damaged(const Parts &...parts)
{
   throw ModelFileError("The weight file is damaged: ", parts..., '.');
}

/// Stops a walk through a document at the first element that lies too deep.
struct DepthLimit : pugi::xml_tree_walker {
   bool for_each(Node &) override { return depth() < kMaxDepth; }
};

/// The top element of a document that has just been parsed.
inline Node CheckedTop(const pugi::xml_document &document, const pugi::xml_parse_result &result)
{
   if (!result)
      Damaged("it is truncated, or is not XML (", result.description(), " at byte ", result.offset, ')');
   DepthLimit limit;
   if (!document.root().traverse(limit))
      Damaged("its elements nest more than ", kMaxDepth, " deep");
   return document.document_element();
}

inline Node Parse(pugi::xml_document &document, std::string_view text)
{
   return CheckedTop(document, document.load_buffer(text.data(), text.size()));
}

inline std::string Print(Node node)
{
   std::ostringstream text;
   node.print(text, "  ");
   return text.str();
}

inline Node Child(Node node, const char *name)
{
   if (!node.child(name))
      Damaged('<', node.name(), "> has no <", name, '>');
   return node.child(name);
}

inline const char *Attribute(Node node, const char *name)
{
   if (!node.attribute(name))
      Damaged('<', node.name(), "> has no attribute ", name);
   return node.attribute(name).value();
}

inline bool HasName(Node node, std::string_view name)
{
   return node.name() == name;
}

/// The child <tag name="name">, or an empty node.
inline Node NamedChild(Node parent, const char *tag, const std::string &name)
{
   return parent.find_child_by_attribute(tag, "name", name.c_str());
}

inline std::vector<std::string> AttributeOfEach(Node parent, const char *child, const char *attribute)
{
   std::vector<std::string> values;
   for (const Node node : parent.children(child))
      values.push_back(Attribute(node, attribute));
   return values;
}

inline double Number(Node node, const char *name)
{
   const auto number = ParseNumber(Attribute(node, name));
   if (!number)
      Damaged(name, " in <", node.name(), "> is not a finite number");
   return *number;
}

inline std::int64_t Whole(Node node, const char *name, std::int64_t least, std::int64_t most)
{
   const double number = Number(node, name);
   if (number != std::floor(number) || number < least || number > most)
      Damaged(name, " in <", node.name(), "> is ", number, ", not a whole number from ", least, " to ", most);
   return static_cast<std::int64_t>(number);
}

/// The numbers inside an element. Memory follows what is there, never a count that the file claims.
inline std::vector<double> Numbers(Node node, std::size_t count)
{
   auto numbers = ParseNumbers(node.text().get());
   if (!numbers)
      Damaged('<', node.name(), "> holds something other than finite numbers");
   if (numbers->size() != count)
      Damaged('<', node.name(), "> holds ", numbers->size(), " numbers where ", count, " are expected");
   return std::move(*numbers);
}

inline void Set(Node node, const char *name, const std::string &value)
{
   node.append_attribute(name) = value.c_str();
}

inline void Set(Node node, const char *name, double value)
{
   Set(node, name, FormatNumber(value));
}

/// Calls `use` on the file's top element. Any error names the file.
template <class Use>
auto WithFile(const std::string &path, Use use)
{
   try {
      pugi::xml_document document;
      std::error_code error;
      if (!std::filesystem::is_regular_file(path, error))
         throw ModelFileError("There is no such weight file.");
      const std::uintmax_t size = std::filesystem::file_size(path);
      if (size > kMaxFileSize)
         throw ModelFileError("The file has ", size, " bytes, but the limit is ", kMaxFileSize, '.');
      return use(CheckedTop(document, document.load_file(path.c_str())));
   } catch (const Error &error) {
      throw ModelFileError(path, ": ", error.what());
   }
}

} // namespace HepMargin::Xml
