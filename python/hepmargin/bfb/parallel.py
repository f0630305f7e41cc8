"""Shares rows out among the allowed cores, in bounded memory, or among the workers of a cluster."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from hepmargin.bfb.points import Points
from hepmargin.runtime.cluster import Client, connected
from hepmargin.runtime.threads import allowed_cores

type Columns = dict[str, NDArray[Any]]  # each with one row for each point


def for_slices(length: int, size: int, work: Callable[[slice], None]) -> None:
    """Call `work` on each slice of `size` rows. If several fail, the error of the first is raised."""
    slices = [slice(start, min(start + size, length)) for start in range(0, length, size)]
    cores = allowed_cores()
    if len(slices) <= 1 or cores <= 1:
        for rows in slices:
            work(rows)
        return
    pool = ThreadPoolExecutor(cores)
    try:
        with single_threaded_blas():
            list(pool.map(work, slices))
    finally:
        pool.shutdown(cancel_futures=True)


def compute_columns(function: Callable[[Points], Columns], points: Points, client: Client) -> Columns:
    """`function(points)`, computed in pieces on the cluster if `client` names one."""
    couplings = points.couplings
    with connected(client) as workers:
        if not workers.remote:
            return function(points)
        return workers.by_rows(lambda rows: function(Points(rows, couplings)), points.given())


def single_threaded_blas() -> AbstractContextManager[object]:
    """A block in which BLAS starts no threads of its own. On small matrices they only get in the way."""
    return _loaded_libraries().limit(limits=1, user_api="blas")


@cache
def _loaded_libraries() -> ThreadpoolController:
    return ThreadpoolController()
