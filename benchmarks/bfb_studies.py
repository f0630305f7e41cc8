"""The paper's studies of query strategies, depth, noisy oracles and slices, at a size that two cores can afford.

    ./run python benchmarks/bfb_studies.py [POTENTIAL...] [--seeds 2] [--rounds 6]

The network, loss, start and pool are the paper's. To save time it is narrower, is trained on in mini-batches
instead of from scratch, and gets fewer rounds and points. --full runs the paper's recipe, which needs a GPU.
"""

import argparse
from typing import Any

import numpy as np

from bfb_scores import SLICES, f1_scores, slice_accuracies, slice_sample, uniform_sample
from hepmargin import bfb

REDUCED: dict[str, Any] = {
    "width": 48,
    "members": 16,
    "survey_points": 3000,
    "pool_points": 50_000,
    "query_points": 2000,
    "optimiser": "soap",
    "learning_rate": 3e-3,
    "decay": True,
    "from_scratch": False,
    "batch_size": 256,
    "steps": 500,
    "patience": None,
}


def spread(values: Any) -> str:
    return f"{np.mean(values):.4f} ± {np.std(values):.4f}"


def study(name: str, seeds: int, options: dict[str, Any]) -> None:
    potential = bfb.potential(name)
    oracle = bfb.Oracle(potential, seed=99)
    uniform = uniform_sample(oracle, 300_000, 99)

    def run(label: str, **changes: Any) -> list[bfb.Classifier]:
        settings: dict[str, Any] = options | changes | {"validation_points": 1000, "validate": False}
        classifiers = [bfb.train(potential, seed, recipe="paper", **settings) for seed in range(seeds)]
        whole, sure = zip(*(f1_scores(classifier, uniform) for classifier in classifiers), strict=True)
        print(f"{name}, {label}: F1 {spread(whole)}, without the doubtful 5% {spread(sure)}", flush=True)
        return classifiers

    reference = run("bald")
    for query in ("entropy", "variation_ratio", "random"):
        run(query, query=query)
    for layers in (3, 7):
        run(f"{layers} layers", layers=layers)
    for restarts in (5, 10, 20):
        run(f"oracle with {restarts} restarts", oracle=bfb.RestartOracle(potential, restarts))
    for pair in SLICES[name].pairs:
        sample = slice_sample(oracle, pair, 50, 99)
        worst, median = zip(*(slice_accuracies(classifier, sample) for classifier in reference), strict=True)
        print(f"{name}, 50 slices in {pair}: worst {spread(worst)}, median {spread(median)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("potentials", nargs="*", choices=SLICES)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--full", action="store_true")
    options = parser.parse_args()
    for name in options.potentials or ["2hdm"]:
        study(name, options.seeds, ({} if options.full else REDUCED) | {"rounds": options.rounds})


if __name__ == "__main__":
    main()
