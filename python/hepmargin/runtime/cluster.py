"""Runs work on the workers of a Dask cluster, or in this process if there is none. Dask is imported only for one."""

import math
import pickle
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hepmargin.errors import ClusterError, InputError, MissingDependencyError

type Client = Any  # a distributed.Client, a scheduler's address, a Scheduler, or None for this process

_CONNECT_SECONDS = 10.0
_TRANSFER_SECONDS = 600.0
_MIN_ROWS = 2048  # a smaller task would spend longer on its way than at work
_MAX_ROWS = 2**17
_MIN_TASKS = 16  # that are submitted and not yet collected
_MAX_TASKS = 10_000
_MAX_QUEUED_BYTES = 2**28  # the scheduler holds the function of each task


@dataclass(frozen=True)
class Scheduler:
    """A scheduler's address, and how many seconds to wait while it has no workers."""

    address: str
    wait: float = 60.0


class Workers:
    """Made by `connected`. Results come in the order of the tasks, whichever worker ran them, and however often."""

    def __init__(self, client: Any = None, wait: float | None = None) -> None:
        self._client = client
        self._wait = wait  # seconds without workers after which to give up; None is for ever
        self._stopped = False
        self._threads = 1

    @property
    def remote(self) -> bool:
        return self._client is not None

    @property
    def width(self) -> int:
        """How many tasks keep the cluster busy. It grows as workers join."""
        return min(2 * self._threads, _MAX_TASKS) if self.remote else 1

    def call[T](self, function: Callable[[], T]) -> T:
        return next(self.map(lambda _: function(), [None]))

    def map[A, B](self, function: Callable[[A], B], items: Iterable[A], queued: bool = False) -> Generator[B]:
        """Tasks are sent as the cluster has room for them. Many more may be `queued`, so that none waits."""
        if not self.remote:
            yield from map(function, items)
            return
        # Each task carries its function, so that a task whose worker dies can run on any other.
        packed = _pickled(function)
        queue_length = min(_MAX_TASKS, _MAX_QUEUED_BYTES // len(packed)) if queued else 0
        running: deque[Any] = deque()
        try:
            for item in items:
                with self._errors():
                    running.append(self._client.submit(_run, packed, _pickled(item), pure=False))
                if len(running) >= max(queue_length, 2 * self.width, _MIN_TASKS):
                    yield self._result(running.popleft())
            while running:
                yield self._result(running.popleft())
        finally:
            for future in running:
                future.release()

    def by_rows(
        self, function: Callable[[NDArray[Any]], dict[str, NDArray[Any]]], rows: NDArray[Any]
    ) -> dict[str, NDArray[Any]]:
        """The columns that the function gives for these rows, which are shared out among the workers."""
        if not self.remote:
            return function(rows)
        size = int(np.clip(math.ceil(len(rows) / self.width), _MIN_ROWS, _MAX_ROWS))
        pieces = (rows[start : start + size] for start in range(0, max(len(rows), 1), size))
        parts = list(self.map(function, pieces))
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def count_threads(self) -> int:
        with self._errors():
            found = sum(self._client.nthreads().values())
        self._threads = max(found, 1)
        return found

    def stop(self) -> None:
        """Let go of the threads that still wait for results."""
        self._stopped = True

    def _result(self, future: Any) -> Any:
        failed, result = self._wait_for(future)
        if failed:
            raise result
        return result

    def _wait_for(self, future: Any) -> tuple[bool, Any]:
        """Looks once a second whether the scheduler and some workers are still there."""
        workers_last_seen = time.monotonic()
        while True:
            with self._errors(), suppress(TimeoutError):
                future.exception(timeout=1)  # waits for the task alone: a transfer that timed out would start anew
                return future.result(timeout=_TRANSFER_SECONDS)
            if self._stopped or self._client.status != "running":
                raise ClusterError("The connection to the Dask scheduler was lost before the work was done.")
            if self.count_threads() > 0:
                workers_last_seen = time.monotonic()
            elif self._wait is not None and time.monotonic() - workers_last_seen > self._wait:
                raise ClusterError(
                    f"The Dask scheduler had no workers for {self._wait:g} s. Start some, or raise --wait."
                )

    @contextmanager
    def _errors(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker as error:
            raise ClusterError("Every worker that ran one of the tasks died. Give the workers more memory.") from error
        except ImportError as error:
            raise ClusterError(f"The cluster lacks a part of this environment ({error}). Install it there.") from error
        except (CancelledError, OSError, RuntimeError) as error:
            raise ClusterError(f"The Dask scheduler was lost, or refused the work: {str(error).strip()}") from error


@contextmanager
def connected(client: Client) -> Iterator[Workers]:
    """A client that is given stays open, and waits for workers as long as it takes. One that is made here is closed."""
    if isinstance(client, str):
        client = Scheduler(client)
    if client is None:
        yield Workers()
    elif isinstance(client, Workers):
        yield client
    elif isinstance(client, Scheduler):
        own_client = _connect(client)
        try:
            with _workers_of(own_client, client.wait) as workers:
                yield workers
        finally:
            with suppress(OSError):
                own_client.close(timeout=2)
    elif hasattr(client, "submit") and hasattr(client, "nthreads"):
        with _workers_of(client, wait=None) as workers:
            yield workers
    else:
        raise InputError(f"client is {client!r}. Give a distributed.Client, a scheduler's address, or None.")


@contextmanager
def _workers_of(client: Any, wait: float | None) -> Iterator[Workers]:
    workers = Workers(client, wait)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # scattered data would die with its worker
            workers.count_threads()
            yield workers
    finally:
        workers.stop()


def _connect(scheduler: Scheduler) -> Any:
    try:
        import distributed
    except ImportError as error:
        raise MissingDependencyError("Work on a cluster needs Dask: pip install 'dask[distributed]'") from error
    if not scheduler.address.strip():  # Dask would start a cluster of its own
        raise InputError("The scheduler's address is empty. Give one such as tcp://HOST:8786.")
    timeout = max(min(scheduler.wait, _CONNECT_SECONDS), 1.0)
    try:
        return distributed.Client(scheduler.address, timeout=timeout, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise ClusterError(
            f"Cannot reach a Dask scheduler at {scheduler.address}: {str(error).rstrip('.')}."
        ) from error


def _pickled(value: Any) -> bytes:
    import cloudpickle

    try:
        return cloudpickle.dumps(value)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"The work cannot be sent to a cluster: {error}.") from error


_unpickled_function = lru_cache(maxsize=2)(pickle.loads)  # a model's set-up then happens once on each worker


def _run(function: bytes, item: bytes) -> tuple[bool, Any]:
    """Whether the work failed, and its error or result. Returning its errors tells them from the cluster's."""
    work = _unpickled_function(function)
    argument = pickle.loads(item)
    try:
        return False, work(argument)
    except Exception as error:
        return True, error
