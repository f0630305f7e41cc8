"""A real scheduler and two workers, each a process that listens on the loopback interface only."""

import json
import os
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import cloudpickle
import distributed
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from hepmargin import bfb, io, svm, validation
from hepmargin.cluster import Scheduler
from hepmargin.errors import ClusterError, InputError
from hepmargin.runtime.cluster import connected
from samples import mislabelled_without_weight, two_clouds


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Cluster:
    def __init__(self, folder, stack):
        self._folder, self._stack, self.workers = folder, stack, {}
        found = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", found)
        wait_until(lambda: found.exists() and found.read_text().endswith("}"))
        self.address = json.loads(found.read_text())["address"]
        self.client = stack.enter_context(distributed.Client(self.address, set_as_default=False))

    def add_workers(self, count):
        for _ in range(count):
            worker = self._start("worker", self.address, "--nthreads", "1", "--no-nanny", "--memory-limit", "0")
            self.workers[worker.pid] = worker
        self.client.wait_for_workers(len(self.workers), timeout=60)

    def _start(self, *words):
        private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self._folder)}
        log = self._stack.enter_context((self._folder / "log").open("a"))
        process = subprocess.Popen(["dask", *words, *private], cwd=self._folder, env=environment, stderr=log)
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process


@contextmanager
def started(folder):
    with ExitStack() as stack:
        yield Cluster(folder, stack)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with started(tmp_path_factory.mktemp("cluster")) as running:
        running.add_workers(2)
        yield running


