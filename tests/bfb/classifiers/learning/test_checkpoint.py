import signal
import subprocess
import sys

import numpy as np
import pytest

from bfb.tiny_training import INERT, TINY
from hepmargin import bfb
from hepmargin.bfb.archive import read_archive
from hepmargin.errors import ModelFileError

KILLED_WHILE_WRITING = f"""
import itertools, os, signal
from hepmargin import bfb

def fsync(file, writes=itertools.count(1)):
    if next(writes) == 3:  # after the start and the first round
        os.kill(os.getpid(), signal.SIGKILL)

os.fsync = fsync
bfb.train(bfb.potential("2-singlets"), checkpoint=".", **{TINY})
"""


def test_a_process_that_is_killed_while_it_writes_resumes_to_the_same_result(tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING], cwd=tmp_path).returncode == -signal.SIGKILL
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == ["round.xml", "start.xml"]
    with read_archive(tmp_path / "round.xml", "checkpoint") as archive:
        (first,) = archive.data("history")
    whole, resumed = (bfb.train(bfb.potential("2-singlets"), checkpoint=at, **TINY) for at in (None, tmp_path))
    assert resumed.history[0] == first  # with its time, so it was not done again
    np.testing.assert_equal(resumed.network.weights, whole.network.weights)
    assert resumed.validation == whole.validation


class Killed(Exception):
    pass


def test_a_run_that_an_error_stopped_resumes_to_the_same_result(tmp_path):
    calls, recipe = [], "labels"

    def query(probabilities):
        calls.append(len(probabilities))
        if len(calls) == 4:  # the second query of the second run
            raise Killed
        return probabilities.std(axis=1)

    whole = bfb.train(INERT, 5, recipe=recipe, query=query, **TINY)
    with pytest.raises(Killed):
        bfb.train(INERT, 5, recipe=recipe, query=query, checkpoint=tmp_path, **TINY)
    resumed = bfb.train(INERT, 5, recipe=recipe, query=query, checkpoint=tmp_path, **TINY)
    assert len(calls) == 5
    for name, weights in whole.network.weights.items():
        assert np.array_equal(resumed.network.weights[name], weights)
    assert resumed.validation == whole.validation
    with pytest.raises(ModelFileError, match="another seed"):
        bfb.train(INERT, 6, recipe=recipe, query=query, checkpoint=tmp_path, **TINY)
