"""Files that ROOT itself wrote, and what ROOT reads in ours."""

import warnings

import awkward as ak
import numpy as np
import pytest

from hepmargin import io, svm
from hepmargin.errors import InputError, InputWarning

ROOT = pytest.importorskip("ROOT")

WRITER = r"""
void WriteVariedTrees(const char *path)
{
   TFile file(path, "RECREATE");
   TTree varied("varied", ""), uneven("uneven", "");
   float x, other, pt[3];
   unsigned count;
   char word[300];
   std::string latin = "caf\xe9";
   ROOT::Math::PtEtaPhiMVector p, q;
   TClonesArray tracks("TLorentzVector");
   varied.Branch("x", &x);
   varied.Branch("x", &other);
   varied.Branch("nJet", &count, "nJet/i");
   varied.Branch("pt", pt, "pt[nJet]/F");
   varied.Branch("word", word, "word/C");
   varied.Branch("p", &p);
   varied.Branch("q", &q);
   varied.Branch("tracks", &tracks);
   uneven.Branch("x", &x);
   uneven.Branch("latin", &latin);
   for (int i = 0; i < 900; ++i) {
      x = i, other = -i, count = i % 4;
      std::fill_n(pt, 3, i);
      strcpy(word, std::string(i % 300, 'w').c_str());
      p.SetPt(i), q.SetPt(2 * i);
      tracks.Clear();
      for (int k = 0; k < i % 3; ++k)
         new (tracks[k]) TLorentzVector(1, 2, 3, i);
      if (i == 100)
         uneven.Branch("late", &x);
      varied.Fill(), uneven.Fill();
   }
   file.Write();
}
"""
ENTRIES = np.arange(900)


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trees")
    assert ROOT.gInterpreter.Declare("#include <Math/Vector4D.h>\n#include <TLorentzVector.h>" + WRITER)
    with warnings.catch_warnings(action="ignore"):  # ROOT's, on splitting a TLorentzVector
        ROOT.WriteVariedTrees(str(folder / "in.root"))
    svm.SVC().fit({"x": [0, 900]}, [0, 1]).save(folder / "svm.xml")
    return folder


def test_text_objects_and_names_that_are_shared(trees):
    found = io.read(io.Files(trees / "in.root:varied", chunk_bytes=1))
    assert found["word"].tolist() == ["w" * (k % 300) for k in ENTRIES]
    assert found["tracks.fE"].tolist() == [[k] * (k % 3) for k in ENTRIES]
    for name, factor in ("x", 1), ("p.fCoordinates.fPt", 1), ("q.fCoordinates.fPt", 2):
        np.testing.assert_array_equal(found[name], factor * ENTRIES)


def test_root_reads_the_lists_that_were_passed_through(trees):
    with pytest.warns(InputWarning, match="cannot hold tracks.fP"):
        svm.apply_files(trees / "svm.xml", trees / "in.root:varied", trees / "out.root")
    with ROOT.TFile.Open(str(trees / "out.root")) as file:
        tree = file["varied"]
        tree.GetEntry(299)
        leaves = {name: tree.GetLeaf(name) for name in ("pt", "tracks.fE")}
        assert [[one.GetValue(k) for k in range(one.GetLen())] for one in leaves.values()] == [[299] * 3, [299] * 2]
        assert (leaves["pt"].GetLeafCount().GetName(), tree.GetLeaf("word").GetValueString()) == ("nJet", "w" * 299)


def test_a_column_that_counts_a_list_in_only_one_file(trees):
    io.write(trees / "more.parquet", x=[1.0], nJet=[7], pt=[[1.0, 2.0]])
    output = io.Output(trees / "joined.root", keep=["nJet", "pt"])
    svm.apply_files(trees / "svm.xml", [trees / "in.root:varied", trees / "more.parquet"], output)
    found = io.read(trees / "joined.root")
    assert (found["nJet"][-1], ak.to_list(found["pt"][-1])) == (7, [1, 2])


@pytest.mark.filterwarnings("ignore::hepmargin.errors.InputWarning")
def test_branches_that_cannot_be_used_are_named(trees):
    np.testing.assert_array_equal(io.read(trees / "in.root:uneven", ["x"])["x"], ENTRIES)
    for column, message in ("late", "fewer entries than the tree, and are left out: late"), ("latin", "not UTF-8"):
        with pytest.raises(InputError, match=message):
            io.read(trees / "in.root:uneven", [column])


def test_snapshots(tmp_path):
    frame = ROOT.RDataFrame(1000).Define("id", "(1ULL << 63) + rdfentry_").Define("word", 'std::string("w")')
    frame = frame.Define("jets", "std::vector<float>(rdfentry_ % 3, 1.5f)")
    for kind in "kTTree", "kRNTuple":
        options = ROOT.RDF.RSnapshotOptions()
        options.fOutputFormat = getattr(ROOT.RDF.ESnapshotOutputFormat, kind)
        frame.Snapshot("t", str(tmp_path / f"{kind}.root"), ["id", "word", "jets"], options)
        found = io.read(tmp_path / f"{kind}.root", ["id", "word", "Sum$(jets)"])
        assert found["id"].tolist() == list(range(2**63, 2**63 + 1000))
        assert set(found["word"]) == {"w"}
        np.testing.assert_array_equal(found["Sum$(jets)"], np.arange(1000) % 3 * 1.5)
