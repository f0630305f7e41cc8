"""HepMargin::CrossValidation, the Reader that applies its result, and tuning inside TMVA."""

import array
import re
from pathlib import Path

import numpy as np
import pytest
import uproot
from sklearn.metrics import roc_auc_score, root_mean_squared_error

import hepmargin
from hepmargin import report, stats, svm, validation
from samples import CHECKOUT

ROOT = pytest.importorskip("ROOT")
hepmargin.load_plugin()
CrossValidation = ROOT.HepMargin.CrossValidation
Refusal = ROOT.std.runtime_error
DEEP = "NTrees=10:MaxDepth=8:MinNodeSize=0.5"


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROOT.TMVA.gConfig().SetSilent(True)


class Events:
    """Two variables in two files, as a chain. The ids differ only in bits that a double does not have."""

    def __init__(self, n=800, shift=1.0, seed=0):
        rng = np.random.default_rng(seed)
        self.label = (np.arange(n) < n // 2).astype(np.int32)
        self.x = (rng.normal(size=(n, 2)) + shift * self.label[:, None] * [1, 0]).astype(np.float32)
        self.w = rng.lognormal(0, 0.5, n) * np.where(self.label, 0.1, 20)
        self.id = np.uint64(2**63 + 5) + np.arange(n, dtype=np.uint64)
        self.chain = ROOT.TChain("events")
        columns = {
            "a": self.x[:, 0],
            "b": self.x[:, 1],
            "pair": self.x,
            "w": self.w,
            "id": self.id,
            "label": self.label,
        }
        for part, rows in enumerate(np.array_split(np.arange(n), [n // 3])):
            with uproot.recreate(f"events{part}.root") as file:
                file.mktree("events", {name: (one.dtype, one.shape[1:]) for name, one in columns.items()})
                file["events"].extend({name: one[rows] for name, one in columns.items()})
            self.chain.Add(f"events{part}.root")

    def loader(self, variables=("a", "b"), classes=None, split="", target=None):
        loader = ROOT.TMVA.DataLoader("data")
        for name in variables:
            loader.AddVariable(name)
        if target:
            loader.AddTarget(target)
        for name, cut in (classes or {"Signal": "label==1", "Background": "label==0"}).items():
            loader.AddTree(self.chain, name)
            loader.AddCut(ROOT.TCut(cut), name)
            loader.SetWeightExpression("w", name)
        loader.PrepareTrainingAndTestTree(ROOT.TCut(""), split)
        return loader


class Reader:
    def __init__(self, file, variables=("a", "b")):
        self.reader = ROOT.TMVA.Reader("Silent")
        self.slots = [array.array("f", [0]) for _ in variables]
        for name, slot in zip(variables, self.slots, strict=True):
            self.reader.AddVariable(name, slot)
        self.reader.BookMVA("m", str(file))

    def __call__(self, rows, how="EvaluateMVA"):
        found = []
        for row in rows:
            for slot, value in zip(self.slots, row, strict=True):
                slot[0] = value
            found.append(np.array(getattr(self.reader, how)("m")))
        return np.array(found)


def cross_validate(loader, options="", method="BDT", method_options=DEEP, output=None):
    file = ROOT.TFile(output, "RECREATE") if output else ROOT.nullptr
    cv = CrossValidation("job", loader, file, "Silent:" + options)
    cv.BookMethod(method, "m", method_options)
    cv.Evaluate()
    if output:
        file.Close()
    return [ROOT.HepMargin.CrossValidationResult(result) for result in cv.GetResults()]


def train(loader, bookings, output="tmva.root", analysis="Classification", optimise=None):
    file = ROOT.TFile(output, "RECREATE")
    factory = ROOT.TMVA.Factory("job", file, f"Silent:!DrawProgressBar:AnalysisType={analysis}")
    for title, (method, options) in bookings.items():
        factory.BookMethod(loader, method, title, options)
    tuned = optimise and {str(name): value for name, value in factory.OptimizeAllMethods(*optimise)}
    factory.TrainAllMethods()
    factory.TestAllMethods()
    factory.EvaluateAllMethods()
    file.Close()
    return tuned


def test_macros_get_the_same_statistics_as_python():
    a, b, w = np.random.default_rng(0).random((3, 200))
    vector = ROOT.std.vector["double"]
    found = ROOT.HepMargin.Stats.TailTest(vector(a), vector(b), vector(w), vector(w))
    assert (found.statistic, found.pValue) == stats.tail_test(a, b, w, w)


@pytest.mark.parametrize(("method", "options"), [("BDT", DEEP), ("KernelSVM", "Gamma=30:C=10:VarTransform=N")])
def test_no_signal_gives_a_half_and_a_reader_cannot_leak(method, options):
    events = Events(shift=0)
    [result] = cross_validate(events.loader(), method=method, method_options=options)
    score, fold = np.array(result.score), np.array(result.fold)
    assert abs(result.merit.value - 0.5) < 2 * result.merit.error
    assert roc_auc_score(events.label, result.trainScore) > 0.75
    assert not result.verdict.generalised
    aucs = [
        roc_auc_score(events.label[fold == k], score[fold == k], sample_weight=events.w[fold == k]) for k in range(5)
    ]
    assert [one.value for one in result.foldMerit] == pytest.approx(aucs)

    reader = Reader(result.weightFile)
    np.testing.assert_array_equal(reader(events.x), score)
    new = events.x[:40] + 0.01
    folds = [Reader(f"data/weights/job_m_fold{k + 1}.weights.xml")(new) for k in range(5)]
    assert np.all(np.any(reader(new) == folds, axis=0))
    CrossValidation.AverageFolds(reader.reader, "m")
    np.testing.assert_array_equal(reader(events.x), score)
    np.testing.assert_allclose(reader(new), np.mean(folds, axis=0), atol=1e-12)


def test_a_reader_knows_an_event_whose_expression_it_rounds_differently():
    events, variables = Events(), ("a*b/3+a", "b")
    [result] = cross_validate(events.loader(variables), "NumFolds=3:Repeats=2", "Fisher", "")
    a, b = events.x.T
    np.testing.assert_allclose(Reader(result.weightFile, variables)(np.c_[a * b / 3 + a, b]), result.score, atol=1e-5)


def test_ids_keep_all_their_bits_and_find_a_varied_event():
    events = Events()
    [result] = cross_validate(events.loader(), "EventId=id:NewEvents=Fold", "Fisher", "")
    expected = validation.cross_validate(svm.SVC(), events.x, events.label, event_id=events.id).fold
    assert list(result.fold) == expected.tolist()

    reader, current = Reader(result.weightFile), array.array("Q", [0])
    CrossValidation.BindEventId(reader.reader, "m", current)
    varied = events.x[:20] * 1.1
    folds = np.array([Reader(f"data/weights/job_m_fold{k + 1}.weights.xml")(varied) for k in range(5)])
    for i in range(20):
        current[0] = events.id[i]
        assert reader(varied[[i]]) == folds[expected[i], i]
        current[0] = i
        assert reader(varied[[i]]) in folds[:, i]


def test_equal_events_share_a_fold_and_arrays_are_read():
    events = Events(300, shift=0)
    events.chain.Add("events0.root")
    [result] = cross_validate(events.loader())
    fold = np.array(result.fold)
    assert np.array_equal(fold[:100], fold[150:250])
    loader = events.loader(())
    loader.AddVariablesArray("pair", 2)
    assert list(cross_validate(loader)[0].score) == list(result.score)


def test_hold_out_and_leave_out():
    events = Events(24, shift=3)
    [result] = cross_validate(events.loader(), "HoldOut=0.5", "Fisher", "")
    held = np.array(result.fold) == 0
    assert held.sum() == 12
    np.testing.assert_array_equal(Reader(result.weightFile)(events.x[held]), np.array(result.score)[held])
    [result] = cross_validate(events.loader(), "LeaveOut=1", "Fisher", "")
    assert list(result.fold) == list(range(24))
    assert result.merit.value == pytest.approx(roc_auc_score(events.label, result.score, sample_weight=events.w))


def test_regression_and_multiclass_reach_the_reader_and_the_report():
    events = Events(400)
    loader = events.loader(classes={"Regression": ""}, target="a+0.3*sin(w)")
    [result] = cross_validate(loader, "NumFolds=3", "LD", "", "cv.root")
    assert result.merit.value == pytest.approx(
        root_mean_squared_error(result.truth, result.score, sample_weight=events.w)
    )
    np.testing.assert_array_equal(Reader(result.weightFile)(events.x, "EvaluateRegression")[:, 0], result.score)
    assert report.from_tmva("cv.root").figures["models"][0]["merit"]["value"] == pytest.approx(result.merit.value)

    loader = events.loader(classes={"low": "a<0", "middle": "a>=0&&a<1", "high": "a>=1"})
    results = cross_validate(loader, "NumFolds=3", "KernelSVM", "", "cv.root")
    assert [one.title for one in results] == ["m_low", "m_middle", "m_high"]
    assert min(one.merit.value for one in results) > 0.95
    in_order = events.x[np.argsort(np.digitize(events.x[:, 0], [0, 1]), kind="stable")]
    found = Reader(results[0].weightFile)(in_order, "EvaluateMulticlass")
    np.testing.assert_array_equal(found.T, [list(one.score) for one in results])
    merits = [model["merit"]["value"] for model in report.from_tmva("cv.root").figures["models"]]
    assert merits == pytest.approx([one.merit.value for one in results])


def test_the_loader_is_left_as_it_was():
    events = Events()
    train(events.loader(), {"m": ("BDT", DEEP)}, "before.root")
    loader = events.loader()
    cross_validate(loader, method_options=DEEP + ":CreateMVAPdfs")
    train(loader, {"m": ("BDT", DEEP)}, "after.root")
    before, after = (uproot.open(f"{name}.root:data/TestTree/m").array(library="np") for name in ("before", "after"))
    np.testing.assert_array_equal(before, after)


def test_a_factory_on_the_same_loader_keeps_its_results_and_its_trees():
    events, file = Events(), ROOT.TFile("tmva.root", "RECREATE")
    loader, factory = events.loader(), ROOT.TMVA.Factory("job", file, "Silent:!DrawProgressBar")
    factory.BookMethod(loader, "Fisher", "m", "")
    factory.TrainAllMethods()
    factory.TestAllMethods()
    factory.EvaluateAllMethods()
    cross_validate(loader, "HoldOut=0.5", "Fisher", "")
    assert factory.GetROCIntegral(loader, "m") == pytest.approx(0.76, abs=0.05)  # Φ(1/√2)
    cv = CrossValidation("job", loader, file)
    cv.BookMethod("Fisher", "m")
    with pytest.raises(Refusal, match="has a Factory's TestTree"):
        cv.Evaluate()


def test_histograms_and_messages_go_where_they_went_before(capfd):
    events, file = Events(), ROOT.TFile("mine.root", "RECREATE")
    ROOT.TH1.AddDirectory(True)
    ROOT.TMVA.MsgLogger.EnableOutput()
    ROOT.TMVA.gConfig().SetSilent(False)
    cross_validate(events.loader(), "NumFolds=2")
    mine = ROOT.TH1D("mine", "", 1, 0, 1)
    assert [one.GetName() for one in file.GetList()] == [mine.GetName()]
    assert "Booking method" not in capfd.readouterr().out
    events.loader()
    assert "Added class" in capfd.readouterr().out


def test_a_run_that_fails_leaves_the_earlier_model():
    events = Events()
    [result] = cross_validate(events.loader(), "NumFolds=2", "Fisher", "")
    before = {path: path.read_bytes() for path in Path("data/weights").iterdir()}
    with pytest.raises(Refusal, match="cannot train"):
        cross_validate(events.loader(), "NumFolds=2", "Fisher", "Trees=3")
    assert {path: path.read_bytes() for path in Path("data/weights").iterdir()} == before
    Path("data/weights/job_m_fold2.weights.xml").write_text("<MethodSetup")
    with pytest.raises(Exception, match=r"fold2.weights.xml: .* truncated"):
        Reader(result.weightFile)


def test_only_variables_make_several_events_of_one_entry():
    events = Events(200)
    loader = events.loader(classes={"Signal": "label==1 && pair>-9", "Background": "label==0"})
    for spectator in ("both := pair", "weight := w"):
        loader.AddSpectator(spectator)
    assert len(cross_validate(loader, "NumFolds=2", "Fisher", "", "cv.root")[0].score) == 200
    assert [model["name"] for model in report.from_tmva("cv.root").figures["models"]] == ["m"]
    assert len(cross_validate(events.loader(("pair", "b")), "NumFolds=2", "Fisher", "")[0].score) == 400
    loader = events.loader(())
    loader.AddVariablesArray("pair", 3)
    with pytest.raises(Refusal, match="2 elements in pair"):
        cross_validate(loader)


def test_a_friend_chain_whose_files_end_elsewhere():
    events, friend = Events(200), ROOT.TChain("more")
    for part, values in enumerate(np.array_split(np.arange(200.0), 4)):
        with uproot.recreate(f"more{part}.root") as file:
            file.mktree("more", {"row": values})
        friend.Add(f"more{part}.root")
    events.chain.AddFriend(friend)
    loader = events.loader(classes={"Regression": ""}, target="row")
    assert list(cross_validate(loader, "NumFolds=2", "LD", "")[0].truth) == list(range(200))


def test_nan_finds_the_fold_of_an_event_that_was_trained_on_as_missing():
    events, variables = Events(), ("m := a > 0 ? a : -999", "b")
    [result] = cross_validate(events.loader(variables), "NumFolds=2", "KernelSVM", "")
    a, b = events.x.T
    found = Reader(result.weightFile, variables)(np.c_[np.where(a > 0, a, np.nan), b])
    np.testing.assert_array_equal(found, result.score)


def test_the_output_file_gives_the_same_report_and_the_jackknife():
    events, file = Events(), ROOT.TFile("cv.root", "RECREATE")
    loader = events.loader()
    cv = CrossValidation("job", loader, file, "Silent")
    cv.BookMethod(ROOT.TMVA.Types.kFisher, "m")
    cv.Evaluate()
    shallow, deep = cv.Jackknife("BDT", "NTrees=10:MinNodeSize=0.5", "MaxDepth", [1, 8], 4, "AUC")
    file.Close()
    assert deep.gap.value > shallow.gap.value + 0.05
    figures, result = report.from_tmva("cv.root").figures, cv.GetResults()[0]
    [model] = figures["models"]
    assert model["merit"] == pytest.approx({"value": result.merit.value, "error": result.merit.error})
    assert model["ams"]["significance"]["value"] == pytest.approx(result.ams.value().significance.value)
    assert model["verdict"]["text"] == result.verdict.text
    assert figures["jackknife"]["gap"] == [shallow.gap.value, deep.gap.value]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"options": "NumFolds=401"}, "only 400 signal events for 401 folds"),
        ({"options": "NumFolds=two"}, "whole number"),
        ({"options": "SplitExpr=x"}, "EventId"),
        ({"options": "NumFolds=3:HoldOut=0.5"}, "two ways"),
        ({"options": "EventId=nothing"}, "cannot be read"),
        ({"options": "EventId=w"}, "integer"),
        ({"method": "Oracle"}, "no method"),
        ({"method_options": "Trees=3"}, "cannot train"),
        ({"method": "KernelSVM", "method_options": "Tune=Order"}, "cannot tune"),
    ],
)
def test_bad_requests_are_named(arguments, message):
    events = Events()
    with pytest.raises(Refusal, match=message):
        cross_validate(events.loader(), **arguments)


