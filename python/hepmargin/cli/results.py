"""Prints a command's result, for people or for programs."""

import dataclasses
import json
import math
from typing import Any


def show(result: Any, as_json: bool, text: str | None = None) -> None:
    print(json.dumps(_plain(result), default=str) if as_json else text or str(result))


def _plain(value: Any) -> Any:
    """JSON has no NaN, so that becomes null."""
    if dataclasses.is_dataclass(value):
        value = {one.name: getattr(value, one.name) for one in dataclasses.fields(value) if one.repr}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
