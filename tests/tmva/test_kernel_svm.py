"""KernelSVM as a TMVA method: Factory, Reader and Python must be one model."""

import shutil

import numpy as np
import pytest
import ROOT
from sklearn.metrics import roc_auc_score

from hepmargin import svm
from samples import two_clouds
from tmva_jobs import example_trees, names_for, read, run_factory, run_standalone

EVENTS, LABELS = two_clouds(500)
TEST = (*two_clouds(300, seed=1), None)


def columns(tree, names):
    return np.column_stack([tree[name] for name in names]).astype(float)


@pytest.mark.parametrize(
    ("options", "parameters"),
    [
        ("", {}),
        ("Kernel=Linear:!Scale", {"kernel": "linear", "scale": False}),
        ("Kernel=MultiGauss:GammaList=0.1, 0.2,0.3,0", {"kernel": "multigauss", "gamma": [0.1, 0.2, 0.3, 0]}),
        ("kernel=polynomial:order=2:theta=0.5:c=0.3", {"kernel": "poly", "degree": 2, "coef0": 0.5, "C": 0.3}),
        ("Kernel=Prod:KernelList=RBF*Polynomial:Gamma=0.123456789", {"kernel": "rbf*poly", "gamma": 0.123456789}),
        ("Kernel=RBF * Polynomial + MultiGauss:Seed=3", {"kernel": "rbf*poly+multigauss", "random_state": 3}),
    ],
)
def test_every_interface_gives_the_same_response(options, parameters):
    events, test = EVENTS.copy(), (TEST[0].copy(), *TEST[1:])
    events[::6, 2] = test[0][::5, 2] = test[0][::7, 0] = -999
    job = run_factory(options, events, LABELS, test=test)
    tested = columns(job.tested(), names_for(events))
    model = svm.SVC(**parameters).fit(events, LABELS)
    model.save("python.weights.xml")
    expected = model.predict_proba(tested)[:, 1]
    np.testing.assert_allclose(job.tested()["svm"], expected, atol=1e-5)
    np.testing.assert_allclose(read(job.weights(), tested), expected, atol=1e-5)
    np.testing.assert_allclose(svm.load(job.weights()).predict_proba(tested)[:, 1], expected, atol=1e-5)
    np.testing.assert_array_equal(read("python.weights.xml", tested), expected)
    np.testing.assert_allclose(run_standalone(job.standalone(), tested, names_for(events)), expected, atol=1e-5)


@pytest.mark.parametrize("transform", ["N", "G,D", "P", "U", "N(x2,x0),D(x1,x3)"])
def test_variable_transformations(transform):
    events = EVENTS.copy()
    if transform in ("N", "U"):
        events[::6, 2] = -999
    job = run_factory(f"VarTransform={transform}", events, LABELS, test=TEST)
    assert roc_auc_score(job.tested()["classID"] == 0, job.tested()["svm"]) > 0.86
    probes = np.r_[events[:100], TEST[0], 5 * TEST[0][:20]].astype(np.float32)
    expected = read(job.weights(), probes)
    np.testing.assert_allclose(svm.load(job.weights()).predict_proba(probes)[:, 1], expected, atol=1e-5)
    np.testing.assert_allclose(run_standalone(job.standalone(), probes, names_for(events)), expected, atol=1e-5)


def test_names_stay_text():
    names = ['a<b&&c>"d"', "x*/y??/", "pt\\η"]
    model = svm.SVC().fit(dict(zip(names, EVENTS.T, strict=False)), LABELS)
    model.save("svm.xml")
    model.save_class("svm.C", "my svm;")
    expected = model.predict_proba(EVENTS[:20, :3])[:, 1]
    np.testing.assert_array_equal(read("svm.xml", EVENTS[:20, :3], names), expected)
    np.testing.assert_allclose(run_standalone("svm.C", EVENTS[:20, :3], names, name="Readmy_svm_"), expected, atol=1e-5)


@pytest.mark.parametrize("norm", ["None", "NumEvents", "EqualNumEvents"])
@pytest.mark.parametrize("classes", [{"Signal": 1, "Background": 0}, {"Background": 0, "Signal": 1}], ids=str)
def test_neither_normalisation_nor_class_order_matters(norm, classes):
    events, labels = two_clouds(2002, signal_share=0.01)
    weights = 2.0 ** np.random.default_rng(0).integers(-4, 4, len(labels))
    job = run_factory("Tol=1e-6", events, labels, weights, classes=classes, loader_options=f"NormMode={norm}")
    expected = svm.SVC(tol=1e-6).fit(events, labels, weights)
    np.testing.assert_allclose(
        svm.load(job.weights()).decision_function(TEST[0]), expected.decision_function(TEST[0]), atol=1e-3
    )
    np.testing.assert_allclose(read(job.weights(), TEST[0]), expected.predict_proba(TEST[0])[:, 1], atol=0.02)
    each = read(job.weights(), TEST[0][:9], output="EvaluateMulticlass")
    np.testing.assert_allclose(each, expected.predict_proba(TEST[0][:9])[:, list(classes.values())], atol=0.02)


