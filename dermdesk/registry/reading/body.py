"""The rows under the header, without empty rows, remarks, repeated headers and totals."""

import re
from collections import Counter
from itertools import islice

from dermdesk.errors import InputError
from dermdesk.registry.fields import Kind
from dermdesk.registry.reading.cells import is_dash, is_unknown, tidy
from dermdesk.registry.reading.findings import row_list
from dermdesk.registry.reading.headers import match_header
from dermdesk.registry.reading.keys import split_key
from dermdesk.registry.reading.meanings import Meaning
from dermdesk.registry.reading.parsers import is_value
from dermdesk.registry.reading.units import split_units
from dermdesk.registry.reading.vocabulary import fold, value_words
from dermdesk.tables.grid import Sheet

NUMERIC = re.compile(r"[-+<>]?[\d.,]+ ?%?")
KEY_CELL = re.compile(r"\d{1,3} ?= ?\S.*")
_PLAIN_ID = re.compile(r"(?:# ?|[^\W\d]*-?)\d+\.?")

_TOTALS, _REMARK, _EXAMPLE = "totals", "a remark", "an example"
_REPEATED, _ANOTHER = "a repeated header", "another table's header"


def filled_cells(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


class Body:
    def __init__(
        self,
        sheet: Sheet,
        start: int,
        headers: list[list[str]],
        named: dict[int, Meaning],
        file: str,
    ) -> None:
        self.rows: list[list[str]] = []
        self.numbers: list[int] = []
        self.notes: list[str] = []
        self._file, self._width = file, max(map(len, headers))
        self._ids = [index for index, meaning in named.items() if meaning.key == "id"]
        self._named = {i: m for i, m in named.items() if m.key not in ("id", "comorbidity")}
        self._headers = headers
        skipped: dict[str, list[int]] = {}
        self.second_header, kind = 0, ""
        for number, row in enumerate(islice(sheet.rows, start, None), start + 1):
            first = row and (row[0].strip() or next(filter(None, map(str.strip, row)), ""))
            if not first:
                continue
            if kind := _REPEATED if row in headers else self._other_kind(row, first, kind):
                skipped.setdefault(kind, []).append(number)
            else:
                self.rows.append(row)
                self.numbers.append(number)
        self.remarks = skipped.get(_REMARK, [])
        if (others := skipped.get(_ANOTHER)) and self.numbers[-1:] > others[:1]:
            self.second_header = others[0]
        self._even_out(cut_off=sheet.unterminated and self.numbers[-1:] == [len(sheet.rows)])
        while self._ends_in_unlabelled_totals():
            self.rows.pop()
            skipped.setdefault(_TOTALS, []).insert(0, self.numbers.pop())
        self.notes += [
            f"Left out as {kind}: {row_list(numbers)}." for kind, numbers in skipped.items()
        ]

    def _other_kind(self, row: list[str], first: str, above: str) -> str:
        """What a row is if it is no patient's. `above` is the kind of the row before it."""
        # Nearly every row starts with an id or a number; this test keeps large sheets quick.
        if first[-1].isdigit() and first[0].isalnum() and " " not in first and "=" not in first:
            return ""
        if self._labels_totals(row, first, above):
            words = (text for text in self._values(row) if not text[0].isdigit())
            return "" if any(not NUMERIC.fullmatch(text) for text in words) else _TOTALS
        ids = self._id_cells(row)
        if ids and _PLAIN_ID.fullmatch(ids[0]) and filled_cells(row) > 1:
            return ""
        if ids and fold(ids[0]) in value_words("example"):
            return _EXAMPLE
        if ids == [""] and all(map(KEY_CELL.fullmatch, filter(None, map(tidy, row)))):
            return _REMARK
        if kind := self._header_kind(row):
            return kind
        prose = first[0] in "#*/-" or first[-1] == ":" or first.count(" ") > 1 or "=" in first
        alone = len(row) - row.count("") == 1 and not any(map(str.isdigit, first))
        says_no = is_dash(first) and any(map(str.isalnum, "".join(row)))
        cell = first not in ids and (says_no or _is_bare_answer(first))
        return _REMARK if (prose or alone) and not (cell or self._values(row)) else ""

    def _labels_totals(self, row: list[str], first: str, above: str) -> bool:
        label = value_words("totals_filler").removed_from(
            fold(re.sub(r"(?i)\bn ?= ?\d+", "n", first))
        )
        totals = value_words("totals")
        if totals.occur_in(label) and not totals.removed_from(label):
            return True
        if value_words("subtotals").occur_in(label) and " " in first:
            ids = set(self._id_cells(row))
            return ids <= {"", first} if ids else totals.removed_from(label).isdigit()
        follows = above == _TOTALS and label in value_words("statistics")
        return follows or bool(re.match(r"(?i)n ?=", first))

    def _header_kind(self, row: list[str]) -> str:
        if any(map(NUMERIC.fullmatch, row)):
            return ""
        same = []
        for index, meaning in self._named.items():
            text = tidy(row[index]) if index < len(row) else ""
            match = match_header(text)
            if not match or match.meaning.category or is_unknown(text):
                continue
            if not is_value(text, meaning):
                old = " ".join(own[index] for own in self._headers if index < len(own))
                same.append(match.meaning.plain == meaning.plain and _terms(text) <= _terms(old))
        # Ids are all different and slow to match, so they are looked at last.
        ids = map(tidy, self._id_cells(row))
        if not same:
            return ""
        if len(same) < max(2, len(self._values(row))) and not any(map(_names_ids, ids)):
            return ""
        return _REPEATED if all(same) else _ANOTHER

    def _id_cells(self, row: list[str]) -> list[str]:
        return [row[index].strip() for index in self._ids if index < len(row)]

    def _values(self, row: list[str]) -> list[str]:
        texts = ((tidy(row[i]), meaning) for i, meaning in self._named.items() if i < len(row))
        return [text for text, meaning in texts if is_value(text, meaning)]

    def _even_out(self, cut_off: bool) -> None:
        """In a text file, a row with too many or too few cells may have its values shifted."""
        lengths = Counter(map(len, self.rows))
        if set(lengths) <= {self._width}:
            return
        usual, short = lengths.most_common(1)[0][0], []
        if cut_off and len(self.rows[-1]) < min(map(len, self.rows[:-1]), default=self._width):
            raise InputError(f"{self._file} is cut off in the middle of row {self.numbers[-1]}.")
        for position, (row, number) in enumerate(zip(self.rows, self.numbers, strict=True)):
            if len(row) < self._width:
                self.rows[position] = row + [""] * (self._width - len(row))
                short += [number] * (len(row) < usual)
            elif "".join(row[self._width :]).strip() or (
                len(row) > max(usual, self._width) and self._split_number(row)
            ):
                raise InputError(
                    f"Row {number} of {self._file} has more cells than the header, so its values "
                    "may be in the wrong columns. Put quotes around a value such as 1,5."
                )
        if max(lengths) > self._width:
            self.rows = [row[: self._width] for row in self.rows]
        if short:
            self.notes.append(f"The missing last cells count as unknown in {row_list(short)}.")

    def _split_number(self, row: list[str]) -> bool:
        numbers = (i for i, m in self._named.items() if m.field and m.field.kind is Kind.NUMBER)
        return any(row[index].isdigit() and row[index + 1].isdigit() for index in numbers)

    def _ends_in_unlabelled_totals(self) -> bool:
        if len(self.rows) < 4:
            return False
        last = [cell.strip() for cell in self.rows[-1]]
        if not all(NUMERIC.fullmatch(cell) for cell in last if cell):
            return False
        if self._ids and not last[self._ids[0]]:
            return sum(not row[self._ids[0]] for row in self.rows) <= 3 and filled_cells(
                last
            ) < filled_cells(self.rows[0])
        summed = [i for i in self._named if _as_number(last[i]) > 1][:4]
        return len(summed) > 1 and all(
            abs(sum(_as_number(row[i]) for row in self.rows) - 2 * _as_number(last[i])) < 0.01
            for i in summed
        )


def _names_ids(text: str) -> bool:
    return bool((match := match_header(text)) and match.meaning.key == "id")


def _is_bare_answer(text: str) -> bool:
    """A cell may say "not available", whereas "NA = not available" is a footnote."""
    if len(text) == 1:
        return text.isalpha()
    footnote = text.count(" ") > 2 or re.search(r"^\*|[=:]", text)
    return bool(fold(text)) and is_unknown(text) and not footnote


def _terms(header: str) -> set[object]:
    """The units and the key that a header gives."""
    return {*split_units(fold(header))[1], *split_key(header)[1].items()}


def _as_number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return 0.0
