#pragma once

#include <TDirectory.h>
#include <TTree.h>

#include <memory>
#include <string>
#include <vector>

namespace HepMargin {

/// A tree for the user's output file. It lives in a folder until it is written, and its alias hepmargin_format holds
/// the format version.
class OutputTree {
public:
   OutputTree(TDirectory &folder, const std::string &name, const std::string &title);

   TTree *operator->() { return fTree.get(); }

   void Write();

private:
   TDirectory::TContext fInside;
   std::unique_ptr<TTree> fTree;
};

/// Whether an OutputTree wrote this tree.
bool IsOutputTree(const TTree &tree);

/// Writes rows of numbers as a tree, with a branch for each column.
void WriteTable(TDirectory &folder, const std::string &name, const std::string &title,
                const std::vector<std::string> &columns, const std::vector<std::vector<double>> &rows);

} // namespace HepMargin