def test_without_balance_an_event_costs_its_weight():
    repeats = np.random.default_rng(0).integers(3, size=len(LABELS))
    job = run_factory("!Balance", EVENTS, LABELS, repeats, loader_options="NormMode=None")
    repeated = svm.SVC(class_weight=None).fit(EVENTS.repeat(repeats, axis=0), LABELS.repeat(repeats))
    np.testing.assert_allclose(read(job.weights(), TEST[0]), repeated.predict_proba(TEST[0])[:, 1], atol=1e-5)


def test_ignoring_negative_weights_concerns_only_the_method_that_asks():
    weights = np.where(np.arange(len(LABELS)) % 10, 1.0, -1.0)
    methods = {"ignore": ("KernelSVM", "IgnoreNegWeightsInTraining"), "cancel": ("KernelSVM", "")}
    job = run_factory(methods, EVENTS, LABELS, weights, loader_options="NormMode=None")
    for mode in methods:
        expected = svm.SVC(negative_weights=mode).fit(EVENTS, LABELS, weights).predict_proba(TEST[0])[:, 1]
        np.testing.assert_allclose(read(job.weights(mode), TEST[0]), expected, atol=1e-5)


@pytest.mark.parametrize("transform", ["None", "N", "U", "U,N"])
def test_regression_on_roots_example(transform):
    tree = example_trees("tmva_reg_example.root")["TreeR"]
    events = columns(tree, ["var1", "var2"])
    targets = np.c_[tree["fvalue"], np.sin(events[:, 0]) * events[:, 1]].astype(np.float32)
    test = (events[2000:2500], targets[2000:2500], None)
    job = run_factory(f"VarTransform={transform}:C=10", events[:2000], targets=targets[:2000], test=test)
    predicted = read(job.weights(), test[0], output="EvaluateRegression")
    assert np.all((predicted - test[1]).std(axis=0) < (0.15 if "U" in transform else 0.03) * targets.std(axis=0))
    tolerance = (2e-3 if "U" in transform else 1e-5) * np.abs(targets).max()
    loaded = svm.load(job.weights())
    np.testing.assert_allclose(loaded.predict(test[0]), predicted, atol=tolerance)
    loaded.save_class("svr.C", "svm")
    standalone = run_standalone("svr.C", test[0], names_for(events), "GetRegressionValues(event)")
    np.testing.assert_allclose(standalone, predicted, atol=tolerance)


def test_multiclass_on_roots_example():
    trees = example_trees("tmva_multiclass_example.root")
    events = np.concatenate([columns(tree, ["var1", "var2", "var3", "var4"]) for tree in trees.values()])
    labels = np.repeat(range(4), 2000)
    test = (events[1::8], labels[1::8], None)
    methods = {"svm": ("KernelSVM", ""), "bdt": ("BDT", "BoostType=Grad:NTrees=200:Shrinkage=0.1")}
    job = run_factory(methods, events[::4], labels[::4], test=test, classes={name: k for k, name in enumerate(trees)})
    ours, bdt = (read(job.weights(title), test[0], output="EvaluateMulticlass") for title in methods)
    assert np.mean(ours.argmax(axis=1) == test[1]) > np.mean(bdt.argmax(axis=1) == test[1]) - 0.01
    model = svm.SVC().fit(events[::4], labels[::4])
    np.testing.assert_allclose(ours, model.predict_proba(test[0]), atol=1e-5)
    model.save("python.xml")
    np.testing.assert_allclose(read("python.xml", test[0], output="EvaluateMulticlass"), ours, atol=1e-5)
    standalone = run_standalone(job.standalone(), test[0], names_for(events), "GetMulticlassValues(event)")
    np.testing.assert_allclose(standalone, ours, atol=1e-5)


def test_python_regressor_in_a_reader():
    model = svm.SVR().fit(EVENTS, EVENTS[:, 0] ** 2)
    model.save("svr.xml")
    np.testing.assert_allclose(
        read("svr.xml", TEST[0], output="EvaluateRegression")[:, 0], model.predict(TEST[0]), atol=1e-5
    )


def test_boosting():
    job = run_factory("Boost_num=4:Kernel=Linear", EVENTS, LABELS, test=TEST)
    tested = job.tested()
    assert roc_auc_score(tested["classID"] == 0, tested["svm"]) > 0.87
    np.testing.assert_allclose(read(job.weights(), columns(tested, names_for(EVENTS))), tested["svm"], atol=1e-5)


