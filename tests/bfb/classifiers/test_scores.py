import pytest

from hepmargin import bfb
from hepmargin.errors import InputError


def test_the_f1_score_takes_any_labels_and_refuses_others():
    assert bfb.f1_score([1, 0, 1, 1], [True, True, False, True]) == 2 / 3
    for labels, message in (([[1], [0]], "shape"), ([1, -1], "row 1 has -1")):
        with pytest.raises(InputError, match=message):
            bfb.f1_score([1, 0], labels)
