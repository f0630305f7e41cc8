"""Runs both halves of the demo."""

from pathlib import Path

from rich.console import Console

from hepmargin.demo.bfb import run_bfb_demo
from hepmargin.demo.svm import run_svm_demo
from hepmargin.demo.table import Row
from hepmargin.runtime.files import make_folder


def run_demo(out: Path) -> list[Row]:
    make_folder(out)
    console = Console(stderr=True)
    console.print("Training KernelSVM and TMVA's BDT on simulated Higgs events")
    rows = run_svm_demo(out)
    console.print("Training a classifier of bounded two-Higgs-doublet potentials")
    return rows + run_bfb_demo(out)
