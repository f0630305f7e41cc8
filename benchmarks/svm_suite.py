"""Times the SVM beside its peers, and writes the results as JSON and as a plot. Run nothing else meanwhile.

    ./run python benchmarks/svm_suite.py [PART...] [--out benchmarks/results]

All parts take about a quarter of an hour on two cores. They need the samples in shared/data/events beside the checkout.
"""

import argparse
import json
import os
import statistics
from pathlib import Path
from typing import Any

# A kernel forced on OpenBLAS would slow NumPy, and with it a peer.
for _setting in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(_setting, None)

import svm_in_tmva  # noqa: E402
import svm_scaling  # noqa: E402
import svm_training  # noqa: E402
from hepmargin.plots.style import figure  # noqa: E402
from hepmargin.runtime.files import atomic_write  # noqa: E402

PARTS = {
    "tuning": svm_training.tuning,
    "held-out": svm_training.held_out,
    "double": svm_training.double,
    "libsvm": svm_training.libsvm,
    "tmva": svm_in_tmva.tmva,
    "growth": svm_scaling.growth,
    "threads": svm_scaling.threads,
    "simd": svm_scaling.instruction_sets,
    "budget": svm_scaling.budget,
}


def plot(results: dict[str, list[dict[str, Any]]], path: Path) -> None:
    with figure(path, (9, 1.5 + 0.3 * sum(map(len, results.values())))) as drawn:
        axes = drawn.add_subplot(xscale="log", xlabel="Times faster than the peer")
        for part, rows in results.items():
            axes.barh([f"{part}: {row['case']}" for row in rows], [row["ratio"] - 1 for row in rows], left=1)
        axes.invert_yaxis()
        axes.tick_params(axis="y", which="both", length=0, labelsize=9)


def print_row(row: dict[str, Any]) -> None:
    figures = [f"{key} {value:.4g}" if isinstance(value, float) else f"{key} {value}" for key, value in row.items()]
    print("  " + ", ".join(figures).removeprefix("case "), flush=True)


def print_means(rows: list[dict[str, Any]]) -> None:
    for key in "ratio", "prediction_ratio":
        ratios = [row[key] for row in rows]
        print(f"  {key}: geometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", choices=list(PARTS), help="default: all")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "results")
    arguments = parser.parse_args()
    results: dict[str, list[dict[str, Any]]] = {}
    for part in arguments.parts or PARTS:
        print(f"\n{part}")
        results[part] = []
        for row in PARTS[part]():
            results[part].append(row)
            print_row(row)
        if "prediction_ratio" in results[part][0]:
            print_means(results[part])
    with atomic_write(arguments.out / "svm.json") as scratch:
        scratch.write_text(json.dumps(results, indent=1), encoding="utf-8")
    compared = {part: rows for part, rows in results.items() if all("ratio" in row for row in rows)}
    if compared:
        plot(compared, arguments.out / "svm.png")


if __name__ == "__main__":
    main()
