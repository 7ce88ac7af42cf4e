"""Units that stand outside the table: in a title, in a footnote, or on a sheet of definitions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from dermdesk.registry.fields import Field
from dermdesk.registry.reading.cells import tidy
from dermdesk.registry.reading.headers import Rank, fold_header, match_header
from dermdesk.registry.reading.layout import Layout
from dermdesk.registry.reading.units import split_units, unit_for
from dermdesk.registry.reading.vocabulary import fold, header_words
from dermdesk.tables.grid import Sheet

_CLAUSE_END = re.compile(r"[;|\n]|[,.](?:\s|$)")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_MOST_REMARKS, _MOST_DEFINITIONS = 200, 1000


@dataclass(frozen=True)
class Legend:
    """Where a unit is stated, as in "row 1", and the key of its field; none for every length."""

    place: str
    key: str
    unit: str


def find_legends(layout: Layout, sheets: list[Sheet]) -> list[Legend]:
    found: list[Legend] = []
    for sheet in sheets:
        if sheet.name == layout.sheet:
            for number in layout.remarks[:_MOST_REMARKS]:
                found += _stated(sheet.rows[number - 1], f"row {number}")
        elif len(sheet.rows) <= _MOST_DEFINITIONS:
            found += _defined(sheet, layout)
    return found


def stated_units(legends: list[Legend], described: Field) -> dict[str, str]:
    """Each unit that the file states for a field, and where."""
    own = [legend for legend in legends if legend.key == described.key]
    lengths = described.units if described.unit == "mm" else {}
    general = [legend for legend in legends if not legend.key and legend.unit in lengths]
    return {unit_for(described, legend.unit): legend.place for legend in own or general}


def _stated(row: list[str], place: str) -> Iterator[Legend]:
    cells = [text for cell in row if (text := tidy(cell))]
    # "Breslow:" and "cm" may have a cell each.
    for clause in _clauses((" " if len(cells) == 2 else ";").join(cells)):
        subjects = []
        for part in header_words("@and").split(clause):
            rest, units = split_units(part)
            subjects.append(header_words("@legend").removed_from(_YEAR.sub("", rest)))
            for subject, unit in product(subjects, units):
                if (key := _key(subject, unit)) is not None:
                    yield Legend(place, key, unit)
            subjects *= not units


def _key(subject: str, unit: str) -> str | None:
    if not (match := match_header(subject)) or not (described := match.meaning.field):
        return "" if subject in header_words("@lengths") else None
    # "Breslow from 1 cm" chooses patients, whereas "IL-6" is a name.
    amount = match.rank < Rank.NAME and unit in described.units and re.search(r"\d", subject)
    return None if amount else described.key


def _clauses(text: str) -> Iterator[str]:
    return map(fold_header, _CLAUSE_END.split(text))


def _defined(sheet: Sheet, layout: Layout) -> list[Legend]:
    """A sheet of definitions lists the table's columns downwards, near its left edge."""
    fields = {fold(c.name): c.match.meaning.field for c in layout.columns if c.match}
    for index in range(3):
        rows = {
            name: row for row in sheet.rows if row[index:] and (name := fold(row[index])) in fields
        }
        if len(rows) > 1:
            return [
                Legend(f"the sheet “{sheet.name}”", described.key, unit)
                for name, row in rows.items()
                if (described := fields[name])
                for clause in _clauses(";".join(row))
                for unit in split_units(clause)[1]
            ]
    return []
