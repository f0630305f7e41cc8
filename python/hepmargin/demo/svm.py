"""The SVM half of the demo: KernelSVM beside TMVA's BDT, on the Higgs sample that ROOT ships."""

import time
from contextlib import chdir
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hepmargin import load_plugin, stats
from hepmargin.demo.log import logged
from hepmargin.demo.table import Row
from hepmargin.plots.style import figure
from hepmargin.runtime.files import atomic_write

# The invariant masses. The sample's other 21 variables are the momenta that these are derived from.
_VARIABLES = ["m_jj", "m_jjj", "m_lv", "m_jlv", "m_bb", "m_wbb", "m_wwbb"]
_METHODS = ["KernelSVM", "BDT"]


def run_svm_demo(out: Path) -> list[Row]:
    """Writes the Factory's results to OUT/higgs-tmva.root, its weight files to OUT/higgs, and higgs-roc.png."""
    load_plugin()
    import ROOT

    rows = []
    with chdir(out), logged(ROOT, "higgs-tmva.log"):
        train_seconds = _run_factory(ROOT)
        with ROOT.TFile.Open("higgs-tmva.root") as results, figure("higgs-roc.png") as drawn:
            tree = results["higgs/TestTree"]
            axes = drawn.add_subplot()
            is_signal = ROOT.RDataFrame(tree).AsNumpy(["classID"])["classID"] == 0
            for method in _METHODS:
                responses, seconds = _apply_in_reader(ROOT, tree, method)
                auc = float(stats.roc_auc(is_signal, responses))
                curve = stats.roc_curve(is_signal, responses)
                rows.append(Row(method, "Higgs, test half", "AUC", auc, train_seconds[method], 1e6 * seconds))
                axes.plot(curve.signal_efficiency, 1 - curve.background_efficiency, label=f"{method}: AUC {auc:.3f}")
            axes.set(xlabel="Signal efficiency", ylabel="Background rejection", xlim=(0, 1), ylim=(0, 1))
            axes.legend(loc="lower left")
    return rows


def _run_factory(root: Any) -> dict[str, float]:
    """Train, test and evaluate each method with its default options, and return its training time."""
    path = f"{root.gROOT.GetTutorialDir()}/machine_learning/data/Higgs_data.root"
    with (
        root.TFile.Open(path) as sample,
        atomic_write("higgs-tmva.root") as scratch,
        root.TFile.Open(str(scratch), "RECREATE") as output,
    ):
        factory = root.TMVA.Factory("demo", output, "Silent:!DrawProgressBar:AnalysisType=Classification")
        loader = root.TMVA.DataLoader("higgs")
        for variable in _VARIABLES:
            loader.AddVariable(variable, "F")
        loader.AddSignalTree(sample["sig_tree"])
        loader.AddBackgroundTree(sample["bkg_tree"])
        loader.PrepareTrainingAndTestTree("", "SplitMode=Random")
        for method in _METHODS:
            factory.BookMethod(loader, method, method, "")
        factory.TrainAllMethods()
        factory.TestAllMethods()
        factory.EvaluateAllMethods()
        return {method: factory.GetMethod("higgs", method).GetTrainTime() for method in _METHODS}


def _apply_in_reader(root: Any, tree: Any, method: str) -> tuple[NDArray[np.float64], float]:
    """The response to each event of the tree, and the seconds that one takes in this Python loop."""
    reader = root.TMVA.Reader("Silent")
    buffers = {variable: np.zeros(1, np.float32) for variable in _VARIABLES}
    for variable, buffer in buffers.items():
        reader.AddVariable(variable, buffer)
        tree.SetBranchAddress(variable, buffer)
    booked = reader.BookMVA(method, f"higgs/weights/demo_{method}.weights.xml")
    reader.EvaluateMVA(booked)  # PyROOT compiles a call when it is first made
    responses = np.empty(tree.GetEntries())
    seconds = 0.0
    for event in range(len(responses)):
        tree.GetEntry(event)
        began = time.perf_counter()
        responses[event] = reader.EvaluateMVA(booked)
        seconds += time.perf_counter() - began
    tree.ResetBranchAddresses()
    return responses, seconds / len(responses)
