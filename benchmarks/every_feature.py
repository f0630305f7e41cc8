"""Times every feature beside its best peer or a stated baseline, and prints one table. Run nothing else meanwhile.

    ./run python benchmarks/every_feature.py [PATTERN]

Each side of a row runs in a new process: once with its imports and compilation, once more, and once at ten times the
size. The inputs are synthetic, and nothing was tuned on them. All rows take about twelve minutes on two cores.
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

from features import bfb, commands, svm, tmva, validation
from features.row import Row
from memory import peak_megabytes

ROWS = [*svm.ROWS, *validation.ROWS, *bfb.ROWS, *tmva.ROWS, *commands.ROWS]
HEADER = "| Feature | Through | Beside | Size | First call | Again | Ten times the size | MB | MB at ten times |"


def _measure_here(row: Row, side: str) -> dict[str, list[float]]:
    seconds, megabytes = [], []
    for size in (row.size, row.size, 10 * row.size) if row.size else (0, 0):
        given = row.prepare(size)
        began = time.perf_counter()
        getattr(row, side)(given)
        seconds.append(time.perf_counter() - began)
        megabytes.append(max(peak_megabytes(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024))
    return {"seconds": seconds, "megabytes": megabytes[1:]}


def _measure(number: int, side: str) -> dict[str, list[float]]:
    subprocess.run([sys.executable, __file__, "--child", str(number), side], capture_output=True, text=True, check=True)
    return json.loads(Path("result.json").read_text())


def _rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"


def _line(number: int) -> str:
    row = ROWS[number]
    row.prepare(row.size), row.prepare(10 * row.size)  # makes the files, so that no child pays for them
    try:
        ours, peer = _measure(number, "ours"), _measure(number, "peer")
    except subprocess.CalledProcessError as error:
        return f"{row.feature}, {row.interface} failed:\n{error.stdout[-1000:]}{error.stderr[-2000:]}"
    times = [f"{_rounded(a)} s, {_rounded(b / a)}×" for a, b in zip(ours["seconds"], peer["seconds"], strict=True)]
    memory = [f"{a:.0f} ({b:.0f})" for a, b in zip(ours["megabytes"], peer["megabytes"], strict=True)]
    cells = [row.feature, row.interface, row.beside, f"{row.size:,}" if row.size else "", *[*times, ""][:3]]
    return "| " + " | ".join([*cells, *[*memory, ""][:2]]) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="", help="only rows whose 'feature, interface' matches")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        number, side = options.child
        Path("result.json").write_text(json.dumps(_measure_here(ROWS[int(number)], side)))
        return
    for setting in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # a forced kernel would slow NumPy, and so a peer
        os.environ.pop(setting, None)
    print(f"{HEADER}\n{'|---' * 9}|")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for number, row in enumerate(ROWS):
            if re.search(options.pattern, f"{row.feature}, {row.interface}"):
                print(_line(number), flush=True)


if __name__ == "__main__":
    main()
