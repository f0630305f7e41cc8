"""BFB classifiers in event loops: the native method beside PyKeras and TMVA's default BDT.

./run python benchmarks/bfb_in_tmva.py parity|reader|frame|memory [--potential NAME] [--backend tensorflow]
"""

import argparse
import contextlib
import os
import tempfile
import time
from pathlib import Path
from typing import Any

import jax
import numpy as np
import uproot

import hepmargin
from hepmargin import bfb
from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.sampling import near_boundary, sphere

_LOOP = """
struct EventLoop {
   TMVA::Reader reader{"Silent"};
   std::vector<float> values;

   EventLoop(const std::string &file, const std::vector<std::string> &names) : values(names.size())
   {
      for (std::size_t k = 0; k < names.size(); ++k)
         reader.AddVariable(names[k], &values[k]);
      reader.BookMVA("method", file);
   }

   /// Returns the microseconds per event.
   double Run(const float *events, int count, double *responses)
   {
      const TString tag = "method";
      const auto began = std::chrono::steady_clock::now();
      for (int i = 0; i < count; ++i) {
         std::copy_n(events + i * values.size(), values.size(), values.begin());
         responses[i] = reader.EvaluateMVA(tag);
      }
      return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - began).count() / count;
   }
};

void UseReaders(const std::string &file, const std::vector<std::string> &names, const float *event, int count)
{
   for (double response; count > 0; --count)
      EventLoop(file, names).Run(event, 1, &response);
}
"""


class Bench:
    def __init__(self, root: Any, potential: str, backend: str) -> None:
        self.root = root
        self.backend = backend
        self.classifier = bfb.pretrained(potential)
        self.names = list(self.classifier.couplings)
        self.wide = sphere(50_000, len(self.names), np.random.default_rng(0)).astype(np.float32)
        self.near = near_boundary(self.classifier.label, self.wide, 50_000, steps=11).astype(np.float32)

    def loop(self, weight_file: str) -> Any:
        return self.root.EventLoop(weight_file, self.names)

    @staticmethod
    def run(loop: Any, points: Floats) -> tuple[Floats, float]:
        responses = np.empty(len(points))
        return responses, loop.Run(points.ravel(), len(points), responses)

    def parity(self) -> None:
        points = np.vstack([self.near, near_boundary(self.classifier.label, self.wide, 40_000, 7), self.wide[:10_000]])
        points = points.astype(np.float32)
        python = self.classifier.predict(points).probability
        keras = self.run(self.loop(self.classifier.export_pykeras("model", self.backend)), points)[0]
        native = self.run(self.loop(self.classifier.export_tmva("model")), points)[0]
        print(f"{len(points):,} points, of which {np.sum(abs(python - 0.5) < 0.4):,} have a probability of 0.1 to 0.9")
        pairs = {"Python and Keras": python - keras, "Python and C++": python - native, "Keras and C++": keras - native}
        for name, differences in pairs.items():
            print(f"  largest difference of {name}: {np.abs(differences).max():.1e}")

    def reader(self) -> None:
        exported = Path(self.classifier.export_pykeras("model", self.backend))
        stock = exported.with_name("stock.weights.xml")  # without its mark, ROOT's own method runs the model
        stock.write_text(exported.read_text().replace("Exported=", "Unmarked="))
        loops = {
            "BFB": (self.loop(self.classifier.export_tmva("model")), 50_000),
            "BFB, label": (self.loop(self.classifier.export_tmva("label", "label")), 50_000),
            "BDT": (self.loop(self._bdt()), 10_000),
            "PyKeras": (self.loop(str(exported)), 3000),
            "PyKeras, stock": (self.loop(str(stock)), 30),
        }
        for sample, points in {"uniform": self.wide, "near the boundary": self.near}.items():
            rounds = [{name: self.run(loop, points[:n])[1] for name, (loop, n) in loops.items()} for _ in range(5)]
            best = {name: min(times[name] for times in rounds) for name in loops}
            print(f"{sample}: µs per event and, for a peer, how many times that of BFB")
            for name, spent in best.items():
                ratio = f"{spent / best['BFB']:10.1f}" if name in ("BDT", "PyKeras, stock") else ""
                print(f"  {name:15}{spent:10.2f}{ratio}")

    def frame(self) -> None:
        self._write("scan.root", np.tile(self.near, (5, 1)))
        reader = self.root.HepMargin.BfbReader(self.classifier.export_tmva("model"))
        results = {}
        for threads in (1, 2):
            if threads > 1:
                self.root.EnableImplicitMT(threads)
            frame = reader.Define(self.root.RDataFrame("points", ["scan.root"] * 4), "p")
            times = []
            for _ in range(4):  # the first compiles
                taken = frame.Take["double"]("p")
                began = time.perf_counter()
                values = taken.GetValue()
                times.append(time.perf_counter() - began)
            results[threads] = 1e6 * min(times) / len(values), np.sort(np.asarray(values))
        (one, first), (two, second) = results.values()
        print(f"µs per event: {one:.2f} on one thread, {two:.2f} on two: {one / two:.2f} times faster")
        print("identical output:", np.array_equal(first, second))

    def memory(self) -> None:
        file = self.classifier.export_tmva("model")
        points = np.vstack([self.wide, self.near])
        loop = self.loop(file)
        responses = self.run(loop, points)[0]
        before = _resident()
        for _ in range(100):
            loop.Run(points.ravel(), len(points), responses)
        print(f"growth over 10⁷ events: {_resident() - before:.2f} MB")
        self.root.UseReaders(file, self.names, points[0], 20)
        before, began = _resident(), time.perf_counter()
        self.root.UseReaders(file, self.names, points[0], 1000)
        print(f"growth over 1,000 Readers: {_resident() - before:.2f} MB, at {time.perf_counter() - began:.0f} ms each")

    def _write(self, path: str, points: Floats) -> None:
        with uproot.recreate(path) as file:
            file.mktree(
                "points", dict(zip(self.names, points.T, strict=True)) | {"bounded": self.classifier.label(points)}
            )

    def _bdt(self) -> str:
        """TMVA's default, trained on 5,000 points from both sides of the boundary."""
        root = self.root
        self._write("training.root", near_boundary(self.classifier.label, self.wide, 5000, 1).astype(np.float32))
        with root.TFile.Open("training.root") as file:
            root.gROOT.cd()
            factory = root.TMVA.Factory("job", "Silent:!DrawProgressBar:AnalysisType=Classification")
            loader = root.TMVA.DataLoader("dataset")
            for name in self.names:
                loader.AddVariable(name, "F")
            loader.SetInputTrees(file["points"], root.TCut("bounded"), root.TCut("!bounded"))
            loader.PrepareTrainingAndTestTree("", "nTest_Signal=1:nTest_Background=1")
            factory.BookMethod(loader, "BDT", "BDT", "")
            factory.TrainAllMethods()
        return "dataset/weights/job_BDT.weights.xml"


def _resident() -> float:
    """In MB."""
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["parity", "reader", "frame", "memory"])
    parser.add_argument("--potential", default="2hdm")
    parser.add_argument("--backend", default="jax", choices=["jax", "tensorflow"])
    arguments = parser.parse_args()
    jax.config.update("jax_cpu_enable_async_dispatch", False)  # as the plugin does, if it comes before JAX has run
    hepmargin.load_plugin(arguments.backend)
    import ROOT

    ROOT.gInterpreter.Declare("#pragma cling optimize(2)\n" + _LOOP)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        bench = Bench(ROOT, arguments.potential, arguments.backend)
        for part in arguments.parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
