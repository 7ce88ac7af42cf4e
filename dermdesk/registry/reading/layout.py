"""Find the table on a sheet: its header rows, its columns and the rows that are patients."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, zip_longest

import numpy as np

from dermdesk.registry.fields import Kind
from dermdesk.registry.reading.body import NUMERIC, Body, filled_cells
from dermdesk.registry.reading.cells import Unreadable, is_unknown, tidy, whole_number
from dermdesk.registry.reading.column_map import ColumnMap
from dermdesk.registry.reading.headers import Match, match_header, match_lines
from dermdesk.registry.reading.keys import split_key
from dermdesk.registry.reading.meanings import Meaning
from dermdesk.registry.reading.parsers import is_value, parse
from dermdesk.registry.reading.units import split_units
from dermdesk.registry.reading.vocabulary import fold
from dermdesk.tables.grid import Sheet, column_letter, filled

_ROWS_SEARCHED = 60
_ANSWER_HINT = re.compile(r"\(?(?:0 ?/ ?1|\w{1,8} ?/ ?[^\W\d]{1,9}|(?:1|I) ?[-–] ?(?:5|V))\)?")


@dataclass(frozen=True, eq=False)
class Column:
    sheet: str
    index: int
    # Unique on its sheet. A column map knows the column by it.
    name: str
    # Everything that the header rows say about it.
    header: str
    match: Match | None


@dataclass(frozen=True, eq=False)
class Layout:
    sheet: str
    columns: list[Column]
    # The patients' rows, each as long as `columns`, and their numbers on the sheet.
    rows: list[list[str]]
    row_numbers: list[int]
    notes: list[str]
    # The number of a row that heads further patients with other columns, or 0.
    second_header: int
    # The numbers of the rows that hold titles, footnotes and other remarks.
    remarks: list[int]

    def cells(self, column: Column) -> np.ndarray:
        return self._grid[column.index :: len(self.columns)]

    @cached_property
    def _grid(self) -> np.ndarray:
        count = len(self.rows) * len(self.columns)
        return np.fromiter(chain.from_iterable(self.rows), object, count)


def find_layout(sheet: Sheet, column_map: ColumnMap, file: str) -> Layout | None:
    """None if no row near the top names a column that is known."""
    top = top_rows(sheet)
    main = _main_header(sheet.rows, top, column_map)
    if main is None:
        return None
    position = first = last = top.index(main)
    while first > max(position - 2, 0) and _is_upper_header(sheet.rows, top[first - 1], top[first]):
        first -= 1
    named = _meanings([match_header(tidy(cell)) for cell in sheet.rows[main]])
    while last + 1 < len(top) and (
        _is_lower_header(below := sheet.rows[top[last + 1]], named)
        or _splits_an_answer(sheet.rows[main], below, named)
    ):
        last += 1
    headers = [sheet.rows[index] for index in top[first : last + 1]]
    columns = _columns(sheet.name, headers, position - first)
    body = Body(sheet, top[last] + 1, headers, _meanings([c.match for c in columns]), file)
    notes = body.notes
    if first < last:
        notes.insert(0, f"Rows {top[first] + 1} to {top[last] + 1} were read as the header.")
    remarks = [index + 1 for index in top[:position]] + body.remarks
    return Layout(sheet.name, columns, body.rows, body.numbers, notes, body.second_header, remarks)


def top_rows(sheet: Sheet) -> list[int]:
    """The places of the first rows that hold something, among which a header is looked for."""
    used = (index for index, row in enumerate(sheet.rows) if filled(row))
    return list(islice(used, _ROWS_SEARCHED))


def _main_header(rows: list[list[str]], top: list[int], column_map: ColumnMap) -> int | None:
    best, best_score = None, 0
    for index in top:
        texts = [text for cell in rows[index] if (text := tidy(cell))]
        words = [text for text in texts if not NUMERIC.fullmatch(text)]
        if best_score > 1 and len(words) < len(texts):
            break
        if best is not None and _is_patient(rows[index], rows[best]):
            continue
        matches = {match.meaning for text in words if (match := match_header(text))}
        score = len(matches) + sum(column_map.choice(text) is not None for text in words)
        # A title may name a field, too, but it has fewer cells than the header below it.
        wider = best is not None and len(words) == len(texts) > 1 == filled_cells(rows[best])
        if score > best_score or (score == best_score and wider):
            best, best_score = index, score
    return best


def _is_patient(row: list[str], header: list[str]) -> bool:
    """Its cells may be names of columns too, as "trunk", "N" and "Clark IV" are."""
    cells, names = list(map(tidy, row)), list(map(tidy, header))
    if any(cell and not name for cell, name in zip_longest(cells, names)):
        return False
    answers = [
        is_value(cells[index], meaning) or len(cells[index]) == 1
        for index, meaning in _meanings(list(map(match_header, names[: len(cells)]))).items()
        if meaning.key not in ("id", "comorbidity") and not is_unknown(cells[index])
    ]
    return bool(answers) and all(answers)


def _meanings(matches: list[Match | None]) -> dict[int, Meaning]:
    return {index: m.meaning for index, m in enumerate(matches) if m and m.meaning.field}


def _is_upper_header(rows: list[list[str]], index: int, below: int) -> bool:
    texts = [tidy(cell) for cell in rows[index]]
    if index + 1 != below or texts[0].startswith("#") or texts[0].endswith(":"):
        return False
    return any(texts[1:]) and not any(NUMERIC.fullmatch(text) for text in texts)


def _is_lower_header(row: list[str], named: dict[int, Meaning]) -> bool:
    """A row of units, keys, other names or codes: whatever it holds, no patient's values."""
    hints = values = others = 0
    lacks_id = not any(m.key == "id" and filled(row[i : i + 1]) for i, m in named.items())
    for index, text in enumerate(map(tidy, row)):
        meaning = named.get(index)
        if not text or is_unknown(text):
            continue
        rest, units = split_units(fold(text))
        is_unit = units and rest in ("", "in", "en", "n", "no")
        # "1/mm²" and "0.1 mm" are values too, and Y is yes as well as years.
        if is_unit and meaning and is_value(text, meaning) and not split_key(text)[1]:
            measured = bool(meaning.field and meaning.field.units)
            hints, values = hints + (measured and lacks_id), values + (not measured)
        elif is_unit or split_key(text)[1]:
            hints += meaning is not None
        elif meaning is None:
            values += bool(NUMERIC.fullmatch(text))
        elif _hints_at_answers(text, meaning):
            hints += 1
        elif (match := match_header(text)) and match.meaning.plain == meaning.plain:
            # "Ulcerated" is a value as well as a name, so it counts for neither side.
            hints += meaning.key == "id" or not is_value(text, meaning)
        elif meaning.key == "id":
            values += whole_number(text) is not None
        elif meaning.key != "comorbidity":
            known = is_value(text, meaning) or text[0].isdigit()
            values, others = values + known, others + (not known and len(text) > 1)
    return hints > values or others >= 3 + 4 * values


