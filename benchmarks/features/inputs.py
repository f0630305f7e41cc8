"""Synthetic events and scans, and files made from them in the working directory."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]

VARIABLES = [f"x{k}" for k in range(11)]
SCANNED = "2hdm-singlet"
CLASSIFIED = "3hdm-z2z2"


@dataclass(frozen=True)
class Events:
    x: Floats  # standardised, as the peers need it
    target: Floats
    weight: Floats

    @property
    def label(self) -> NDArray[np.int64]:
        return (self.target > 0.4).astype(np.int64)

    @property
    def classes(self) -> NDArray[np.int64]:
        return np.digitize(self.target, [-0.6, 0, 0.6])


def events(size: int, seed: int = 0) -> Events:
    """Correlated variables, some with tails, and a noisy function of six of them."""
    random = np.random.default_rng([seed, size])
    x = random.normal(size=(size, len(VARIABLES)))
    x[:, 1:] += 0.4 * x[:, :-1]
    target = x[:, 0] + np.sin(2 * x[:, 2]) + 0.5 * x[:, 4] * x[:, 5] - 0.3 * x[:, 7] ** 2 + 0.5 * x[:, 9]
    target += random.normal(0, 0.8, size)
    x[:, 8:] = np.exp(x[:, 8:] / 2)
    return Events(_standardised(x), _standardised(target), random.lognormal(-0.125, 0.5, size))


def _standardised(values: Floats) -> Floats:
    return (values - values.mean(axis=0)) / values.std(axis=0)


def made_once(pattern: str) -> Callable[[Callable[[int, str], object]], Callable[[int], str]]:
    """Turns a function that writes a file of some size into one that gives the file's name."""

    def decorate(write: Callable[[int, str], object]) -> Callable[[int], str]:
        @functools.wraps(write)
        def name(size: int) -> str:
            path = pattern.format(size)
            if not Path(path).exists():
                write(size, path)
            return path

        return name

    return decorate


def _write_tree(path: str, columns: dict[str, Any]) -> None:
    import uproot

    with uproot.recreate(path) as file:
        file.mktree("events", {name: values.astype(np.float32) for name, values in columns.items()})


@made_once("events{}.root")
def event_file(size: int, path: str) -> None:
    made = events(size, seed=1)
    others = {"target": made.target, "weight": made.weight, "label": made.label, "kind": made.classes}
    _write_tree(path, dict(zip(VARIABLES, made.x.T, strict=True)) | others)


@made_once("model{}.weights.xml")
def svm_file(size: int, path: str) -> None:
    from hepmargin import svm

    made = events(size)
    svm.SVC().fit(made.x, made.label).save(path)


@made_once("model{}.joblib")
def peer_file(size: int, path: str) -> None:
    import joblib
    from sklearnex.svm import SVC

    made = events(size)
    joblib.dump(SVC(class_weight="balanced").fit(made.x.astype(np.float32), made.label), path)


def points(couplings: int, size: int) -> Floats:
    """A scan that leans to positive couplings, so that a good share is bounded."""
    return np.random.default_rng([2, size]).uniform(-0.6, 1, (size, couplings))


@made_once("scan{}.root")
def scan_file(size: int, path: str) -> None:
    from hepmargin import bfb

    names = bfb.potential(CLASSIFIED).couplings
    _write_tree(path, dict(zip(names, points(len(names), size).T, strict=True)))
