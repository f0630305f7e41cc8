"""One k-fold model gives the same unbiased scores on every route."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import ROOT
from sklearn.metrics import roc_auc_score

from hepmargin import io, svm, validation
from samples import PAPER_VARIABLES, shared_file, two_clouds
from tmva_jobs import read, run_standalone

NAMES = ["x0", "x1", "x2", "x3", "x4", "x5"]
CrossValidation = ROOT.HepMargin.CrossValidation


def noise(events=2000):
    """No variable tells the classes apart. The ids differ only in bits that a double does not have."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(events, len(NAMES))), columns=NAMES)
    ids = np.uint64(2**63) + random.permutation(events).astype(np.uint64)
    return table.assign(eventNumber=ids, label=np.arange(events) % 2, weight=random.uniform(0.5, 2, events))


def train_by_command(table, **settings):
    io.write("train.root", table)
    settings = {"variables": NAMES, "estimator": svm.SVC(gamma=1), "weight": "weight"} | settings
    return svm.train_files("train.root", out="model", label="label", signal=1, **settings)


def train_by_macro(table, options, method_options="Gamma=1", variables=NAMES):
    io.write("train.root", table)
    with ROOT.TFile.Open("train.root") as file:
        loader = ROOT.TMVA.DataLoader("data")
        for name in variables:
            loader.AddVariable(name)
        for name, label in ("Signal", 1), ("Background", 0):
            loader.AddTree(file["events"], name)
            loader.AddCut(ROOT.TCut(f"label=={label}"), name)
            loader.SetWeightExpression("weight", name)
        cv = CrossValidation("job", loader, "Silent:" + options)
        cv.BookMethod("KernelSVM", "svm", method_options)
        cv.Evaluate()
        return ROOT.HepMargin.CrossValidationResult(cv.GetResults()[0])


def in_python(weights, table):
    return svm.load(weights).predict_proba(table)[:, 1]


def in_command(weights, table):
    io.write("apply.parquet", table)
    svm.apply_files(weights, "apply.parquet", "scored.parquet")
    return io.read("scored.parquet")["score"]


def in_reader(weights, table):
    return read(weights, table[NAMES].to_numpy(), ids=ids_of(table))


def in_data_frame(weights, table):
    io.write("apply.root", table)
    frame = ROOT.HepMargin.SvmReader(str(weights)).Define(ROOT.RDataFrame("events", "apply.root"), "score")
    return frame.AsNumpy(["score"])["score"]


def in_single_calls(weights, table):
    reader, events = ROOT.HepMargin.SvmReader(str(weights)), map(ROOT.RVecD, table[NAMES].to_numpy().tolist())
    if ids_of(table) is None:
        return np.array([reader(event) for event in events])
    return np.array([reader(event, number) for event, number in zip(events, ids_of(table).tolist(), strict=True)])


def in_standalone_class(weights, table):
    svm.load(weights).save_class("svm.class.C", "svm")
    call = "GetMvaValue(event)" if ids_of(table) is None else "GetMvaValue(event, id)"
    return run_standalone("svm.class.C", table[NAMES].to_numpy(), NAMES, call, ids=ids_of(table))


def ids_of(table):
    return table["eventNumber"].to_numpy() if "eventNumber" in table else None


ROUTES = [in_python, in_command, in_reader, in_data_frame, in_single_calls, in_standalone_class]


def weights_from(source, table):
    has_ids = "eventNumber" in table
    if source == "command":
        return train_by_command(table).weights
    if source == "Python":
        ids = table["eventNumber"] if has_ids else None
        validation.cross_validate(svm.SVC(gamma=1), table[NAMES], table["label"], event_id=ids).save("svm.xml")
        return "svm.xml"
    result = train_by_macro(table, "EventId=eventNumber" if has_ids else "", "Gamma=1:VarTransform=N,D")
    if source == "macro":
        return str(result.weightFile)
    svm.convert(str(result.weightFile), "svm.xml")
    return "svm.xml"


