import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import uproot

from hepmargin import io, load_plugin, svm, validation
from samples import shared_file, two_clouds

TRAIN = "svm train events.csv --label Label --signal s --out model"


def test_the_higgs_sample_in_one_command(hepmargin):
    path = shared_file("events/higgsml.csv")
    run = hepmargin("svm train --label Label --signal s --weight NormWeight --out model --json", path)
    assert run.json["variables"] == [name for name in pd.read_csv(path) if name.startswith(("DER_", "PRI_"))]
    assert "variables: Weight (a weight), KaggleSet (has text), KaggleWeight (a weight)" in run.warnings
    assert run.json["event_id"] == "EventId"
    assert 0.90 < run.json["auc"] < 0.93
    assert json.loads(Path("model/report.json").read_text())["models"][0]["merit"]["value"] == pytest.approx(
        run.json["auc"]
    )
    assert "KaggleWeight" in Path("model/report.html").read_text()


def test_derived_variables_reach_a_reader_and_apply(hepmargin, events):
    options = ["--variables", "MASS, sum := mass + pt, TMath::Max(eta, 0)^2", "--cut", "eta > -1 && !(pt > 2)"]
    found = hepmargin(TRAIN, *options, "--weight", "2*w", "--event-id", "eventnumber", "--folds", 3, "--json").json
    columns = np.column_stack([events["mass"], events["mass"] + events["pt"], np.maximum(events["eta"], 0) ** 2])
    passed = (events["eta"] > -1) & (events["pt"] <= 2)
    assert found["signal_events"] + found["background_events"] == passed.sum()
    ids, labels = events["EventNumber"].to_numpy(), events["Label"] == "s"
    direct = validation.cross_validate(
        svm.SVC(), columns[passed], labels[passed], 2 * events["w"][passed], 3, ids[passed]
    )
    expected = direct.apply(columns, ids)
    np.testing.assert_array_equal(expected[passed], direct.scores)
    assert hepmargin("svm apply model/svm.weights.xml events.csv --out scored.csv").code == 0
    np.testing.assert_array_equal(pd.read_csv("scored.csv")["score"], expected)

    ROOT = pytest.importorskip("ROOT")
    load_plugin()
    reader, values = ROOT.TMVA.Reader("Silent"), np.zeros(3, np.float32)
    for k, variable in enumerate(["mass", "sum := mass + pt", "TMath::Max(eta, 0)^2"]):
        reader.AddVariable(variable, values[k:])
    reader.BookMVA("svm", "model/svm.weights.xml")
    number = np.zeros(1, np.uint64)
    ROOT.HepMargin.CrossValidation.BindEventId(reader, "svm", number)
    for row in range(20):
        values[:], number[0] = columns[row], ids[row]
        assert reader.EvaluateMVA("svm") == pytest.approx(expected[row], abs=1e-5)