def _hints_at_answers(text: str, meaning: Meaning) -> bool:
    """As "yes/no" does. "305U/L" is a value, and so is "0/1" of nodes."""
    measured = meaning.field and meaning.field.units and is_value(text, meaning)
    return bool(_ANSWER_HINT.fullmatch(text) and not measured and meaning.target != "node_positive")


def _splits_an_answer(header: list[str], row: list[str], named: dict[int, Meaning]) -> bool:
    """One heading over two columns, with "yes" under it in one and "no" in the other."""
    if any(map(NUMERIC.fullmatch, row)):
        return False
    for index, meaning in named.items():
        pair, shared = row[index : index + 2], not filled(header[index + 1 : index + 2])
        if shared and meaning.field and meaning.field.kind is Kind.BINARY:
            with suppress(Unreadable):
                if {parse(tidy(cell), meaning) for cell in pair} == {0, 1}:
                    return True
    return False


def _columns(sheet: str, headers: list[list[str]], main: int) -> list[Column]:
    width = max(map(len, headers))
    columns, group, taken = [], "", set()
    for index in range(width):
        lines = [" ".join(tidy(row[index]).split()) if index < len(row) else "" for row in headers]
        # A heading merged across several columns stands only in the first of them.
        group = lines[0] or group
        match, header = match_lines(lines, main, group if len(lines) > 1 else "")
        name = lines[main] or header or f"Column {column_letter(index)}"
        if name.casefold() in taken:
            name = f"{name} (column {column_letter(index)})"
        taken.add(name.casefold())
        columns.append(Column(sheet, index, name, header, match))
    return columns
