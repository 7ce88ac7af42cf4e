"""A plain table whose columns have known names, such as a list of photos."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dermdesk.errors import InputError
from dermdesk.tables.grid import column_letter, filled
from dermdesk.tables.sheets import read_sheets


@dataclass(frozen=True, eq=False)
class Table:
    columns: list[str]
    # The spreadsheet's row number -> that row's trimmed cells by column. Empty rows are left out.
    rows: dict[int, dict[str, str]]
    # Each required or optional name that the table has -> its column.
    found: dict[str, str]


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    other_names: Mapping[str, str] | None = None,
) -> Table:
    """The table under the first row that names every required column.

    Required and optional columns take the spelling given here, whatever their case and spacing
    in the file. Other columns keep their own, also one that stands in under one of `other_names`,
    which are separated by commas.
    """
    known = {_plain(name): name for name in (*required, *optional)}
    others = {
        _plain(other): name
        for name, listed in (other_names or {}).items()
        if name in known.values()
        for other in listed.split(",")
    }
    tables = {}
    for sheet in read_sheets(path):
        for index, row in enumerate(sheet.rows):
            plain = list(map(_plain, row))
            if set(required) <= {known.get(name) or others.get(name) for name in plain}:
                names = [known.get(n, cell.strip()) for n, cell in zip(plain, row, strict=True)]
                found = _found(names, set(known.values()), others, path.name)
                tables[sheet.name] = _table_under(sheet.rows, index, names, found, path.name)
                break
    if not tables:
        wanted = ", ".join(f"“{name}”" for name in required)
        raise InputError(f"{path.name} has no header row with {wanted}.")
    first, *further = [name for name, table in tables.items() if table.rows] or list(tables)[:1]
    if further:
        raise InputError(
            f"{path.name} has a list on both “{first}” and “{further[0]}”. "
            "Join them on one sheet, or hide the sheets that are not to be read."
        )
    return tables[first]


def _found(names: list[str], known: set[str], others: dict[str, str], file: str) -> dict[str, str]:
    found = {}
    for wanted in sorted(known):
        columns = [name for name in names if name == wanted]
        if len(columns) > 1:
            raise InputError(f"{file} has two columns named “{wanted}”. Rename one of them.")
        columns = columns or [name for name in names if others.get(_plain(name)) == wanted]
        if len(columns) > 1:
            raise InputError(
                f"{file} has both “{columns[0]}” and “{columns[1]}”. "
                f"Rename the one to be read as “{wanted}”."
            )
        if columns:
            found[wanted] = columns[0]
    return found


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _table_under(
    grid: list[list[str]], header: int, names: list[str], found: dict[str, str], file: str
) -> Table:
    body = {
        number: [cell.strip() for cell in row] + [""] * (len(names) - len(row))
        for number, row in enumerate(grid[header + 1 :], header + 2)
        if filled(row) and row != grid[header]
    }
    for number, row in body.items():
        if any(row[len(names) :]):
            raise InputError(
                f"Row {number} of {file} has more cells than the header. "
                "Put quotes around any value that holds the separator."
            )
    columns: dict[str, int] = {}
    for index, name in enumerate(names):
        if name and name not in columns:
            columns[name] = index
        elif name or any(row[index] for row in body.values()):
            columns[f"{name} (column {column_letter(index)})".strip()] = index
    rows = {n: {name: row[i] for name, i in columns.items()} for n, row in body.items()}
    return Table(list(columns), rows, found)
