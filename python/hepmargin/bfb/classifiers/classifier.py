"""A trained classifier: applying it, saving it and loading it."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hepmargin.bfb.archive import read_archive, write_archive
from hepmargin.bfb.arguments import require_one_of, require_positive
from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.classifiers.networks import NETWORKS, Network
from hepmargin.bfb.classifiers.networks.batching import ROWS_PER_CALL
from hepmargin.bfb.classifiers.uncertainty import QUANTILES_SHAPE, Prediction, above_quantile, quantiles, summarise
from hepmargin.bfb.export import bfb_method, pykeras, standalone
from hepmargin.bfb.model_format import MEASURES
from hepmargin.bfb.oracles.bank import Bank
from hepmargin.bfb.oracles.labelling import OracleLike, label_function
from hepmargin.bfb.oracles.oracle import Oracle
from hepmargin.bfb.parallel import for_slices
from hepmargin.bfb.points import Points, PointsLike
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.errors import InputError
from hepmargin.runtime.files import PathName, require_ours

MODEL_FILE = "model.xml"
MODEL_MARK = '<hepmargin kind="classifier"'

_PRETRAINED = Path(__file__).parent / "pretrained"
_ROWS_PER_ORACLE_CALL = 2**19


@dataclass(frozen=True)
class Verification:
    bounded: Booleans
    checked: Booleans  # where the oracle decided


@dataclass(frozen=True, eq=False)
class Classifier:
    """Made by `train`, `load` or `pretrained`. A point's answer does not depend on its batch, position or scale."""

    potential: Potential
    network: Network = field(repr=False)
    seed: int
    validation: dict[str, Any]
    recipe: dict[str, Any] = field(repr=False)
    history: list[dict[str, Any]] = field(repr=False)  # one entry for each round
    quantiles: Floats = field(repr=False)  # of the measures of doubt
    witnesses: Floats = field(repr=False)  # a bank of fields, for programs that have no oracle

    @property
    def couplings(self) -> tuple[str, ...]:
        return self.potential.couplings

    def label(self, points: PointsLike) -> Booleans:
        """Whether each point is bounded, from the network alone."""
        return label_points(self.network, Points(points, self.couplings))

    def predict(self, points: PointsLike) -> Prediction:
        """The same labels, with a probability and measures of doubt."""
        return predict_points(self.network, Points(points, self.couplings))

    def doubtful(self, prediction: Prediction, share: float = 0.05, by: str = "mutual_information") -> Booleans:
        """The points with more doubt than all but `share` of the calibration points of their predicted class."""
        require_positive("share", share, 1)
        require_one_of("by", by, MEASURES)
        return above_quantile(prediction, self.quantiles, share, by)

    def calibrated(self, points: PointsLike) -> "Classifier":
        """A copy whose quantiles of doubt are those of these points, which need no labels."""
        return replace(self, quantiles=quantiles(self.predict(points)))

    def verify(self, points: PointsLike, share: float | None = None, oracle: OracleLike = None) -> Verification:
        """Labels with the oracle deciding every point for which the network has no witness.

        With a slow oracle, give a `share`: it then decides only that doubtful share of each predicted class.
        """
        if oracle is None:
            if self.recipe.get("oracle") == "user":
                raise InputError("This classifier learnt from your own labels. Pass oracle= to say what decides.")
            oracle = self._oracle
        ask_oracle = label_function(oracle, self.potential)
        given = Points(points, self.couplings)
        bounded = np.zeros(len(given), dtype=bool)
        checked = np.zeros(len(given), dtype=bool)

        def ask_network(rows: slice) -> None:
            if share is None:
                checked[rows] = ~self.network.rules_out(given.unit(rows))
            else:
                prediction = summarise(*self.network.logits(given.unit(rows)))
                bounded[rows] = prediction.bounded
                checked[rows] = self.doubtful(prediction, share)

        for_slices(len(given), ROWS_PER_CALL, ask_network)
        for start in range(0, len(given), _ROWS_PER_ORACLE_CALL):
            rows = start + np.flatnonzero(checked[start : start + _ROWS_PER_ORACLE_CALL])
            bounded[rows] = ask_oracle(given.given(rows))
        return Verification(bounded, checked)

    def save(self, folder: PathName) -> None:
        """Write FOLDER/model.xml."""
        require_ours(Path(folder) / MODEL_FILE, MODEL_MARK)
        write_archive(Path(folder) / MODEL_FILE, "classifier", self._entries())

    def export_tmva(self, folder: PathName, output: str = "probability", variables: Sequence[str] | None = None) -> str:
        """Write one self-contained weight file that a Reader books as the method BFB, and return its path.

        `output` is what `EvaluateMVA` gives. `variables` are those that the Reader adds, by default the couplings.
        They may come in any order, with others between them, and as "coupling := expression".
        """
        return bfb_method.export(self._entries(), self.couplings, Path(folder), output, variables)

    def export_pykeras(self, folder: PathName, backend: str | None = None, uncertainty: str | None = None) -> str:
        """Write a Keras model for TMVA's PyKeras, and return the path of a weight file that a Reader books.

        `backend` is "jax" or "tensorflow". By default it is the one that `load_plugin` uses. `uncertainty` names a
        measure of doubt, such as "spread", for the model's second output and `GetMVAError`.
        """
        return pykeras.export(self.network.entries(), self.couplings, Path(folder), backend, uncertainty)

    def save_class(self, path: PathName, name: str = "BFB") -> None:
        """Write the C++ source of a class Read<name>, which needs only the standard library."""
        standalone.export(self._entries(), path, name)

    def _entries(self) -> dict[str, Any]:
        # The planes must be those of the fields as they are stored, in single precision.
        bank = Bank(self.potential.quartic, self.witnesses.astype(np.float32).astype(np.float64))
        training = {"seed": self.seed, "validation": self.validation, "recipe": self.recipe, "history": self.history}
        return {
            **self.potential.entries(),
            "training": training,
            **self.network.entries(),
            "quantiles": self.quantiles,
            "witnesses": bank.fields.astype(np.float32),
            "witness_planes": bank.normals,
        }

    @cached_property
    def _oracle(self) -> Oracle:
        return Oracle(self.potential, self.seed)


