"""The active-learning loop: fit, draw a pool, label its most doubtful points, and fit again."""

import hashlib
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from enum import IntEnum
from typing import Any

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.classifiers.classifier import Classifier, label_points, predict_points
from hepmargin.bfb.classifiers.learning import initial_data, pools
from hepmargin.bfb.classifiers.learning.checkpoint import Checkpoint, History, State
from hepmargin.bfb.classifiers.learning.dropout_objective import DropoutObjective
from hepmargin.bfb.classifiers.learning.field_objective import FieldObjective
from hepmargin.bfb.classifiers.learning.fitting import Fit, Fitter, Objective
from hepmargin.bfb.classifiers.learning.initial_data import InitialData, Labelled
from hepmargin.bfb.classifiers.learning.label_source import LabelSource
from hepmargin.bfb.classifiers.learning.queries import select
from hepmargin.bfb.classifiers.learning.recipe import Recipe
from hepmargin.bfb.classifiers.networks import Network
from hepmargin.bfb.classifiers.scores import f1_score, validation_scores
from hepmargin.bfb.classifiers.uncertainty import above_quantile, quantiles
from hepmargin.bfb.oracles.cone import cone_axis
from hepmargin.bfb.oracles.labelling import OracleLike
from hepmargin.bfb.points import Points
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.bfb.sampling import rotated
from hepmargin.errors import InputError
from hepmargin.runtime.files import PathName

type ShowProgress = Callable[[float, str], None]  # takes the share of the run that is done, and a text

_WALK_STEPS = 30  # in each round
_STEPS_ACROSS_REGION = 3  # the walkers' first steps are that much smaller than the region's angle
_DOUBTFUL_SHARE = 0.05
_DIGESTED_SCAN_POINTS = 64


class _Stream(IntEnum):
    """Each use of random numbers, and each round, has a generator of its own. So a run can resume at any round."""

    INITIAL_DATA = 0
    INITIAL_WEIGHTS = 1
    POSTERIOR_SAMPLE = 2
    ROUND = 3
    SCAN_DIGEST = 5