def test_nothing_booked_and_empty_samples_are_named():
    events = Events()
    loader = events.loader()
    with pytest.raises(Refusal, match="No method is booked"):
        CrossValidation("job", loader).Evaluate()
    with pytest.raises(Refusal, match="sample is empty: no Signal event"):
        cross_validate(events.loader(classes={"Signal": "a>99", "Background": ""}))
    with pytest.raises(Refusal, match="sample is empty"):
        cross_validate(ROOT.TMVA.DataLoader("bare"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('FormatVersion="2"', 'FormatVersion="3"', "Update hepmargin"),
        ("_fold2", "_gone", "missing"),
        ('Events="800"', 'Events="801"', "damaged"),
        ('Method="Fisher"', 'Method="CrossValidated"', "not known"),
    ],
)
def test_a_damaged_weight_file_is_named(old, new, message):
    events = Events()
    file = Path(str(cross_validate(events.loader(), method="Fisher", method_options="")[0].weightFile))
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(Exception, match=message):
        Reader(file)


def test_kernel_svm_in_stock_cross_validation_whose_file_gets_no_verdict():
    events, file = Events(), ROOT.TFile("stock.root", "RECREATE")
    loader = events.loader(split="nTest_Signal=1:nTest_Background=1")
    ROOT.SetOwnership(loader, False)  # TMVA::CrossValidation takes both
    ROOT.SetOwnership(file, False)
    cv = ROOT.TMVA.CrossValidation("job", loader, file, "Silent:NumFolds=3:AnalysisType=Classification")
    cv.BookMethod("KernelSVM", "svm", "")
    cv.Evaluate()
    file.Close()
    assert cv.GetResults()[0].GetROCAverage() == pytest.approx(0.76, abs=0.05)  # Φ(1/√2)
    assert report.from_tmva("stock.root").figures["models"][0]["verdict"]["generalised"] is None


