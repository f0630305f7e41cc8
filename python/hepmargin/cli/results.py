"""Prints a command's result, for people or for programs."""

import json
from typing import Any

from hepmargin.runtime.json_types import plain


def show(result: Any, as_json: bool, text: str | None = None) -> None:
    print(json.dumps(plain(result)) if as_json else text or str(result))
