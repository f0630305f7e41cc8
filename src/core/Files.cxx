#include "hepmargin/core/Files.h"

#include "core/Xml.h"
#include "hepmargin/core/Error.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <random>

#include <unistd.h>

namespace HepMargin {

namespace {

namespace fs = std::filesystem;

/// Writes a new file through to the disk. If that fails, errno holds the cause.
bool WriteNewFile(const fs::path &path, std::string_view text)
{
   std::FILE *file = std::fopen(path.c_str(), "wbx");
   if (!file)
      return false;
   const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
   const bool onDisk = written && std::fflush(file) == 0 && fsync(fileno(file)) == 0;
   const bool closed = std::fclose(file) == 0;
   return onDisk && closed;
}

} // namespace

void WriteAtomically(const std::string &path, std::string_view text)
{
   std::error_code ignored; // writing fails too, and names the cause
   const fs::file_status earlier = fs::status(path, ignored);
   if (fs::exists(earlier) && !fs::is_regular_file(earlier))
      throw OutputError("Cannot write ", path, ": it exists, and is not a plain file. Give another name.");
   const fs::path target = fs::exists(earlier) ? fs::canonical(path, ignored) : fs::path(path);
   fs::create_directories(target.parent_path(), ignored);

   const fs::path draft = target.parent_path() / Text('.', std::random_device()(), ".tmp");
   if (WriteNewFile(draft, text)) {
      if (fs::exists(earlier))
         fs::permissions(draft, earlier.permissions(), ignored);
      if (std::rename(draft.c_str(), target.c_str()) == 0)
         return;
   }
   const std::string reason = std::strerror(errno);
   std::remove(draft.c_str());
   throw OutputError("Cannot write ", path, ": ", reason, ".");
}

void CheckXmlFile(const std::string &path)
{
   Xml::WithFile(path, [](Xml::Node) {});
}

} // namespace HepMargin
