"""Figures of merit."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hepmargin._core import stats as core
from hepmargin.stats.columns import Floats, column, floats, fold_column, weight_column, whole_number
from hepmargin.stats.labels import signal_column
from hepmargin.stats.results import Comparison, Estimate, Selection


class RocCurve(NamedTuple):
    """The efficiencies of score ≥ cut, from the tightest cut to the loosest."""

    cuts: Floats
    signal_efficiency: Floats
    background_efficiency: Floats


def _scored(y: ArrayLike, score: ArrayLike, weights: ArrayLike | None, signal: object) -> tuple[Floats, Floats, Floats]:
    return signal_column(y, signal), column(score, "scores"), weight_column(weights)


def effective_size(weights: ArrayLike) -> float:
    """Kish's effective number of events, (Σw)² / Σw²."""
    return core.effective_size(column(weights, "weights"))


def roc_curve(y: ArrayLike, score: ArrayLike, weights: ArrayLike | None = None, *, signal: object = None) -> RocCurve:
    return RocCurve(*core.roc_curve(*_scored(y, score, weights, signal)))


def roc_auc(y: ArrayLike, score: ArrayLike, weights: ArrayLike | None = None, *, signal: object = None) -> Estimate:
    """The weighted area under the ROC curve, a tie counting half. ``.error`` is its standard error."""
    return figure_of_merit("AUC", y, score, weights, signal=signal)


def figure_of_merit(
    name: str, y: ArrayLike, score: ArrayLike, weights: ArrayLike | None = None, *, signal: object = None
) -> Estimate:
    """One of "AUC", "AMS", "Significance" for s/√(s+b), "Efficiency@R" at background rejection R, and "RMSE".

    A significance is that of the best cut on these events, and so is too high: see `out_of_fold_cut`.
    """
    merit = core.Merit(str(name))
    truth = column(y, "targets") if merit.is_regression else signal_column(y, signal)
    return Estimate.of(merit(truth, column(score, "scores"), weight_column(weights)))


def ams(s: ArrayLike, b: ArrayLike, b_reg: float = 10.0) -> Any:
    """The approximate median significance of the yields s and b, which may be arrays."""
    for_each = np.vectorize(core.ams, otypes=[float])
    values = for_each(floats(s, "signal yields"), floats(b, "background yields"), floats(b_reg, "values of b_reg"))
    return values if values.ndim else float(values)


def out_of_fold_cut(
    y: ArrayLike,
    score: ArrayLike,
    fold: ArrayLike,
    weights: ArrayLike | None = None,
    merit: str = "AMS",
    *,
    signal: object = None,
) -> Selection:
    """An unbiased significance: each fold is selected with the cut that is best on the others."""
    found = core.out_of_fold_cut(*_scored(y, score, weights, signal), fold_column(fold), core.Merit(str(merit)))
    return Selection(found.cut, found.signal, found.background, Estimate.of(found.significance))


def expected_significance(
    y: ArrayLike, score: ArrayLike, weights: ArrayLike | None = None, bins: int = 10, *, signal: object = None
) -> Estimate:
    """The median significance of a likelihood-ratio fit to the score, in bins of equal signal."""
    return Estimate.of(core.expected_significance(*_scored(y, score, weights, signal), whole_number(bins, "bins")))


def compare_classifiers(
    y: ArrayLike,
    first: ArrayLike,
    second: ArrayLike,
    weights: ArrayLike | None = None,
    bins: int = 10,
    *,
    signal: object = None,
) -> Comparison:
    """Test whether two classifiers' scores of the same unseen events give the same expected significance."""
    found = core.compare_classifiers(
        signal_column(y, signal),
        column(first, "scores"),
        column(second, "scores"),
        weight_column(weights),
        whole_number(bins, "bins"),
    )
    return Comparison(
        first=Estimate.of(found.first),
        second=Estimate.of(found.second),
        difference=Estimate.of(found.difference),
        statistic=found.test.statistic,
        pvalue=found.test.pvalue,
    )