def label_points(network: Network, points: Points) -> Booleans:
    labels = np.empty(len(points), dtype=bool)

    def label_slice(rows: slice) -> None:
        labels[rows] = network.label(points.unit(rows))

    for_slices(len(points), ROWS_PER_CALL, label_slice)
    return labels


def predict_points(network: Network, points: Points) -> Prediction:
    columns: dict[str, Any] = {column.name: np.empty(len(points)) for column in dataclasses.fields(Prediction)}
    columns["bounded"] = np.empty(len(points), dtype=bool)

    def predict_slice(rows: slice) -> None:
        part = summarise(*network.logits(points.unit(rows)))
        for name, column in columns.items():
            column[rows] = getattr(part, name)

    for_slices(len(points), ROWS_PER_CALL, predict_slice)
    return Prediction(**columns)


def load(folder: PathName) -> Classifier:
    """Read a saved classifier, from its folder, its file or a weight file of BFB. No code in it is run."""
    with read_archive(_model_file(Path(folder)), "classifier") as archive:
        potential = Potential.from_archive(archive)
        training = archive.data("training")
        kind = archive.text("network")
        require_one_of("the network", kind, NETWORKS)
        return Classifier(
            potential=potential,
            network=NETWORKS[kind].from_archive(archive, len(potential.couplings)),
            seed=int(training["seed"]),
            validation=dict(training["validation"]),
            recipe=dict(training["recipe"]),
            history=list(training["history"]),
            quantiles=archive.array("quantiles", *QUANTILES_SHAPE),
            witnesses=archive.array("witnesses", None, potential.n_fields),
        )


def pretrained(name: str) -> Classifier:
    """The classifier that ships for one of the paper's potentials: 2hdm, 3hdm-z2z2 or precustodial."""
    key = str(name).strip().lower()
    shipped = sorted(path.name for path in _PRETRAINED.iterdir())
    require_one_of("The name of a pretrained classifier", key, shipped)
    return load(_PRETRAINED / key)


def _model_file(given: Path) -> Path:
    for path in (given, given / MODEL_FILE, given / bfb_method.WEIGHT_FILE):
        if path.is_file():
            return path
    return given / MODEL_FILE  # for the error to name
