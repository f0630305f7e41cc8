"""The report on a scan of couplings: how many points are bounded from below, and where they lie."""

import math
from collections.abc import Iterator, Sequence
from html import escape
from itertools import combinations
from pathlib import Path

import numpy as np

import hepmargin
from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.io.names import listed
from hepmargin.plots import scan as plots
from hepmargin.report.bins import bin_edges
from hepmargin.report.document import FULL_WIDTH, image, inputs_image, table, with_error, write_page
from hepmargin.report.scan_summary import SAMPLE_SIZE, PointSample, ScanSummary
from hepmargin.runtime.files import PathName
from hepmargin.runtime.json_types import Json

FORMAT_VERSION = 1

_OUTCOMES = ("bounded", "unbounded")
_MAX_DRAWN_COUPLINGS = 60
_PAIRED_COUPLINGS = 4
_MIN_SAMPLED_IN_CELL = 10
_MAX_BINS_IN_PLANE = 19


def write_scan_report(
    potential: Potential, method: str, inputs: Sequence[Path], summary: ScanSummary, path: PathName
) -> None:
    total = sum(summary.counts.values())
    couplings = [_coupling(name, column, summary) for column, name in enumerate(potential.couplings)]
    content = {
        "format": "hepmargin-scan-report",
        "format_version": FORMAT_VERSION,
        "hepmargin": hepmargin.__version__,
        "title": f"Boundedness of a scan of {potential.name}",
        "potential": potential.name,
        "method": method,
        "inputs": [str(input_path) for input_path in inputs],
        "points": total,
        "counts": summary.counts,
        "bounded_share": _binomial_share(summary.counts["bounded"], total),
        "couplings": couplings,
        "planes": _planes(couplings, summary),
    }
    write_page(content, _body(content), path)


def _binomial_share(count: int, total: int) -> Json:
    if total == 0:
        return {"value": None, "error": None}
    share = count / total
    return {"value": share, "error": math.sqrt(share * (1 - share) / total)}


def _coupling(name: str, column: int, summary: ScanSummary) -> Json:
    """Its range and its shape, for each outcome that occurred."""
    samples = {outcome: points for outcome, points in summary.samples.items() if points.count}
    values = {outcome: points.sample[:, column].astype(np.float64) for outcome, points in samples.items()}
    edges = bin_edges(np.concatenate([np.empty(0), *values.values()]))
    shapes = {}
    for outcome, of_outcome in values.items():
        counts, _ = np.histogram(of_outcome.clip(edges[0], edges[-1]), edges)
        shapes[outcome] = {"fraction": (counts / len(of_outcome)).tolist()}
    ranges = {outcome: [points.low[column], points.high[column]] for outcome, points in samples.items()}
    return {"name": name, "ranges": ranges, "edges": edges.tolist(), "shapes": shapes, "missing": 0}


def _planes(couplings: Sequence[Json], summary: ScanSummary) -> list[Json]:
    """The bounded share over each pair of the couplings whose shapes differ most between bounded and unbounded."""
    if any(points.count == 0 for points in summary.samples.values()):
        return []
    varied = [column for column, coupling in enumerate(couplings) if np.ptp(list(coupling["ranges"].values())) > 0]
    varied.sort(key=lambda column: _kolmogorov_distance(couplings[column]["shapes"]))
    chosen = sorted(varied[-_PAIRED_COUPLINGS:])
    return [_plane(pair, couplings, summary) for pair in combinations(chosen, 2)]


def _kolmogorov_distance(shapes: Json) -> float:
    bounded = np.cumsum(shapes["bounded"]["fraction"])
    unbounded = np.cumsum(shapes["unbounded"]["fraction"])
    return float(np.abs(bounded - unbounded).max())


def _plane(columns: tuple[int, int], couplings: Sequence[Json], summary: ScanSummary) -> Json:
    edges = [_coarser(couplings[column]["edges"]) for column in columns]

    def estimated_counts(points: PointSample) -> Floats:
        sampled, _ = np.histogramdd(points.sample[:, columns], edges)
        return sampled * points.count / len(points.sample)

    bounded = estimated_counts(summary.samples["bounded"])
    total = bounded + estimated_counts(summary.samples["unbounded"])
    share = (bounded / np.maximum(total, 1)).round(4).astype(object)
    # Where one point of a sample stands for many, a cell that holds few would seem to lack that kind altogether.
    unsampled_per_point = max(points.count / len(points.sample) - 1 for points in summary.samples.values())
    share[total <= _MIN_SAMPLED_IN_CELL * unsampled_per_point] = None
    return {"names": [couplings[column]["name"] for column in columns], "edges": edges, "share": share.tolist()}


def _coarser(edges: list[float]) -> list[float]:
    """Merges the bins in pairs, if there are many and none would be left over."""
    bins = len(edges) - 1
    return edges[::2] if bins > _MAX_BINS_IN_PLANE and bins % 2 == 0 else edges


def _body(content: Json) -> Iterator[str]:
    counts = content["counts"]
    yield (
        f'<p class="verdict open"><b>{counts["bounded"]:,} of {content["points"]:,} points are bounded from below:</b>'
        f"a share of {with_error(content['bounded_share'])}, by {escape(content['method'])}.</p>"
    )
    yield f'<p class="aside">Read from {escape(listed(content["inputs"]))}. The error is binomial.</p>'
    yield table(["Outcome", "Points"], [[outcome, f"{count:,}"] for outcome, count in counts.items()])
    if content["planes"]:
        yield "<h2>Where the points are bounded</h2>"
        caption = "The bounded share of the points, over the couplings that matter most. Grey cells have too few."
        rows = math.ceil(len(content["planes"]) / plots.COLUMNS)
        yield image(plots.planes, content["planes"], caption, (FULL_WIDTH, 3.8 * rows))
    yield "<h2>Couplings</h2>"
    yield table(["Coupling", "Bounded points", "Unbounded points"], map(_row_of_ranges, content["couplings"]))
    if any(counts[outcome] for outcome in _OUTCOMES):
        caption = f"Shapes, from up to {SAMPLE_SIZE:,} points of each kind. The outer bins hold all values beyond them."
        yield inputs_image(content["couplings"][:_MAX_DRAWN_COUPLINGS], caption)


def _row_of_ranges(coupling: Json) -> list[str]:
    row = [coupling["name"]]
    for outcome in _OUTCOMES:
        if outcome in coupling["ranges"]:
            low, high = coupling["ranges"][outcome]
            row.append(f"{low:.4g} to {high:.4g}")
        else:
            row.append("–")
    return row
