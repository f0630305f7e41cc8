"""Times every feature, beside a peer where one does the same job, and prints one table. Run nothing else meanwhile.

    ./run python benchmarks/every_feature.py [PATTERN]

Each side of a row runs in a new process: once with its imports and compilation, once more, and once at ten times the
size. The inputs are synthetic, and nothing was tuned on them. All rows take a quarter of an hour on two cores.
"""

import argparse
import contextlib
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from features import bfb, commands, svm, tmva, validation
from features.row import Row, Work
from memory import peak_megabytes

ROWS = [*svm.ROWS, *validation.ROWS, *bfb.ROWS, *tmva.ROWS, *commands.ROWS]
HEADER = ["Feature", "Through", "Peer", "Size", "First call", "Again", "Ten times the size", "MB", "MB at ten times"]


class Measurement(NamedTuple):
    seconds: list[float]  # of the first call, the second, and the one at ten times the size
    megabytes: list[float]  # after the second and the third


def _measure_here(row: Row, work: Work) -> Measurement:
    sizes = [row.size, row.size, 10 * row.size] if row.size else [0, 0]
    seconds, megabytes = [], []
    for size in sizes:
        given = row.prepare(size)
        began = time.perf_counter()
        work(given)
        seconds.append(time.perf_counter() - began)
        megabytes.append(max(peak_megabytes(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024))
    return Measurement(seconds, megabytes[1:])


def _measure_in_child(number: int, side: str) -> Measurement:
    subprocess.run([sys.executable, __file__, "--child", str(number), side], capture_output=True, text=True, check=True)
    return Measurement(*json.loads(Path("result.json").read_text()))


def _two_digits(number: float) -> str:
    rounded = float(f"{number:.2g}")
    return f"{rounded:,g}"


def _table_line(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def _measure_row(number: int) -> str:
    row = ROWS[number]
    for size in row.size, 10 * row.size:
        row.prepare(size)  # makes the files, so that no child pays for them
    ours = _measure_in_child(number, "ours")
    times = [f"{_two_digits(seconds)} s" for seconds in ours.seconds]
    memory = [f"{megabytes:.0f}" for megabytes in ours.megabytes]
    if row.peer:
        peer = _measure_in_child(number, "peer")
        for index, seconds in enumerate(peer.seconds):
            times[index] += f", {_two_digits(seconds / ours.seconds[index])}×"
        for index, megabytes in enumerate(peer.megabytes):
            memory[index] += f" ({megabytes:.0f})"
    if not row.size:
        times.append("")
        memory.append("")
    peer_name = row.peer.name if row.peer else ""
    return _table_line([row.feature, row.interface, peer_name, f"{row.size:,}" if row.size else "", *times, *memory])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="", help="only rows whose 'feature, interface' matches")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        number, side = options.child
        row = ROWS[int(number)]
        work = row.peer.work if row.peer and side == "peer" else row.work
        Path("result.json").write_text(json.dumps(_measure_here(row, work)))
        return

    for setting in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # a forced kernel would slow NumPy, and so a peer
        os.environ.pop(setting, None)
    print(_table_line(HEADER))
    print("|---" * len(HEADER) + "|")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for number, row in enumerate(ROWS):
            name = f"{row.feature}, {row.interface}"
            if re.search(options.pattern, name):
                try:
                    print(_measure_row(number), flush=True)
                except subprocess.CalledProcessError as error:
                    print(f"{name} failed:\n{error.stdout[-1000:]}{error.stderr[-2000:]}", flush=True)


if __name__ == "__main__":
    main()
