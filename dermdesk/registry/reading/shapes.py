"""Sheets that are not one table with a row for each patient. Each check gives the cause, or ""."""

import re
from collections.abc import Iterable
from itertools import pairwise

from dermdesk.registry.reading.cells import is_unknown, tidy
from dermdesk.registry.reading.headers import Rank, match_header
from dermdesk.registry.reading.layout import Layout, top_rows
from dermdesk.registry.reading.units import split_units
from dermdesk.registry.reading.vocabulary import fold
from dermdesk.tables.grid import Sheet, column_letter, filled

_FEWEST_FIELDS = 3


def sheet_fault(sheet: Sheet, fields_across: int = 0) -> str:
    """`fields_across` is how many fields its header row names."""
    if fields_across > _FEWEST_FIELDS:
        return ""
    top = [sheet.rows[index] for index in top_rows(sheet)]
    firsts = [next(filter(None, map(tidy, row)), "") for row in top]
    if not any(filled(row[1:]) for row in top) and any(
        count_fields(re.split("[,;\t|]", text)) > 1 for text in firsts
    ):
        return "holds each whole row in one cell. Split it with Data > Text to Columns"
    if count_fields(firsts) >= max(_FEWEST_FIELDS, fields_across + 1):
        return "has a column for each patient. Transpose it, so that each patient has a row"
    return ""


def table_fault(layout: Layout) -> str:
    advice = "Put each table on a sheet of its own, or join them under one header"
    if layout.second_header:
        return f"has a second, different header in row {layout.second_header}. {advice}"
    if len(layout.columns) == 2 and _is_a_unit(layout.columns[1].header):
        return "seems to be one column, split at its commas. Add a column of patient ids"
    ids = [c for c in layout.columns if c.match and c.match.meaning.key == "id"]
    for first, second in pairwise(ids):
        left, right = (
            {column.header for column in part if column.match}
            for part in (layout.columns[: second.index], layout.columns[second.index :])
        )
        pairs = zip(layout.cells(first), layout.cells(second), strict=True)
        repeated = first.header == second.header and len(left & right) > 1
        if repeated and any(tidy(other) not in ("", tidy(one)) for one, other in pairs):
            return f"has a second table from column {column_letter(second.index)}. {advice}"
    return ""


def _is_a_unit(header: str) -> bool:
    rest, units = split_units(fold(header))
    return bool(units) and not rest


def count_fields(headers: Iterable[str]) -> int:
    """How many fields these name outright. "Male" and "face" are values too, and do not count."""
    names = (text for text in headers if text[1:] and not (text.isdigit() or is_unknown(text)))
    matches = filter(None, map(match_header, names))
    return len({m.meaning for m in matches if m.rank >= Rank.NAME and not m.meaning.category})
