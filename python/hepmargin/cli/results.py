"""Prints a command's result, for people or for programs."""

import json
from typing import Any

from hepmargin.runtime.json_types import to_json


def show(result: Any, as_json: bool, text: str | None = None) -> None:
    """For people it prints `text`, or else the result itself."""
    if as_json:
        print(json.dumps(to_json(result)))
    else:
        print(text or result)
