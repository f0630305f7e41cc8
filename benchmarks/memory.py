"""The memory that this process has needed."""

from pathlib import Path


def peak_megabytes() -> float:
    """`getrusage` would start from the peak of the process that started this one."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if "VmHWM" in line) / 1024
