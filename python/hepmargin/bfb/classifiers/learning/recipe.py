"""Every choice that training makes, and three sets of them."""

import difflib
from dataclasses import dataclass, replace
from typing import Any

from hepmargin.bfb.arguments import require_one_of, require_positive, require_whole
from hepmargin.bfb.classifiers.learning.queries import QUERIES, Query
from hepmargin.bfb.classifiers.networks import NETWORKS
from hepmargin.errors import InputError


@dataclass(frozen=True)
class Recipe:
    """The defaults are the recipe "margins". docs/bfb-training.md explains each option."""

    # The network
    network: str = "fields"
    layers: int = 5
    width: int = 96
    heads: int | None = None  # None: four for each unfixed field
    refinements: int = 2
    members: int = 16
    prior_length: float = 0.1

    # The training points
    survey_points: int = 200_000
    initial_points: int = 10_000
    pool: str = "walk"
    pool_points: int = 300_000
    query: Query = "bald"
    query_points: int = 30_000

    # The fit in each round
    optimiser: str = "soap"
    learning_rate: float = 6e-3
    decay: bool = True
    weight_decay: float | None = 0.02
    from_scratch: bool = False
    batch_size: int | None = 512  # None: all points at once
    steps: int = 2500
    patience: int | None = None

    # Validation, and when to stop
    rounds: int = 12
    max_seconds: float | None = None
    target_f1: float | None = None
    min_f1_change: float | None = None
    validation_points: int = 400_000
    validate: bool = True

    def __post_init__(self) -> None:
        require_one_of("network", self.network, NETWORKS)
        require_one_of("pool", self.pool, ("walk", "rotation"))
        require_one_of("optimiser", self.optimiser, ("soap", "adam"))
        if not callable(self.query):
            require_one_of("query", self.query, QUERIES)
        unset = {name for name in _OPTIONAL if getattr(self, name) is None}
        for name, (least, most) in _WHOLE_NUMBER_RANGES.items():
            if name not in unset:
                require_whole(name, getattr(self, name), least, most)
        for name, largest in _POSITIVE_NUMBER_LIMITS.items():
            if name not in unset:
                require_positive(name, getattr(self, name), largest)
        for name in ("decay", "from_scratch", "validate"):
            if getattr(self, name) not in (True, False):
                raise InputError(f"{name} is {getattr(self, name)!r}, but it must be True or False.")
        if self.members % 2:
            raise InputError(f"members is {self.members}, but it must be even.")
        if self.query_points > self.pool_points:
            raise InputError(f"query_points is {self.query_points}, more than the {self.pool_points} pool_points.")
        if self.target_f1 is not None and not self.validate:
            raise InputError("target_f1 needs validate=True. Without labels, stop by min_f1_change.")

    def changed(self, options: dict[str, Any]) -> "Recipe":
        """A copy with these options replaced."""
        known = list(vars(self))
        for name in options:
            if name not in known:
                similar = difflib.get_close_matches(name, known, n=1)
                hint = f"Is it {similar[0]}?" if similar else f"Use {', '.join(known)}."
                raise InputError(f"There is no option {name}. {hint}")
        return replace(self, **options)

    def as_dict(self) -> dict[str, Any]:
        """The options as plain values, for a file."""
        options = {}
        for name, value in vars(self).items():
            is_numpy_scalar = hasattr(value, "item")
            options[name] = value.item() if is_numpy_scalar else value
        if callable(self.query):
            options["query"] = "user"
        return options


_OPTIONAL = ("weight_decay", "heads", "batch_size", "patience", "max_seconds", "target_f1", "min_f1_change")
_WHOLE_NUMBER_RANGES = {
    "layers": (1, 32),
    "width": (2, 2048),
    "heads": (1, 256),
    "refinements": (0, 16),
    "members": (2, 1000),
    "survey_points": (10, 10**7),
    "initial_points": (10, 10**7),
    "pool_points": (2, 10**7),
    "query_points": (2, 10**7),
    "batch_size": (1, 10**7),
    "steps": (1, 10**8),
    "patience": (1, 10**8),
    "rounds": (1, 10**4),
    "validation_points": (10, 10**7),
}
_POSITIVE_NUMBER_LIMITS = {
    "weight_decay": 1.0,
    "prior_length": 100.0,
    "learning_rate": 1.0,
    "max_seconds": 1e9,
    "target_f1": 1.0,
    "min_f1_change": 1.0,
}

RECIPES = {
    "margins": Recipe(),
    "labels": Recipe(
        network="dropout",
        layers=3,
        width=96,
        members=32,
        survey_points=20_000,
        initial_points=5000,
        pool_points=50_000,
        query_points=5000,
        learning_rate=3e-3,
        weight_decay=None,
        steps=2000,
        validation_points=50_000,
    ),
    "paper": Recipe(
        network="dropout",
        layers=5,
        width=128,
        members=100,
        survey_points=1000,
        initial_points=1000,
        pool="rotation",
        pool_points=500_000,
        query_points=5000,
        optimiser="adam",
        learning_rate=1e-3,
        decay=False,
        weight_decay=None,
        from_scratch=True,
        batch_size=None,
        steps=20_000,
        patience=100,
        rounds=21,
        validation_points=1_000_000,
    ),
}
