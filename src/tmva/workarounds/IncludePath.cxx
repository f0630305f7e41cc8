// Tells ROOT's interpreter where the installed headers are: in include, beside this library's folder.

#include <TInterpreter.h>
#include <TROOT.h>

#include <filesystem>

#include <dlfcn.h>

namespace {

// The priority puts this before the dictionary's own initialiser, which looks for the headers.
[[gnu::constructor(200)]] void AddIncludePath()
{
   Dl_info library;
   if (!dladdr(reinterpret_cast<void *>(&AddIncludePath), &library))
      return;
   std::error_code error;
   const auto libraries = std::filesystem::canonical(library.dli_fname, error).parent_path();
   const auto folder = libraries.parent_path() / "include";
   if (!std::filesystem::is_directory(folder / "hepmargin", error))
      return;
   if (gCling)
      gCling->AddIncludePath(folder.c_str());
   else // a compiled program, whose interpreter starts later
      TROOT::AddExtraInterpreterArgs({"-I" + folder.string()});
}

} // namespace
