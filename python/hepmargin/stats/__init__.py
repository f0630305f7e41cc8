"""Weighted statistics for classifiers: ROC curves, significances and tests of overtraining.

Labels take two values, and `signal` says which is the signal. It is not needed for numbers, of which the greater is,
or for names such as "Signal" and "bkg". A high score means signal. Weights may be negative as long as each total is
positive. The numbers come from the same C++ that macros call as ``HepMargin::Stats``.
"""

from hepmargin.stats.counts import Counts, confusion_matrix, confusion_test, histogram, histogram_test
from hepmargin.stats.figures import (
    RocCurve,
    ams,
    compare_classifiers,
    effective_size,
    expected_significance,
    figure_of_merit,
    out_of_fold_cut,
    roc_auc,
    roc_curve,
)
from hepmargin.stats.results import Comparison, Estimate, Selection, TestResult, Verdict
from hepmargin.stats.two_sample import generalisation_test, ks_test, tail_test

__all__ = [
    "Comparison",
    "Counts",
    "Estimate",
    "RocCurve",
    "Selection",
    "TestResult",
    "Verdict",
    "ams",
    "compare_classifiers",
    "confusion_matrix",
    "confusion_test",
    "effective_size",
    "expected_significance",
    "figure_of_merit",
    "generalisation_test",
    "histogram",
    "histogram_test",
    "ks_test",
    "out_of_fold_cut",
    "roc_auc",
    "roc_curve",
    "tail_test",
]
