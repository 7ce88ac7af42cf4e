"""Read a spreadsheet file, of any usual kind, as grids of text cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile
from zlib import error as BadCompression

from dermdesk import table_limits
from dermdesk.csv_text import unguard
from dermdesk.errors import InputError
from dermdesk.xlsx_padding import padded_cells

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv", ".txt")

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = BadZipFile, BadCompression, EOFError, ParseError, RuntimeError
# One Windows code page only: on a few accented words, the choice between two is a coin toss.
_ENCODINGS = [
    "utf_8",
    "utf_16",
    "utf_32",
    "utf_16_le",
    "utf_16_be",
    "cp1252",
    "latin_1",
    "mac_roman",
]
# Where two fit equally well, the earlier wins: commas also stand inside numbers and names.
_DELIMITERS = "\t;|,"
_LETTER = re.compile(r"[^\W\d_]")


@dataclass(frozen=True, eq=False)
class Sheet:
    # Empty for a text file.
    name: str
    # `rows[0]` is the spreadsheet's row 1. The rows of a text file may differ in length.
    rows: list[list[str]]
    # A text file whose last line has no line break, as a file that was cut off has none.
    unterminated: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    columns: list[str]
    # The spreadsheet's row number -> that row's trimmed cells by column. Empty rows are left out.
    rows: dict[int, dict[str, str]]


def read_sheets(path: Path) -> list[Sheet]:
    """Every visible sheet that holds something. Numbers have a decimal point and dates are ISO."""
    try:
        table_limits.check_file_size(path)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path.name} could not be opened: {error.strerror}.") from error
    if data.startswith((_ZIP, _OLE)):
        sheets = _workbook_sheets(data, path.name)
    else:
        sheets = [_text_sheet(data, path.name)]
    sheets = [sheet for sheet in sheets if any(map(_filled, sheet.rows))]
    if not sheets:
        raise InputError(f"{path.name} is empty.")
    return sheets


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Table:
    """The table under the first row that names every required column.

    Required and optional columns take the spelling given here, whatever their case and spacing
    in the file. Other columns keep their own.
    """
    known = {_plain(name): name for name in (*required, *optional)}
    for sheet in read_sheets(path):
        for index, row in enumerate(sheet.rows):
            names = [known.get(_plain(cell), cell.strip()) for cell in row]
            if set(required) <= set(names):
                return _table_under(sheet.rows, index, names, set(known.values()), path.name)
    wanted = ", ".join(f"“{name}”" for name in required)
    raise InputError(f"{path.name} has no header row with {wanted}.")


def column_letter(index: int) -> str:
    """A column's name in a spreadsheet: 0 is A and 26 is AA."""
    rest, last = divmod(index, 26)
    return (column_letter(rest - 1) if rest else "") + chr(ord("A") + last)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _filled(row: list[str]) -> bool:
    return bool("".join(row).strip())


def _table_under(
    grid: list[list[str]], header: int, names: list[str], known: set[str], file: str
) -> Table:
    body = {
        number: [cell.strip() for cell in row] + [""] * (len(names) - len(row))
        for number, row in enumerate(grid[header + 1 :], header + 2)
        if _filled(row) and row != grid[header]
    }
    for number, row in body.items():
        if any(row[len(names) :]):
            raise InputError(
                f"Row {number} of {file} has more cells than the header. "
                "Put quotes around any value that holds the separator."
            )
    columns: dict[str, int] = {}
    for index, name in enumerate(names):
        if name in columns and name in known:
            raise InputError(f"{file} has two columns named “{name}”. Rename one of them.")
        if name and name not in columns:
            columns[name] = index
        elif name or any(row[index] for row in body.values()):
            columns[f"{name} (column {column_letter(index)})".strip()] = index
    rows = {n: {name: row[i] for name, i in columns.items()} for n, row in body.items()}
    return Table(list(columns), rows)


