#include "core/ClassSource.h"

#include <cctype>
#include <cstdio>
#include <map>

namespace HepMargin {

namespace {

constexpr const char *kBase = R"(#ifndef IClassifierReader__def
#define IClassifierReader__def
class IClassifierReader {
public:
   IClassifierReader() : fStatusIsClean(true) {}
   virtual ~IClassifierReader() {}
   virtual double GetMvaValue(const std::vector<double> &inputValues) const = 0;
   bool IsStatusClean() const { return fStatusIsClean; }

protected:
   bool fStatusIsClean;
};
#endif
)";

} // namespace

std::string Quoted(const std::string &text)
{
   std::string literal = "\"";
   for (const unsigned char c : text) {
      char escape[8];
      std::snprintf(escape, sizeof escape, std::isalnum(c) || c == '_' ? "%c" : "\\%03o", c);
      literal += escape;
   }
   return literal + '"';
}

std::string FillClassTemplate(std::string_view pattern, std::string name, const std::string &data)
{
   std::ranges::replace_if(name, [](unsigned char c) { return !std::isalnum(c); }, '_');
   const std::map<std::string_view, std::string> words = {{"CLASS", "Read" + name}, {"BASE", kBase}, {"DATA", data}};
   std::string source;
   std::size_t at = 0;
   for (std::size_t open; (open = pattern.find('@', at)) != pattern.npos;) {
      const std::size_t close = pattern.find('@', open + 1);
      source.append(pattern.substr(at, open - at)).append(words.at(pattern.substr(open + 1, close - open - 1)));
      at = close + 1;
   }
   return source.append(pattern.substr(at));
}

} // namespace HepMargin
