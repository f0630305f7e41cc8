"""The real samples in the folder `shared/data` beside the checkout. A test that needs one skips without it."""

from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]


def shared_file(name):
    path = CHECKOUT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the sample {name} is not in ../shared/data")
    return path
