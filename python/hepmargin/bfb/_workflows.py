"""The workflows that the manual lists under `hepmargin.bfb`. Only this package's __init__ may import this module."""

from hepmargin.workflows.bfb.scans import certify_files, label_files, predict_files, read_points

__all__ = ["certify_files", "label_files", "predict_files", "read_points"]
