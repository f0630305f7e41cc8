"""Translates between an estimator's parameters and the options of the C++ core, which are text."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

import hepmargin._core as core
from hepmargin.errors import InputError

_MAX_THREADS = 1024


class _Option(NamedTuple):
    name: str  # in the core and in a weight file
    parse: Callable[[str], Any]


def _parse_flag(text: str) -> bool:
    return text == "True"


# The parameters that go to the core as they are. The core knows both their names.
_PLAIN = {
    "C": _Option("C", float),
    "degree": _Option("Order", int),
    "coef0": _Option("Theta", float),
    "epsilon": _Option("Epsilon", float),
    "tol": _Option("Tol", float),
    "scale": _Option("Scale", _parse_flag),
    "missing": _Option("Missing", float),
    "allow_outside": _Option("AllowOutside", _parse_flag),
    "negative_weights": _Option("NegWeights", str.lower),
    "max_iter": _Option("MaxIter", int),
    "redact": _Option("Redact", _parse_flag),
    "max_support_vectors": _Option("MaxSupportVectors", int),
    "random_state": _Option("Seed", int),
}


def to_options(params: Mapping[str, Any], balance: bool) -> dict[str, str]:
    """The core checks the values."""
    options = {name: str(params[name]) for name in _PLAIN if name in params}
    if params["random_state"] is None:
        del options["random_state"]
    if options["missing"] == "nan":
        options["missing"] = "None"
    options["kernel"] = str(params["kernel"])
    options["Balance"] = str(balance)
    options["Threads"] = str(thread_count(params["n_jobs"]))

    gamma = params["gamma"]
    if np.ndim(gamma) == 0:
        options["gamma"] = str(gamma)
    elif "multigauss" in options["kernel"].lower():
        options["GammaList"] = ",".join(str(width) for width in np.ravel(gamma))
    else:
        raise InputError(f"gamma has a value per variable, which needs kernel='multigauss', not {params['kernel']!r}.")
    return options


def from_options(options: Mapping[str, str]) -> dict[str, Any]:
    """The parameters of both SVC and SVR, from a weight file's options. Each reads Balance in its own way."""

    def value(option: _Option) -> Any:
        text = options[option.name]
        return None if text == "None" else option.parse(text)

    params = {name: value(option) for name, option in _PLAIN.items()}
    kernel = options["Kernel"].lower()
    if kernel in ("sum", "prod"):
        kernel = options["KernelList"].lower()
    params["kernel"] = kernel
    if "multigauss" in kernel and options["GammaList"] != "None":
        params["gamma"] = [float(width) for width in options["GammaList"].split(",")]
    else:
        params["gamma"] = value(_Option("Gamma", float))
    return params


def thread_count(n_jobs: int | None) -> int:
    """For the core, where 0 is all cores. As in scikit-learn, −1 is all of them, and −2 all but one."""
    if n_jobs is None:
        return 0
    if not isinstance(n_jobs, int | np.integer) or n_jobs == 0 or n_jobs > _MAX_THREADS:
        raise InputError(f"n_jobs={n_jobs!r} cannot be used. Give 1 to {_MAX_THREADS} threads, or -1 or None for all.")
    if n_jobs > 0:
        return n_jobs
    return max(core.allowed_threads() + 1 + n_jobs, 1)
