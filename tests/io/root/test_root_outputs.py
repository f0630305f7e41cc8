"""ROOT outputs keep what the user had, in the input and in an earlier file. ROOT itself writes and checks."""

import time
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from hepmargin import io, svm
from hepmargin.errors import InputError, InputWarning, OutputError
from samples import shared_file

ROOT = pytest.importorskip("ROOT")

WRITER = r"""
void WriteAnalysisFile(const char *path, const char *trees, double weight, double mean)
{
   TFile file(path, "RECREATE");
   TRandom3 random(TString(path).Hash());
   for (const std::string &name : ROOT::Split(trees, ",")) {
      TTree tree(name.c_str(), "");
      double x;
      tree.Branch("x", &x);
      tree.SetWeight(weight);
      for (int i = 0; i < 300; ++i)
         x = random.Gaus(mean), tree.Fill();
      tree.Write(), tree.Write();
   }
   TParameter<double>("sumw", 100 * weight).Write();
   file.mkdir("plots")->cd();
   TH1D cutflow("cutflow", "", 3, 0, 3);
   for (const char *step : {"all", "all", "trigger", "jets"})
      cutflow.Fill(step, 1);
   cutflow.GetListOfFunctions()->Add(new TNamed("note", "by hand"));
   cutflow.Write();
}

void WriteReferencedParticles(const char *path)
{
   TFile file(path, "RECREATE");
   TTree tree("Delphes", "");
   TClonesArray particles("TParticle");
   double x;
   tree.Branch("x", &x);
   tree.Branch("Particle", &particles);
   for (int i = 0; i < 50; ++i) {
      x = i;
      particles.Delete();
      for (int k = 0; k < i % 5; ++k) {
         auto *particle = new (particles[k]) TParticle;
         particle->SetPdgCode(k);
         TRef reference(particle);
      }
      tree.Fill();
   }
   file.Write();
}
"""


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    assert ROOT.gInterpreter.Declare("#include <ROOT/StringUtils.hxx>\n#include <TParticle.h>" + WRITER)
    path = tmp_path_factory.mktemp("model") / "svm.xml"
    svm.SVC().fit({"x": [-50, 50]}, [0, 1]).save(path)
    return path


def analysis_file(path, trees="nominal", weight=1, mean=0):
    ROOT.WriteAnalysisFile(path, trees, weight, mean)
    return path


def keys(path):
    with ROOT.TFile.Open(path) as file:
        return sorted({key.GetName() for key in file.GetListOfKeys()})


def drawn(path, tree_name, text):
    with ROOT.TFile.Open(path) as file:
        tree = file[tree_name]
        count = tree.Draw(text, "", "goff")
        assert count > 0
        return np.frombuffer(tree.GetV1(), count=count).tolist()


def assert_has_the_objects(path, sumw=100):
    with ROOT.TFile.Open(path) as file:
        cutflow = file["plots/cutflow"]
        assert [cutflow.GetXaxis().GetBinLabel(k) for k in (1, 2, 3)] == ["all", "trigger", "jets"]
        assert (cutflow.GetBinContent(1), cutflow.FindObject("note").GetTitle()) == (2, "by hand")
        assert file["sumw"].GetVal() == sumw


def test_a_tree_is_added_or_replaced_and_the_rest_stays(weights, capfd):
    earlier = drawn(analysis_file("ana.root", "nominal,old"), "nominal", "x")
    io.write("ana.root:old", y=[1.0, 2.0])
    io.write("ana.root:plots/new", y=[3.0])
    io.write("ana.root:plots/new", y=[4.0])
    with ROOT.TFile.Open("ana.root", "UPDATE") as file:
        file.WriteObject(ROOT.TNamed("later", "x" * 5000), "later")
        assert [key.GetName() for key in file.GetListOfKeys()].count("old") == 1
    assert (drawn("ana.root", "old", "y"), drawn("ana.root", "plots/new", "y")) == ([1, 2], [4])
    assert drawn("ana.root", "nominal", "x") == earlier
    assert_has_the_objects("ana.root")
    assert capfd.readouterr().err == ""


def test_what_cannot_be_added_leaves_the_file_as_it_was(weights):
    whole = Path(analysis_file("ana.root")).read_bytes()
    for name in "sumw", "plots", "sumw/below":
        with pytest.raises(InputError, match=r"ana\.root"):
            io.write(f"ana.root:{name}", y=[1.0])
    with pytest.raises(InputError, match="gaps"):
        io.write("ana.root:nominal", y=[2**60 + 1, None])
    assert Path("ana.root").read_bytes() == whole
    Path("ana.root").write_bytes(whole[:2000])  # as after a crash, when ROOT could still recover some
    with pytest.raises(InputError, match="remove it"):
        io.write("ana.root:t", y=[1.0])
    assert [path.name for path in Path().iterdir()] == ["ana.root"]


def test_a_tree_that_another_job_adds_meanwhile_is_not_lost():
    with pytest.raises(OutputError, match="meanwhile"), io.Output("all.root").opened(["slow"]):
        io.write("all.root:fast", y=[1.0])
    assert keys("all.root") == ["fast"]


def test_an_output_of_an_inputs_own_gets_its_objects(weights, capfd):
    for weight in 2, 3:  # the second run replaces the copies of the first
        svm.apply_files(weights, analysis_file("in.root", weight=weight), "scored/{name}.root")
        assert_has_the_objects("scored/in.root", sumw=100 * weight)
    assert capfd.readouterr().err == ""

    with pytest.warns(InputWarning, match="left out of scored/in.root: sumw, plots/cutflow"):
        svm.apply_files(weights, ["in.root", analysis_file("more.root", weight=3)], "scored/in.root")
    assert keys("scored/in.root") == ["nominal"]


