"""The oracle beside the paper's restarts on the same points, the time of proofs, and how the cost grows.

./run python benchmarks/bfb_oracle.py label|certify|growth [POTENTIAL...]
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import jax
import numpy as np

from bfb_scores import PAPERS_POTENTIALS
from hepmargin import bfb
from hepmargin.bfb.arrays import Floats, unit
from hepmargin.bfb.oracles import search
from hepmargin.bfb.oracles.cone import cone_axis
from hepmargin.bfb.potentials.symmetry import unfixed_fields
from hepmargin.bfb.proofs import prover
from hepmargin.bfb.sampling import near_boundary, sphere

PAPERS_RESTARTS = {"precustodial": 250}  # and 100 for the others
GROWING = ("3-singlets", "6-singlets", "9-singlets", "2hdm", "3hdm-z2z2", "precustodial", "3hdm", "4hdm")


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    began = time.perf_counter()
    result = work()
    return result, time.perf_counter() - began


def from_cold[T](work: Callable[[], T]) -> tuple[T, float]:
    """With nothing compiled or built before."""
    search._descents.cache_clear()
    prover._oracle.cache_clear()
    jax.clear_caches()
    return timed(work)


def samples(potential: bfb.Potential) -> tuple[Floats, Floats]:
    """A million uniform points, and ten thousand near the boundary."""
    oracle = bfb.Oracle(potential, seed=1)
    uniform = sphere(10**6, len(potential.couplings), np.random.default_rng(0))
    return uniform, unit(near_boundary(lambda x: oracle.label(x).bounded, uniform[:100_000], 10_000, steps=6))


def microseconds_per_point(label: Callable[[Floats], object], points: Floats) -> float:
    _, seconds = timed(partial(label, points))
    return 1e6 * seconds / len(points)


def label(potential: bfb.Potential) -> None:
    uniform, near = samples(potential)
    restarts = bfb.RestartOracle(potential, PAPERS_RESTARTS.get(potential.name, 100))
    _, start_seconds = from_cold(lambda: bfb.Oracle(potential).label(near[:100]))
    oracle = bfb.Oracle(potential)
    oracle.label(uniform[-100_000:])  # neither side's start is counted
    restarts.label(near[-2:])
    print(f"{potential.name}: the oracle starts in {start_seconds:.1f} s; the paper has {restarts.n_iter} restarts")
    for name, points in ("uniform", uniform[:100_000]), ("near the boundary", near[:2000]):
        ours = microseconds_per_point(oracle.label, points)
        peer = microseconds_per_point(restarts.label, points)
        print(f"  {name}, µs per point: Oracle {ours:.2f}, RestartOracle {peer:.0f}, {peer / ours:.0f} times as long")


def certify(potential: bfb.Potential) -> None:
    _, near = samples(potential)
    proofs, seconds = from_cold(lambda: bfb.certify(potential, near))
    margins = bfb.Oracle(potential, seed=2).minimise(near).margin
    wrong = (proofs.status == np.where(margins > 0, "unbounded", "bounded")).sum()
    undecided = (proofs.status == "undecided").sum()
    counts = {f"degree {degree}": len(squares.factors) for degree, squares in proofs.squares.items()}
    print(f"{potential.name}: {undecided} undecided and {wrong} wrong of {len(near)}")
    print(f"  sums of squares {counts}, combinations {len(proofs.combinations)}")
    print(f"  {1e3 * seconds / len(near):.2f} ms per point")


def growth(potential: bfb.Potential) -> None:
    uniform = sphere(200_000, len(potential.couplings), np.random.default_rng(0))
    axis = cone_axis(bfb.Oracle(potential))
    inside = unit(axis + 0.02 * uniform[:2000])
    _, start_seconds = from_cold(lambda: bfb.Oracle(potential).label(axis))
    oracle = bfb.Oracle(potential)
    screened = microseconds_per_point(oracle.label, uniform)
    searched = microseconds_per_point(oracle.label, inside)
    bfb.certify(potential, axis)
    proved = microseconds_per_point(partial(bfb.certify, potential), inside[:100]) / 1000
    unfixed = len(unfixed_fields(potential.quartic))
    print(
        f"{potential.name}: {potential.n_fields} fields, {unfixed} unfixed, {len(potential.couplings)} couplings; "
        f"start {start_seconds:.1f} s, uniform {screened:.2f} µs, bounded {searched:.0f} µs, proof {proved:.1f} ms"
    )


def main() -> None:
    studies = {"label": label, "certify": certify, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=studies)
    parser.add_argument("potentials", nargs="*")
    options = parser.parse_args()
    for name in options.potentials or (GROWING if options.what == "growth" else PAPERS_POTENTIALS):
        studies[options.what](bfb.potential(name))


if __name__ == "__main__":
    main()
