"""The conditions under which this package runs JAX. They hold for one thread and one block, so the user's stay."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import jax

from hepmargin.bfb.arrays import Integers
from hepmargin.errors import HepMarginError


@contextmanager
def jax_settings(double: bool = False) -> Iterator[None]:
    """JAX's defaults, but with whole products: a GPU would round their factors to TF32, which has three digits."""
    require_unforked()
    with (
        jax.enable_x64(double),
        jax.default_matmul_precision("highest"),
        jax.numpy_rank_promotion("allow"),
        jax.numpy_dtype_promotion("standard"),
        jax.transfer_guard("allow"),
        jax.disable_jit(False),
    ):
        yield


def fold[T](function: Callable[[T, Any], T], items: Integers, first: T) -> T:
    """`functools.reduce` as one compiled loop."""
    return jax.lax.scan(lambda so_far, item: (function(so_far, item), None), first, items)[0]


def processor() -> str | None:
    """For `jax.default_device`: the CPU, unless JAX_PLATFORMS leaves it out."""
    platforms = jax.config.jax_platforms
    return "cpu" if not platforms or "cpu" in platforms.split(",") else None


def require_unforked() -> None:
    """A forked process has none of the threads that JAX started, and would wait for them for ever."""
    if _first_process() != os.getpid():
        raise HepMarginError(
            "This process was forked from one that had used JAX, which cannot run after that. Use "
            "multiprocessing.get_context('spawn'), or pass all points in one call, which runs on all cores."
        )


@cache
def _first_process() -> int:
    return os.getpid()