@pytest.mark.parametrize("source", ["command", "Python", "macro", "macro's, as one file"])
def test_noise_with_a_shifted_variable_gives_a_half_on_every_route(source):
    table = noise()
    weights = weights_from(source, table)
    shifted = table.assign(x0=1.02 * table["x0"])
    one_fold = svm.load(weights).estimators_[0].predict_proba(shifted)[:, 1]
    assert roc_auc_score(table["label"], one_fold) > 0.8  # what a mistake would give
    expected = in_python(weights, shifted)
    for route in ROUTES:
        scores = route(weights, shifted)
        assert roc_auc_score(table["label"], scores) == pytest.approx(0.5, abs=0.04), route.__name__
        np.testing.assert_allclose(scores, expected, atol=1e-5, err_msg=route.__name__)

    for route in ROUTES[:-1]:
        with pytest.raises(Exception, match=r"eventNumber.*event id|event id eventNumber"):
            route(weights, shifted.drop(columns="eventNumber"))
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        in_standalone_class(weights, shifted.drop(columns="eventNumber"))
    assert b"event id eventNumber" in refusal.value.stderr


def test_a_variation_keeps_each_events_fold_on_several_threads():
    table = noise()
    weights = train_by_command(table).weights
    ROOT.EnableImplicitMT(2)
    try:
        frame = ROOT.RDataFrame("events", ["train.root"] * 4).Vary("x0", "ROOT::RVecD{1.02 * x0}", ["up"])
        scored = ROOT.HepMargin.SvmReader(str(weights)).Define(frame, "score").Filter("label == 1")
        varied = ROOT.RDF.Experimental.VariationsFor(scored.Sum["double"]("score"))["x0:up"]
    finally:
        ROOT.DisableImplicitMT()
    expected = in_python(weights, table.assign(x0=1.02 * table["x0"]))[table["label"] == 1].sum()
    assert varied == pytest.approx(4 * expected, rel=1e-12)


@pytest.mark.parametrize("source", ["command", "macro"])
def test_without_ids_old_and_new_events_get_the_same_fold_on_every_route(source):
    table = noise(3000).drop(columns="eventNumber")
    weights = weights_from(source, table[:2000])
    expected = in_python(weights, table)
    assert roc_auc_score(table["label"][:2000], expected[:2000]) == pytest.approx(0.5, abs=0.04)
    for route in ROUTES[1:]:
        np.testing.assert_allclose(route(weights, table), expected, atol=1e-5, err_msg=route.__name__)


@pytest.mark.parametrize("kind", [np.int32, np.uint32, np.int64, np.int16])
def test_an_id_of_any_integer_type(kind):
    table = noise(200).assign(eventNumber=np.arange(-100, 100).astype(kind))
    weights = weights_from("macro" if kind == np.int32 else "command", table)
    expected = in_python(weights, table)
    np.testing.assert_array_equal(in_data_frame(weights, table), expected)
    if kind != np.int16:
        np.testing.assert_allclose(in_reader(weights, table), expected, atol=1e-5)


@pytest.mark.parametrize("source", ["command", "macro"])
def test_the_average_is_for_those_who_ask(source):
    table = noise(400)
    weights, new = weights_from(source, table[:300]), table[300:]
    expected = np.mean([fold.predict_proba(new)[:, 1] for fold in svm.load(weights).estimators_], axis=0)
    assert np.abs(in_python(weights, new) - expected).max() > 1e-3

    io.write("new.root", new.rename(columns={"eventNumber": "n"}))
    svm.apply_files(weights, io.Files("new.root", define={"eventNumber": "n"}), "scored.root", average=True)
    frames = ROOT.HepMargin.SvmReader(str(weights))
    frames.AverageFolds()
    svm.load(weights).save_class("svm.class.C", "svm")
    events, ids = new[NAMES].to_numpy(), ids_of(new)
    for scores in [
        io.read("scored.root")["score"],
        frames.Define(ROOT.RDataFrame("events", "new.root"), "score", [], "n + 0").AsNumpy(["score"])["score"],
        read(weights, events, ids=ids, prepare=CrossValidation.AverageFolds),
        run_standalone("svm.class.C", events, NAMES, "GetMvaValue(event, id)", ids=ids, prepare="AverageFolds()"),
    ]:
        np.testing.assert_allclose(scores, expected, atol=1e-5)


@pytest.mark.parametrize("source", ["command", "macro"])
def test_another_unit_is_refused_after_as_few_events_as_for_one_model(source):
    table = noise(300)
    weights, in_mev = weights_from(source, table), table.assign(x0=1000 * table["x0"])[:110]
    for route in ROUTES:
        with pytest.raises(Exception, match=r"outside the range|SIGABRT"):
            route(weights, in_mev)


