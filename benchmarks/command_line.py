"""Times the commands as a user runs them, beside a plain script that loads the whole file with pandas or uproot.

python benchmarks/command_line.py start
python benchmarks/command_line.py stream --rows 1e6,1e7 --formats root,parquet,csv --commands apply,label
python benchmarks/command_line.py rates
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

BLOCK = 10**5
COUPLINGS = ["l1", "l2", "l3", "l4", "re_l5", "im_l5", "re_l6", "im_l6", "re_l7", "im_l7"]
COMMANDS = {
    "apply": "svm apply svm.weights.xml",
    "label": "bfb label 2hdm",
    "predict": "bfb predict 2hdm",
}


def measured(*command: str) -> tuple[float, float]:
    """Seconds and peak megabytes. This process stays small, since a child's peak starts from its parent's."""
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def own(*words: str) -> tuple[float, float]:
    return measured(sys.executable, __file__, *words)


def blocks(rows: int) -> Iterator[dict[str, Any]]:
    """A 64-bit id and ten doubles, uniform on a sphere. They serve as couplings and as an SVM's variables."""
    random = np.random.default_rng(0)
    for start in range(0, rows, BLOCK):
        values = random.normal(size=(10, min(BLOCK, rows - start)))
        yield {"id": 2**60 + start + np.arange(values.shape[1]), **dict(zip(COUPLINGS, values, strict=True))}


def make(path: str, rows: str) -> None:
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.parquet
    import uproot

    if path.endswith(".xml"):
        from hepmargin import svm

        table = next(blocks(int(rows)))
        del table["id"]
        svm.SVC(max_support_vectors=500).fit(
            table, table["l1"] ** 2 + table["l2"] + table["l3"] * table["l4"] > 1
        ).save(path)
    elif path.endswith(".root"):
        with uproot.recreate(path, compression=uproot.ZSTD(1)) as file:
            tree = file.mktree("t", {name: values.dtype for name, values in next(blocks(1)).items()})
            for block in blocks(int(rows)):
                tree.extend(block)
    else:
        kind = pyarrow.csv.CSVWriter if path.endswith(".csv") else pyarrow.parquet.ParquetWriter
        with kind(path, pa.table(next(blocks(1))).schema) as writer:
            for block in blocks(int(rows)):
                writer.write_table(pa.table(block))


def plain(command: str, path: str, out: str) -> None:
    """The same model, with each library's defaults for reading and writing."""
    import pandas as pd
    import uproot

    from hepmargin import bfb, svm

    ending = Path(path).suffix[1:]
    table = uproot.open(path)["t"].arrays(library="np") if ending == "root" else getattr(pd, f"read_{ending}")(path)
    if command == "apply":
        model: Any = svm.load("svm.weights.xml")
        table["score"] = model.predict_proba(table)[:, 1]
    elif command == "label":
        table["bounded"] = bfb.Oracle(bfb.potential("2hdm")).label(table).bounded
    else:
        for name, column in vars(bfb.pretrained("2hdm").predict(table)).items():
            table[name] = column
    if ending == "root":
        with uproot.recreate(out) as file:
            file.mktree("t", table)
    else:
        getattr(table, f"to_{ending}")(out, index=False)


def prepared(name: str, rows: int) -> str:
    if not Path(name).exists():
        own("make", name, str(rows))
    return name


def stream(sizes: list[int], formats: list[str], commands: list[str], plain_up_to: float) -> None:
    prepared("svm.weights.xml", 5000)
    print("| Command | Format | Rows | Seconds | MB | Plain script, seconds | MB |")
    for command in commands:
        for ending in formats:
            for rows in sizes:
                path, out = prepared(f"{rows}.{ending}", rows), f"out.{ending}"
                found = [measured("hepmargin", *COMMANDS[command].split(), path, "--out", out)]
                Path(out).unlink()
                if rows <= plain_up_to:
                    found.append(own("plain", command, path, out))
                    Path(out).unlink()
                cells = " | ".join(f"{seconds:.1f} | {megabytes:.0f}" for seconds, megabytes in found)
                print(f"| {command} | {ending} | {rows:,} | {cells} |", flush=True)


def start() -> None:
    path = prepared("1000.csv", 1000)
    prepared("svm.weights.xml", 5000)
    for words in [
        "--help",
        "svm train --help",
        f"svm train {path} --label l1+l2>0 --signal 1 --variables l1,l3,l4 --out model",
        *(f"{command} {path} --out out.csv" for command in COMMANDS.values()),
        f"bfb label 2hdm {path} --out out.csv --report out.html",
        f"bfb certify 2hdm {path} --out out.csv",
    ]:
        print(f"| {words} | {min(measured('hepmargin', *words.split())[0] for _ in range(3)):.2f} s |", flush=True)


def rates() -> None:
    """Points per second on one core, without start-up, for sizing a cluster."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    from hepmargin import bfb, io

    random = np.random.default_rng(0)
    for name in "2hdm", "3hdm-z2z2":
        potential = bfb.potential(name)
        sphere = random.normal(size=(500_000, len(potential.couplings)))
        bounded = sphere[bfb.Oracle(potential).label(sphere).bounded]
        cases: list[tuple[str, Any, Any]] = [
            ("label, uniform points", bfb.label_files, sphere),
            ("label, bounded points", bfb.label_files, np.resize(bounded, (30_000, sphere.shape[1]))),
            ("predict", bfb.predict_files, sphere[:200_000]),
            ("certify, unbounded points", bfb.certify_files, -np.abs(sphere[:10_000])),
            ("certify, bounded points", bfb.certify_files, bounded[:30]),
        ]
        for kind, function, points in cases:
            seconds = []
            for part in points[:2], points[:2], points:
                io.write("points.root", part, names=potential.couplings)
                seconds.append(function(name, "points.root", "out.root").seconds)
            print(f"| {name} | {kind} | {len(points) / (seconds[2] - seconds[1]):,.0f} |", flush=True)


def main() -> None:
    if sys.argv[1:2] == ["make"]:
        return make(*sys.argv[2:])
    if sys.argv[1:2] == ["plain"]:
        return plain(*sys.argv[2:])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["start", "stream", "rates"])
    parser.add_argument("--rows", default="1e6,1e7")
    parser.add_argument("--formats", default="root,parquet,csv")
    parser.add_argument("--commands", default="apply,label")
    parser.add_argument("--plain-up-to", type=float, default=1e6, help="the most rows to give the plain script")
    parser.add_argument("--folder", help="keeps the inputs for another run; 10⁷ rows take 4 GB in the three formats")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(options.folder or scratch)
        if options.what == "stream":
            sizes = [int(float(rows)) for rows in options.rows.split(",")]
            stream(sizes, options.formats.split(","), options.commands.split(","), options.plain_up_to)
        elif options.what == "start":
            start()
        else:
            rates()


if __name__ == "__main__":
    main()
