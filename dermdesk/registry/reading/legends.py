"""Units and keys outside the table: in a title, in a footnote, or on a sheet of definitions."""

import re
from collections.abc import Iterator
from itertools import product

from dermdesk.registry.fields import Kind
from dermdesk.registry.reading.body import KEY_CELL
from dermdesk.registry.reading.cells import is_unknown, tidy
from dermdesk.registry.reading.headers import Rank, fold_header, match_header
from dermdesk.registry.reading.keys import numbers_groups, split_key
from dermdesk.registry.reading.layout import Column, Layout
from dermdesk.registry.reading.meanings import Meaning
from dermdesk.registry.reading.parsers import is_value
from dermdesk.registry.reading.units import split_units, unit_for
from dermdesk.registry.reading.vocabulary import fold, header_words
from dermdesk.tables.grid import Sheet

_CLAUSE_END = re.compile(r"[;|\n]|[,.](?:\s|$)")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
# "Sex:" in "Sex: 1 = male, 2 = female; Ulceration: 1 = yes, 2 = no".
_LABEL = re.compile(r"(?:^|[;.,\n])([^\d=:;.,\n]{1,60}):")
_MOST_REMARKS, _MOST_DEFINITIONS = 200, 1000
_EVERY_LENGTH = ""


# A sheet that may hold definitions -> the folded cells of each of its first columns.
Edges = dict[Sheet, list[set[str]]]


def left_edges(sheets: list[Sheet]) -> Edges:
    """Found once for a workbook, since each of its tables is compared with every other sheet."""
    return {
        sheet: [{fold(row[index]) for row in sheet.rows if row[index:]} for index in range(3)]
        for sheet in sheets
        if len(sheets) > 1 and len(sheet.rows) <= _MOST_DEFINITIONS
    }


class Legends:
    """What a file says of one table's columns. Each finding comes with its place, as "row 1"."""

    def __init__(self, layout: Layout, sheets: list[Sheet], edges: Edges) -> None:
        # A meaning's key or, for definitions, a column's folded name; what is said; the place.
        self._units: list[tuple[str, str, str]] = []
        self._labelled: list[tuple[str, str, str]] = []
        self._defined: list[tuple[str, str, str]] = []
        names = {fold(column.name) for column in layout.columns if column.match}
        for sheet in sheets:
            if sheet.name == layout.sheet:
                for number, cells in _remarks(sheet, layout):
                    text, place = _joined(cells), f"row {number}"
                    self._units += [(*found, place) for found in _units_in(text)]
                    self._labelled += [(*found, place) for found in _labelled(text)]
                self._defined += _keys_under_columns(sheet, layout)
            elif sheet in edges:
                place = f"the sheet “{sheet.name}”"
                self._defined += [
                    (*found, place) for found in _definitions(sheet, edges[sheet], names)
                ]

    def units(self, column: Column, meaning: Meaning) -> dict[str, str]:
        """Each unit that is stated for a measurement, and where."""
        described = meaning.field
        assert described
        own = {unit: place for key, unit, place in self._units if key == meaning.plain}
        for text, place in self._definitions_of(column).items():
            own |= {unit: place for part in _clauses(text) for unit in split_units(part)[1]}
        lengths = described.units if described.unit == "mm" else {}
        general = {u: p for key, u, p in self._units if key == _EVERY_LENGTH and u in lengths}
        return {unit_for(described, unit): place for unit, place in (own or general).items()}

    def key(self, column: Column, meaning: Meaning) -> tuple[str, str]:
        """The text that explains a column's codes, and where. Empty unless there is just one."""
        texts = {text: place for key, text, place in self._labelled if key == meaning.plain}
        texts |= self._definitions_of(column)
        found = [(text, place) for text, place in texts.items() if _is_key(text, meaning)]
        return found[0] if len(found) == 1 else ("", "")

    def _definitions_of(self, column: Column) -> dict[str, str]:
        own = fold(column.name)
        return {text: place for name, text, place in self._defined if name == own}


def _remarks(sheet: Sheet, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Row numbers and cells: above and below the table, and past an empty column to its right."""
    numbers = layout.remarks[:_MOST_REMARKS]
    yield from ((number, sheet.rows[number - 1]) for number in numbers)
    last = max((column.index for column in layout.columns if column.match), default=0)
    gaps = (c for c in layout.columns[last:] if not c.header and not any(layout.cells(c)))
    if gap := next(gaps, None):
        beside = (row[gap.index :] for row in layout.rows[:_MOST_REMARKS])
        # A column of remarks on single patients has a header of its own.
        if all(
            fold(c.header) in header_words("@key") for c in layout.columns[gap.index :] if c.header
        ):
            yield from zip(layout.row_numbers, beside, strict=False)


def _keys_under_columns(sheet: Sheet, layout: Layout) -> Iterator[tuple[str, str, str]]:
    numbers = [n for n in layout.remarks[:_MOST_REMARKS] if n > layout.row_numbers[0]]
    for column in layout.columns:
        cells = (cell for n in numbers for cell in sheet.rows[n - 1][column.index :][:1])
        if key := ", ".join(filter(KEY_CELL.fullmatch, map(tidy, cells))):
            yield fold(column.name), key, "the rows under the table"


def _joined(row: list[str]) -> str:
    cells = [text for cell in row if (text := tidy(cell))]
    # "Breslow:" and "cm" may have a cell each.
    return (" " if len(cells) == 2 else "; ").join(cells)


def _clauses(text: str) -> Iterator[str]:
    return map(fold_header, _CLAUSE_END.split(text))


def _units_in(remark: str) -> Iterator[tuple[str, str]]:
    for clause in _clauses(remark):
        subjects = []
        for part in header_words("@and").split(clause):
            rest, units = split_units(part)
            subjects.append(header_words("@legend").removed_from(_YEAR.sub("", rest)))
            for subject, unit in product(subjects, units):
                if (key := _measured(subject, unit)) is not None:
                    yield key, unit
            if units:
                subjects = []


def _measured(subject: str, unit: str) -> str | None:
    if not (match := match_header(subject)) or not (described := match.meaning.field):
        return _EVERY_LENGTH if subject in header_words("@lengths") else None
    # "Breslow from 1 cm" chooses patients, whereas "IL-6" is a name.
    amount = match.rank < Rank.NAME and unit in described.units and re.search(r"\d", subject)
    return None if amount else match.meaning.plain


def _labelled(remark: str) -> Iterator[tuple[str, str]]:
    _, *parts = _LABEL.split(remark.lstrip("#* "))
    for label, text in zip(parts[::2], parts[1::2], strict=True):
        if match := match_header(label.strip()):
            yield match.meaning.plain, text


def _is_key(text: str, meaning: Meaning) -> bool:
    """A summary such as "n = 45, mean = 61" is none."""
    key = split_key(text)[1]
    if meaning.field and meaning.field.kind is Kind.NUMBER and numbers_groups(text):
        return True
    # With a code explained twice, the text is about several columns.
    whole = len(key) >= text.count("=")
    return whole and bool(key) and all(is_unknown(c) or is_value(c, meaning) for c in key.values())


def _definitions(sheet: Sheet, edge: list[set[str]], names: set[str]) -> list[tuple[str, str]]:
    """A sheet of definitions lists the table's columns downwards, near its left edge."""
    for index, cells in enumerate(edge):
        if len(names & cells) > 1:
            return [(fold(row[index]), "; ".join(row[index:])) for row in sheet.rows if row[index:]]
    return []
