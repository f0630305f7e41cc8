"""TMVA, from macros and from PyROOT. A macro's time is that of the whole `root` process."""

import subprocess
from array import array
from functools import partial
from pathlib import Path
from typing import Any

import hepmargin
from features.inputs import CLASSIFIED, VARIABLES, event_file, made_once, scan_file
from features.row import Peer, Row, Work, size_only

_MACROS = Path(__file__).with_name("in_tmva.C")
_FRAMES = _MACROS.with_name("in_frames.C")
_SET_UP = "HepMargin::Plugin::Load();"
_SVM = "data/weights/stored_KernelSVM.weights.xml"
_BDT = "data/weights/stored_BDT.weights.xml"
_GRADIENT = "BoostType=Grad"


def _root(*lines: str) -> None:
    command = ["root", "-l", "-b", "-q"]
    for line in lines:
        command += ["-e", line]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def _macro(call: str, file: Path = _MACROS) -> Work:
    """The input takes the place of {} in the call."""
    return lambda given: _root(_SET_UP, f".L {file}", call.format(given))


def _pyroot() -> Any:
    hepmargin.load_plugin()
    import ROOT

    if not hasattr(ROOT, "Train"):
        ROOT.gROOT.LoadMacro(str(_MACROS))
    return ROOT


def _python_loop(weights: str, path: str) -> None:
    root = _pyroot()
    reader = root.TMVA.Reader("Silent")
    slots = [array("f", [0]) for _ in VARIABLES]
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


def _with_export(size: int) -> str:
    if not Path("exported").exists():
        hepmargin.bfb.pretrained(CLASSIFIED).export_tmva("exported")
    return scan_file(size)


def _factory(feature: str, analysis: str, size: int, bdt_options: str = "") -> Row:
    svm = _macro(f'Train("{{}}", "{analysis}", "KernelSVM", "")')
    bdt = _macro(f'Train("{{}}", "{analysis}", "BDT", "{bdt_options}")')
    return Row(feature, "macro", size, event_file, svm, Peer("BDT", bdt))


def _python_factory(method: str) -> Work:
    return lambda path: _pyroot().Train(path, "Classification", method, "")


_OUR_FOLDS = _macro('CrossValidate<HepMargin::CrossValidation>("{}", "Silent:NumFolds=5")')
_TMVA_FOLDS = _macro('CrossValidate<TMVA::CrossValidation>("{}", "Silent:NumFolds=5:AnalysisType=Classification")')
_READ_SVM = _macro(f'Read("{{}}", "{_SVM}")')
_READ_BDT = _macro(f'Read("{{}}", "{_BDT}")')
_READ_BFB = _macro('Read("{}", "exported/BFB.weights.xml", 15)')
_FRAME_SVM = _macro(f'FrameWithSvmReader("{{}}", "{_SVM}")', _FRAMES)
_FRAME_BDT = _macro(f'FrameWithRReader("{{}}", "{_BDT}")', _FRAMES)

ROWS = [
    Row("Start-up", "macro", 0, size_only, lambda _: _root(_SET_UP)),
    Row("Start-up", "PyROOT", 0, size_only, lambda _: hepmargin.load_plugin()),
    _factory("Factory", "Classification", 3000),
    _factory("Factory, regression", "Regression", 1000, _GRADIENT),
    _factory("Factory, four classes", "Multiclass", 3000, _GRADIENT),
    Row("Factory", "PyROOT", 3000, event_file, _python_factory("KernelSVM"), Peer("BDT", _python_factory("BDT"))),
    Row("Cross-validation", "macro", 3000, event_file, _OUR_FOLDS, Peer("TMVA's, on `KernelSVM`", _TMVA_FOLDS)),
    Row("Report", "Python", 3000, _job_file, lambda path: hepmargin.report.from_tmva(path, "report.html")),
    Row("Reader", "macro", 30_000, _with_models, _READ_SVM, Peer("BDT", _READ_BDT)),
    Row(
        "Reader", "PyROOT", 30_000, _with_models, partial(_python_loop, _SVM), Peer("BDT", partial(_python_loop, _BDT))
    ),
    Row("`RDataFrame`", "macro", 30_000, _with_models, _FRAME_SVM, Peer("BDT in `RReader`", _FRAME_BDT)),
    Row("Reader, `BFB`", "macro", 1000, _with_export, _READ_BFB),
]
