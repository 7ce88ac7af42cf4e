"""The unit of a column's bare numbers. Where that is in doubt, `AskUnit` is raised."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np

from dermdesk.registry.fields import Domain, Field
from dermdesk.registry.reading.findings import AskUnit
from dermdesk.registry.reading.headers import fold_header, lists_answers
from dermdesk.registry.reading.keys import hides_a_key, numbers_groups
from dermdesk.registry.reading.units import implied_unit, misfit, split_units, unit_for
from dermdesk.registry.reading.vocabulary import header_words

_TIME_UNITS = ("years", "months", "weeks", "days")


def column_unit(
    described: Field,
    header: str,
    numbers: np.ndarray,
    unsure: np.ndarray,
    named: Counter[str],
    stated: Mapping[str, str],
) -> tuple[str, str]:
    """The unit, and a note if it had to be assumed.

    `unsure` marks the numbers that may also be thousands, and `named` counts other cells' units.
    """
    distinct = set(np.unique(numbers).tolist())
    graded = distinct <= set(range(6)) and header_words("@grade").occur_in(fold_header(header))
    if (graded or hides_a_key(header) or numbers_groups(header)) and len(distinct) < 8:
        raise AskUnit("seems to hold numbered groups; give a unit only if they are measurements")
    if distinct <= {0, 1, 2} and lists_answers(header):
        raise AskUnit("seems to hold yes and no; give a unit only if they are measurements")
    readings, note = [numbers, np.where(unsure, 1000 * numbers, numbers)], ""
    if not (unit := _header_unit(described, header)):
        places = " and ".join(dict.fromkeys(stated.values()))
        unit = _sole_unit(described, set(stated), f", according to {places}")
        note = f"takes its unit, {unit}, from {stated[unit]}" if unit else ""
    if unit:
        # Beside decimals, "(0.1 mm)" is the precision.
        unit = "mm" if unit.startswith("0.") and np.any(numbers % 1) else unit
        # Extreme values in the stored unit, each of them possible, are taken at the header's word.
        low, high = described.plausible
        doubtful = unit != described.unit or numbers.min() < low or numbers.max() > high
        # In the stored unit, no whole clinic's values run into thousands.
        if unit == described.unit and len(numbers) >= 8 and unsure.mean() > 0.5:
            readings = [numbers]
        if doubtful and (fault := _misfit(described, readings, unit)):
            raise AskUnit(f"says {unit}, but its values are too {fault} for that")
        return unit, note
    if len(numbers) >= 8 and distinct == {0, 1}:
        raise AskUnit("holds only 0 and 1, which may mean no and yes")
    if described.domain is Domain.BLOOD:
        units = {implied_unit(described, reading) for reading in readings} - {""}
        if len(units) > 1 and not unsure.all():
            units &= {implied_unit(described, numbers[~unsure])}
        if len(units) != 1:
            raise AskUnit("gives no unit, and its values do not show one")
        return (unit := units.pop()), f"gives no unit; only {unit} is plausible for its values"
    # A unit that most cells name may be meant for the rest too.
    for usual, count in named.most_common(1):
        if count > len(numbers) + named[described.unit]:
            raise AskUnit(f"is in {usual} in most cells, and gives no unit in others")
    if fault := misfit(described, numbers, described.unit):
        raise AskUnit(f"gives no unit, and its values are too {fault} for {described.unit}")
    assumed = described.domain is Domain.HISTOPATHOLOGICAL
    note = f"gives no unit, and was read as {described.unit}".replace("as /", "as per ")
    return described.unit, note * assumed


def _misfit(described: Field, readings: list[np.ndarray], unit: str) -> str:
    faults = [misfit(described, numbers, unit) for numbers in readings]
    return faults[0] if all(faults) else ""


def _header_unit(described: Field, header: str) -> str:
    rest, found = split_units(fold_header(header))
    units = {unit_for(described, unit) for unit in found + ["inches"] * ("(in)" in header.lower())}
    unit = _sole_unit(described, units)
    if not unit and re.search(r"\b(?:[munpk]?(?:g|mol|kat)) (?:[dmu]?l|kg)\b", rest):
        raise AskUnit("is in a unit that is not known")
    return unit


def _sole_unit(described: Field, units: set[str], source: str = "") -> str:
    if described.unit not in _TIME_UNITS:
        units = units - set(_TIME_UNITS)
    if foreign := sorted(units - set(described.units)):
        raise AskUnit(
            f"is in a unit ({foreign[0]}) that cannot be converted to {described.unit}{source}"
        )
    if len(units) > 1:
        raise AskUnit(f"names more than one unit{source}")
    return next(iter(units), "")