def test_several_classes_and_a_target_in_reader_and_standalone_class():
    events, _ = two_clouds(300)
    ids = np.arange(300, dtype=np.uint64)
    for estimator, truth, reader_call, class_call in [
        (svm.SVC(), np.digitize(events[:, 0], [-0.5, 0.5]), "EvaluateMulticlass", "GetMulticlassValues"),
        (svm.SVR(), events[:, 0] ** 2, "EvaluateRegression", "GetRegressionValues"),
    ]:
        result = validation.cross_validate(estimator, events, truth, folds=validation.KFold(2, 2), event_id=ids)
        result.save("svm.xml")
        np.testing.assert_allclose(read("svm.xml", events, output=reader_call, ids=ids).squeeze(), result.scores, 1e-4)
        svm.load("svm.xml").save_class("svm.class.C", "svm")
        found = run_standalone("svm.class.C", events, NAMES[:4], f"{class_call}(event, id)", ids=ids)
        np.testing.assert_allclose(found, result.scores, atol=1e-4)


def compare_command_and_macro(table, variables, event_id):
    """TMVA rounds variables to single precision, which moves a fit within the solver's tolerance."""
    result = train_by_macro(table, f"EventId={event_id}" if event_id else "", "", variables)
    for precision, tolerance in (np.float64, 0.01), (np.float32, 1e-9):
        rounded = table.astype(dict.fromkeys(variables, precision))
        train_by_command(rounded, variables=variables, estimator=None, event_id=event_id or "none")
        [figures] = json.loads(Path("model/report.json").read_text())["models"]
        ams = figures["ams"]["significance"]["value"]
        assert ams == pytest.approx(result.ams.value().significance.value, rel=tolerance)
    assert figures["verdict"]["pvalue"] == pytest.approx(result.verdict.pValue, rel=0.3)  # of permutation tests


@pytest.mark.parametrize("event_id", ["eventNumber", None])
def test_command_and_macro_give_the_same_ams(event_id):
    table = noise(3000)
    table["x0"] += 1.5 * table["label"]
    table["weight"] *= np.where(table["label"], 0.1, 20)
    compare_command_and_macro(table, NAMES, event_id)


@pytest.mark.parametrize("event_id", ["EventId", None])
def test_command_and_macro_give_the_same_ams_on_higgs_to_taus(event_id):
    table = pd.read_csv(shared_file("events/higgsml.csv"))
    table = table[["EventId", *PAPER_VARIABLES]].assign(label=1 * (table["Label"] == "s"), weight=table["NormWeight"])
    compare_command_and_macro(table, PAPER_VARIABLES, event_id)


@pytest.mark.filterwarnings("ignore:Only [0-9]+ of the 8000 events differ")
@pytest.mark.parametrize("source", ["command", "macro"])
@pytest.mark.parametrize("flags", [2, 4])
def test_flags_get_their_purities_without_an_id(source, flags):
    random = np.random.default_rng(0)
    table = pd.DataFrame(0.0, index=range(8000), columns=NAMES).assign(weight=1.0)
    table[NAMES[:flags]] = random.integers(2, size=(8000, flags)).astype(float)
    cell = table[NAMES[:flags]].to_numpy(int) @ 2 ** np.arange(flags)
    purities = random.permutation(np.linspace(0.15, 0.85, 2**flags))
    table["label"] = 1 * (random.random(8000) < purities[cell])
    weights = train_by_command(table).weights if source == "command" else str(train_by_macro(table, "").weightFile)
    for route in in_python, in_reader:
        np.testing.assert_allclose(route(weights, table), purities[cell], atol=0.08)


@pytest.mark.filterwarnings("ignore:Only 1200 of the 4200 events differ")
def test_a_macros_fold_may_lie_outside_the_range_of_the_others():
    table = noise(1200)
    table.loc[0, "x0"] = 10
    result = train_by_macro(pd.concat([table, table.iloc[[0] * 3000]]), "NumFolds=3")
    assert len(result.foldMerit) == 3


@pytest.mark.filterwarnings("ignore:Only 1200 of the 3600 events differ")
def test_copies_do_not_fool_a_macro_or_its_tuning():
    table = noise(1200)
    signal = table[table["label"] == 1]
    result = train_by_macro(pd.concat([table, *[signal] * 4]), "NumFolds=3", "Tune=Gamma[0.1;10;3]:Tuner=Grid")
    assert result.merit.value == pytest.approx(0.5, abs=0.05)
