"""The BFB half of the demo: a 2HDM classifier, from training to TMVA event loops, native and through PyKeras."""

import contextlib
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hepmargin import bfb, io, load_plugin
from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.sampling import rotated, sphere
from hepmargin.demo.log import logged
from hepmargin.demo.table import Row
from hepmargin.errors import HepMarginError
from hepmargin.plots.bfb import coupling_slice
from hepmargin.runtime.files import atomic_write

_TREE_POINTS = 20_000
_READER_EVENTS = 1000
_SLICE_THROUGH = {"l1": 2.0, "l2": 1.5, "l3": 1.0, "l4": -0.5, "re_l5": 0.8}
_TITLES = {"BFB": "BFB in TMVA", "PyKeras": "BFB in PyKeras"}


def run_bfb_demo(out: Path) -> list[Row]:
    """Writes the model to OUT/2hdm, its points to 2hdm-points.root, the Factory's results to 2hdm-tmva.root."""
    load_plugin("jax")
    import ROOT

    out = out.resolve()
    potential = bfb.potential("2hdm")
    oracle = bfb.Oracle(potential)
    rng = np.random.default_rng(1)

    # Train and export.
    began = time.perf_counter()
    classifier = bfb.train(potential, rounds=4, steps=1500, progress=True)
    train_seconds = time.perf_counter() - began
    classifier.save(out / "2hdm")
    weight_files = {"BFB": classifier.export_tmva(out / "2hdm"), "PyKeras": classifier.export_pykeras(out / "2hdm")}

    # In Python, on uniform points.
    uniform = sphere(10**6, len(potential.couplings), rng)
    truth = oracle.label(uniform).bounded
    began = time.perf_counter()
    labels = classifier.label(uniform)
    label_seconds = (time.perf_counter() - began) / len(uniform)
    rows = [Row("BFB network", "2HDM, uniform", "F1", bfb.f1_score(truth, labels), train_seconds, 1e6 * label_seconds)]

    # In TMVA, on points near the boundary.
    near = rotated(uniform[truth], _TREE_POINTS, 0.2, rng).astype(np.float32)
    tree_path = out / "2hdm-points.root"
    io.write(f"{tree_path}:points", near, names=potential.couplings, bounded=oracle.label(near).bounded)
    with ROOT.TFile.Open(str(tree_path)) as file, contextlib.chdir(out), logged(ROOT, "2hdm-tmva.log"):
        aucs = _evaluate_in_factory(ROOT, file["points"], potential.couplings, list(weight_files))
        for method, weight_file in weight_files.items():
            seconds = _apply_in_reader(ROOT, classifier, weight_file, near[:_READER_EVENTS])
            rows.append(
                Row(_TITLES[method], "2HDM, near the boundary", "AUC", aucs[method], train_seconds, 1e6 * seconds)
            )

    fixed = dict.fromkeys(potential.couplings, 0.0) | _SLICE_THROUGH
    coupling_slice(classifier, fixed, ("re_l6", -3, 3), ("re_l7", -3, 3), out / "2hdm-slice.png", oracle=oracle)
    return rows


def _evaluate_in_factory(root: Any, tree: Any, couplings: Sequence[str], methods: Sequence[str]) -> dict[str, float]:
    with atomic_write("2hdm-tmva.root") as scratch, root.TFile.Open(str(scratch), "RECREATE") as output:
        factory = root.TMVA.Factory("bfb", output, "!Color:!DrawProgressBar:AnalysisType=Classification")
        loader = root.TMVA.DataLoader("2hdm-dataset")
        for name in couplings:
            loader.AddVariable(name, "F")
        loader.SetInputTrees(tree, root.TCut("bounded"), root.TCut("!bounded"))
        loader.PrepareTrainingAndTestTree(root.TCut(""), "nTrain_Signal=100:nTrain_Background=100:!V")
        for method in methods:
            factory.BookMethod(loader, method, method, "Model=2hdm")
        factory.TrainAllMethods()
        factory.TestAllMethods()
        factory.EvaluateAllMethods()
        return {method: float(factory.GetROCIntegral(loader, method)) for method in methods}


def _apply_in_reader(root: Any, classifier: bfb.Classifier, weight_file: str, points: Floats) -> float:
    """The seconds that one event takes."""
    if not hasattr(root, "HepMarginDemoLoop"):
        root.gInterpreter.Declare(Path(__file__).with_name("event_loop.C").read_text(encoding="utf-8"))
    responses = np.empty(len(points))
    seconds = root.HepMarginDemoLoop(weight_file, list(classifier.couplings), points.ravel(), len(points), responses)
    difference = np.abs(responses - classifier.predict(points).probability).max()
    if difference > 1e-3:
        raise HepMarginError(f"{weight_file} and Python differ by {difference:.2g} in the probability.")
    return float(seconds)
