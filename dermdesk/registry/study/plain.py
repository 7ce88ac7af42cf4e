"""Results as JSON values."""

import math
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from pydantic import BaseModel

from dermdesk.stats.estimate import Estimate
from dermdesk.stats.performance import Curves


def plain(value: Any) -> Any:
    """An estimate called x becomes `x` and `x_interval`, and NaN null.

    Arrays and curves are left out: they are for charts, and some have a value for each patient.
    """
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if is_dataclass(value):
        return plain({field.name: getattr(value, field.name) for field in fields(value)})
    if isinstance(value, dict):
        found: dict[str, Any] = {}
        for key, item in value.items():
            if isinstance(item, Estimate):
                found |= {key: plain(item.value), f"{key}_interval": plain([item.low, item.high])}
            elif not isinstance(item, np.ndarray | Curves):
                found[str(key)] = plain(item)
        return found
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value
