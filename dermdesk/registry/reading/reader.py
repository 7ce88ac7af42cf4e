"""Read a registry, or a table of patients to score, from a spreadsheet file."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from dermdesk.errors import InputError
from dermdesk.registry.fields import FIELDS, Domain
from dermdesk.registry.reading.column_map import Choice, ColumnMap
from dermdesk.registry.reading.columns import UNANSWERED, Reading
from dermdesk.registry.reading.combine import SheetFields
from dermdesk.registry.reading.findings import SetAside, first_few
from dermdesk.registry.reading.layout import Layout, find_layout
from dermdesk.registry.reading.legends import Legends, left_edges
from dermdesk.registry.reading.meanings import IDENTIFIERS
from dermdesk.registry.reading.patients import collapse
from dermdesk.registry.reading.selection import read_columns
from dermdesk.registry.reading.shapes import count_fields, sheet_fault, table_fault
from dermdesk.registry.reading.vocabulary import fold, value_words
from dermdesk.registry.registry import Registry
from dermdesk.tables.grid import Sheet
from dermdesk.tables.sheets import read_sheets

_CLINICAL = [
    key
    for key, described in FIELDS.items()
    if described.domain in (Domain.HISTOPATHOLOGICAL, Domain.NODAL, Domain.BLOOD)
]


@dataclass(frozen=True, eq=False)
class Import:
    """A registry with the account of how it was read."""

    registry: Registry
    column_map: ColumnMap
    # The sheets that were read, and the names of all that could be.
    layouts: list[Layout]
    readable_sheets: list[str]
    readings: list[Reading]
    set_aside: list[SetAside]
    # Whether every row, rather than only some, is marked synthetic.
    wholly_synthetic: bool

    @property
    def questions(self) -> list[Reading]:
        return [reading for reading in self.readings if reading.question]

    @property
    def usable(self) -> bool:
        return any(map(self.registry.has, _CLINICAL))

    def unused_choices(self) -> list[str]:
        """The columns that the map has a choice for and the file lacks."""
        used = [self.column_map.choice(c.name) for layout in self.layouts for c in layout.columns]
        choices = self.column_map.columns.items()
        return [name for name, choice in choices if not any(choice is other for other in used)]

    def open_points(self) -> str:
        """What the user should look at, in a sentence or two; empty if there is nothing."""
        asked = ", ".join(f"“{reading.column.name}”" for reading in self.questions)
        aside, chosen = len(self.set_aside), len(self.column_map.columns)
        points = {
            f"Left out until you give a unit or a key: {asked}.": asked,
            f"Cells set aside as unreadable or contradictory: {aside:,}.": aside,
            f"Columns read by your own choices: {chosen:,}.": chosen,
        }
        return " ".join(point for point, applies in points.items() if applies)

    def as_patients(self) -> Registry:
        """One real row among synthetic ones is enough to keep a synthetic registry away."""
        return replace(self.registry, synthetic=self.wholly_synthetic)

    def full_map(self) -> ColumnMap:
        """The choices and every automatic match, with a gap for each open question."""
        columns = {c.name: Choice(None) for layout in self.layouts for c in layout.columns}
        for reading in self.readings:
            choice = self.column_map.choice(reading.column.name) or Choice(reading.meaning.key)
            gaps = dict.fromkeys(reading.waiting, UNANSWERED)
            columns[reading.column.name] = replace(choice, values={**choice.values, **gaps})
        return replace(self.column_map, columns=columns)


def read_registry(path: Path, column_map: ColumnMap | None = None) -> Registry:
    imported = import_sheets(read_sheets(path), path.name, column_map)
    check_usable(imported)
    return imported.registry


def import_sheets(sheets: list[Sheet], file: str, column_map: ColumnMap | None = None) -> Import:
    column_map = column_map or ColumnMap()
    found = _readable_sheets(sheets, file, column_map)
    read = _chosen_sheets(found, file, column_map)
    for layout in (sheet.layout for sheet in read):
        whole = next(sheet for sheet in sheets if sheet.name == layout.sheet)
        across = count_fields(column.header for column in layout.columns)
        _refuse(whole, file, table_fault(layout) or sheet_fault(whole, across))
    frame, limits, notes = collapse(read)
    notes = (
        _sheet_notes(found, read)
        + [note for sheet in read for note in _notes(sheet, len(read) > 1)]
        + notes
    )
    if not any(sheet.of("id") for sheet in read):
        notes.append("There is no patient id, so the patients are numbered in their order.")
    marks = [mark.values() == 1 for sheet in read for mark in sheet.of("synthetic")]
    synthetic = any(mark.any() for mark in marks)
    return Import(
        Registry(frame, file, synthetic, notes=tuple(dict.fromkeys(notes)), limits=limits),
        column_map,
        [sheet.layout for sheet in read],
        [sheet.layout.sheet for sheet in found],
        [reading for sheet in read for reading in sheet.readings],
        [
            cell
            for sheet in read
            for cell in sorted(sheet.set_aside, key=lambda c: (c.row, c.column_index))
        ],
        len(marks) >= len(read) and all(mark.all() for mark in marks),
    )


def check_usable(imported: Import) -> None:
    if imported.usable:
        return
    cause = "no column with pathology, nodal or blood values could be read."
    if imported.questions:
        reading = imported.questions[0]
        cause = f"“{reading.column.name}” {reading.question}. Settle that in a column map (--map)."
    elif imported.set_aside:
        first = imported.set_aside[0]
        cause += f" Cell {first.cell}, “{first.text[:40]}”: {first.reason}."
    raise InputError(f"{imported.registry.name} has no usable column: {cause}")


def _readable_sheets(sheets: list[Sheet], file: str, column_map: ColumnMap) -> list[SheetFields]:
    found, headed, edges = [], False, left_edges(sheets)
    for sheet in sheets:
        layout = find_layout(sheet, column_map, file)
        headed |= bool(layout and sum(column.match is not None for column in layout.columns) > 1)
        if layout and layout.rows:
            readings, notes = read_columns(layout, column_map, Legends(layout, sheets, edges))
            fields = SheetFields(layout, readings)
            fields.notes += notes
            if set(fields.values) - {"id"}:
                found.append(fields)
        elif layout and headed and len(sheets) == 1:
            _refuse(sheet, file, sheet_fault(sheet) or "has a header but no patients")
    if not found:
        for sheet in sheets:
            _refuse(sheet, file, sheet_fault(sheet))
        raise InputError(
            f"{file} has no usable column. A registry needs a header row with names such as "
            "“Breslow”, “Ulceration” or “pN”, and a row for each patient."
        )
    return found


def _refuse(sheet: Sheet, file: str, fault: str) -> None:
    if fault:
        place = f"The sheet “{sheet.name}” of {file}" if sheet.name else file
        raise InputError(f"{place} {fault}.")


def _chosen_sheets(found: list[SheetFields], file: str, column_map: ColumnMap) -> list[SheetFields]:
    """The fullest sheet, with those that continue it (2023, 2024) or add columns for its ids."""
    if column_map.sheets and len(found) > 1:
        names = [sheet.layout.sheet for sheet in found]
        if missing := [name for name in column_map.sheets if name not in names]:
            raise InputError(f"{file} has no table on a sheet “{missing[0]}”, which the map names.")
        return [sheet for sheet in found if sheet.layout.sheet in column_map.sheets]
    others = value_words("other_patients")
    found = [s for s in found if not others.occur_in(fold(s.layout.sheet))] or found
    main = max(
        found,
        key=lambda sheet: sum(
            r.count(float, str) for r in sheet.readings if r.meaning.target in _CLINICAL
        ),
    )
    return [sheet for sheet in found if sheet is main or _belongs_with(sheet, main)]


def _belongs_with(sheet: SheetFields, main: SheetFields) -> bool:
    own, known = set(sheet.values) - {"id"}, set(main.values) - {"id"}
    if len(own & known) > len(own) / 2:
        return re.sub(r"\d+", "0", sheet.layout.sheet) == re.sub(r"\d+", "0", main.layout.sheet)
    ids = set(sheet.values.get("id", ())) - {None}
    return len(ids.intersection(main.values.get("id", ()))) > len(ids) / 2


def _sheet_notes(found: list[SheetFields], read: list[SheetFields]) -> list[str]:
    if len(found) == 1:
        return []
    return [
        f"The sheet “{sheet.layout.sheet}” was "
        + ("read." if sheet in read else "not read. A column map can name the sheets to read.")
        for sheet in found
    ]


def _notes(sheet: SheetFields, name_the_sheet: bool) -> list[str]:
    notes = [f"{sheet.layout.sheet}: " * name_the_sheet + note for note in sheet.layout.notes]
    for reading in sheet.readings:
        name = f"“{reading.column.name}”"
        notes += [f"{name} {note}." for note in reading.notes]
        if reading.question:
            notes.append(f"{name} {reading.question}. Those cells were left out.")
        if reading.meaning.key == "clinical_n":
            notes.append(f"{name} was left out: nodal status comes from pathology alone.")
    read = {c for reading in sheet.readings for c in (reading.column, *reading.side_columns)}
    unread = [
        f"“{c.name}”" for c in sheet.layout.columns if c.header and not c.match and c not in read
    ]
    if unread:
        notes.append(f"Not recognised, and not read: {first_few(unread)}.")
    if identifiers := [f"“{reading.column.name}”" for reading in sheet.of(*IDENTIFIERS)]:
        notes.append(f"Left out as direct identifiers: {', '.join(identifiers)}.")
    return notes + sheet.notes
