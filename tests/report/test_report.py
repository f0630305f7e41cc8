import base64
import contextlib
import json
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import uproot
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from hepmargin import io, report, validation
from hepmargin.errors import InputError


def sample(n=800):
    rng = np.random.default_rng(0)
    y = rng.random(n) < 0.4
    return rng.normal(size=(n, 3)) + y[:, None], y, rng.lognormal(size=n)


def images(made):
    sources = re.findall(r'(?:src|href)="([^"]*)"', made.path.read_text(encoding="utf-8"))
    assert all(source.startswith("data:image/svg+xml;base64,") for source in sources)
    return [ElementTree.fromstring(base64.b64decode(source.partition(",")[2])) for source in sources]


def test_one_call_gives_every_part_in_one_page_and_as_json(tmp_path):
    X, y, w = sample()
    tree = DecisionTreeClassifier(random_state=0)
    made = report.create(tree, X, y, w, tmp_path / "new/r.html", tune=True, jackknife=("max_depth", [2, None]))
    assert len(images(made)) == 5  # ROC, overlay, landscape, jackknife, inputs
    embedded = re.search(r'id="figures">(.*)</script>', made.path.read_text(encoding="utf-8"))[1]
    assert json.loads(made.json_path.read_text()) == json.loads(embedded) == made.figures
    [model] = made.figures["models"]
    assert made.figures["format_version"] == 1
    assert model["merit"]["value"] == pytest.approx(validation.nested_cross_validate(tree, X, y, w).auc)
    for fold in model["folds"]:
        area = np.trapezoid(fold["roc"]["signal_efficiency"], fold["roc"]["background_efficiency"])
        assert area == pytest.approx(fold["merit"]["value"], abs=1e-3)


def test_verdicts_and_the_comparison_of_models(tmp_path):
    X, y, w = sample(2000)
    models = {"line": LogisticRegression(), "tree": DecisionTreeClassifier(random_state=0)}
    results = {name: validation.cross_validate(model, X, y, w) for name, model in models.items()}
    made = report.from_results(results, tmp_path / "r.html", confidence=0.99)
    assert [model["verdict"]["generalised"] for model in made.figures["models"]] == [True, False]
    assert "Overtrained at the 99% confidence level" in made.path.read_text(encoding="utf-8")
    assert made.figures["comparisons"][0]["difference"]["value"] > 0


def test_names_stay_text_and_odd_columns_are_drawn(tmp_path):
    X, y, w = sample()
    name = r"</script><b>$\oops{$ & 'τ'"
    table = pd.DataFrame(
        {name: X[:, 0], "flat": 3.5, "none": np.nan, "some": np.where(X[:, 1] > 1, -999, 1e9 * X[:, 1])}
    )
    tested = np.arange(len(y)) % 2 == 0
    made = report.from_scores(y, X[:, 0], tested, w, tmp_path / "r.html", X=table, name=name, title=name)
    assert made.path.read_text(encoding="utf-8").count("</script>") == 1
    assert name in "".join(images(made)[-1].itertext())
    assert [one["missing"] for one in made.figures["inputs"]] == pytest.approx([0, 0, 1, np.mean(X[:, 1] > 1)])
    [model] = made.figures["models"]
    assert model["merit"]["value"] == pytest.approx(roc_auc_score(y[tested], X[tested, 0], sample_weight=w[tested]))
    assert model["yields"]["signal"] == pytest.approx(w[y].sum())


@pytest.mark.parametrize("folds", [validation.HoldOut(), validation.LeavePOut(1), validation.KFold(2, 2)])
def test_small_samples_and_other_folds(tmp_path, folds):
    X, y, _ = sample(24)
    result = validation.cross_validate(LogisticRegression(), X, y, folds=folds)
    assert report.from_results(result, tmp_path / "r.html").figures["models"][0]["merit"]["value"] == pytest.approx(
        result.auc
    )


def test_regression(tmp_path):
    X, _, w = sample()
    [model] = report.create(Ridge(), X[:, :2], X[:, 2], w, tmp_path / "r.html").figures["models"]
    assert model["merit_name"] == "RMSE"
    assert "histogram test of the residuals" in model["verdict"]["tests"]


def test_files_that_are_not_tmva_output_are_named(tmp_path):
    with uproot.recreate(tmp_path / "other.root") as file:
        file["text"] = "no trees"
    (tmp_path / "text.root").write_text("not ROOT" * 100)
    (tmp_path / "empty.root").touch()
    for name, message in (
        ("other", "no TestTree"),
        ("text", "cannot be read"),
        ("empty", "cannot be read"),
        ("absent", "no file"),
    ):
        with pytest.raises(InputError, match=message):
            report.from_tmva(tmp_path / f"{name}.root", tmp_path / "r.html")
    assert not (tmp_path / "r.html").exists()


def test_spectators_with_the_names_of_tmvas_own_branches(tmp_path):
    ROOT = pytest.importorskip("ROOT")
    X, y, w = sample()
    with contextlib.chdir(tmp_path), ROOT.TFile.Open("tmva.root", "RECREATE") as output:
        io.write("in.root", X, names=["a", "b", "c"], y=y, weight=w, LD=-X[:, 0], classID=X[:, 2])
        with ROOT.TFile.Open("in.root") as source:
            factory, loader = ROOT.TMVA.Factory("job", output, "Silent"), ROOT.TMVA.DataLoader("data")
            loader.AddVariable("a"), loader.AddVariable("b")
            for name in "weight", "classID", "LD", "c":
                loader.AddSpectator(name)
            loader.SetInputTrees(source["events"], ROOT.TCut("y"), ROOT.TCut("!y"))
            loader.PrepareTrainingAndTestTree("", "SplitMode=Alternate")
            factory.BookMethod(loader, "LD", "LD")
            factory.TrainAllMethods(), factory.TestAllMethods(), factory.EvaluateAllMethods()
            expected = factory.GetROCIntegral(loader, "LD")
    [model] = report.from_tmva(tmp_path / "tmva.root", tmp_path / "r.html").figures["models"]
    assert (model["name"], model["merit"]["value"]) == ("LD", pytest.approx(expected, abs=1e-3))