def test_report_of_a_factory_file():
    events = Events(2000)
    train(
        events.loader(), {"deep": ("BDT", DEEP), "fisher": ("Fisher", "CreateMVAPdfs"), "svm": ("KernelSVM", "Tune=C")}
    )
    figures, tree = report.from_tmva("tmva.root").figures, uproot.open("tmva.root:data/TestTree").arrays(library="np")
    deep, fisher, _ = figures["models"]
    assert (deep["verdict"]["generalised"], fisher["verdict"]["generalised"]) == (False, True)
    expected = roc_auc_score(tree["classID"] == 0, tree["deep"], sample_weight=tree["weight"])
    assert deep["merit"]["value"] == pytest.approx(expected)
    assert deep["yields"]["background"] == pytest.approx(events.w[events.label == 0].sum(), rel=0.05)
    assert [one["name"] for one in figures["inputs"]] == ["a", "b"]
    assert [one["name"] for one in figures["tuning"]] == ["svm"]


def test_reports_of_factory_files_with_targets_and_more_classes():
    events = Events()
    train(events.loader(classes={"Regression": ""}, target="a+0.3*sin(w)"), {"m": ("LD", "")}, analysis="Regression")
    assert report.from_tmva("tmva.root").figures["models"][0]["merit"]["value"] == pytest.approx(0.3 / 2**0.5, rel=0.1)
    loader = events.loader(classes={"low": "a<0", "middle": "a>=0&&a<1", "high": "a>=1"})
    train(loader, {"m": ("KernelSVM", "")}, analysis="Multiclass")
    models = report.from_tmva("tmva.root").figures["models"]
    assert [model["name"] for model in models] == ["m, low", "m, middle", "m, high"]
    assert min(model["merit"]["value"] for model in models) > 0.95


