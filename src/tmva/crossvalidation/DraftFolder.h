#pragma once

#include <filesystem>

namespace HepMargin {

/// Holds the files of a model until all are written, so that a run that fails or is killed leaves the earlier model.
class DraftFolder {
public:
   /// `mainFile` is where the file that names the others will be.
   explicit DraftFolder(std::filesystem::path mainFile);
   ~DraftFolder();
   DraftFolder(const DraftFolder &) = delete;

   const std::filesystem::path &Path() const { return fPath; }

   /// Moves the files into place. The earlier main file never meets the new folds.
   void Publish();

private:
   std::filesystem::path fMainFile, fPath;
};

} // namespace HepMargin
