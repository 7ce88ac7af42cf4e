"""Columns that complete another column's measurements, with their units or reporting limits."""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from dermdesk.registry.fields import Field
from dermdesk.registry.reading.cells import Unreadable
from dermdesk.registry.reading.headers import Match, fold_header, match_header
from dermdesk.registry.reading.layout import Column, Layout
from dermdesk.registry.reading.quantities import quantity, stand_in
from dermdesk.registry.reading.units import split_units
from dermdesk.registry.reading.vocabulary import fold, header_words

# In a clean table, `breslow_mm_limit` has ">4" where `breslow_mm` has the stand-in 4.1.
LIMIT_SUFFIX = "_limit"


class SideColumns:
    def __init__(self, layout: Layout, matches: dict[Column, Match]) -> None:
        self._layout, self._matches = layout, matches
        self._units = _unit_columns(layout, matches)
        headed = {column.header: column for column in layout.columns}
        self._limits = {
            column: limits
            for column, match in matches.items()
            if column.header == match.meaning.key
            and (limits := headed.get(column.header + LIMIT_SUFFIX))
        }

    def of(self, column: Column) -> dict[Column, str]:
        kinds = {"units": self._units, "limits": self._limits}
        return {sides[column]: gives for gives, sides in kinds.items() if column in sides}

    def cells(self, column: Column) -> np.ndarray:
        """As they would be written in one column."""
        cells, described = self._layout.cells(column), self._matches[column].meaning.field
        if units := self._units.get(column):
            pairs = zip(cells, self._layout.cells(units), strict=True)
            return np.array(
                [f"{v} {u}" if v.strip()[-1:].isdigit() else v for v, u in pairs], object
            )
        if described and described.units and (limits := self._limits.get(column)):
            pairs = zip(cells, self._layout.cells(limits), strict=True)
            return np.array(
                [b if b and _stands_for(v, b, described) else v for v, b in pairs], object
            )
        return cells


@lru_cache(maxsize=256)
def _stands_for(value: str, limit: str, described: Field) -> bool:
    """A value that has been corrected since outranks its limit."""
    with suppress(Unreadable):
        given = quantity(limit, described)
        return quantity(value, described).number == stand_in(described, given.number, given.bound)
    return False


def _unit_columns(layout: Layout, matches: dict[Column, Match]) -> dict[Column, Column]:
    """Laboratory exports give each value's unit in a column that names it, or in the next one."""
    found, unit = {}, header_words("@unit")
    measured = {
        c: m.meaning for c, m in matches.items() if m.meaning.field and m.meaning.field.units
    }
    for column in layout.columns:
        if column.match or not unit.occur_in(folded := fold_header(column.header)):
            continue
        named = match_header(rest := unit.removed_from(folded))
        sample = fold(" ".join(layout.cells(column)[:200]))
        # "Deposit (µm)" and "Surgical unit" give no other column's units.
        if rest and not named and not split_units(sample)[1]:
            continue
        owners = [
            own
            for own, meaning in measured.items()
            if (meaning == named.meaning if named else own.index == column.index - 1)
        ]
        if owners:
            found[min(owners, key=lambda own: abs(own.index + 0.5 - column.index))] = column
    return found
