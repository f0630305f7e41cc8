"""The settings under which this package runs JAX. They hold for one thread and one block, so the user's own stay."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import jax

from hepmargin.errors import HepMarginError


@contextmanager
def jax_settings(double: bool = False) -> Iterator[None]:
    """JAX's defaults, but with matrix products in full precision: a GPU would use TF32, which has three digits."""
    _require_unforked()
    with (
        jax.enable_x64(double),
        jax.default_matmul_precision("highest"),
        jax.numpy_rank_promotion("allow"),
        jax.numpy_dtype_promotion("standard"),
        jax.transfer_guard("allow"),
        jax.disable_jit(False),
    ):
        yield


def cpu_if_allowed() -> str | None:
    """For `jax.default_device`: the CPU, or None for JAX's own choice if JAX_PLATFORMS leaves the CPU out."""
    platforms = jax.config.jax_platforms
    if platforms and "cpu" not in platforms.split(","):
        return None
    return "cpu"


def _require_unforked() -> None:
    """A forked process has none of the threads that JAX started, and would wait for them for ever."""
    if _process_of_first_use() != os.getpid():
        raise HepMarginError(
            "This process was forked from one that had used JAX, which cannot run after that. Use "
            "multiprocessing.get_context('spawn'), or pass all points in one call, which runs on all cores."
        )


@cache
def _process_of_first_use() -> int:
    """A forked process inherits the cache, and with it the id of its parent."""
    return os.getpid()
