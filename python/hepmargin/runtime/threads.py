"""Work on several cores of one machine, with results in order and in bounded memory."""

import math
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path

CONTROL_GROUPS = Path("/sys/fs/cgroup")


def allowed_cores() -> int:
    """The cores of the process's CPU affinity, capped by its container's CPU quota and by OMP_NUM_THREADS."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if quota := _cores_of_quota(CONTROL_GROUPS):
        cores = min(cores, quota)
    limit = os.environ.get("OMP_NUM_THREADS", "")
    if limit.isdecimal() and int(limit) > 0:
        return min(cores, int(limit))
    return cores


@cache
def _cores_of_quota(control_groups: Path) -> int | None:
    """Version 2 has "quota period" or "max period" in one file. Version 1 has two files, and −1 for no quota."""
    try:
        if (control_groups / "cpu.max").exists():
            quota, period = (control_groups / "cpu.max").read_text().split()
        else:
            quota = (control_groups / "cpu/cpu.cfs_quota_us").read_text().strip()
            period = (control_groups / "cpu/cpu.cfs_period_us").read_text().strip()
    except OSError:
        return None
    if not quota.isdecimal():
        return None
    return math.ceil(int(quota) / int(period))


def ordered_map[A, B](function: Callable[[A], B], items: Iterable[A], threads: int) -> Generator[B]:
    """`map` on threads. It takes only one more item than there are threads before it gives a result."""
    if threads == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[B]] = deque()
    try:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
