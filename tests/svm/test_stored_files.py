"""Weight files of format 1 must keep opening, with the responses that they gave when they were written."""

from pathlib import Path

import numpy as np
import pytest

from hepmargin import svm
from tmva_jobs import read, run_factory

PROBES = np.array([[0.3, -0.2, 1.0], [-999, 0.5, 40.0], [1.5, -999, 0.1]])
RESPONSES = {
    "binary": [[0.183301719, 0.816698281], [0.546196437, 0.453803563], [0.245974131, 0.754025869]],
    # By a Factory, with VarTransform=G,D,P,N and a budget.
    "transformed": [[0.542265801, 0.457734199], [0.35269144, 0.64730856], [0.350975758, 0.649024242]],
    "multiclass": [
        [0.153960177, 0.590916833, 0.25512299],
        [0.436679504, 0.341418101, 0.221902396],
        [0.271699736, 0.483820329, 0.244479935],
    ],
    "regression": [[1.45517766, 3.119220527], [0.739223801, 39.628304725], [1.204472799, 15.037526965]],
}
READER_CALLS = {"multiclass": "EvaluateMulticlass", "regression": "EvaluateRegression"}


@pytest.mark.parametrize("task", RESPONSES)
def test_format_1(task):
    path, expected = Path(__file__).parent / "format_1" / f"{task}.weights.xml", np.array(RESPONSES[task])
    model = svm.load(path)
    np.testing.assert_allclose(
        (model.predict if task == "regression" else model.predict_proba)(PROBES), expected, atol=1e-8
    )
    in_reader = read(path, PROBES, output=READER_CALLS.get(task, "EvaluateMVA"))
    np.testing.assert_allclose(in_reader, expected[:, 1] if in_reader.ndim == 1 else expected, atol=1e-5)


def test_a_file_larger_than_tmvas_buffer():
    """TMVA parses XML through a buffer of 10 MB."""
    random = np.random.default_rng(0)
    events, labels = random.normal(size=(4000, 200)).astype(np.float32), random.integers(2, size=4000)
    weights = run_factory("", events, labels).weights()
    assert weights.stat().st_size > 12e6
    np.testing.assert_array_equal(read(weights, events[:5]), svm.load(weights).predict_proba(events[:5])[:, 1])
