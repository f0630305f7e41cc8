#include "tmva/plugin/OutputTree.h"

#include "hepmargin/core/Error.h"

#include <TFile.h>

#include <algorithm>

namespace HepMargin {

namespace {

constexpr const char *kFormatAlias = "hepmargin_format";
constexpr const char *kFormatVersion = "1";
constexpr int kDefaultSplitLevel = 99;

} // namespace

OutputTree::OutputTree(TDirectory &folder, const std::string &name, const std::string &title)
   : fInside(&folder), fTree(std::make_unique<TTree>(name.c_str(), title.c_str(), kDefaultSplitLevel, &folder))
{
   if (!folder.IsWritable())
      throw OutputError("The output file ", folder.GetPath(), " is not open for writing.");
   fTree->SetAlias(kFormatAlias, kFormatVersion);
}

void OutputTree::Write()
{
   const int bytes = fTree->Write("", TObject::kOverwrite);
   if (bytes <= 0 || fTree->GetCurrentFile()->TestBit(TFile::kWriteError))
      throw OutputError("The tree ", fTree->GetName(), " cannot be written to the output file.");
}

bool IsOutputTree(const TTree &tree)
{
   return tree.GetAlias(kFormatAlias) != nullptr;
}

void WriteTable(TDirectory &folder, const std::string &name, const std::string &title,
                const std::vector<std::string> &columns, const std::vector<std::vector<double>> &rows)
{
   OutputTree tree(folder, name, title);
   std::vector<double> entry(columns.size());
   for (std::size_t k = 0; k < columns.size(); ++k)
      tree->Branch(columns[k].c_str(), &entry[k], "value/D");
   for (const std::vector<double> &row : rows) {
      std::ranges::copy(row, entry.begin());
      tree->Fill();
   }
   tree.Write();
}

} // namespace HepMargin
