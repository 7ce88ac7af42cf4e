"""A spreadsheet that stays open while the user corrects how it is read."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path

from dermdesk.outputs import write_output, writing
from dermdesk.registry.reading.account import ColumnAccount, column_accounts
from dermdesk.registry.reading.column_map import ColumnMap, read_map
from dermdesk.registry.reading.reader import Import, check_usable, import_sheets
from dermdesk.tables.grid import Sheet
from dermdesk.tables.sheets import read_sheets


@dataclass(frozen=True, eq=False)
class OpenedFile:
    path: Path
    sheets: list[Sheet]
    # Where the choices are kept for every spreadsheet with these columns.
    map_path: Path
    imported: Import
    accounts: list[ColumnAccount]

    def with_map(self, column_map: ColumnMap) -> OpenedFile:
        imported = _answerable(import_sheets(self.sheets, self.path.name, column_map))
        return replace(self, imported=imported, accounts=column_accounts(imported))

    def remember(self) -> None:
        with writing(self.map_path):
            self.map_path.parent.mkdir(parents=True, exist_ok=True)
        write_output(self.map_path, self.imported.column_map.to_json().encode())


def open_file(path: Path, maps: Path) -> OpenedFile:
    """Read it with the choices that the folder `maps` remembers for these columns."""
    sheets = read_sheets(path)
    imported = import_sheets(sheets, path.name)
    names = sorted({column.name for layout in imported.layouts for column in layout.columns})
    digest = hashlib.sha256(json.dumps([imported.readable_sheets, names]).encode()).hexdigest()
    map_path = maps / f"{digest[:20]}.json"
    if map_path.is_file():
        imported = import_sheets(sheets, path.name, read_map(map_path))
    return OpenedFile(path, sheets, map_path, _answerable(imported), column_accounts(imported))


def _answerable(imported: Import) -> Import:
    if not imported.questions:
        check_usable(imported)
    return imported
