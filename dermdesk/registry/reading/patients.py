"""From rows to patients: several rows for one patient become one."""

import numpy as np
import pandas as pd

from dermdesk.registry.fields import FIELDS, Domain
from dermdesk.registry.reading.cells import is_rounded
from dermdesk.registry.reading.combine import SheetFields
from dermdesk.registry.reading.headers import Rank
from dermdesk.registry.reading.meanings import IDENTIFIERS
from dermdesk.registry.registry import limit_frame, patient_frame

# What one tumour cannot have two of.
_TUMOUR_MARKS = ("breslow_mm", "site", "subtype")


def collapse(sheets: list[SheetFields]) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The registry's frame, limits and notes. Disagreeing cells are set aside on their sheet."""
    _tell_running_numbers_apart(sheets)
    rows = pd.concat([_rows(sheet) for sheet in sheets], keys=range(len(sheets)))
    total, disagreeing = len(rows), 0
    for key in ("person", "id"):
        if key in rows:
            rows, count = _merge(rows, key, sheets)
            disagreeing += count
    notes = []
    if len(rows) < total:
        notes.append(f"{total:,} rows describe {len(rows):,} patients.")
    if disagreeing:
        notes.append(
            f"The rows of {disagreeing:,} patient{'s' * (disagreeing > 1)} disagree. "
            "The values that differ count as unknown."
        )
    if 0 < (unnamed := int(rows["id"].isna().sum())) < len(rows):
        notes.append(f"Rows with no patient id, each read as a patient of its own: {unnamed:,}.")
    frame = patient_frame({key: rows[key].to_numpy() for key in FIELDS if key in rows})
    return frame, _limits(rows.reset_index(drop=True)), notes


def _tell_running_numbers_apart(sheets: list[SheetFields]) -> None:
    """Number 1 of one year's sheet is not number 1 of the next."""
    numbered = [
        sheet
        for sheet in sheets
        if "breslow_mm" in sheet.values
        and list(sheet.values.get("id", ())) == [str(n + 1) for n in range(len(sheet.layout.rows))]
    ]
    if len(numbered) > 1:
        for sheet in numbered:
            sheet.values["id"] = f"{sheet.layout.sheet}/" + sheet.values["id"]


def _rows(sheet: SheetFields) -> pd.DataFrame:
    columns = {"id": np.full(len(sheet.layout.rows), None), **sheet.values}
    for reading in sheet.readings:
        for side in {below for below, _ in reading.limits.values()}:
            found = map(reading.limits.get, reading.cells.texts)
            limits = [limit[1] if limit and limit[0] == side else None for limit in found]
            columns[f"{reading.meaning.target}{'<' if side else '>'}"] = reading.cells.by_row(
                limits, float
            )
    for reading in sheet.of("tumour_number")[:1]:
        columns["tumour"] = reading.values()
    rows = pd.DataFrame({key: pd.Series(v, dtype=v.dtype) for key, v in columns.items()})
    has_id = any(reading.match.rank >= Rank.NAME for reading in sheet.of("id"))
    if not has_id and (person := _person(sheet, rows)) is not None:
        rows["person"] = person
    return rows


def _person(sheet: SheetFields, rows: pd.DataFrame) -> pd.Series | None:
    """Without a patient id, identifiers tell who is listed twice. They serve nothing else."""
    numbers = sheet.of("record_number")[:1]
    readings = numbers or sheet.of(*IDENTIFIERS)
    if not readings:
        return None
    parts = [
        pd.Series(r.cells.by_row([t.casefold() for t in r.cells.texts], object)) for r in readings
    ]
    person = parts[0].str.cat(parts[1:], sep="\t") if parts[1:] else parts[0]
    complete = np.all([part != "" for part in parts], axis=0)
    if numbers:
        real = [
            any(digit in text for digit in "123456789") and not is_rounded(text)
            for text in numbers[0].cells.texts
        ]
        complete &= numbers[0].cells.by_row(real, bool)
    elif not (sheet.of("birth_date") and sheet.of("identifier")):
        # Two people may share a name, so only rows that are the same throughout are one patient's.
        person += pd.util.hash_pandas_object(rows, index=False).astype(str)
    # An anonymised column holds the same placeholder throughout.
    return person.where(complete) if person.nunique() > len(person) / 4 else None


def _merge(rows: pd.DataFrame, key: str, sheets: list[SheetFields]) -> tuple[pd.DataFrame, int]:
    repeated = rows[key].notna() & rows[key].duplicated(keep=False)
    if not repeated.any():
        return rows, 0
    groups = rows[repeated].groupby(key, sort=False)
    fields = [name for name in rows if name in FIELDS and name != "id"]
    differing = groups[fields].transform("nunique") > 1
    unshared = _unshared(rows[repeated], key, differing, sheets)
    _set_aside(differing, sheets, "another row for this patient has a different value")
    _set_aside(unshared, sheets, "this patient's rows describe more than one tumour")
    merged = groups.transform("first")
    merged[fields] = merged[fields].mask(differing | unshared)
    rows = rows.copy()
    for name in merged:
        rows.loc[repeated, name] = merged[name]
    disagreeing = rows.loc[repeated, key][differing.any(axis=1)].nunique()
    return rows[~(repeated & rows[key].duplicated())], disagreeing


def _unshared(
    rows: pd.DataFrame, key: str, differing: pd.DataFrame, sheets: list[SheetFields]
) -> pd.DataFrame:
    """Where one tumour's value would fill a gap in another's row."""
    several = differing.filter(_TUMOUR_MARKS).any(axis=1)
    if "tumour" in rows:
        several |= rows["tumour"].groupby(rows[key]).transform("nunique") > 1
    if "diagnosis_year" in rows:
        # One tumour's operations may fall on either side of New Year.
        years = rows["diagnosis_year"].groupby(rows[key])
        several |= years.transform("max") - years.transform("min") > 1
    unshared = differing & False
    tumours = rows[several]
    for name in differing if len(tumours) else ():
        if FIELDS[name].domain is not Domain.COMORBIDITY and name not in ("sex", "background"):
            has_column = np.array([name in sheet.values for sheet in sheets])
            gaps = tumours[name].isna() & has_column[tumours.index.get_level_values(0)]
            unshared.loc[several, name] = gaps.groupby(tumours[key]).transform("any")
    return unshared & ~differing


def _set_aside(cells: pd.DataFrame, sheets: list[SheetFields], reason: str) -> None:
    for name in cells.columns[cells.any()]:
        places = cells.index[cells[name]]
        for number, sheet in enumerate(sheets):
            own = places.get_level_values(1)[places.get_level_values(0) == number].to_numpy()
            sheet.reject(sheet.sources(name), own, reason)


def _limits(rows: pd.DataFrame) -> pd.DataFrame:
    return limit_frame(
        (row, name[:-1], name[-1] == "<", limit)
        for name in map(str, rows)
        if name[-1] in "<>"
        for row, limit in rows[name][rows[name[:-1]].notna()].dropna().items()
    )
