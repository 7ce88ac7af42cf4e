"""The user's choices about a spreadsheet's columns, which overrule the automatic ones."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dermdesk.errors import InputError
from dermdesk.registry.reading.meanings import MEANINGS
from dermdesk.registry.reading.units import split_units
from dermdesk.registry.reading.vocabulary import fold

FORMAT = 1
_LARGEST_FILE = 5_000_000


@dataclass(frozen=True)
class Choice:
    # A key of `MEANINGS`, or None to leave the column out.
    meaning: str | None
    # For the cells that name no unit themselves.
    unit: str = ""
    # A cell as it stands -> the cell to read in its place.
    values: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ColumnMap:
    columns: Mapping[str, Choice] = field(default_factory=dict)
    # The sheets to read. With none, they are chosen by their columns.
    sheets: tuple[str, ...] = ()

    def choice(self, column: str) -> Choice | None:
        """The choice for a column, whatever the case and spacing of its name."""
        same = (c for name, c in self.columns.items() if _plain(name) == _plain(column))
        return self.columns.get(column) or next(same, None)

    def with_choice(self, column: str, choice: Choice) -> ColumnMap:
        return replace(self, columns={**self.columns, column: choice})

    def to_json(self) -> str:
        columns = {
            name: {"field": choice.meaning}
            | ({"unit": choice.unit} if choice.unit else {})
            | ({"values": dict(choice.values)} if choice.values else {})
            for name, choice in self.columns.items()
        }
        content = {"format": FORMAT, "sheets": self.sheets, "columns": columns}
        return json.dumps(content, ensure_ascii=False, indent=2) + "\n"


def read_map(path: Path) -> ColumnMap:
    try:
        with path.open("rb") as file:
            content = json.loads(file.read(_LARGEST_FILE))
    except OSError as error:
        raise InputError(f"{path.name} could not be opened: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not a column map in JSON: {error}.") from error
    match content:
        case {"format": int(version)} if version > FORMAT:
            raise InputError(f"{path.name} was saved by a newer DermDesk. Update to use it.")
        case {"columns": dict(columns)} if isinstance(content.get("sheets", []), list):
            choices = {name: _choice(entry, name, path.name) for name, entry in columns.items()}
            return ColumnMap(choices, tuple(map(str, content.get("sheets", []))))
    raise InputError(
        f"{path.name} is not a column map. `dermdesk registry read --save-map` writes one to edit."
    )


def _plain(name: str) -> str:
    return "".join(name.casefold().split())


def _choice(entry: Any, column: str, file: str) -> Choice:
    where = f"In {file}, the column “{column}”"
    if not isinstance(entry, dict):
        entry = {"field": entry}
    if "field" not in entry or set(entry) - {"field", "unit", "values"}:
        raise InputError(f"{where} needs “field”, and may have only “unit” and “values” beside it.")
    key, unit, values = entry["field"], entry.get("unit") or "", entry.get("values") or {}
    if key is None:
        return Choice(None)
    if not isinstance(key, str) or key not in MEANINGS:
        raise InputError(f"{where} has the unknown field “{key}”.")
    if not isinstance(values, dict):
        raise InputError(f'{where} needs “values” in the form {{"1": "yes", "2": "no"}}.')
    units = described.units if (described := MEANINGS[key].field) else {}
    if unit:
        rest, named = split_units(fold(str(unit)))
        if rest or len(named) != 1 or named[0] not in units:
            known = ", ".join(units) or "none"
            raise InputError(f"{where} has the unit “{unit}”. Its possible units are: {known}.")
        unit = named[0]
    return Choice(key, unit, {cell: "" if to is None else str(to) for cell, to in values.items()})
