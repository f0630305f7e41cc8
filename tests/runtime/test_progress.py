"""The estimate of the time left. The clock is a stand-in, so that no test is timed."""

import time
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

import hepmargin._core as core
from hepmargin import validation
from hepmargin.runtime import progress
from samples import two_clouds


def current_line():
    return progress._current_part.get().line


def test_parts_within_parts_give_the_time_left(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    with progress.progress_line("Training", False):
        assert str(current_line()) == "Training: 0 s"
        with progress.part_of_work(0.2, 0.4), progress.progress_line("Fitting", True):
            progress.report_done(0.25)
            clock.now = 10
            assert str(current_line()) == "Training: 10 s, about 30 s left"
        assert current_line().done == pytest.approx(0.4)


def test_cross_validation_counts_its_folds():
    seen = []

    class Watching(DummyClassifier):
        def fit(self, X, y):
            seen.append(current_line().done)
            return super().fit(X, y)

    validation.cross_validate(Watching(), *two_clouds(100), folds=4)
    assert seen == pytest.approx([0, 0.25, 0.5, 0.75])


def test_a_long_fit_estimates_how_much_is_done():
    events, labels = two_clouds(200_000, 8)
    began = time.monotonic()

    class Estimated(Exception):
        pass

    def stop_at_first_estimate(status):
        if status.done > 0 or time.monotonic() - began > 60:
            raise Estimated(status.done)

    sample = events, list("abcdefgh"), np.ones(len(labels)), ["b", "s"], labels.astype(np.int32), np.empty((0, 0))
    with pytest.raises(Estimated) as estimate:
        core.train(*sample, {"C": "100"}, stop_at_first_estimate)
    assert 0 < estimate.value.args[0] < 0.5
