"""Lets a package import each of its modules on first use, since imports take most of a small job's time."""

import importlib
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from typing import Any


def on_first_use(package: str, modules: Mapping[str, Sequence[str]]) -> Callable[[str], Any]:
    """A `__getattr__` for the package, given the public names that each of its modules defines."""
    homes = {name: module for module, names in modules.items() for name in names}
    vars(sys.modules[package])["__dir__"] = lambda: sorted({*homes, *vars(sys.modules[package])})

    def attribute(name: str) -> Any:
        if name in homes:
            return getattr(importlib.import_module(f"{package}.{homes[name]}"), name)
        if name.isidentifier() and not name.startswith("_") and find_spec(f"{package}.{name}"):
            return importlib.import_module(f"{package}.{name}")
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return attribute
