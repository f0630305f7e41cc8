"""The report on a scan of couplings: how many points are bounded from below, and where they lie."""

import math
from collections.abc import Iterator, Sequence
from html import escape
from itertools import combinations
from pathlib import Path

import numpy as np

import hepmargin
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.io.names import listed
from hepmargin.plots import scan as plots
from hepmargin.report.bins import bin_edges
from hepmargin.report.document import image, inputs_image, measured, table, write_page
from hepmargin.report.scan_summary import SAMPLE, Census
from hepmargin.runtime.files import PathName
from hepmargin.runtime.json_types import Json

FORMAT_VERSION = 1

_DRAWN_COUPLINGS = 60
_PAIRED_COUPLINGS = 4
_LEAST_SAMPLED = 10


def write(potential: Potential, method: str, inputs: Sequence[Path], census: Census, path: PathName) -> None:
    total = sum(census.counts.values())
    share = census.counts["bounded"] / total if total else None
    couplings = [_coupling(name, k, census) for k, name in enumerate(potential.couplings)]
    content = {
        "format": "hepmargin-scan-report",
        "format_version": FORMAT_VERSION,
        "hepmargin": hepmargin.__version__,
        "title": f"Boundedness of a scan of {potential.name}",
        "potential": potential.name,
        "method": method,
        "inputs": [str(one) for one in inputs],
        "points": total,
        "counts": census.counts,
        "bounded_share": {"value": share, "error": share and math.sqrt(share * (1 - share) / total)},
        "couplings": couplings,
        "planes": _planes(couplings, census),
    }
    write_page(content, _body(content), path)


def _coupling(name: str, column: int, census: Census) -> Json:
    groups = {outcome: group for outcome, group in census.groups.items() if group.count}
    samples = {outcome: group.sample[:, column].astype(np.float64) for outcome, group in groups.items()}
    edges = bin_edges(np.concatenate([[], *samples.values()]))
    return {
        "name": name,
        "ranges": {outcome: [group.low[column], group.high[column]] for outcome, group in groups.items()},
        "edges": edges.tolist(),
        "shapes": {
            outcome: {"fraction": (np.histogram(values.clip(*edges[[0, -1]]), edges)[0] / len(values)).tolist()}
            for outcome, values in samples.items()
        },
        "missing": 0,
    }


def _planes(couplings: Sequence[Json], census: Census) -> list[Json]:
    """The bounded share over each pair of the couplings whose shapes differ most between bounded and unbounded."""

    def difference(column: int) -> float:
        bounded, unbounded = (np.cumsum(shape["fraction"]) for shape in couplings[column]["shapes"].values())
        return float(np.abs(bounded - unbounded).max())

    if not all(group.count for group in census.groups.values()):
        return []
    varied = [k for k, one in enumerate(couplings) if np.ptp(list(one["ranges"].values())) > 0]
    # Where one point of a sample stands for many, a cell that holds few would seem to lack that kind altogether.
    least = _LEAST_SAMPLED * max(group.count / len(group.sample) - 1 for group in census.groups.values())
    planes = []
    for pair in combinations(sorted(sorted(varied, key=difference)[-_PAIRED_COUPLINGS:]), 2):
        edges = [np.array(couplings[k]["edges"]) for k in pair]
        edges = [one[::2] if len(one) % 2 and len(one) > 20 else one for one in edges]
        bounded, unbounded = (
            np.histogramdd(group.sample[:, pair], edges)[0] * group.count / len(group.sample)
            for group in census.groups.values()
        )
        total = bounded + unbounded
        share = (bounded / np.maximum(total, 1)).round(4).astype(object)
        share[total <= least] = None
        names = [couplings[k]["name"] for k in pair]
        planes.append({"names": names, "edges": [one.tolist() for one in edges], "share": share.tolist()})
    return planes


def _body(content: Json) -> Iterator[str]:
    def span(ends: Sequence[float] | None) -> str:
        return f"{ends[0]:.4g} to {ends[1]:.4g}" if ends else "–"

    total, counts = content["points"], content["counts"]
    yield (
        f'<p class="verdict open"><b>{counts["bounded"]:,} of {total:,} points are bounded from below:</b>'
        f"a share of {measured(content['bounded_share'])}, by {escape(content['method'])}.</p>"
    )
    yield f'<p class="aside">Read from {escape(listed(content["inputs"]))}. The error is binomial.</p>'
    yield table(["Outcome", "Points"], ([name, f"{count:,}"] for name, count in counts.items()))
    if content["planes"]:
        yield "<h2>Where the points are bounded</h2>"
        caption = "The bounded share of the points, over the couplings that matter most. Grey cells have too few."
        yield image(plots.planes, content["planes"], caption, (12.8, 3.8 * -(-len(content["planes"]) // plots.COLUMNS)))
    yield "<h2>Couplings</h2>"
    outcomes = ("bounded", "unbounded")
    rows = ([one["name"], *(span(one["ranges"].get(name)) for name in outcomes)] for one in content["couplings"])
    yield table(["Coupling", "Bounded points", "Unbounded points"], rows)
    if any(counts[name] for name in outcomes):
        caption = f"Shapes, from up to {SAMPLE:,} points of each kind. The outer bins hold all values beyond them."
        yield inputs_image(content["couplings"][:_DRAWN_COUPLINGS], caption)
