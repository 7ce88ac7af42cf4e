"""A clinic's own table of photos and labels. Any label may be missing."""

from collections.abc import Iterator
from pathlib import Path

from dermdesk.checklist.criteria import CRITERION_KEYS
from dermdesk.datasets.case import Case, split_of
from dermdesk.errors import InputError
from dermdesk.imaging.photo_list import ListedPhotos, read_photo_list
from dermdesk.inference.diagnoses import DIAGNOSES, MALIGNANT

TABLE = "cases.*"

_YES_NO = {
    **dict.fromkeys(("1", "1.0", "yes", "y", "true", "present"), 1.0),
    **dict.fromkeys(("0", "0.0", "no", "n", "false", "absent"), 0.0),
}
_UNKNOWN = ("", "?", "na", "n/a", "unknown")
_DIAGNOSES = {
    **{key: key for key in DIAGNOSES},
    **{name.lower(): key for key, name in DIAGNOSES.items()},
    **dict.fromkeys(("naevus", "melanocytic nevus", "melanocytic naevus"), "nv"),
    **dict.fromkeys(("actinic keratosis", "bowen's disease"), "akiec"),
    **dict.fromkeys(("seborrheic keratosis", "seborrhoeic keratosis", "solar lentigo"), "bkl"),
}
_IDS = ("patient_id", "lesion_id")


def read_clinic(folder: Path) -> Iterator[Case]:
    table, *others = sorted(folder.glob(TABLE))
    if others:
        raise InputError(f"{folder} has both {table.name} and {others[0].name}. Keep one.")
    rows = read_photo_list(table, [*_IDS, "diagnosis", "malignant", *CRITERION_KEYS]).rows
    for row, group in zip(rows, _groups(rows), strict=True):
        place = f"{table.name}, row {row.row}"
        for photo in (row.dermoscopic, row.clinical):
            if photo and not photo.is_file():
                raise InputError(f"{place}: there is no photo {photo}.")
        if row.dermoscopic is None:
            raise InputError(f"{place}: the dermoscopic photo is missing.")
        diagnosis = _value(row, "diagnosis", _DIAGNOSES, place, ", ".join(DIAGNOSES))
        answers = {
            key: _value(row, key, _YES_NO, place, "1, 0") for key in (*CRITERION_KEYS, "malignant")
        }
        malignant = answers.pop("malignant")
        if malignant is None and diagnosis not in (None, "other"):
            malignant = diagnosis in MALIGNANT
        yield Case(
            "clinic",
            f"row {row.row}",
            split_of(group),
            row.dermoscopic,
            row.clinical,
            diagnosis,
            None if malignant is None else bool(malignant),
            {key: answer for key, answer in answers.items() if answer is not None},
            group=group,
        )


def _value[Value](
    row: ListedPhotos, column: str, known: dict[str, Value], place: str, hint: str
) -> Value | None:
    text = row.fields.get(column, "")
    if text.lower() not in (*known, *_UNKNOWN):
        raise InputError(f"{place}: '{text}' is no value of {column}. Use {hint} or an empty cell.")
    return known.get(text.lower())


def _groups(rows: list[ListedPhotos]) -> list[str]:
    """The patient if known, else the lesion, else the photo.

    A row without a patient follows another row of its lesion that has one.
    """
    ids = [[row.fields.get(column, "") for column in _IDS] for row in rows]
    owners = {lesion: patient for patient, lesion in reversed(ids) if patient and lesion}
    return [
        patient or owners.get(lesion) or lesion or row.fields["dermoscopic"]
        for row, (patient, lesion) in zip(rows, ids, strict=True)
    ]