class LearningLoop:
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
        self._potential = potential
        self._seed = seed
        self._recipe = recipe
        self._data = data
        self._data_alone = oracle is None and data is not None  # then no further point can be labelled
        with_margins = recipe.network == "fields"
        if self._data_alone and (with_margins or scan is not None):
            raise InputError("With data alone, neither the network 'fields' nor a scan can be used. Pass oracle= too.")
        self._scan = None if scan is None else pools.scan_sampler(scan, potential.couplings)
        self._source = LabelSource(potential, oracle, with_margins, seed)
        self._objective: Objective
        if with_margins:
            axis = cone_axis(self._source.built_in)
            self._objective = FieldObjective(potential.quartic, axis, self._source.witnesses, recipe)
        else:
            self._objective = DropoutObjective(len(potential.couplings), recipe)
        self._fitter = Fitter(self._objective, recipe)

    def run(self, folder: PathName | None, show: ShowProgress) -> Classifier:
        """Train until the recipe says to stop. With a folder, go on from its checkpoint, and keep that up to date."""
        checkpoint = None if folder is None else Checkpoint(folder, self._checkpoint_settings())
        initial = self._initial_data(checkpoint)
        state = self._first_state(initial, checkpoint)
        if state.history:
            self._began -= state.history[-1]["seconds"]
        while True:
            reason = _reason_to_stop(self._recipe, state.history)
            if reason is not None:
                break
            state = self._round(initial, state, show)
            if checkpoint is not None:
                checkpoint.save_state(state)
        show(1.0, self._progress_text(state.history))
        return self._classifier(initial, state, reason)

    def _initial_data(self, checkpoint: Checkpoint | None) -> InitialData:
        if checkpoint is not None:
            stored = checkpoint.load_initial_data()
            if stored is not None:
                return stored
        rng = self._rng(_Stream.INITIAL_DATA)
        if self._data is not None and self._data_alone:
            initial = initial_data.from_data_alone(self._source, self._data, rng)
        else:
            initial = initial_data.from_oracle(self._source, self._recipe, self._data, self._scan, rng)
        if checkpoint is not None:
            checkpoint.save_initial_data(initial)
        return initial

    def _first_state(self, initial: InitialData, checkpoint: Checkpoint | None) -> State:
        fit = self._fitter.initial(self._rng(_Stream.INITIAL_WEIGHTS))
        if checkpoint is not None:
            stored = checkpoint.load_state(fit)
            if stored is not None:
                return stored
        step_angle = initial.angle / _STEPS_ACROSS_REGION
        return State(fit, initial.rows, initial.walkers, step_angle, validation_answers=np.zeros(0, bool), history=[])

    def _round(self, initial: InitialData, state: State, show: ShowProgress) -> State:
        index = len(state.history)
        rng = self._rng(_Stream.ROUND, index)
        if index > 0 and not self._data_alone:
            state = self._with_new_labels(initial, state, rng)

        text = self._progress_text(state.history)

        def report(share_of_round: float) -> None:
            show((index + share_of_round) / self._recipe.rounds, text)

        fit = self._fitter.initial(rng) if self._recipe.from_scratch else state.fit
        fit, loss = self._fitter.fit(fit, state.rows, index, rng, report)

        answers = label_points(self._network(fit), Points(initial.validation_points, self._potential.couplings))
        entry = self._history_entry(initial, state, fit, loss, answers)
        return replace(state, fit=fit, validation_answers=answers, history=[*state.history, entry])

    def _with_new_labels(self, initial: InitialData, state: State, rng: np.random.Generator) -> State:
        """Draw the pools, and add their most doubtful points to the training data. A scan is a second pool."""
        recipe = self._recipe
        network = self._network(state.fit)
        n_pools = 1 if self._scan is None else 2
        pool_size = recipe.pool_points // n_pools
        if recipe.pool == "walk":
            walkers, angle = pools.walk(state.walkers, state.step_angle, network.label, _WALK_STEPS, rng)
            state = replace(state, walkers=walkers, step_angle=angle)
            candidates = [pools.near_walkers(walkers, pool_size, angle, rng)]
        else:
            candidates = [rotated(self._source.bounded_points(state.rows), pool_size, initial.angle, rng)]
        if self._scan is not None:
            candidates.append(self._scan(pool_size, rng))

        queries = [select(network, pool, recipe.query_points // n_pools, recipe.query) for pool in candidates]
        new_rows = self._source.rows(np.concatenate(queries))
        return replace(state, rows=np.concatenate([state.rows, new_rows]))

    def _history_entry(
        self, initial: InitialData, before: State, fit: Fit, loss: float, answers: Booleans
    ) -> dict[str, Any]:
        truth = initial.validation_labels
        dropout_rates = 1 / (1 + np.exp(-fit.average["dropped"]))
        return {
            "round": len(before.history) + 1,
            "points": len(before.rows),
            "loss": loss,
            "f1": f1_score(truth, answers) if len(truth) else None,
            "f1_change": 1 - f1_score(before.validation_answers, answers) if before.history else None,
            "dropout_rates": dropout_rates.tolist(),
            "seconds": time.perf_counter() - self._began,
        }

    def _classifier(self, initial: InitialData, state: State, stopped_by: str) -> Classifier:
        network = self._network(state.fit)
        prediction = predict_points(network, Points(initial.validation_points, self._potential.couplings))
        doubt_quantiles = quantiles(prediction)
        validation = {"sample": initial.validation_sample, "points": len(prediction.bounded), "stopped_by": stopped_by}
        if len(initial.validation_labels):
            doubtful = above_quantile(prediction, doubt_quantiles, _DOUBTFUL_SHARE, "mutual_information")
            validation.update(validation_scores(initial.validation_labels, prediction.bounded, doubtful))
        return Classifier(
            potential=self._potential,
            network=network,
            seed=self._seed,
            validation=validation,
            recipe=self._stored_recipe(),
            history=state.history,
            quantiles=doubt_quantiles,
            witnesses=self._source.witnesses,
        )

    def _network(self, fit: Fit) -> Network:
        return self._objective.network(fit.average, self._rng(_Stream.POSTERIOR_SAMPLE))

    def _rng(self, stream: _Stream, *indices: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=(stream.value, *indices)))

    def _progress_text(self, history: History) -> str:
        text = f"{self._potential.name}: {len(history)} of {self._recipe.rounds} rounds"
        if history and history[-1]["f1"] is not None:
            text += f", F1 {history[-1]['f1']:.4f}"
        return text

    def _stored_recipe(self) -> dict[str, Any]:
        users_labels = self._source.is_users_own or self._data_alone
        return self._recipe.as_dict() | {"oracle": "user" if users_labels else "built-in"}

    def _checkpoint_settings(self) -> dict[str, Any]:
        """All that decides a run's result. A scan is recognised by a few of its points."""
        scan_sample = []
        if self._scan is not None:
            scan_sample.append(self._scan(_DIGESTED_SCAN_POINTS, self._rng(_Stream.SCAN_DIGEST)))
        return self._stored_recipe() | {
            "data": _digests(self._data or ()),
            "scan": _digests(scan_sample),
            "potential": self._potential.entries()["terms"],
            "seed": self._seed,
        }


def _digests(arrays: Iterable[Floats | Booleans]) -> list[str]:
    return [hashlib.sha256(np.ascontiguousarray(array)).hexdigest() for array in arrays]


def _reason_to_stop(recipe: Recipe, history: History) -> str | None:
    """The name of the option whose limit has been reached, if any."""
    if not history:
        return None
    last = history[-1]
    if recipe.target_f1 is not None and last["f1"] >= recipe.target_f1:
        return "target_f1"
    if recipe.min_f1_change is not None and len(history) >= 3:  # the first round has no change
        settled = all(entry["f1_change"] < recipe.min_f1_change for entry in history[-2:])
        if settled:
            return "min_f1_change"
    if len(history) >= recipe.rounds:
        return "rounds"
    if recipe.max_seconds is not None and last["seconds"] >= recipe.max_seconds:
        return "max_seconds"
    return None