def test_categories_and_spectators():
    """The classes swap places with the sign of a spectator, so only a model per category can tell them apart."""

    def swapped(events, labels):
        return events, np.where(events[:, 3] > 0, labels, 1 - labels)

    def declare(loader):
        for name in ("x0", "x1", "x2"):
            loader.AddVariable(name, "F")
        loader.AddSpectator("x3")

    def add_categories(method):
        category = ROOT.BindObject(ROOT.addressof(method), "TMVA::MethodCategory")
        kind = ROOT.TMVA.Types.Instance().GetMethodType("KernelSVM")
        category.AddMethod(ROOT.TCut("x3>0"), "x0:x1", kind, "above", "")
        category.AddMethod(ROOT.TCut("x3<=0"), "x0:x1:x2", kind, "below", "Kernel=Linear")

    test = (*swapped(*TEST[:2]), None)
    job = run_factory(
        {"svm": ("Category", "")}, *swapped(EVENTS, LABELS), test=test, declare=declare, after_booking=add_categories
    )
    tested = job.tested()
    assert roc_auc_score(tested["classID"] == 0, tested["svm"]) > 0.87
    responses = read(job.weights(), columns(tested, names_for(EVENTS)), ["x0", "x1", "x2"], ["x3"])
    np.testing.assert_allclose(responses, tested["svm"], atol=1e-5)


@pytest.mark.parametrize("transform", ["None", "N"])
def test_array_branch(transform):
    job = run_factory(
        f"VarTransform={transform}", EVENTS, LABELS, declare=lambda loader: loader.AddVariablesArray("x", 4)
    )
    expected = svm.SVC().fit(EVENTS, LABELS).decision_function(TEST[0])
    np.testing.assert_allclose(svm.load(job.weights()).decision_function({"x": TEST[0]}), expected, atol=5e-3)


def test_rreader():
    job = run_factory("", EVENTS, LABELS)
    reader = ROOT.TMVA.Experimental.RReader(str(job.weights()))
    responses = [reader.Compute(ROOT.std.vector["float"](event))[0] for event in TEST[0][:20]]
    np.testing.assert_allclose(responses, read(job.weights(), TEST[0][:20]), atol=1e-6)


def test_the_log_tells_what_was_found(capfd):
    ROOT.TMVA.MsgLogger.EnableOutput()
    ROOT.TMVA.gConfig().SetSilent(False)
    events = np.c_[EVENTS, np.ones(len(EVENTS))]
    events[:50, 2] = -999
    run_factory("H", events, LABELS, np.where(np.arange(len(LABELS)) < 490, 1, -0.5), log=True)
    log = capfd.readouterr().out
    for text in ["x2 is missing in", "x4 is constant", "10 events with negative weight", "Gamma=None: Width of RBF"]:
        assert text in log
    ranking = log[log.rindex("Share of the response") :]
    assert max(ranking.index("x0"), ranking.index("x1")) < min(ranking.index(name) for name in ("x2", "x3", "x4"))


@pytest.mark.parametrize("transform", ["None", "N"])
def test_nan_means_missing(transform):
    """TMVA's loader refuses NaN, so training takes an expression."""
    events = EVENTS.copy()
    events[::4, 0] = np.nan

    def declare(loader):
        loader.AddVariable("m := TMath::Finite(x0) ? x0 : -999", "F")
        for name in ("x1", "x2", "x3"):
            loader.AddVariable(name, "F")

    weights = run_factory(f"VarTransform={transform}", events, LABELS, declare=declare).weights()
    found = read(weights, events[:8], ["m := TMath::Finite(x0) ? x0 : -999", "x1", "x2", "x3"])
    expected = svm.SVC().fit(events, LABELS).predict_proba(events[:8])[:, 1]
    np.testing.assert_allclose(found, expected, atol=1e-5 if transform == "None" else 2e-3)


def test_a_readers_mistakes_are_named_and_do_not_last():
    model = svm.SVC().fit(EVENTS, LABELS)
    model.save("svm.xml")
    with pytest.raises(Exception, match="wrong order"):
        read("svm.xml", EVENTS, ["x1", "x0", "x2", "x3"])
    with pytest.raises(Exception, match=r"must end in \.xml"):
        read(shutil.copy("svm.xml", "svm.weights"), EVENTS)

    reader, slots = ROOT.TMVA.Reader("Silent"), EVENTS[0].astype(np.float32)
    for k, name in enumerate(names_for(EVENTS)):
        reader.AddVariable(name, slots[k:])
    reader.BookMVA("svm", "svm.xml")
    with pytest.raises(Exception, match="x0"):
        reader.EvaluateMVA(ROOT.std.vector["float"]([np.inf, 0, 0, 0]), "svm")
    assert reader.EvaluateMVA("svm") == pytest.approx(model.predict_proba(EVENTS[:1])[0, 1])


@pytest.mark.parametrize("names", [["jet pt", "m [GeV]"], ["a < b && 'c' */", "τ"], ["m := x + y", "z"]])
def test_the_reader_books_a_model_from_python_by_the_names_of_its_columns(names):
    events = EVENTS[:, :2].astype(np.float32)
    model = svm.SVC().fit(dict(zip(names, events.T, strict=True)), LABELS)
    model.save("named.xml")
    np.testing.assert_allclose(read("named.xml", events[:9], names), model.predict_proba(events[:9])[:, 1], atol=1e-7)
    assert list(svm.load("named.xml").feature_names_in_) == [name.replace("m := x + y", "x+y") for name in names]
