"""A trained classifier: applying it, saving it and loading it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hepmargin.bfb.archive import read_archive, write_archive
from hepmargin.bfb.arguments import require_one_of, require_positive
from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.classifiers import uncertainty
from hepmargin.bfb.classifiers.networks import NETWORKS, Network
from hepmargin.bfb.classifiers.uncertainty import Prediction
from hepmargin.bfb.export import native, pykeras
from hepmargin.bfb.oracles.bank import Bank
from hepmargin.bfb.oracles.labelling import OracleLike, label_function
from hepmargin.bfb.oracles.oracle import Oracle
from hepmargin.bfb.parallel import for_slices
from hepmargin.bfb.points import Points, PointsLike
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.errors import InputError
from hepmargin.runtime.files import PathName

MODEL_FILE = "model.xml"

_PRETRAINED = Path(__file__).parent / "pretrained"
_ROWS = 8192
_VERIFIED_ROWS = 2**19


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
    quantiles: Floats = field(repr=False)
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
        require_one_of("by", by, uncertainty.MEASURES)
        return uncertainty.above_quantile(prediction, self.quantiles, share, by)

    def calibrated(self, points: PointsLike) -> "Classifier":
        """A copy whose quantiles of doubt are those of these points, which need no labels."""
        return replace(self, quantiles=uncertainty.quantiles(self.predict(points)))

    def verify(self, points: PointsLike, share: float | None = None, oracle: OracleLike = None) -> Verification:
        """Labels with the oracle deciding every point for which the network has no witness.

        With a slow oracle, give a `share`: it then decides only that doubtful share of each predicted class.
        """
        if oracle is None and self.recipe.get("oracle") == "user":
            raise InputError("This classifier learnt from your own labels. Pass oracle= to say what decides.")
        decide = label_function(self._oracle if oracle is None else oracle, self.potential)
        given = Points(points, self.couplings)
        result = Verification(np.zeros(len(given), dtype=bool), np.zeros(len(given), dtype=bool))

        def choose(rows: slice) -> None:
            if share is None:
                result.checked[rows] = ~self.network.rules_out(given.unit(rows))
            else:
                prediction = uncertainty.summarise(*self.network.logits(given.unit(rows)))
                result.bounded[rows], result.checked[rows] = prediction.bounded, self.doubtful(prediction, share)

        for_slices(len(given), _ROWS, choose)
        for start in range(0, len(given), _VERIFIED_ROWS):
            rows = start + np.flatnonzero(result.checked[start : start + _VERIFIED_ROWS])
            result.bounded[rows] = decide(given.given(rows))
        return result

    def save(self, folder: PathName) -> None:
        """Write FOLDER/model.xml."""
        write_archive(Path(folder) / MODEL_FILE, "classifier", self._entries())

    def export_tmva(self, folder: PathName, output: str = "probability", variables: Sequence[str] | None = None) -> str:
        """Write one self-contained weight file that a Reader books as the method BFB, and return its path.

        `output` is what `EvaluateMVA` gives. `variables` are those that the Reader adds, by default the couplings.
        They may come in any order, with others between them, and as "coupling := expression".
        """
        return native.export(self._entries(), self.couplings, Path(folder), output, variables)

    def export_pykeras(self, folder: PathName, backend: str | None = None, uncertainty: str | None = None) -> str:
        """Write a Keras model for TMVA's PyKeras, and return the path of a weight file that a Reader books.

        `backend` is "jax" or "tensorflow". By default it is the one that `load_plugin` uses. `uncertainty` names a
        measure of doubt, such as "spread", for the model's second output and `GetMVAError`.
        """
        return pykeras.export(self.save, self.couplings, Path(folder), backend, uncertainty)

    def save_class(self, path: PathName, name: str = "BFB") -> None:
        """Write the C++ source of a class Read<name>, which needs only the standard library."""
        native.save_class(self.save, path, name)

    def _entries(self) -> dict[str, Any]:
        bank = Bank(self.potential.quartic, self.witnesses.astype(np.float32).astype(np.float64))
        return {
            **self.potential.entries(),
            "training": {name: getattr(self, name) for name in ("seed", "validation", "recipe", "history")},
            "network": self.network.name,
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

    def work(rows: slice) -> None:
        labels[rows] = network.label(points.unit(rows))

    for_slices(len(points), _ROWS, work)
    return labels


def predict_points(network: Network, points: Points) -> Prediction:
    columns = {f.name: np.empty(len(points), dtype=bool if f.name == "bounded" else float) for f in fields(Prediction)}

    def work(rows: slice) -> None:
        part = uncertainty.summarise(*network.logits(points.unit(rows)))
        for name, column in columns.items():
            column[rows] = getattr(part, name)

    for_slices(len(points), _ROWS, work)
    return Prediction(**columns)


def load(folder: PathName) -> Classifier:
    """Read a saved classifier, from its folder, its file or a weight file of BFB. No code in it is run."""
    paths = [Path(folder), Path(folder, MODEL_FILE), Path(folder, native.WEIGHT_FILE)]
    path = next(filter(Path.is_file, paths), paths[1])
    with read_archive(path, "classifier") as archive:
        potential, training = Potential.from_archive(archive), archive.data("training")
        require_one_of("the network", archive.text("network"), NETWORKS)
        return Classifier(
            potential,
            NETWORKS[archive.text("network")].from_archive(archive, len(potential.couplings)),
            int(training["seed"]),
            dict(training["validation"]),
            dict(training["recipe"]),
            list(training["history"]),
            archive.array("quantiles", len(uncertainty.MEASURES), 2, uncertainty.LEVELS + 1),
            archive.array("witnesses", None, potential.n_fields),
        )


def pretrained(name: str) -> Classifier:
    """The classifier that ships for one of the paper's potentials: 2hdm, 3hdm-z2z2 or precustodial."""
    key = str(name).strip().lower()
    require_one_of("The name of a pretrained classifier", key, sorted(path.name for path in _PRETRAINED.iterdir()))
    return load(_PRETRAINED / key)
