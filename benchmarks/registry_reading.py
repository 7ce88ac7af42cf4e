"""Reading a clinic's registry, beside a pandas script that cleans it cell by cell."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import xlsxwriter

from benchmarks.timing import Case, command
from dermdesk.example.registry import synthetic_registry
from dermdesk.registry.fields import CORE_FIELDS, Field, Kind
from dermdesk.registry.reading.reader import read_registry


def cases(folder: Path) -> Iterator[Case]:
    for patients in 1_000, 10_000, 100_000:
        size, repeats = f"{patients:,} patients", 3 if patients < 100_000 else 1
        table = _as_typed(patients)
        text, workbook = folder / "registry.csv", folder / "registry.xlsx"
        table.to_csv(text, sep=";", index=False, encoding="cp1252")
        _write_workbook(table, workbook)
        for kind, path in ("CSV", text), ("xlsx", workbook):
            yield Case(
                f"Read a registry from {kind}",
                size,
                partial(read_registry, path),
                baseline=partial(_clean_with_pandas, path),
                baseline_name="pandas, cell by cell, told the columns",
                repeats=repeats,
            )
        run = command("registry", "read", text, "--out", folder / "clean.csv")
        yield Case("`registry read`, cold start", size, run, repeats=repeats)


def _as_typed(patients: int) -> pd.DataFrame:
    """Labels for headers, and words, units and decimal commas in the cells."""
    frame = synthetic_registry(patients).frame
    columns = {}
    for field in CORE_FIELDS:
        typed = {v: field.describe(v).replace(".", ",") for v in frame[field.key].dropna().unique()}
        columns[field.label] = frame[field.key].map(typed).fillna("unknown")
    return pd.DataFrame(columns)


def _write_workbook(table: pd.DataFrame, path: Path) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([table.columns, *table.to_numpy().tolist()]):
            sheet.write_row(number, 0, row)


def _clean_with_pandas(path: Path) -> pd.DataFrame:
    if path.suffix == ".csv":
        table = pd.read_csv(path, sep=";", dtype=str, encoding="cp1252")
    else:
        table = pd.read_excel(path, dtype=str, engine="calamine")
    clean = {f.key: table[f.label].apply(_clean_cell, args=(f,)) for f in CORE_FIELDS}
    return pd.DataFrame(clean).drop_duplicates("id")


def _clean_cell(cell: str, field: Field) -> float | str | None:
    text = cell.strip().lower()
    if text in ("", "unknown", "n/a"):
        return None
    if field.kind is Kind.BINARY:
        return {"yes": 1.0, "no": 0.0}.get(text)
    if field.kind is not Kind.NUMBER:
        return text
    match = re.match(r"([\d.]+)\s*(.*)", text.replace(",", "."))
    value = float(match[1]) if match else -1
    return value if field.plausible[0] <= value <= field.plausible[1] else None
