"""TMVA, from macros and from PyROOT. A macro's time is that of the whole `root` process."""

import subprocess
from array import array
from collections.abc import Callable
from pathlib import Path
from typing import Any

import hepmargin
from features.inputs import CLASSIFIED, VARIABLES, event_file, made_once, scan_file
from features.row import Row

_MACROS = Path(__file__).with_name("in_tmva.C")
_FRAMES = _MACROS.with_name("in_frames.C")
_SET_UP = "HepMargin::Plugin::Load();"
_SVM, _BDT = "data/weights/stored_KernelSVM.weights.xml", "data/weights/stored_BDT.weights.xml"
_GRADIENT = "BoostType=Grad"


def _root(*lines: str) -> None:
    command = ["root", "-l", "-b", "-q", *(part for line in lines for part in ("-e", line))]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def _macro(call: str, set_up: str = _SET_UP, file: Path = _MACROS) -> Callable[[Any], None]:
    return lambda given: _root(set_up, f".L {file}", call.format(given))


def _pyroot() -> Any:
    hepmargin.load_plugin()
    import ROOT

    if not hasattr(ROOT, "Train"):
        ROOT.gROOT.LoadMacro(str(_MACROS))
    return ROOT


def _python_loop(path: str, weights: str) -> None:
    root = _pyroot()
    reader, slots = root.TMVA.Reader("Silent"), [array("f", [0]) for _ in VARIABLES]
    with root.TFile.Open(path) as file:
        tree = file["events"]
        for name, slot in zip(VARIABLES, slots, strict=True):
            reader.AddVariable(name, slot)
            tree.SetBranchAddress(name, slot)
        reader.BookMVA("method", weights)
        for entry in range(tree.GetEntries()):
            tree.GetEntry(entry)
            reader.EvaluateMVA("method")


@made_once(_BDT)
def _store_models(size: int, _: str) -> None:
    for method in "KernelSVM", "BDT":
        _macro(f'Train("{{}}", "Classification", "{method}", "", "stored")')(event_file(size))


def _with_models(size: int) -> str:
    _store_models(20_000)
    return event_file(size)


@made_once("job{}.root")
def _job_file(size: int, path: str) -> None:
    _macro(f'Train("{{}}", "Classification", "KernelSVM", "", "{Path(path).stem}")')(event_file(size))


def _gui(path: str) -> None:
    _root(*(f'TMVA::{plot}("data", "{path}")' for plot in ("variables", "efficiencies", "mvas")))


def _with_exports(size: int) -> str:
    if not Path("exported").exists():
        line = f"hepmargin bfb export {CLASSIFIED} --out exported --format tmva --format pykeras"
        subprocess.run(line.split(), check=True, capture_output=True)
    return scan_file(size)


def _factory(feature: str, analysis: str, boosting: str = "", size: int = 3000) -> Row:
    ours, peer = (
        _macro(f'Train("{{}}", "{analysis}", "{method}", "{options}")')
        for method, options in (("KernelSVM", ""), ("BDT", boosting))
    )
    return Row(feature, "macro", "BDT", size, event_file, ours, peer)


_NATIVE, _KERAS = (f'Read("{{}}", "exported/{name}.weights.xml", 15)' for name in ("BFB", "PyKeras"))

ROWS = [
    Row("Start-up", "macro", "TMVA alone", 0, int, lambda _: _root(_SET_UP), lambda _: _root("(void)TMVA::gTools();")),
    Row(
        "Start-up",
        "PyROOT",
        "TMVA alone",
        0,
        int,
        lambda _: hepmargin.load_plugin(),
        lambda _: __import__("ROOT").TMVA.Reader,
    ),
    _factory("Factory", "Classification"),
    _factory("Factory, regression", "Regression", _GRADIENT, 1000),
    _factory("Factory, four classes", "Multiclass", _GRADIENT),
    Row(
        "Factory",
        "PyROOT",
        "BDT",
        3000,
        event_file,
        lambda path: _pyroot().Train(path, "Classification", "KernelSVM", ""),
        lambda path: _pyroot().Train(path, "Classification", "BDT", ""),
    ),
    Row(
        "Cross-validation",
        "macro",
        "TMVA's, on `KernelSVM`",
        3000,
        event_file,
        _macro('CrossValidate<HepMargin::CrossValidation>("{}", "Silent:NumFolds=5")'),
        _macro('CrossValidate<TMVA::CrossValidation>("{}", "Silent:NumFolds=5:AnalysisType=Classification")'),
    ),
    Row(
        "Report",
        "Python",
        "three plots of `TMVAGui`",
        3000,
        _job_file,
        lambda path: hepmargin.report.from_tmva(path, "report.html"),
        _gui,
    ),
    Row(
        "Reader",
        "macro",
        "BDT",
        30_000,
        _with_models,
        _macro(f'Read("{{}}", "{_SVM}")'),
        _macro(f'Read("{{}}", "{_BDT}")'),
    ),
    Row(
        "Reader",
        "PyROOT",
        "BDT",
        30_000,
        _with_models,
        lambda path: _python_loop(path, _SVM),
        lambda path: _python_loop(path, _BDT),
    ),
    Row(
        "`RDataFrame`",
        "macro",
        "BDT in `RReader`",
        30_000,
        _with_models,
        _macro(f'FrameWithSvmReader("{{}}", "{_SVM}")', file=_FRAMES),
        _macro(f'FrameWithRReader("{{}}", "{_BDT}")', file=_FRAMES),
    ),
    Row(
        "Reader, `BFB`",
        "macro",
        "PyKeras",
        1000,
        _with_exports,
        _macro(_NATIVE),
        _macro(_KERAS, "HepMargin::Plugin::LoadPyKeras();"),
    ),
]