def stored(title, option):
    return re.search(f'name="{option}"[^>]*>([^<]*)<', Path(f"data/weights/job_{title}.weights.xml").read_text())[1]


def test_tune_and_optimize_all_methods_agree_and_never_see_the_test_sample():
    events = Events()
    block = "SplitMode=Block:NormMode=None"
    train(events.loader(split=block), {"m": ("KernelSVM", "Tune=All:Gamma=50")})
    tuned = {name: float(stored("m", name)) for name in ("C", "Gamma")}
    assert tuned["Gamma"] < 2
    assert svm.load("data/weights/job_m.weights.xml").gamma == tuned["Gamma"]

    scrambled = events.loader(split=block)
    for event in scrambled.GetDataSetInfo().GetDataSet().GetEventCollection(ROOT.TMVA.Types.kTesting):
        event.SetVal(0, -event.GetValue(0))
    assert train(scrambled, {"m": ("KernelSVM", "Gamma=50")}, optimise=("ROCIntegral", "Minuit")) == tuned
    assert float(stored("m", "C")) == tuned["C"]


def test_tuning_within_folds_is_nested_and_reaches_the_report():
    events = Events(shift=0)
    [result] = cross_validate(events.loader(), "NumFolds=3", "KernelSVM", "Tune=All:TuneFolds=3", "cv.root")
    assert abs(result.merit.value - 0.5) < 2 * result.merit.error
    assert [one["name"] for one in report.from_tmva("cv.root").figures["tuning"]] == ["m_fold1"]


