"""The BFB half in Python. The baselines are the paper's oracle and network, and one plain program per proof."""

import functools
from typing import Any

import numpy as np

import hepmargin
from features.inputs import CLASSIFIED, SCANNED, Floats, points
from features.row import Row

KERAS = "Keras, 100 passes"


@functools.cache
def _oracle(kind: str, name: str = SCANNED) -> Any:
    return getattr(hepmargin.bfb, kind)(hepmargin.bfb.potential(name))


def restart_labels(scan: Floats, name: str = SCANNED) -> Any:
    return _oracle("RestartOracle", name).label(scan).bounded


def plain_programs(scan: Floats, name: str = SCANNED) -> None:
    from bfb_oracle import plain_program

    program = plain_program(hepmargin.bfb.potential(name))
    for point in scan:
        program.solve(point)


@functools.cache
def _classifier() -> Any:
    return hepmargin.bfb.pretrained(CLASSIFIED)


@functools.cache
def _keras() -> Any:
    from bfb_classifier import papers_network

    return papers_network(15)


def keras_passes(scan: Floats) -> Any:
    return np.concatenate([np.mean(_keras()(scan[at : at + 2500]), axis=0) for at in range(0, len(scan), 2500)])


def _train(recipe: str) -> Any:
    small: dict[str, Any] = {"rounds": 3, "steps": 400, "validation_points": 20_000, "recipe": recipe}
    return lambda size: hepmargin.bfb.train(
        hepmargin.bfb.potential("type-ii-seesaw"), query_points=size, pool_points=10 * size, **small
    )


def _keras_file(_: object) -> None:
    import keras

    keras.Sequential([keras.Input((15,)), *(keras.layers.Dense(128) for _ in range(5))]).save("peer.keras")
    keras.saving.load_model("peer.keras")


_scan, _classified = functools.partial(points, 8), functools.partial(points, 15)

ROWS = [
    Row(
        "Oracle, labels", "Python", "`RestartOracle`", 1000, _scan, lambda x: _oracle("Oracle").label(x), restart_labels
    ),
    Row(
        "Oracle, margins", "Python", "its labels", 1000, _scan, lambda x: _oracle("Oracle").minimise(x), restart_labels
    ),
    Row(
        "Proofs",
        "Python",
        "plain programs",
        100,
        _scan,
        lambda x: hepmargin.bfb.certify(hepmargin.bfb.potential(SCANNED), x),
        plain_programs,
    ),
    Row("Training, by queries", "Python", "the recipe `labels`", 1000, int, _train("margins"), _train("labels")),
    Row("`label`", "Python", KERAS, 5000, _classified, lambda x: _classifier().label(x), keras_passes),
    Row("`predict`", "Python", KERAS, 5000, _classified, lambda x: _classifier().predict(x), keras_passes),
    Row("`verify`", "Python", KERAS, 5000, _classified, lambda x: _classifier().verify(x), keras_passes),
    Row(
        "Loading and saving",
        "Python",
        "Keras",
        0,
        int,
        lambda _: hepmargin.bfb.pretrained(CLASSIFIED).save("saved"),
        _keras_file,
    ),
    Row("`export_tmva`", "Python", "the same", 0, int, lambda _: _classifier().export_tmva("native"), _keras_file),
    Row("`export_pykeras`", "Python", "the same", 0, int, lambda _: _classifier().export_pykeras("keras"), _keras_file),
]