def _text_sheet(data: bytes, file: str) -> Sheet:
    from charset_normalizer import from_bytes

    table_limits.check_text(data, file)
    found = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10).best()
    encoding = found.encoding if found and found.encoding != "utf_8" else "utf_8_sig"
    del found
    text = io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace", newline="")
    head = text.read(200_000)
    if "\0" in head or head.lstrip().startswith(("<", "%PDF", "{")):
        raise InputError(
            f"{file} is not a spreadsheet: it holds binary data or markup. "
            "Save it as xlsx, xls, ods, CSV or TSV."
        )
    text.seek(0)
    reader = csv.reader(text, delimiter=_delimiter(head), skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    # Keeping one copy of each distinct cell saves most of the memory, and so most of the time.
    seen: dict[str, str] = {}
    try:
        for row in reader:
            if len(row) > table_limits.MAX_COLUMNS:
                table_limits.check_extent(1, max(len(row) * _filled(row), 1), file)
            rows.append(list(map(seen.setdefault, row, row)))
    except csv.Error as error:
        raise InputError(
            f"Row {len(rows) + 1} of {file} cannot be read ({error}). "
            "A quotation mark is unmatched, or the file is cut off."
        ) from error
    if guarded := {
        cell: plain for cell in seen if "'" in cell and (plain := unguard(cell)) != cell
    }:
        rows = [list(map(guarded.get, row, row)) for row in rows]
    return Sheet("", rows, unterminated=not data.endswith((b"\n", b"\r", b"\n\0", b"\r\0")))


def _delimiter(head: str) -> str:
    fits = {sign: _fit(head.splitlines(keepends=True), sign) for sign in _DELIMITERS}
    if any(fits.values()):
        return max(fits, key=fits.__getitem__)
    # In a single column, a comma belongs to its cell, unless the file holds nothing else.
    return "\t" if head.strip(",;\r\n ") else max(",;", key=head.count)


def _fit(lines: list[str], delimiter: str) -> int:
    """How many of the first rows this delimiter cuts into as many cells as some header."""
    try:
        rows = list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 300))
    except csv.Error:
        return 0
    widths = Counter(map(len, rows))
    headers = (row for row in rows if sum(bool(_LETTER.search(cell)) for cell in row) > 1)
    return max((widths[len(row)] for row in headers), default=0)


def _workbook_sheets(data: bytes, file: str) -> list[Sheet]:
    import python_calamine as calamine

    sheets = []
    # The library cannot list the merged cells of an ods file, which names its kind at the start.
    has_merges = b"opendocument" not in data[:200]
    try:
        if data.startswith(_ZIP):
            table_limits.check_archive(data, file)
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            for entry in workbook.sheets_metadata:
                if (entry.typ, entry.visible) != (
                    calamine.SheetTypeEnum.WorkSheet,
                    calamine.SheetVisibleEnum.Visible,
                ):
                    continue
                sheet = workbook.get_sheet_by_name(entry.name, load_merged_cells=has_merges)
                last_row, last_column = sheet.end or (0, 0)
                table_limits.check_extent(last_row + 1, last_column + 1, file)
                texts = _CellTexts()
                rows = [
                    [cell if type(cell) is str else texts.of(cell) for cell in row]
                    for row in sheet.to_python(skip_empty_area=False)
                ]
                if data.startswith(_ZIP):
                    _restore_zeros(rows, padded_cells(data, entry.name))
                # A cell merged downwards speaks for each of its rows.
                for (top, left), (bottom, _) in (has_merges and sheet.merged_cell_ranges) or ():
                    for row in rows[top + 1 : bottom + 1]:
                        row[left : left + 1] = rows[top][left : left + 1]
                sheets.append(Sheet(entry.name, rows))
    except calamine.PasswordError as error:
        raise InputError(f"{file} has a password. Save a copy without one.") from error
    except (calamine.CalamineError, *_DAMAGE) as error:
        raise InputError(f"{file} is damaged, cut off, or not a spreadsheet.") from error
    return sheets


def _restore_zeros(rows: list[list[str]], cells: Iterable[tuple[int, int, int]]) -> None:
    for row, column, digits in cells:
        if 0 <= row < len(rows) and column < len(rows[row]) and rows[row][column].isdecimal():
            rows[row][column] = rows[row][column].zfill(digits)


class _CellTexts(dict[float, str]):
    """Cells as text. Registries repeat their numbers, so each is formatted once."""

    def __missing__(self, number: float) -> str:
        text = self[number] = f"{number:.15g}" if abs(number) < 1e15 else f"{number:.0f}"
        return text

    def of(self, cell: object) -> str:
        if type(cell) is float:
            return self[cell]
        if isinstance(cell, datetime) and cell.time() == time():
            return cell.date().isoformat()
        return str(cell)
