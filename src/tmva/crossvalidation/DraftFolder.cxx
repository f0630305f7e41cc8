#include "tmva/crossvalidation/DraftFolder.h"

#include "hepmargin/core/Error.h"

#include <vector>

namespace HepMargin {

namespace fs = std::filesystem;

DraftFolder::DraftFolder(fs::path mainFile)
   : fMainFile(std::move(mainFile)), fPath(fs::path(fMainFile).replace_extension(".part"))
{
   std::error_code failure;
   fs::remove_all(fPath, failure);
   fs::create_directories(fPath, failure);
   if (failure)
      throw OutputError("Cannot make the folder ", fPath.string(), ": ", failure.message(), '.');
}

DraftFolder::~DraftFolder()
{
   std::error_code ignored;
   fs::remove_all(fPath, ignored);
}

void DraftFolder::Publish()
{
   try {
      std::vector<fs::path> others(fs::directory_iterator(fPath), {});
      std::erase(others, fPath / fMainFile.filename());
      fs::remove(fMainFile);
      for (const fs::path &file : others)
         fs::rename(file, fMainFile.parent_path() / file.filename());
      fs::rename(fPath / fMainFile.filename(), fMainFile);
   } catch (const fs::filesystem_error &error) {
      throw OutputError("Cannot write ", fMainFile.string(), ": ", error.code().message(), '.');
   }
}

} // namespace HepMargin
