"""Turn a column of measurements into the stored unit."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from dermdesk.registry.fields import Domain, Field
from dermdesk.registry.reading.cells import Unreadable
from dermdesk.registry.reading.column_unit import column_unit
from dermdesk.registry.reading.findings import AskUnit
from dermdesk.registry.reading.quantities import Quantity, stand_in, stored_value

_NINES = (98, 99, 99.9, 99.99, 888, 998, 999, 999.9, 9999, 99999)
# Where values around 99 are common, such a value is no sign of a code.
_COMMON_AT_99 = ("age", "glucose_mg_dl", "alp_u_l", "ldh_u_l")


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
    marks = {q.mark for q in quantities.values() if not q.may_be_thousands} - {""}
    suspect = _code_for_unknown(bare, described)
    try:
        if chosen_unit or not bare:
            result.unit = chosen_unit or ", ".join(named)
        else:
            telling = {text: q for text, q in bare.items() if text not in suspect} or bare
            times = [counts[text] for text in telling]
            numbers = np.repeat([q.number for q in telling.values()], times)
            unsure = np.repeat([q.is_unsure(marks) for q in telling.values()], times)
            result.unit, result.note = column_unit(
                described, header, numbers, unsure, named, stated
            )
    except AskUnit as question:
        result.values = dict.fromkeys(bare, question)
    formatted = _looks_formatted(quantities, counts)
    for text, quantity in quantities.items():
        if text in result.values:
            continue
        try:
            if text in suspect:
                raise Unreadable("far from the other values, and a usual code for unknown")
            value = stored_value(
                quantity, quantity.unit or result.unit, described, marks, formatted
            )
        except Unreadable as reason:
            result.values[text] = reason
            continue
        result.values[text] = stand_in(described, value, quantity.bound)
        if quantity.bound:
            result.limits[text] = quantity.bound.startswith("<"), value
    return result


def _looks_formatted(quantities: Mapping[str, Quantity], counts: Mapping[str, int]) -> bool:
    """In a column formatted to three decimals, every cell looks like thousands."""
    unsure = sum(counts[text] for text, q in quantities.items() if q.may_be_thousands)
    hundreds = any(q.number >= 100 and not q.mark for q in quantities.values())
    return not hundreds and unsure > max(2, sum(counts[text] for text in quantities) / 2)


def _code_for_unknown(bare: Mapping[str, Quantity], described: Field) -> set[str]:
    nines = {text: q.number for text, q in bare.items() if q.number in _NINES and not q.bound}
    others = [q.number for text, q in bare.items() if text not in nines]
    if described.key in _COMMON_AT_99:
        nines = {text: number for text, number in nines.items() if number > 100}
    if not others and described.domain is not Domain.HISTOPATHOLOGICAL:
        return set()
    return {text for text, number in nines.items() if number > 1.25 * max(others, default=0)}