@pytest.mark.parametrize(
    ("columns", "option", "expected"),
    [
        ({"runNumber": np.arange(800) % 50, "evt": np.arange(800) // 2}, "", "evt"),
        ({"event": np.ones(800), "EventInfo.eventNumber": -np.arange(800)}, "", "EventInfo.eventNumber"),
        ({"event": np.arange(800) / 3, "lumi": np.arange(800) % 50}, "", None),
        ({"event": np.arange(800)}, "--event-id none", None),
        ({"event": np.arange(800), "run": np.arange(800) % 7}, "--event-id event*100+run", "event*100+run"),
    ],
)
def test_folds_go_by_an_event_number(columns, option, expected, hepmargin, events):
    table = events.drop(columns=["EventNumber", "w"]).assign(**columns)
    table.to_csv("events.csv", index=False)
    said = hepmargin(f"{TRAIN} {option}").out
    assert (f"Folds go by the event id {expected}," if expected else "for variations, train with --event-id") in said
    assert "The k-fold model is unbiased" in said
    model = svm.load("model/svm.weights.xml")
    assert (model.event_id, list(model.feature_names_in_)) == (expected, ["mass", "pt", "eta"])
    assert hepmargin("svm apply model/svm.weights.xml events.csv --out scored.csv").code == 0
    np.testing.assert_array_equal(io.read("scored.csv")["score"], model.predict_proba(io.read("events.csv"))[:, 1])

    events[["mass", "pt", "eta"]].to_csv("bare.csv", index=False)
    run = hepmargin("svm apply model/svm.weights.xml bare.csv --out scored.csv")
    assert run.code == (2 if expected else 0)
    assert not expected or f"event id {expected}" in run.err


def test_a_note_numbers_events_as_the_input_does(hepmargin, events):
    events.assign(w=np.where(events.index == 700, 1e6, 1)).to_csv("events.csv", index=False)
    assert "event 700" in " ".join(hepmargin(f"{TRAIN} --weight w --json").json["notes"]).lower()


def test_two_trees_with_tuning_and_columns_that_give_the_label_away(hepmargin, events):
    for label, offset in ("s", 0), ("b", 1000):
        part = events[events["Label"] == label]
        extra = {
            "process": np.full(len(part), offset),
            "serial": offset + np.arange(len(part)),
            f"only_{label}": part.w,
        }
        io.write(f"{label}.root", p=part[["mass", "pt"]].to_numpy(), **extra)
    run = hepmargin("svm train --signal-input s.root --background-input b.root --tune --folds 3 --out model --json")
    assert run.json["variables"] == ["p[0]", "p[1]"]
    assert "only_s (not in every file), process (the label again), serial (counts the rows)" in run.warnings
    assert run.json["auc"] == pytest.approx(0.921, abs=0.03)
    assert np.median([fold.C for fold in svm.load("model/svm.weights.xml").estimators_]) == run.json["params"]["C"]
    assert hepmargin("svm apply model/svm.weights.xml s.root --out scored.csv --json").json["rows"] == 400


@pytest.mark.parametrize("ending", ["csv", "parquet", "root"])
def test_apply_passes_columns_through(ending, hepmargin, events, model):
    assert hepmargin(f"svm apply svm.weights.xml events.csv --out out.{ending} --json").json["rows"] == 800
    found = {"csv": pd.read_csv, "parquet": pd.read_parquet}.get(ending, lambda _: None)(f"out.{ending}")
    if ending == "root":
        found = pd.DataFrame(uproot.open("out.root")["events"].arrays(library="np"))
    expected = events.assign(score=model.predict_proba(events)[:, 1])
    pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_csv_keeps_the_digits_that_it_was_given(hepmargin, model):
    Path("in.csv").write_text("code;PT;eta;mass;score;gap\n007;1,50;1,0D-03;0,1234567890123456789012;x;NA\n")
    run = hepmargin("svm apply svm.weights.xml in.csv --out out.csv")
    header, row = Path("out.csv").read_text().splitlines()
    assert header == "code,PT,eta,mass,score_input,gap,score"
    assert row.startswith("007,1.50,1.0E-03,0.1234567890123456789012,x,NA,0.")
    assert "written as score_input" in run.warnings


def test_a_faulty_cell_does_not_drop_its_column_from_the_default(hepmargin, events):
    events.assign(pt=events["pt"].astype(object).where(events.index != 5, "1,234")).to_csv("events.csv", index=False)
    assert "line 7: pt is '1,234', which may mean" in hepmargin(TRAIN).err


def test_a_friend_for_each_file(hepmargin, events, model):
    ROOT = pytest.importorskip("ROOT")
    for k in range(2):
        io.write(f"run{k}.root:physics", events[k::2])
    hepmargin("svm apply svm.weights.xml run*.root --prefix svm_ --out friends/{name}.root", "--keep", "")
    assert uproot.open("friends/run1.root")["physics"].keys() == ["svm_score"]
    with ROOT.TFile.Open("run1.root") as file:
        tree = file["physics"]
        tree.AddFriend("physics", "friends/run1.root")
        expected = (model.predict_proba(events)[:, 1] > 0.5) & (events["Label"] == "s")
        assert tree.GetEntries('svm_score > 0.5 && Label == "s"') == expected[1::2].sum()


def test_more_classes_and_regression(hepmargin, events):
    table, kinds = events[["mass", "pt"]], np.array(["low", "middle", "top"])[np.digitize(events["mass"], [-1, 1])]
    classifier, regressor = svm.SVC().fit(table, kinds), svm.SVR().fit(table, events["eta"])
    for fitted, expected in [
        (
            classifier,
            dict(zip(["score_low", "score_middle", "score_top"], classifier.predict_proba(table).T, strict=True)),
        ),
        (regressor, {"score": regressor.predict(table)}),
    ]:
        fitted.save("other.xml")
        svm.apply_files("other.xml", "events.csv", io.Output("out.parquet", keep=[]))
        np.testing.assert_equal(io.read("out.parquet"), expected)


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("svm train events.csv --label Lable --signal s --out m", 2, "no column Lable. Is it 'Label'?"),
        ("svm train events.csv --label Label --signal 1 --out m", 2, "Its values are "),
        ("svm train events.csv --label Label --out m", 2, "with --label and --signal"),
        (f"{TRAIN} --cut mass>100", 2, "0 signal and 0 background events after the cut"),
        (f"{TRAIN} --variables mass,(MASS)", 2, "given twice"),
        (f"{TRAIN} --variables mass,Label", 2, "uses the label"),
        (f"{TRAIN} --variables 1/(mass>0)", 2, "1/(mass>0) is infinite"),
        (f"{TRAIN} --weight log(mass)", 2, "log(mass) has no usable value"),
        (f"{TRAIN} --kernel gauss", 2, "gauss"),
        (f"{TRAIN} --folds 1", 2, "--folds"),
        (f"{TRAIN}/../events.csv", 6, "Cannot write in the folder"),
        ("svm apply events.csv events.csv --out o.csv", 3, "events.csv"),
        ("svm apply svm.weights.xml events.csv --out ./events.csv", 2, "would replace an input"),
        ("svm apply svm.weights.xml events.csv --out o.xlsx", 2, "ends in .root, .csv or .parquet"),
        ("svm apply svm.weights.xml events.csv --out o.csv --keep mas", 2, "Is it 'mass'?"),
        ("svm apply svm.weights.xml events.csv --out o.csv --define mass", 2, "NAME=VALUE"),
        ("svm apply svm.weights.xml events.csv --out o.csv --define pt=Label", 2, "line 2: Label is"),
        ("svm apply svm.weights.xml events.csv events.csv --out o/{name}.csv", 2, "Several outputs"),
        ("svm apply svm.weights.xml events.csv --out events.csv/o.csv", 6, "Cannot write"),
    ],
)
def test_a_mistake_gives_one_message_and_no_file(words, code, message, hepmargin, model):
    run = hepmargin(words)
    assert (run.code, run.out) == (code, "")
    assert message in run.err
    assert sorted(path.name for path in Path().rglob("*") if path.is_file()) == ["events.csv", "svm.weights.xml"]


