"""How training grows with events, and what threads, the instruction set, redaction and a budget change."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

import hepmargin._core as core
from event_samples import standardised
from hepmargin import svm
from memory import peak_megabytes

TRAINING_HALF = slice(0, None, 2)
TEST_HALF = slice(1, None, 2)
TEST_EVENTS = 4999
BUDGETS = (100, 300, 1000)


def _measure_here(sample: str, events: int, repeats: int, settings: dict[str, Any]) -> dict[str, Any]:
    """Train on smeared copies of one half of the sample, and test on the other half as it is."""
    x, y = standardised(sample, events, TRAINING_HALF)
    if settings.pop("peer", False):
        import sklearnex.svm

        model = sklearnex.svm.SVC(gamma=1 / x.shape[1], cache_size=16_000)
        x = x.astype(np.float32)
    else:
        model = svm.SVC(scale=False, class_weight=None, verbose=False, **settings)
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        model.fit(x, y)
        times.append(time.perf_counter() - began)
    peak = peak_megabytes()
    test, truth = standardised(sample, TEST_EVENTS, TEST_HALF)
    return {
        "seconds": min(times),
        "process_mb": peak,
        "auc": roc_auc_score(truth, model.decision_function(test.astype(x.dtype))),
        "support_vectors": len(model.support_vectors_),
        "simd": core.simd_target(),
    }


def measure(events: int, sample: str = "htt6", repeats: int = 1, simd: str = "", **settings: Any) -> dict[str, Any]:
    """A fit in a process of its own, whose peak memory includes Python, the libraries and the sample."""
    command = [sys.executable, __file__, json.dumps([sample, events, repeats, settings])]
    run = subprocess.run(command, env=os.environ | {"HEPMARGIN_SIMD": simd}, check=True, stdout=subprocess.PIPE)
    changes = "".join(f" {name}={value}" for name, value in settings.items())
    return {"case": f"{sample} {events:,}{changes} {simd}".strip()} | json.loads(run.stdout)


def growth() -> Iterator[dict[str, Any]]:
    for events in (1000, 10_000, 100_000):
        yield measure(events, repeats=3)
    yield measure(100_000, "htt30", C=10)
    yield measure(100_000, repeats=3, redact=True)
    yield measure(10**6)


def threads() -> Iterator[dict[str, Any]]:
    for events, sample, cost in (
        (50_000, "htt6", 1),
        (50_000, "htt30", 1),
        (100_000, "htt6", 1),
        (50_000, "htt6", 100),
    ):
        one, two = (measure(events, sample, 3, C=cost, n_jobs=count) for count in (1, 2))
        yield {"case": two["case"], "seconds": two["seconds"], "ratio": one["seconds"] / two["seconds"]}


def instruction_sets() -> Iterator[dict[str, Any]]:
    for simd in ("AVX512", "AVX2", "portable"):
        yield measure(50_000, repeats=3, simd=simd)


def budget() -> Iterator[dict[str, Any]]:
    yield measure(100_000, peer=True)
    for size in BUDGETS:
        yield measure(10**6, max_support_vectors=size)

    x, y = standardised("htt6", 100_000, TRAINING_HALF)
    test, truth = standardised("htt6", TEST_EVENTS, TEST_HALF)

    def result(what: str, model: svm.SVC) -> dict[str, Any]:
        name = f"htt6 100,000, {what} {len(model.support_vectors_)}"
        return {"case": name, "auc": roc_auc_score(truth, model.decision_function(test))}

    exact = svm.SVC(scale=False, class_weight=None, verbose=False).fit(x, y)
    yield result("exact with", exact)
    for size in BUDGETS:
        yield result("compressed to", exact.compress(size))


if __name__ == "__main__":
    print(json.dumps(_measure_here(*json.loads(sys.argv[1]))))
