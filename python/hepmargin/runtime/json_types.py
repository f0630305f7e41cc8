"""Results in JSON's types."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

type Json = dict[str, Any]


def plain(value: Any) -> Any:
    """JSON has no NaN, so that becomes null. A dataclass gives the fields that it shows, and an estimate its error."""
    if isinstance(value, float):
        if hasattr(value, "error"):
            return {"value": plain(float(value)), "error": plain(value.error)}
        return float(value) if math.isfinite(value) else None
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if dataclasses.is_dataclass(value):
        value = {one.name: getattr(value, one.name) for one in dataclasses.fields(value) if one.repr}
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value if value is None or isinstance(value, int | str) else str(value)
