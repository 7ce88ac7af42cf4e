"""Turn a column of measurements into the stored unit."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from dermdesk.registry.fields import Domain, Field
from dermdesk.registry.reading.cells import Unreadable
from dermdesk.registry.reading.findings import AskUnit
from dermdesk.registry.reading.headers import fold_header, lists_answers
from dermdesk.registry.reading.keys import hides_a_key, numbers_groups
from dermdesk.registry.reading.quantities import Quantity, stand_in, stored_value
from dermdesk.registry.reading.units import implied_unit, split_units, unit_for
from dermdesk.registry.reading.vocabulary import header_words

_TIME_UNITS = ("years", "months", "weeks", "days")
_NINES = (98, 99, 99.9, 99.99, 888, 998, 999, 999.9, 9999, 99999)
# Where values around 99 are common, such a value is no sign of a code.
_COMMON_AT_99 = ("age", "glucose_mg_dl", "alp_u_l", "ldh_u_l")
# Half of no clinic's melanomas are thicker than this.
_THICKEST_MEDIAN_MM = 20


@dataclass
class Measured:
    values: dict[str, float | Unreadable] = field(default_factory=dict)
    # The reporting limits among them: whether the value is below, and the limit.
    limits: dict[str, tuple[bool, float]] = field(default_factory=dict)
    # The unit of the cells that name none. If they all name one, those units.
    unit: str = ""
    # Says so if the unit had to be assumed.
    note: str = ""


def measure(
    quantities: Mapping[str, Quantity],
    counts: Mapping[str, int],
    described: Field,
    header: str,
    chosen_unit: str,
    stated: Mapping[str, str],
) -> Measured:
    """`stated` has the units that the file gives for the field outside the table, and where."""
    result = Measured()
    bare = {text: q for text, q in quantities.items() if not q.unit}
    named = Counter[str]()
    for text, quantity in quantities.items():
        if quantity.unit:
            named[quantity.unit] += counts[text]
    try:
        if chosen_unit or not bare:
            result.unit = chosen_unit or ", ".join(named)
        else:
            numbers = np.repeat([q.number for q in bare.values()], [counts[text] for text in bare])
            result.unit, result.note = _column_unit(described, header, numbers, named, stated)
    except AskUnit as question:
        result.values = dict.fromkeys(bare, question)
    marks = _decimal_marks(quantities, counts)
    suspect = _code_for_unknown(bare, described)
    for text, quantity in quantities.items():
        if text in result.values:
            continue
        try:
            if text in suspect:
                raise Unreadable("far from the other values, and a usual code for unknown")
            value = stored_value(quantity, quantity.unit or result.unit, described, marks)
        except Unreadable as reason:
            result.values[text] = reason
            continue
        result.values[text] = stand_in(described, value, quantity.bound)
        if quantity.bound:
            result.limits[text] = quantity.bound.startswith("<"), value
    return result


def _column_unit(
    described: Field,
    header: str,
    numbers: np.ndarray,
    named: Counter[str],
    stated: Mapping[str, str],
) -> tuple[str, str]:
    distinct = set(np.unique(numbers).tolist())
    graded = distinct <= set(range(6)) and header_words("@grade").occur_in(fold_header(header))
    if (graded or hides_a_key(header) or numbers_groups(header)) and len(distinct) < 8:
        raise AskUnit("seems to hold numbered groups; give a unit only if they are measurements")
    note = ""
    if distinct <= {0, 1, 2} and lists_answers(header):
        raise AskUnit("seems to hold yes and no; give a unit only if they are measurements")
    if not (unit := _header_unit(described, header)):
        places = " and ".join(dict.fromkeys(stated.values()))
        unit = _sole_unit(described, set(stated), f", according to {places}")
        note = f"takes its unit, {unit}, from {stated[unit]}" if unit else ""
    if unit:
        # Beside decimals, "(0.1 mm)" is the precision.
        unit = "mm" if unit.startswith("0.") and np.any(numbers % 1) else unit
        # A few very thick tumours, each of them possible, are taken at the header's word.
        doubtful = unit != described.unit or numbers.max() > described.plausible[1]
        if doubtful and _too_thick(described, numbers, unit):
            raise AskUnit(f"says {unit}, but its values are too large for that")
        return unit, note
    if len(numbers) >= 8 and distinct == {0, 1}:
        raise AskUnit("holds only 0 and 1, which may mean no and yes")
    if described.domain is Domain.BLOOD:
        unit = implied_unit(described, numbers)
        if not unit:
            raise AskUnit("gives no unit, and its values do not show one")
        return unit, f"gives no unit; only {unit} is plausible for its values"
    # A unit that most cells name may be meant for the rest too.
    for usual, count in named.most_common(1):
        if count > len(numbers) + named[described.unit]:
            raise AskUnit(f"is in {usual} in most cells, and gives no unit in others")
    if _too_thick(described, numbers, described.unit):
        raise AskUnit("gives no unit, and its values are too large for mm")
    assumed = described.domain is Domain.HISTOPATHOLOGICAL
    note = f"gives no unit, and was read as {described.unit}".replace("as /", "as per ")
    return described.unit, note * assumed


def _too_thick(described: Field, numbers: np.ndarray, unit: str) -> bool:
    if described.key != "breslow_mm" or len(numbers) < 3:
        return False
    return bool(np.median(numbers) * described.units[unit] > _THICKEST_MEDIAN_MM)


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


def _decimal_marks(quantities: Mapping[str, Quantity], counts: Mapping[str, int]) -> set[str]:
    """The marks that this column is seen to use for decimals."""
    marks = {q.mark for q in quantities.values() if not q.may_be_thousands} - {""}
    unsure = {text: q for text, q in quantities.items() if q.may_be_thousands}
    # In a column formatted to three decimals, every cell looks like thousands.
    if 2 * sum(counts[text] for text in unsure) > sum(counts[text] for text in quantities):
        marks |= {q.mark for q in unsure.values()}
    return marks


def _code_for_unknown(bare: Mapping[str, Quantity], described: Field) -> set[str]:
    nines = {text: q.number for text, q in bare.items() if q.number in _NINES and not q.bound}
    others = [q.number for text, q in bare.items() if text not in nines]
    if described.key in _COMMON_AT_99:
        nines = {text: number for text, number in nines.items() if number > 100}
    if not others and described.domain is not Domain.HISTOPATHOLOGICAL:
        return set()
    return {text for text, number in nines.items() if number > 1.25 * max(others, default=0)}
