"""Training through TMVA's Factory, and event loops, beside TMVA's own SVM and its default BDT."""

import contextlib
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import uproot

import hepmargin
from event_samples import SIX, standardised

_LOOPS = """
double SecondsInReader(const std::string &file, const std::vector<std::string> &names, const double *events, int count)
{
   TMVA::Reader reader("Silent");
   std::vector<float> values(names.size());
   for (std::size_t k = 0; k < names.size(); ++k)
      reader.AddVariable(names[k], &values[k]);
   reader.BookMVA("method", file);
   const TString tag = "method";
   TStopwatch watch;
   for (int i = 0; i < count; ++i) {
      std::copy_n(events + i * names.size(), names.size(), values.begin());
      reader.EvaluateMVA(tag);
   }
   return watch.RealTime() / count;
}
"""
# All three see standardised input, and the SVMs have the same kernel, cost and tolerance.
_METHODS = {"KernelSVM": "", "SVM": f"Gamma={1 / len(SIX)}:Tol=1e-3", "BDT": ""}


def _write(path: str, size: int) -> None:
    events, labels = standardised("htt6", size)
    with uproot.recreate(path) as file:
        file.mktree("events", dict(zip(SIX, events.T.astype(np.float32), strict=True)) | {"label": labels})


def _train(root: Any, size: int, method: str) -> float:
    """The whole of TrainAllMethods: the fit, scoring the training events, and writing and rereading the files."""
    with root.TFile.Open(f"{size}.root") as file:
        root.gROOT.cd()  # the loader copies the events that pass a cut to the current directory
        factory = root.TMVA.Factory("job", "Silent:!DrawProgressBar:AnalysisType=Classification")
        loader = root.TMVA.DataLoader(f"data{size}")
        for variable in SIX:
            loader.AddVariable(variable, "F")
        loader.AddTree(file["events"], "Signal", 1.0, root.TCut("label>0"))
        loader.AddTree(file["events"], "Background", 1.0, root.TCut("label<0"))
        loader.PrepareTrainingAndTestTree("", "nTest_Signal=1:nTest_Background=1")
        loader.GetDataSetInfo().GetDataSet()
        factory.BookMethod(loader, method, method, _METHODS[method])
        began = time.perf_counter()
        factory.TrainAllMethods()
        return time.perf_counter() - began


def tmva() -> Iterator[dict[str, Any]]:
    hepmargin.load_plugin()
    import ROOT

    ROOT.gInterpreter.Declare(_LOOPS)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for size in (10_000, 20_000):
            _write(f"{size}.root", size)
            seconds = min(_train(ROOT, size, "KernelSVM") for _ in range(3))
            for peer in ("SVM", "BDT"):
                peer_seconds = _train(ROOT, size, peer)
                result = {"seconds": seconds, "peer_seconds": peer_seconds, "ratio": peer_seconds / seconds}
                yield {"case": f"Factory, {size:,} events, against {peer}"} | result

        events, _ = standardised("htt6", 20_000, seed=1)
        per_event = {
            method: min(
                ROOT.SecondsInReader(f"data10000/weights/job_{method}.weights.xml", SIX, events.ravel(), len(events))
                for _ in range(3)
            )
            for method in _METHODS
        }
        for peer in ("SVM", "BDT"):
            result = {"microseconds": 1e6 * per_event["KernelSVM"], "peer_microseconds": 1e6 * per_event[peer]}
            yield {"case": f"Reader, against {peer}"} | result | {"ratio": per_event[peer] / per_event["KernelSVM"]}

        _write("many.root", 500_000)
        reader = ROOT.HepMargin.SvmReader("data10000/weights/job_KernelSVM.weights.xml")
        loops = {}
        for threads in (1, 1, 2, 2):  # the first run of each compiles
            if threads > 1 and not ROOT.IsImplicitMTEnabled():
                ROOT.EnableImplicitMT(threads)
            mean = reader.Define(ROOT.RDataFrame("events", ["many.root"] * 4), "score").Mean["double"]("score")
            began = time.perf_counter()
            mean.GetValue()
            loops[threads] = (time.perf_counter() - began) / 2e6
        ROOT.DisableImplicitMT()
        yield {
            "case": "RDataFrame, two threads against one",
            "microseconds": 1e6 * loops[2],
            "ratio": loops[1] / loops[2],
        }
