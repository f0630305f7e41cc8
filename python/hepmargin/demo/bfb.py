"""The BFB half of the demo: a 2HDM classifier, from training to a TMVA event loop through PyKeras."""

import contextlib
import time
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import uproot

from hepmargin import bfb, load_plugin
from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.sampling import rotated, sphere
from hepmargin.demo.log import logged
from hepmargin.demo.table import Row
from hepmargin.errors import HepMarginError
from hepmargin.files import atomic_write
from hepmargin.plots.bfb import coupling_slice

_TREE_POINTS = 20_000
_READER_EVENTS = 1000


def run_bfb_demo(out: Path) -> list[Row]:
    """Writes the model to OUT/2hdm, its points to 2hdm-points.root, the Factory's results to 2hdm-tmva.root."""
    load_plugin("jax")
    import ROOT

    out, potential, rng = out.resolve(), bfb.potential("2hdm"), np.random.default_rng(1)
    began = time.perf_counter()
    classifier = bfb.train(potential, rounds=4, steps=1500, progress=True)
    train_seconds = time.perf_counter() - began
    classifier.save(out / "2hdm")
    weight_file = classifier.export_pykeras(out / "2hdm")

    oracle, uniform = bfb.Oracle(potential), sphere(10**6, len(potential.couplings), rng)
    truth = oracle.label(uniform).bounded
    began = time.perf_counter()
    labels = classifier.label(uniform)
    label_seconds = (time.perf_counter() - began) / len(uniform)

    near = rotated(uniform[truth], _TREE_POINTS, 0.2, rng).astype(np.float32)
    near_truth = oracle.label(near).bounded
    with atomic_write(out / "2hdm-points.root") as scratch, uproot.recreate(scratch) as file:
        file.mktree("points", dict(zip(potential.couplings, near.T, strict=True)) | {"bounded": near_truth})
    with ROOT.TFile.Open(str(out / "2hdm-points.root")) as file, contextlib.chdir(out), logged(ROOT, "2hdm-tmva.log"):
        auc = _evaluate_in_factory(ROOT, file["points"], potential.couplings, bfb.pykeras_options(out / "2hdm"))
        responses, event_seconds = _apply_in_reader(ROOT, file["points"], potential.couplings, weight_file)
    difference = np.abs(responses - classifier.predict(near[:_READER_EVENTS]).probability).max()
    if difference > 1e-3:
        raise HepMarginError(f"PyKeras and Python differ by {difference:.2g} in the probability.")

    fixed = dict.fromkeys(potential.couplings, 0.0) | {"l1": 2.0, "l2": 1.5, "l3": 1.0, "l4": -0.5, "re_l5": 0.8}
    coupling_slice(classifier, fixed, ("re_l6", -3, 3), ("re_l7", -3, 3), out / "2hdm-slice.png", oracle=oracle)
    return [
        Row("BFB network", "2HDM, uniform", "F1", bfb.f1_score(truth, labels), train_seconds, 1e6 * label_seconds),
        Row("BFB in PyKeras", "2HDM, near the boundary", "AUC", auc, train_seconds, 1e6 * event_seconds),
    ]


def _evaluate_in_factory(root: Any, tree: Any, couplings: Sequence[str], options: str) -> float:
    with atomic_write("2hdm-tmva.root") as scratch, root.TFile.Open(str(scratch), "RECREATE") as output:
        factory = root.TMVA.Factory("bfb", output, "!Color:!DrawProgressBar:AnalysisType=Classification")
        loader = root.TMVA.DataLoader("2hdm-dataset")
        for name in couplings:
            loader.AddVariable(name, "F")
        loader.SetInputTrees(tree, root.TCut("bounded"), root.TCut("!bounded"))
        loader.PrepareTrainingAndTestTree(root.TCut(""), "nTrain_Signal=100:nTrain_Background=100:!V")
        factory.BookMethod(loader, "PyKeras", "PyKeras", options)
        factory.TrainAllMethods()
        factory.TestAllMethods()
        factory.EvaluateAllMethods()
        return float(factory.GetROCIntegral(loader, "PyKeras"))


def _apply_in_reader(root: Any, tree: Any, couplings: Sequence[str], weight_file: str) -> tuple[Floats, float]:
    """The responses to the first events, and the seconds that one takes."""
    reader, values = root.TMVA.Reader("Silent"), {name: array("f", [0.0]) for name in couplings}
    for name, value in values.items():
        reader.AddVariable(name, value)
        tree.SetBranchAddress(name, value)
    reader.BookMVA("PyKeras", weight_file)
    reader.EvaluateMVA("PyKeras")  # the first event compiles the model
    responses, began = np.empty(_READER_EVENTS), time.perf_counter()
    for event in range(_READER_EVENTS):
        tree.GetEntry(event)
        responses[event] = reader.EvaluateMVA("PyKeras")
    tree.ResetBranchAddresses()
    return responses, (time.perf_counter() - began) / _READER_EVENTS
