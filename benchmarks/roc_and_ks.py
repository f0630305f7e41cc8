"""The weighted AUC beside scikit-learn's, and the KS test beside SciPy's.

./run python benchmarks/roc_and_ks.py
"""

import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.stats import ks_2samp
from sklearn.metrics import roc_auc_score

from hepmargin import stats


def milliseconds(call: Callable[[], object]) -> float:
    return 1e3 * min(timeit.repeat(call, number=1, repeat=3))


def main() -> None:
    rng = np.random.default_rng(0)
    print("| Events | Figure | Peer, ms | hepmargin, ms | Faster |\n" + "|---" * 5 + "|")
    for events in 10_000, 1_000_000:
        a, b = rng.normal(size=(2, events))
        y, w = rng.random(events) < 0.3, rng.lognormal(size=events)
        pairs: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
            "weighted AUC": (partial(roc_auc_score, y, a, sample_weight=w), partial(stats.roc_auc, y, a, w)),
            "KS test": (partial(ks_2samp, a, b), partial(stats.ks_test, a, b)),
        }
        for name, calls in pairs.items():
            peer, ours = map(milliseconds, calls)
            print(f"| {events:,} | {name} | {peer:.2f} | {ours:.2f} | {peer / ours:.1f}× |")


if __name__ == "__main__":
    main()
