"""Results in JSON's types."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

type Json = dict[str, Any]


def to_json(value: Any) -> Any:
    """JSON has no NaN, so that becomes null. A dataclass gives the fields that it shows, and an estimate its error."""
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, float):
        if hasattr(value, "error"):
            return {"value": to_json(float(value)), "error": to_json(value.error)}
        return float(value) if math.isfinite(value) else None
    if hasattr(value, "tolist"):
        return to_json(value.tolist())
    if dataclasses.is_dataclass(value):
        shown = [field.name for field in dataclasses.fields(value) if field.repr]
        return {name: to_json(getattr(value, name)) for name in shown}
    if isinstance(value, Mapping):
        return {str(key): to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    return str(value)
