#include "hepmargin/core/Files.h"

#include "core/Xml.h"
#include "hepmargin/core/Error.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <random>

#include <unistd.h>

namespace HepMargin {

void WriteAtomically(const std::string &path, std::string_view text)
{
   const std::string draft = Text(path, '.', std::random_device()(), ".tmp");
   std::FILE *file = std::fopen(draft.c_str(), "wbx");
   bool written = file && std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0 &&
                  fsync(fileno(file)) == 0;
   if (file)
      written = std::fclose(file) == 0 && written;
   if (written && std::rename(draft.c_str(), path.c_str()) == 0)
      return;
   const std::string reason = std::strerror(errno);
   std::remove(draft.c_str());
   throw Error("Cannot write ", path, ": ", reason, ".");
}

void CheckXmlFile(const std::string &path)
{
   Xml::WithFile(path, [](Xml::Node) {});
}

} // namespace HepMargin
