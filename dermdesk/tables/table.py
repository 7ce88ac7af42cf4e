"""A plain table whose columns have known names, such as a list of photos."""

import re
from collections.abc import Sequence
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


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _table_under(
    grid: list[list[str]], header: int, names: list[str], known: set[str], file: str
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
        if name in columns and name in known:
            raise InputError(f"{file} has two columns named “{name}”. Rename one of them.")
        if name and name not in columns:
            columns[name] = index
        elif name or any(row[index] for row in body.values()):
            columns[f"{name} (column {column_letter(index)})".strip()] = index
    rows = {n: {name: row[i] for name, i in columns.items()} for n, row in body.items()}
    return Table(list(columns), rows)