def test_a_tree_as_experiments_write_it(hepmargin, model):
    ROOT = pytest.importorskip("ROOT")
    count, jets, pair = np.zeros(1, np.int32), np.zeros(3, np.float32), np.zeros(2)
    vector, deep = ROOT.Math.XYZVector(), ROOT.std.vector("vector<int>")([[1]])
    with ROOT.TFile.Open("nano.root", "RECREATE") as file:
        tree = ROOT.TTree("Events", "")
        tree.Branch("nJet", count, "nJet/I")
        for name in "Jet_pt", "Jet_eta":
            tree.Branch(name, jets, f"{name}[nJet]/F")
        tree.Branch("pair", pair, "a/D:b/D")
        tree.Branch("vector", vector)
        tree.Branch("deep", deep)
        for entry in range(9):
            count[0], jets[:], pair[:] = entry % 3, entry, -entry
            vector.SetX(entry / 2)
            tree.Fill()
        file.Write()
    define = "mass=fCoordinates.fX,pt=Jet_pt[0],eta=pair.b"
    run = hepmargin(f"svm apply svm.weights.xml nano.root --define {define} --cut nJet>0 --out out.root")
    assert "cannot hold deep" in run.warnings, run.err
    found, kept = uproot.open("out.root")["Events"], np.array([1, 2, 4, 5, 7, 8])
    assert found.keys()[:5] == ["nJet", "Jet_pt", "Jet_eta", "pair.a", "pair.b"]
    assert found["Jet_eta"].array().tolist() == [[entry] * (entry % 3) for entry in kept]
    expected = model.predict_proba({"mass": kept / 2, "pt": kept, "eta": -kept})[:, 1]
    np.testing.assert_array_equal(found["score"].array(library="np"), expected)


def test_apply_computes_variables_as_the_factory_did_outside_their_domain(tmp_path, monkeypatch):
    """TTree::Draw, and so TMVA, takes log(-999) and 1/0 for 0."""
    jobs = pytest.importorskip("tmva_jobs")
    monkeypatch.chdir(tmp_path)
    events, labels = two_clouds(200)
    events[::5, 0], events[::7, 1] = -999, 0
    texts = ["log(x0)+log10(x1)", "sqrt(x0)", "x0/x1", "asin(x0)+acos(x1)", "acosh(x1)+atanh(x0)", "exp(x0)"]
    if jobs.ROOT.gROOT.GetVersionInt() >= 64200:  # where it is NaN, which a Factory refuses
        texts.remove("sqrt(x0)")

    def declare(loader):
        for text in texts:
            loader.AddVariable(text)
        loader.AddSpectator("x0"), loader.AddSpectator("x1")

    job = jobs.run_factory("", events, labels, test=(events, labels, None), declare=declare)
    tested = job.tested()
    io.write("events.root", x0=tested["x0"], x1=tested["x1"])
    svm.apply_files(job.weights(), "events.root", "scored.root")
    np.testing.assert_allclose(io.read("scored.root")["score"], tested["svm"], atol=1e-5)
