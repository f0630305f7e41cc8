"""The active-learning loop: fit, draw a pool, label its most doubtful points, and fit again."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from hepmargin.bfb.arguments import require_one_of, require_seed
from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.classifiers import uncertainty
from hepmargin.bfb.classifiers.classifier import Classifier, label_points, predict_points
from hepmargin.bfb.classifiers.learning import pools
from hepmargin.bfb.classifiers.learning.checkpoint import Checkpoint, State
from hepmargin.bfb.classifiers.learning.fitting import Fitter
from hepmargin.bfb.classifiers.learning.objectives import DropoutObjective, FieldObjective, Objective
from hepmargin.bfb.classifiers.learning.queries import select
from hepmargin.bfb.classifiers.learning.recipe import RECIPES, Recipe
from hepmargin.bfb.classifiers.learning.start import Labelled, Start, start_from_data, start_from_oracle
from hepmargin.bfb.classifiers.learning.teacher import Teacher
from hepmargin.bfb.classifiers.networks import Network
from hepmargin.bfb.oracles.labelling import OracleLike, as_labels
from hepmargin.bfb.oracles.oracle import Oracle
from hepmargin.bfb.points import Points, PointsLike
from hepmargin.bfb.potentials.potential import Potential, require_potential
from hepmargin.bfb.sampling import rotated
from hepmargin.errors import InputError
from hepmargin.runtime.files import PathName

_WALK_STEPS = 30


def train(
    potential: Potential,
    seed: int = 0,
    *,
    recipe: str | Recipe | None = None,
    oracle: OracleLike = None,
    data: tuple[PointsLike, Any] | None = None,
    scan: pools.Scan = None,
    checkpoint: PathName | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Classifier:
    """Train a classifier for the potential.

    `recipe` is "margins", "labels" or "paper", and `options` change it. By default it is "margins", or "labels"
    when a yes/no `oracle` or labelled `data`, as (points, labels), is given. Data with no oracle is all that is
    learnt from. Half of the queries come from `scan`: a sample of points, or a function (count, rng) that draws
    them. A run goes on from its `checkpoint` folder. The progress bar shows by default if there is a terminal.
    """
    require_potential(potential)
    require_seed(seed)
    if recipe is None:
        recipe = "margins" if isinstance(oracle, Oracle) or (oracle is None and data is None) else "labels"
    if not isinstance(recipe, Recipe):
        require_one_of("recipe", recipe, RECIPES)
        recipe = RECIPES[recipe]
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    hidden = not (console.is_terminal or console.is_jupyter if progress is None else progress)
    with Progress(*columns, console=console, disable=hidden) as bar:
        task = bar.add_task(f"{potential.name}: first points", total=1.0)
        run = _Run(potential, int(seed), recipe.changed(options), oracle, _labelled(data, potential), scan)
        return run.train(checkpoint, lambda done, text: bar.update(task, completed=done, description=text))


class _Run:
    """Each round draws from a generator of its own, so a run can start at any round."""

    def __init__(
        self,
        potential: Potential,
        seed: int,
        recipe: Recipe,
        oracle: OracleLike,
        data: Labelled | None,
        scan: pools.Scan,
    ) -> None:
        self._began = time.perf_counter()
        self._potential, self._seed, self._recipe, self._data = potential, seed, recipe, data
        self._asks = oracle is not None or data is None
        margins = recipe.network == "fields"
        if not self._asks and (margins or scan is not None):
            raise InputError("With data alone, neither the network 'fields' nor a scan can be used. Pass oracle= too.")
        self._scan = None if scan is None else pools.scan_sampler(scan, potential.couplings)
        self._teacher = Teacher(potential, oracle, margins, seed)
        self._objective: Objective = (
            FieldObjective(potential.quartic, self._teacher.axis(), self._teacher.witnesses, recipe)
            if margins
            else DropoutObjective(len(potential.couplings), recipe)
        )
        self._fitter = Fitter(self._objective, recipe)
        self._record = recipe.record() | {"oracle": "user" if self._teacher.is_users or not self._asks else "built-in"}

    def train(self, folder: PathName | None, show: Callable[[float, str], None]) -> Classifier:
        checkpoint = None if folder is None else Checkpoint(folder, self._settings())
        start = checkpoint and checkpoint.load_start()
        if not start:
            start = self._start()
            if checkpoint:
                checkpoint.save_start(start)
        state = State(
            self._fitter.initial(self._rng(1)), start.rows, start.walkers, start.angle / 3, np.zeros(0, bool), []
        )
        state = (checkpoint and checkpoint.load_state(state.fit)) or state
        self._began -= state.history[-1]["seconds"] if state.history else 0.0
        while not (reason := self._reason_to_stop(state.history)):
            state = self._round(start, state, show)
            if checkpoint:
                checkpoint.save_state(state)
        show(1.0, self._summary(state.history))
        return self._classifier(start, state, reason)

    def _rng(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=stream))

    def _settings(self) -> dict[str, Any]:
        scan = self._scan and [self._scan(64, self._rng(5))]
        digests = {
            name: [hashlib.sha256(np.ascontiguousarray(part)).hexdigest() for part in parts or ()]
            for name, parts in (("data", self._data), ("scan", scan))
        }
        return self._record | digests | {"potential": self._potential.entries()["terms"], "seed": self._seed}

    def _start(self) -> Start:
        if self._data is not None and not self._asks:
            return start_from_data(self._teacher, self._data, self._rng(0))
        return start_from_oracle(self._teacher, self._recipe, self._data, self._scan, self._rng(0))

    def _network(self, state: State) -> Network:
        return self._objective.network(state.fit.average, self._rng(2))

    def _round(self, start: Start, state: State, show: Callable[[float, str], None]) -> State:
        index, text = len(state.history), self._summary(state.history)
        rng = self._rng(3, index)
        if index and self._asks:
            state = self._with_queries(start, state, rng)
        fit = self._fitter.initial(rng) if self._recipe.from_scratch else state.fit
        fit, loss = self._fitter.fit(
            fit, state.rows, index, rng, lambda part: show((index + part) / self._recipe.rounds, text)
        )
        state = replace(state, fit=fit)
        answers = label_points(self._network(state), Points(start.validation_points, self._potential.couplings))
        entry = {
            "round": index + 1,
            "points": len(state.rows),
            "loss": loss,
            "f1": uncertainty.f1_score(start.validation_labels, answers) if len(start.validation_labels) else None,
            "f1_change": 1 - uncertainty.f1_score(state.validation_answers, answers) if index else None,
            "dropout_rates": (1 / (1 + np.exp(-fit.average["dropped"]))).tolist(),
            "seconds": time.perf_counter() - self._began,
        }
        return replace(state, validation_answers=answers, history=[*state.history, entry])

    def _with_queries(self, start: Start, state: State, rng: np.random.Generator) -> State:
        recipe, network = self._recipe, self._network(state)
        sources = 1 if self._scan is None else 2
        size = recipe.pool_points // sources
        if recipe.pool == "walk":
            walkers, angle = pools.walk(state.walkers, state.step_angle, network.label, _WALK_STEPS, rng)
            state = replace(state, walkers=walkers, step_angle=angle)
            candidates = [pools.around(walkers, size, angle, rng)]
        else:
            candidates = [rotated(self._teacher.bounded_points(state.rows), size, start.angle, rng)]
        if self._scan is not None:
            candidates.append(self._scan(size, rng))
        chosen: list[Floats] = [
            select(network, pool, recipe.query_points // sources, recipe.query) for pool in candidates
        ]
        return replace(state, rows=np.concatenate([state.rows, self._teacher.rows(np.concatenate(chosen))]))

    def _reason_to_stop(self, history: list[dict[str, Any]]) -> str | None:
        if not history:
            return None
        recipe, last = self._recipe, history[-1]
        changes = [entry["f1_change"] for entry in history[1:][-2:]]
        if recipe.target_f1 is not None and last["f1"] >= recipe.target_f1:
            return "target_f1"
        if recipe.min_f1_change is not None and len(changes) == 2 and max(changes) < recipe.min_f1_change:
            return "min_f1_change"
        if len(history) >= recipe.rounds:
            return "rounds"
        return "max_seconds" if recipe.max_seconds is not None and last["seconds"] >= recipe.max_seconds else None

    def _summary(self, history: list[dict[str, Any]]) -> str:
        score = f", F1 {history[-1]['f1']:.4f}" if history and history[-1]["f1"] is not None else ""
        return f"{self._potential.name}: {len(history)} of {self._recipe.rounds} rounds{score}"

    def _classifier(self, start: Start, state: State, reason: str) -> Classifier:
        network, truth = self._network(state), start.validation_labels
        prediction = predict_points(network, Points(start.validation_points, self._potential.couplings))
        table = uncertainty.quantiles(prediction)
        validation = {"sample": start.validation_sample, "points": len(prediction.bounded), "stopped_by": reason}
        if len(truth):
            sure, labels = (
                ~uncertainty.above_quantile(prediction, table, 0.05, "mutual_information"),
                prediction.bounded,
            )
            validation |= {
                "bounded_points": int(truth.sum()),
                "f1": uncertainty.f1_score(truth, labels),
                "precision": float(truth[labels].mean()) if labels.any() else 1.0,
                "recall": float(labels[truth].mean()) if truth.any() else 1.0,
                "f1_without_doubtful": uncertainty.f1_score(truth[sure], labels[sure]),
            }
        witnesses = self._teacher.witnesses
        return Classifier(
            self._potential, network, self._seed, validation, self._record, state.history, table, witnesses
        )


def _labelled(data: tuple[PointsLike, Any] | None, potential: Potential) -> Labelled | None:
    if data is None:
        return None
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise InputError("data must be a pair: the points, and one label for each.")
    points = Points(data[0], potential.couplings).unit()
    return points, as_labels(data[1], len(points), "The data's labels")
