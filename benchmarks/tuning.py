"""Tuning beside a 7×7 GridSearchCV on scikit-learn-intelex, and the tuned kernels beside TMVA's BDT.

    ./run python benchmarks/tuning.py speed [--cases six,all,magic] [--events 5000]
    ./run python benchmarks/tuning.py kernels [--splits 5]

Both need the samples in shared/data/events beside the checkout. Every AUC is on events that no search saw.
"""

import argparse
import contextlib
import tempfile
import time
from typing import Any

import numpy as np
import uproot
from sklearn.model_selection import GridSearchCV, StratifiedKFold

import hepmargin
from event_samples import raw
from hepmargin import stats, svm, validation

# A narrow grid, which favours the peer: its slowest fits are those with a larger C or gamma.
GRID = {"C": np.geomspace(0.1, 100, 7), "gamma": np.geomspace(0.001, 1, 7)}

type Sample = tuple[Any, Any, Any]


def halves(case: str, events: int, seed: int) -> tuple[Sample, Sample]:
    X, labels, w = raw({"six": "htt6", "all": "htt30"}.get(case, case))
    y = labels > 0
    train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [events])
    return (X[train], y[train], w[train]), (X[test], y[test], w[test])


def peer(train: Sample, test: Sample, jobs: int) -> tuple[float, float]:
    """Seconds and AUC. The peer gets what it needs to do well: standardised input, no −999, and balanced classes."""
    from sklearnex.svm import SVC

    X, y, w = train
    measured = np.ma.masked_equal(X, -999)
    centre, spread = measured.mean(axis=0), measured.std(axis=0)
    seen, unseen = (((np.ma.masked_equal(part, -999) - centre) / spread).filled(0) for part in (X, test[0]))
    balanced = w * len(y) / 2 / np.where(y, w[y].sum(), w[~y].sum())
    SVC().fit(seen[:200], y[:200])  # loads the library

    start = time.perf_counter()
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(SVC(), GRID, scoring="roc_auc", cv=folds, n_jobs=jobs)
    search.fit(seen, y.astype(int), sample_weight=balanced)
    return time.perf_counter() - start, stats.roc_auc(test[1], search.decision_function(unseen), test[2])


def tuned(kernel: str, train: Sample, test: Sample) -> tuple[float, float, int]:
    start = time.perf_counter()
    found = validation.tune(svm.SVC(kernel=kernel), *train)
    seconds = time.perf_counter() - start
    return seconds, stats.roc_auc(test[1], found.estimator.decision_function(test[0]), test[2]), len(found.history)


def tmva_bdt(train: Sample, test: Sample) -> float:
    import ROOT

    hepmargin.load_plugin()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        names = [f"x{k}" for k in range(train[0].shape[1])]
        with uproot.recreate("events.root") as file:
            for part, (X, y, w) in ("Training", train), ("Test", test):
                for label, chosen in ("Signal", y), ("Background", ~y):
                    file.mktree(part + label, dict(zip(names, X[chosen].T, strict=True)) | {"w": w[chosen]})
        with ROOT.TFile("events.root") as events, ROOT.TFile("out.root", "RECREATE") as output:
            factory = ROOT.TMVA.Factory("job", output, "Silent:!DrawProgressBar:Transformations=I")
            loader = ROOT.TMVA.DataLoader("data")
            for name in names:
                loader.AddVariable(name)
            for part in "Training", "Test":
                for label in "Signal", "Background":
                    loader.AddTree(events[part + label], label, 1.0, ROOT.TCut(""), part)
            loader.SetWeightExpression("w")
            factory.BookMethod(loader, "BDT", "bdt", "")
            factory.TrainAllMethods()
            factory.TestAllMethods()
            factory.EvaluateAllMethods()
            return float(factory.GetROCIntegral(loader, "bdt"))


def speed(cases: list[str], events: int, jobs: int) -> None:
    print("| Sample | Events | GridSearchCV | AUC | tune | Trials | AUC | Faster |\n" + "|---" * 8 + "|")
    for case in cases:
        train, test = halves(case, events, 0)
        slow, reference = peer(train, test, jobs)
        fast, auc, trials = tuned("rbf", train, test)
        print(
            f"| {case} | {events:,} | {slow:.1f} s | {reference:.4f} | {fast:.2f} s | {trials} | {auc:.4f} "
            f"| {slow / fast:.0f}× |",
            flush=True,
        )


def kernels(cases: list[str], events: int, splits: int) -> None:
    rows = ["| Sample | Split | BDT | RBF | MultiGauss |", "|---" * 5 + "|"]
    for case in cases:
        for seed in range(splits):
            train, test = halves(case, events, seed)
            aucs = [tmva_bdt(train, test), *(tuned(kernel, train, test)[1] for kernel in ("rbf", "multigauss"))]
            rows.append(f"| {case} | {seed} | " + " | ".join(f"{auc:.4f}" for auc in aucs) + " |")
    print("\n".join(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["speed", "kernels"])
    parser.add_argument("--cases", default="six,all", help="six or all of H→ττ's variables, or magic")
    parser.add_argument("--events", type=int, default=5000, help="training events")
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=-1, help="processes of the peer; 1 leaves the cores to its threads")
    options = parser.parse_args()
    if options.what == "speed":
        speed(options.cases.split(","), options.events, options.jobs)
    else:
        kernels(options.cases.split(","), options.events, options.splits)


if __name__ == "__main__":
    main()