def test_objects_are_not_copied_over_the_users_own(weights):
    analysis_file("ana.root", trees="", weight=7)
    for _ in range(2):
        with pytest.warns(InputWarning, match="sumw"):
            svm.apply_files(weights, analysis_file("in.root"), "ana.root:scores")
    assert_has_the_objects("ana.root", sumw=700)


def test_the_weight_of_a_tree_is_used(weights):
    signal = analysis_file("signal.root", mean=1)
    backgrounds = [analysis_file("easy.root", weight=0.01, mean=-3), analysis_file("hard.root", weight=5, mean=1)]
    trained = svm.train_files(signal_input=signal, background_input=backgrounds, out="model")
    x = np.concatenate([drawn(path, "nominal", "x") for path in [signal, *backgrounds]])
    expected = roc_auc_score(np.repeat([1, 0, 0], 300), x, sample_weight=np.repeat([1, 0.01, 5], 300))
    assert (trained.variables, trained.auc) == (["x"], pytest.approx(expected, abs=0.07))  # 0.75 without the weights


@pytest.mark.filterwarnings("ignore:These objects")
def test_the_weight_of_a_tree_is_kept(weights):
    svm.apply_files(weights, analysis_file("a.root", weight=0.25), "one.root")
    with ROOT.TFile.Open("one.root") as file:
        tree = file["nominal"]
        assert (tree.GetWeight(), [leaf.GetName() for leaf in tree.GetListOfLeaves()]) == (0.25, ["x", "score"])
    with pytest.warns(InputWarning, match="column tree_weight"):
        svm.apply_files(weights, ["a.root", analysis_file("b.root")], "both.root")
    assert drawn("both.root", "nominal", "tree_weight") == [0.25] * 300 + [1] * 300


def test_every_tree_goes_to_a_tree_of_its_name(weights):
    names = ["jes_down", "jes_up", "nominal"]
    path = analysis_file("in.root", ",".join(names))
    for out, written in ("all.root", "all.root"), ("{name}_scored.root", "in_scored.root"):
        result = svm.apply_files(weights, "in.root:*", out)
        assert (result.rows, result.files, keys(written)) == (900, [Path(written)], [*names, "plots", "sumw"])
        assert all(drawn(written, name, "x") == drawn(path, name, "x") for name in names)
    assert svm.apply_files(weights, "in.root:jes_*", "jes.root").other_trees == ["nominal"]
    assert len(svm.apply_files(weights, "in.root:*", "{tree}.csv").files) == 3
    for out in "mixed.csv", "mixed.root:one":
        with pytest.raises(InputError, match="would be mixed"):
            svm.apply_files(weights, "in.root:*", out)


@pytest.mark.filterwarnings("ignore")  # ROOT's, on splitting a TParticle
def test_objects_that_are_referenced_as_in_delphes(weights):
    ROOT.WriteReferencedParticles("delphes.root")
    svm.apply_files(weights, "delphes.root", "out.root")
    for text in "Particle.fPdgCode", "Particle.fMother[][1]":
        assert drawn("out.root", "Delphes", text) == drawn("delphes.root", "Delphes", text)


def test_geant4():
    path = shared_file("files/uproot-from-geant4.root")
    svm.SVC().fit({"Energy": [0, 10]}, [0, 1]).save("svm.xml")
    svm.apply_files("svm.xml", f"{path}:HitStrips", "out.root")
    assert drawn("out.root", "HitStrips", "Energy") == drawn(str(path), "HitStrips", "Energy")
    with ROOT.TFile.Open("out.root") as ours, ROOT.TFile.Open(str(path)) as theirs:
        assert ours["recon_orig"].Integral() == theirs["recon_orig"].Integral() > 0


def test_a_tree_that_counts_its_entries_in_floats_as_geant4s_do(monkeypatch):
    io.write("t.root", x=[1.0, 2.0])
    monkeypatch.setattr("uproot.TTree.num_entries", property(lambda tree: float(tree.member("fEntries"))))
    assert io.read("t.root")["x"].tolist() == [1, 2]


def test_root_reads_clones_and_merges_every_kind_of_branch(capfd):
    count = 140_000  # two baskets
    entries = np.arange(count)
    kinds = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64"]
    columns = {f"x_{kind}": (entries % 200 - 100 * (kind[0] != "u")).astype(kind) for kind in kinds}
    lists = ak.unflatten(np.arange((entries % 3).sum(), dtype=np.float32), entries % 3)
    words = ["w" * (k % 300 if k < 600 else 1) for k in entries]
    io.write("t.root", columns, lists=lists, block=np.arange(6 * count).reshape(count, 2, 3), word=words)
    merger = ROOT.TFileMerger(False)
    merger.SetPrintLevel(0)
    merger.OutputFile("merged.root")
    merger.AddFile("t.root", False)
    assert merger.Merge()
    for path in "t.root", "merged.root":
        for name, values in columns.items():
            assert drawn(path, "events", f"{name} + 0") == values.tolist(), name
        assert drawn(path, "events", "lists") == ak.flatten(lists).tolist()
        assert drawn(path, "events", "block[1][2]") == (6 * entries + 5).tolist()
        with ROOT.TFile.Open(path) as file:
            tree = file["events"]
            for entry in 0, 254, 255, 299, 300, count - 1:
                tree.GetEntry(entry)
                assert tree.GetLeaf("word").GetValueString() == words[entry]
    assert capfd.readouterr().err == ""


def test_the_time_is_linear_in_the_branches():
    def seconds(branches):
        began = time.process_time()
        io.write(f"{branches}.root", {f"x{k}": np.zeros(10) for k in range(branches)})
        return time.process_time() - began

    assert min(seconds(4000) for _ in range(2)) < 30 * min(seconds(400) for _ in range(2))
