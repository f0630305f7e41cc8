"""A model computes its variables from a table of the raw columns."""

from pathlib import Path

import awkward as ak
import numpy as np
import pytest

from hepmargin import io, svm
from hepmargin.errors import InputError
from samples import two_clouds


def test_a_loaded_model_computes_its_variables():
    values, labels = two_clouds(600, 3)
    has_jet = np.arange(600) % 4 > 0
    jets = ak.unflatten(values[has_jet, 2], has_jet.astype(int))
    io.write("events.root", mass=values[:, 0], pt=np.exp(values[:, 1]), jet_pt=jets)
    by_hand = np.column_stack([values[:, 0], np.log(np.exp(values[:, 1])), np.where(has_jet, values[:, 2], np.nan)])
    fitted = svm.SVC().fit(by_hand, labels)
    fitted.save("svm.weights.xml", ["mass", "log(pt)", "jet_pt[0]"])

    loaded, table = svm.load("svm.weights.xml"), io.read("events.root")
    np.testing.assert_array_equal(loaded.predict_proba(table), fitted.predict_proba(by_hand))
    del table["pt"]
    with pytest.raises(InputError, match="no column pt, which the model needs"):
        loaded.predict_proba(table)


@pytest.mark.parametrize(("release", "root_of_minus_one"), [("6.40.00", 1), ("6.42.00", np.nan)])
def test_the_root_of_a_negative_number_is_that_of_the_root_that_trained(release, root_of_minus_one):
    """By the release notes of ROOT 6.42."""
    values, labels = two_clouds(300, 2)
    values[::9, 0] = np.nan
    fitted = svm.SVC().fit(values, labels)
    fitted.save("svm.xml", ["sqrt(x)", "y"])
    text = Path("svm.xml").read_text().replace('value="hepmargin"', 'value="a Factory"')
    Path("svm.xml").write_text(text.replace("6.32/00", release))
    found = svm.load("svm.xml").predict_proba({"x": np.array([-1.0]), "y": np.array([0.0])})
    np.testing.assert_array_equal(found, fitted.predict_proba([[root_of_minus_one, 0]]))
