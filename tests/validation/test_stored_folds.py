"""Stored k-fold models must keep opening, with the responses that a Reader gave when they were written."""

import pickle

import numpy as np
import pytest

from hepmargin import svm
from samples import CHECKOUT
from tmva_jobs import read, run_standalone

# The first two events, and the last two ids, were in the sample.
PROBES = np.array([[0.25, -0.25], [1.5, 0.75], [0.3, -0.2], [1.1, 0.4]])
IDS = np.array([7, 8, 100, 103], np.uint64)
BY_IDS = [0.496735481, 0.505599033, 0.496867813, 0.503027459]


@pytest.mark.parametrize(
    ("name", "ids", "expected"),
    [
        # With EventId and VarTransform=N. Format 1 averages the folds for a new event, and needs no id.
        ("validation/format_1/average_svm", None, [0.496735481, 0.502643325, 0.496625258, 0.501575145]),
        ("validation/format_1/average_svm", IDS, [0.496407998, 0.504121179, 0.496867813, 0.503027459]),
        # With Repeats=2 and NewEvents=Fold.
        ("validation/format_1/fold_svm", None, [0.49848917, 0.501626832, 0.379948955, 0.42737793]),
        ("validation/format_2/ids_svm", IDS, BY_IDS),
        ("svm/format_2/folds_by_ids", IDS, BY_IDS),
        ("svm/format_2/folds_by_variables", None, [0.497920669, 0.501545651, 0.498342653, 0.503638885]),
    ],
)
def test_stored_folds(name, ids, expected):
    path = CHECKOUT / "tests" / f"{name}.weights.xml"
    np.testing.assert_allclose(read(path, PROBES, ["a", "b"], ids=ids), expected, atol=1e-9)
    model = pickle.loads(pickle.dumps(svm.load(path)))
    np.testing.assert_allclose(model.predict_proba(PROBES, ids)[:, 1], expected, atol=1e-7)
    model.save_class("svm.class.C", "svm")
    call = "GetMvaValue(event)" if ids is None else "GetMvaValue(event, id)"
    np.testing.assert_allclose(run_standalone("svm.class.C", PROBES, ["a", "b"], call, ids=ids), expected, atol=1e-7)