def test_a_weight_file_of_format_1_keeps_opening():
    """Its two folds are Fisher discriminants, 1 + a and 2 + b, and it lists the events (1, 0) and (0, 1)."""
    reader = Reader(CHECKOUT / "tests/validation/format_1" / "job_m.weights.xml")
    assert reader([[1, 0], [0, 1], [4, 8]]).tolist() == [2, 3, 7.5]


def test_result_trees_of_format_1_keep_opening():
    """Two folds of a tuned SVM, and a jackknife. The figures are those that the run printed."""
    figures = report.from_tmva(CHECKOUT / "tests/validation/format_1" / "folds.root").figures
    [model], [search] = figures["models"], figures["tuning"]
    assert (model["name"], round(model["merit"]["value"], 4)) == ("svm", 0.9313)
    assert [trial["params"]["C"] for trial in search["history"]] == pytest.approx([0.1, 1, 10])
    assert figures["jackknife"]["validation"] == pytest.approx([0.937, 0.817], abs=1e-3)


def test_stock_ranges_a_grid_and_a_significance():
    events = Events()
    options = "Kernel=MultiGauss:Tune=GammaList[0.01;1;3],C[1;10;2]:Tuner=Grid:FigureOfMerit=AMS:TuneFolds=3"
    train(events.loader(), {"m": ("KernelSVM", options)})
    [search] = report.from_tmva("tmva.root").figures["tuning"]
    first = [trial for trial in search["history"] if trial["params"]["Stage"] == 0]
    assert sorted((one["params"]["C"], round(one["params"]["GammaList"], 9)) for one in first) == [
        (c, g) for c in (1, 10) for g in (0.01, 0.1, 1)
    ]
    ideal = stats.figure_of_merit("AMS", events.label, events.x[:, 0], events.w)
    assert search["history"][search["best"]]["merit"] == pytest.approx(ideal, rel=0.3)