@contextmanager
def used(cluster):
    """Fails unless the block runs tasks on the workers."""

    def executed():
        return sum(cluster.client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    before = executed()
    yield
    assert executed() > before


@pytest.mark.parametrize(
    "words",
    [
        "svm apply svm.weights.xml events.csv --out {}/out.csv",
        "svm apply svm.weights.xml events.csv copy.root --out {}/{{name}}.csv",
        "svm train events.csv --label Label --signal s --weight w --tune --folds 2 --out {}",
        "bfb label inert-doublet scan.csv --margin --witness --out {}/out.csv",
        "bfb certify inert-doublet scan.csv --cut l1<0.02 --out {0}/out.csv --proofs {0}/proofs.xml",
        "bfb predict 2hdm scan.csv --define re_l5=l5,im_l5=0,re_l6=0,im_l6=0,re_l7=0,im_l7=0 --out {}/out.csv",
    ],
    ids=["apply", "apply to each", "train", "label", "certify", "predict"],
)
def test_commands_write_the_same_bytes(words, cluster, hepmargin, events, model, scan):
    io.write("copy.root", events)
    assert hepmargin(words.format("here")).code == 0
    with used(cluster):
        run = hepmargin(words.format("there"), "--scheduler", cluster.address)
    assert run.code == 0, run.err
    here, there = ({path.name: path.read_bytes() for path in Path(folder).iterdir()} for folder in ("here", "there"))
    assert here
    assert there == here


def test_folds_and_trials(cluster):
    X, y = two_clouds(300)
    tree, space = DecisionTreeClassifier(random_state=0), {"max_depth": (1, 3, 3)}
    for compute in [
        lambda client: validation.cross_validate(svm.SVC(), X, y, client=client).apply(X),
        lambda client: validation.tune(svm.SVC(), X, y, client=client).params,
        lambda client: validation.tune(tree, X, y, method="grid", space=space, client=client).history,
        lambda client: validation.tune(tree, X, y, space=space, client=client).history,
        lambda client: validation.jackknife(svm.SVC(), X, y, parameter="C", values=[1, 9], strata=3, client=client).gap,
    ]:
        with used(cluster):
            np.testing.assert_equal(compute(cluster.client), compute(None))


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_a_fit_on_a_worker(cluster, routing):
    nested = make_pipeline(StandardScaler(), OneVsRestClassifier(svm.SVC()))
    with used(cluster), sklearn.config_context(enable_metadata_routing=routing):
        assert validation.cross_validate(nested, *mislabelled_without_weight(), client=cluster.client).auc > 0.85


def test_an_oracle_learns_the_same_there(cluster):
    potential, points = bfb.potential("2hdm"), np.random.default_rng(0).uniform(-0.4, 1, (20_000, 10))
    here, there = bfb.Oracle(potential), bfb.Oracle(potential)
    for part in np.split(points, 2):
        with used(cluster):
            np.testing.assert_equal(vars(there.label(part, client=cluster.client)), vars(here.label(part)))
    assert len(there.bank) == len(here.bank) > len(here.starting_fields)


def test_objects_that_have_been_used_can_be_sent(scan):
    points, truth = (one[:100] for one in scan)
    classifier, wide = bfb.pretrained("2hdm"), np.pad(points.to_numpy(), ((0, 0), (0, 5)))
    paper = bfb.RestartOracle(bfb.potential("inert-doublet"), n_iter=30)
    for label, given in (classifier.verify, wide), (paper.label, points):
        label(given)
        assert cloudpickle.loads(cloudpickle.dumps(label))(given).bounded.tolist() == truth.tolist()


def test_a_workers_error_arrives_as_it_is(cluster, hepmargin, model):
    Path("bad.csv").write_text("mass,pt,eta\n1,2,3\n4,five,6\n7,8,9\n")
    run = hepmargin("svm apply svm.weights.xml bad.csv --out o/{name}.csv --scheduler", cluster.address)
    assert run.code == 2
    assert "bad.csv, line 3: pt is 'five'" in run.err
    with pytest.raises(InputError, match="Give a distributed"):
        validation.cross_validate(svm.SVC(), *two_clouds(), client=8786)


def test_a_result_that_takes_over_a_second_to_arrive(cluster):
    class Slow:
        def __reduce__(self):
            time.sleep(1.2)
            return int, ("7",)

    with connected(cluster.client) as workers:
        limit = threading.Timer(20, workers.stop)
        limit.start()
        assert workers.call(Slow) == 7
        limit.cancel()


def test_a_worker_is_killed_midway(cluster, hepmargin, scan):
    points, truth = scan
    io.write("long.parquet", pd.concat([points] * 4))
    killed = []

    def kill_a_busy_worker():
        def busy():
            found = cluster.client.run(lambda dask_worker: dask_worker.state.executing_count and os.getpid())
            killed.extend([cluster.workers.pop(pid) for pid in [max(found.values())] if pid])
            return killed

        wait_until(busy)
        killed[0].kill()

    killer = threading.Thread(target=kill_a_busy_worker)
    killer.start()
    run = hepmargin("bfb label inert-doublet long.parquet --margin --out there.csv --scheduler", cluster.address)
    killer.join()
    assert (run.code, killed[0].wait()) == (0, -9), run.err
    hepmargin("bfb label inert-doublet long.parquet --margin --out here.csv")
    assert Path("there.csv").read_bytes() == Path("here.csv").read_bytes()
    assert pd.read_csv("there.csv")["bounded"].tolist() == truth.tolist() * 4


def test_a_scheduler_that_does_not_answer(hepmargin, model):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        run = hepmargin("svm apply svm.weights.xml events.csv --out o.csv --wait 1 --scheduler", address)
    assert run.code == 5
    assert f"Cannot reach a Dask scheduler at {address}" in run.err


def test_a_scheduler_with_no_workers_that_then_dies(tmp_path):
    with started(tmp_path) as empty:
        with connected(Scheduler(empty.address, wait=0)) as workers, pytest.raises(ClusterError, match="no workers"):
            workers.call(os.getpid)
        empty.client.close()
        with connected(Scheduler(empty.address, wait=2)) as workers:
            threading.Timer(0.3, empty.scheduler.kill).start()
            with pytest.raises(ClusterError, match="lost"):
                workers.call(os.getpid)
