"""Units: those that a header or a cell names, and the one that a column's values imply."""

import re
from functools import cache

import numpy as np

from dermdesk.registry.fields import Field
from dermdesk.registry.reading.vocabulary import fold, vocabulary


@cache
def _spellings() -> tuple[dict[str, str], re.Pattern[str]]:
    units = {
        fold(spelling): unit
        for unit, listed in vocabulary("units")["spellings"].items()
        for spelling in listed.split(",")
    }
    longest_first = "|".join(sorted(units, key=len, reverse=True))
    return units, re.compile(rf"\b(?:(?:per|pro|par|por|pe|x) )?({longest_first})\b")


def split_units(folded: str) -> tuple[str, list[str]]:
    """The text without its units, and those units."""
    units, pattern = _spellings()
    found = [units[spelling] for spelling in pattern.findall(folded)]
    return " ".join(pattern.sub(" ", folded).split()), found


def unit_for(field: Field, unit: str) -> str:
    # A lost superscript turns mm² into mm, and millimolar is written mM.
    if unit == "mm":
        return next((other for other in ("/mm²", "mmol/L") if other in field.units), unit)
    return unit


def implied_unit(field: Field, numbers: np.ndarray) -> str:
    """The only unit in which these blood values are plausible, if there is just one."""
    rule = vocabulary("units")["inferred"].get(field.key)
    if not rule:
        return ""
    median = float(np.median(numbers))
    for low, high in (rule["usual"], rule.get("rare", field.plausible)):
        if fitting := [u for u in rule["units"] if low <= median * field.units[u] <= high]:
            return fitting[0] if len(fitting) == 1 else ""
    return ""


def misfit(field: Field, numbers: np.ndarray, unit: str) -> str:
    """Whether the column as a whole is too "small" or too "large" for this unit; else empty."""
    rules, numbers = vocabulary("units"), numbers[numbers > 0]
    if len(numbers) < 3:
        return ""
    if field.key in rules["medians"]:
        low, high = rules["medians"][field.key]
    elif implied_unit(field, numbers) not in ("", unit):
        low, high = rules["inferred"][field.key]["usual"]
    else:
        return ""
    median = np.median(numbers) * field.units[unit]
    # A few patients may well all have thin tumours.
    if median < low and (unit != field.unit or len(numbers) >= 8):
        return "small"
    return "large" if median > high else ""
