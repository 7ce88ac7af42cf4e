"""`dermdesk registry read`, and how the other registry commands open their tables."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from dermdesk.cli.console import notify
from dermdesk.outputs import check_output, write_output

if TYPE_CHECKING:
    from dermdesk.registry.reading.columns import Reading
    from dermdesk.registry.reading.reader import Import
    from dermdesk.registry.registry import Registry

_CELLS_SHOWN = 40


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("read", help="turn a registry spreadsheet into a clean table")
    parser.add_argument("file", type=Path, metavar="FILE", help="xlsx, xls, ods, CSV or TSV")
    parser.add_argument("--map", type=Path, metavar="FILE", help="a column map with your choices")
    parser.add_argument(
        "--out", type=Path, metavar="CLEAN.csv", required=True, help="the table to write"
    )
    parser.add_argument(
        "--save-map", type=Path, metavar="FILE", help="write the matches as a map to edit"
    )
    parser.add_argument(
        "--set-aside", type=Path, metavar="FILE", help="list every cell set aside, as CSV"
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from dermdesk.registry.reading.clean import clean_csv, counts
    from dermdesk.registry.reading.reader import check_usable
    from dermdesk.tables.safe_csv import csv_file

    for output in filter(None, (args.out, args.set_aside)):
        check_output(output, args.file, args.map)
    if args.save_map:
        check_output(args.save_map, args.file)
    imported = _import(args.file, args.map)
    if args.save_map:
        write_output(args.save_map, imported.full_map().to_json().encode())
    check_usable(imported)
    registry = imported.registry
    write_output(args.out, clean_csv(registry))
    if args.set_aside:
        cells = ((c.cell, c.column, c.text, c.reason) for c in imported.set_aside)
        write_output(args.set_aside, csv_file(["cell", "column", "text", "reason"], cells))
    _report(imported)
    print(
        f"{len(registry):,} {'synthetic ' * registry.synthetic}patient{'s' * (len(registry) > 1)}"
    )
    for described, known, brief in counts(registry):
        sources = (r.column.name for r in imported.readings if r.meaning.target == described.key)
        origin = ", ".join(f"“{name}”" for name in dict.fromkeys(sources))
        print(f"{described.label}{f' (from {origin})' * bool(origin)}: {known:,} known; {brief}")


def load_registry(path: Path, map_path: Path | None) -> Registry:
    return _load(path, map_path).registry


def load_patients(path: Path, map_path: Path | None) -> Registry:
    return _load(path, map_path).as_patients()


def _load(path: Path, map_path: Path | None) -> Import:
    from dermdesk.registry.reading.reader import check_usable

    imported = _import(path, map_path)
    check_usable(imported)
    _report(imported)
    return imported


def _import(path: Path, map_path: Path | None) -> Import:
    from dermdesk.tables.sheets import read_sheets

    sheets = read_sheets(path)

    from dermdesk.registry.reading.column_map import read_map
    from dermdesk.registry.reading.reader import import_sheets

    return import_sheets(sheets, path.name, read_map(map_path) if map_path else None)


def _report(imported: Import) -> None:
    lines = list(imported.registry.notes) + [_how_to_answer(r) for r in imported.questions]
    if unused := imported.unused_choices():
        lines.append(f"The map names columns that this file lacks: {', '.join(unused)}.")
    for cell in imported.set_aside[:_CELLS_SHOWN]:
        place = f"{cell.cell} (row {cell.row}, “{cell.column}”)"
        lines.append(f"Set aside {place}, “{' '.join(cell.text.split())[:60]}”: {cell.reason}.")
    if (more := len(imported.set_aside) - _CELLS_SHOWN) > 0:
        lines.append(
            f"{more:,} more cells were set aside. `registry read --set-aside FILE` lists all."
        )
    for line in lines:
        notify(f"{imported.registry.name}: {line}")


def _how_to_answer(reading: Reading) -> str:
    from dermdesk.registry.reading.account import possible_answers

    described = reading.meaning.field
    assert described
    entry: dict[str, object] = {"field": reading.meaning.key}
    if reading.waiting:
        entry["values"] = dict.fromkeys(reading.waiting[:6], "?")
        answers = list(possible_answers(reading.meaning))
    else:
        entry["unit"], answers = "?", list(described.units)
    example = json.dumps({"columns": {reading.column.name: entry}}, ensure_ascii=False)
    return (
        f"To read “{reading.column.name}”, give --map a file with {example}, "
        f"where ? is one of: {', '.join(answers)}."
    )
