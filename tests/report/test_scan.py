import json

import numpy as np
import pytest

from hepmargin import bfb
from hepmargin.report.scan import write_scan_report
from hepmargin.report.scan_summary import PointSample, ScanSummary


def test_thinned_points_do_not_bias_the_planes(tmp_path):
    """One point in 100 is bounded, wherever it lies, and the far tails hold only a few of the thinned ones."""
    points = np.random.default_rng(0).normal(size=(1_000_000, 3))
    samples = {"bounded": PointSample.of(points[:10_000]), "unbounded": PointSample.of(points[10_000:])}
    summary = ScanSummary({outcome: sample.count for outcome, sample in samples.items()}, samples, [])
    write_scan_report(bfb.potential("2-singlets"), "chance", [], summary, tmp_path / "scan.html")
    shares = np.array([plane["share"] for plane in json.loads((tmp_path / "scan.json").read_text())["planes"]], float)
    assert np.nanmedian(shares) == pytest.approx(0.01, rel=0.1)
    assert np.nanmax(shares) < 0.05
