"""The oracle beside the paper's restarts, proofs beside one plain program per point, and how the cost grows.

./run python benchmarks/bfb_oracle.py label|certify|growth [POTENTIAL...]
"""

import argparse
import time
from collections.abc import Callable

import jax
import numpy as np

from bfb_scores import PAPERS_POTENTIALS
from hepmargin import bfb
from hepmargin.bfb.arrays import Floats, unit
from hepmargin.bfb.oracles import search
from hepmargin.bfb.oracles.cone import cone_axis
from hepmargin.bfb.potentials.symmetry import unfixed_fields
from hepmargin.bfb.proofs import prover
from hepmargin.bfb.proofs.program import Program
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
    oracle, uniform = bfb.Oracle(potential, seed=1), sphere(10**6, len(potential.couplings), np.random.default_rng(0))
    return uniform, unit(near_boundary(lambda x: oracle.label(x).bounded, uniform[:100_000], 10_000, steps=6))


def label(potential: bfb.Potential) -> None:
    uniform, near = samples(potential)
    labels, uniform_seconds = from_cold(lambda: bfb.Oracle(potential).label(uniform))
    _, near_seconds = from_cold(lambda: bfb.Oracle(potential).label(near))
    oracle = bfb.Oracle(potential)
    _, warm_seconds = timed(lambda: oracle.label(near))
    restarts, bounded = bfb.RestartOracle(potential, PAPERS_RESTARTS.get(potential.name, 100)), uniform[labels.bounded]
    restarts.label(uniform[~labels.bounded][:1])  # its compilation is not counted
    baseline = timed(lambda: restarts.label(bounded[:512]))[1] / 512
    print(f"{potential.name}: RestartOracle, {restarts.n_iter} restarts, {1e3 * baseline:.2f} ms per bounded point")
    for what, seconds in (
        ("uniform, from cold", uniform_seconds / len(uniform)),
        ("near the boundary, from cold", near_seconds / len(near)),
        ("near the boundary, once built", warm_seconds / len(near)),
    ):
        print(f"  Oracle, {what}: {1e6 * seconds:.2f} µs per point, {baseline / seconds:.0f} times faster")


def plain_program(potential: bfb.Potential) -> Program:
    """A sum of squares with the gauge fixed, and no use of any other symmetry."""
    quartic = potential.quartic.restricted(unfixed_fields(potential.quartic))
    return Program(quartic, 2, [np.eye(quartic.n_fields * (quartic.n_fields + 1) // 2)[None]])


def certify(potential: bfb.Potential) -> None:
    near = samples(potential)[1]
    proofs, seconds = from_cold(lambda: bfb.certify(potential, near))
    status, margins = proofs.status, bfb.Oracle(potential, seed=2).minimise(near).margin
    wrong = (status == np.where(margins > 0, "unbounded", "bounded")).sum()
    plain = plain_program(potential)
    baseline = timed(lambda: [plain.solve(point) for point in near[margins > 0][:10]])[1] / 10
    counts = {f"degree {degree}": len(squares.factors) for degree, squares in proofs.squares.items()}
    print(f"{potential.name}: {(status == 'undecided').sum()} undecided and {wrong} wrong of {len(near)}")
    print(f"  sums of squares {counts}, combinations {len(proofs.combinations)}")
    print(
        f"  {1e3 * seconds / len(near):.2f} ms per point; one plain gauge-fixed program {1e3 * baseline:.0f} ms, "
        f"{baseline * len(near) / seconds:.0f} times as long"
    )


def growth(potential: bfb.Potential) -> None:
    uniform = sphere(200_000, len(potential.couplings), np.random.default_rng(0))
    axis = cone_axis(bfb.Oracle(potential))
    inside = unit(axis + 0.02 * uniform[:2000])
    _, first = from_cold(lambda: bfb.Oracle(potential).label(axis))
    oracle = bfb.Oracle(potential)
    screened, searched = (1e6 * timed(lambda x=x: oracle.label(x))[1] / len(x) for x in (uniform, inside))  # type: ignore[misc]
    bfb.certify(potential, axis)
    proved = 1e3 * timed(lambda: bfb.certify(potential, inside[:100]))[1] / 100
    sizes = (potential.n_fields, len(unfixed_fields(potential.quartic)), len(potential.couplings))
    print(
        f"{potential.name}: {sizes[0]} fields, {sizes[1]} unfixed, {sizes[2]} couplings; start {first:.1f} s, "
        f"uniform {screened:.2f} µs, bounded {searched:.0f} µs, proof {proved:.1f} ms"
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
