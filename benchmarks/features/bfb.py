"""The BFB half in Python. The peers are the paper's oracle and the paper's network."""

import functools
from typing import Any

import numpy as np

import hepmargin
from features.inputs import CLASSIFIED, SCANNED, Floats, points
from features.row import Peer, Row, size_only

_KERAS_BATCH = 2500


@functools.cache
def _oracle() -> Any:
    return hepmargin.bfb.Oracle(hepmargin.bfb.potential(SCANNED))


@functools.cache
def _restart_oracle(name: str) -> Any:
    return hepmargin.bfb.RestartOracle(hepmargin.bfb.potential(name))


@functools.cache
def _classifier() -> Any:
    return hepmargin.bfb.pretrained(CLASSIFIED)


@functools.cache
def _keras_network(couplings: int) -> Any:
    from bfb_classifier import papers_network

    return papers_network(couplings)


def restart_labels(scan: Floats, name: str = SCANNED) -> Any:
    return _restart_oracle(name).label(scan).bounded


def keras_probabilities(scan: Floats) -> Any:
    network = _keras_network(scan.shape[1])
    batches = [scan[start : start + _KERAS_BATCH] for start in range(0, len(scan), _KERAS_BATCH)]
    return np.concatenate([np.mean(network(batch), axis=0) for batch in batches])


def _certify(scan: Floats) -> None:
    hepmargin.bfb.certify(hepmargin.bfb.potential(SCANNED), scan)


def _train(queries: int) -> None:
    potential = hepmargin.bfb.potential("type-ii-seesaw")
    hepmargin.bfb.train(
        potential, rounds=3, steps=400, query_points=queries, pool_points=10 * queries, validation_points=20_000
    )


RESTARTS = Peer("`RestartOracle`", restart_labels)
KERAS = Peer("Keras, 100 passes", keras_probabilities)
_scanned = functools.partial(points, 8)
_classified = functools.partial(points, 15)

ROWS = [
    Row("Oracle, labels", "Python", 1000, _scanned, lambda scan: _oracle().label(scan), RESTARTS),
    Row("Oracle, margins", "Python", 1000, _scanned, lambda scan: _oracle().minimise(scan)),
    Row("Proofs", "Python", 100, _scanned, _certify),
    Row("Training, by queries", "Python", 1000, size_only, _train),
    Row("`label`", "Python", 5000, _classified, lambda scan: _classifier().label(scan), KERAS),
    Row("`predict`", "Python", 5000, _classified, lambda scan: _classifier().predict(scan), KERAS),
    Row("`verify`", "Python", 5000, _classified, lambda scan: _classifier().verify(scan)),
    Row("Loading and saving", "Python", 0, size_only, lambda _: hepmargin.bfb.pretrained(CLASSIFIED).save("saved")),
    Row("`export_tmva`", "Python", 0, size_only, lambda _: _classifier().export_tmva("native")),
    Row("`export_pykeras`", "Python", 0, size_only, lambda _: _classifier().export_pykeras("keras")),
]
