"""The workflows that the manual lists under `hepmargin.svm`. Only this package's __init__ may import this module."""

from hepmargin.workflows.svm.application import apply_files
from hepmargin.workflows.svm.training import Trained, train_files

__all__ = ["Trained", "apply_files", "train_files"]
