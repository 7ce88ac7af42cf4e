"""Import a folder or a table of photos. A bad row costs only itself, and a rerun adds nothing."""

import datetime as dt
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from dermdesk.ahead import ahead
from dermdesk.errors import InputError
from dermdesk.imaging.photo_list import ListedPhotos, read_photo_list
from dermdesk.progress import Progress
from dermdesk.workspace.disk import StorageError
from dermdesk.workspace.import_cells import DateColumn, id_of, opposite_sides, site_of
from dermdesk.workspace.incoming import IncomingPhoto, receive
from dermdesk.workspace.names import fold, same_name
from dermdesk.workspace.photos import other_patient
from dermdesk.workspace.records import Lesion, Patient, PhotoKind, StoredPhoto
from dermdesk.workspace.workspace import Workspace

COLUMNS = ("patient_id", "patient_name", "lesion", "site", "date")

_Photos = dict[PhotoKind, IncomingPhoto]


@dataclass
class ImportReport:
    visits: int = 0
    new_patients: int = 0
    # Photos that name no patient, and so wait among the unfiled ones.
    unfiled: int = 0
    # What was left out, one sentence each.
    duplicates: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        counts = (
            (self.visits, "visit{} imported"),
            (self.new_patients, "new patient{}"),
            (self.unfiled, "photo{} waiting to be filed"),
            (len(self.duplicates), "duplicate{} skipped"),
            (len(self.problems), "could not be imported"),
        )
        parts = [f"{n:,} {text.format('s' * (n != 1))}" for n, text in counts if n]
        return f"{', '.join(parts) or 'Nothing new'}."


class _Roster:
    """Finds a row's patient, also where a spreadsheet has dropped an id's leading zeros."""

    def __init__(self, workspace: Workspace) -> None:
        self._patients = workspace.patients
        self._spellings: dict[str, set[str]] = defaultdict(set)
        for code in self._patients.codes():
            self._spellings[_bare(code)].add(code)

    def patient(self, code: str, name: str) -> Patient:
        """A new patient is not stored yet."""
        if patient := self._patients.with_code(code):
            if not same_name(name, patient.name):
                raise InputError(f"The id {code} belongs to {patient.name}, not to {name}.")
            return patient
        spellings = self._spellings[_bare(code)]
        for other in filter(None, map(self._patients.with_code, sorted(spellings))):
            if same_name(name, other.name):
                raise InputError(
                    f"The id {code} may be that of {other.title}. Write it as {other.code}, "
                    "or add this patient in the window first."
                )
        spellings.add(code)
        return Patient(code, name)


def _bare(code: str) -> str:
    return code.casefold().removesuffix(".0").lstrip("0")


def import_list(workspace: Workspace, path: Path, progress: Progress) -> ImportReport:
    rows = read_photo_list(path, COLUMNS).rows
    dates = DateColumn(row.fields.get("date", "") for row in rows)
    report, roster = ImportReport(), _Roster(workspace)
    for row, photos in ahead(_receive, rows, progress, "Importing"):
        place = "" if path.is_dir() else f"Row {row.row}: "
        try:
            name = row.fields.get("patient_name", "")
            if code := id_of(row.fields.get("patient_id", "")):
                date = dates.read_visit(row.fields.get("date", ""))
                patient = roster.patient(code, name)
                _add_visit(workspace, patient, row.fields, date, photos.result(), report, place)
            elif name:
                raise InputError("The patient_id is missing, and two patients may share a name.")
            else:
                for kind, photo in photos.result().items():
                    add_unfiled(workspace, photo, kind, report, place)
        except StorageError:
            raise
        except InputError as error:
            report.problems.append(f"{place}{error}")
    return report


def add_unfiled(
    workspace: Workspace, photo: IncomingPhoto, kind: PhotoKind, report: ImportReport, place: str
) -> None:
    if copies := workspace.photos.duplicates(photo):
        report.duplicates.append(place + copies[0].notice)
    else:
        workspace.photos.add(photo, None, kind)
        report.unfiled += 1


def _receive(row: ListedPhotos) -> _Photos:
    if row.dermoscopic is None:
        raise InputError("The dermoscopic photo is missing.")
    photos: _Photos = {"dermoscopic": receive(row.dermoscopic)}
    if row.clinical:
        photos["clinical"] = receive(row.clinical)
    return photos


def _add_visit(
    workspace: Workspace,
    patient: Patient,
    cells: dict[str, str],
    date: dt.date | None,
    photos: _Photos,
    report: ImportReport,
    place: str,
) -> None:
    label, date = id_of(cells.get("lesion", "")), date or photos["dermoscopic"].taken
    if date and date > dt.date.today():
        raise InputError(f"The photo is dated {date}, in the future. Give the date in the list.")

    chosen: dict[PhotoKind, IncomingPhoto | StoredPhoto] = dict(photos)
    for kind, photo in photos.items():
        named = photo.photo.patient_id, photo.photo.patient_name
        if mismatch := other_patient(photo.name, *named, patient):
            raise InputError(mismatch)
        for copy in workspace.photos.duplicates(photo):
            if copy.patient is None:
                chosen[kind] = copy.photo
            # One overview may show several of a patient's lesions.
            elif kind == "dermoscopic" or copy.patient.id != patient.id:
                report.duplicates.append(place + copy.notice)
                return
    if chosen.get("clinical") == chosen["dermoscopic"]:
        chosen["clinical"] = photos["clinical"]

    if not patient.id:
        synthetic = photos["dermoscopic"].photo.synthetic
        patient = workspace.patients.add(replace(patient, synthetic=synthetic))
        report.new_patients += 1
    lesion = _lesion(workspace, patient, label, cells.get("site", ""))
    workspace.visits.add(lesion.id, date, chosen["dermoscopic"], chosen.get("clinical"))
    report.visits += 1


def _lesion(workspace: Workspace, patient: Patient, label: str, place: str) -> Lesion:
    """Rows with the same label are visits of one lesion. A row with no label is a new lesion."""
    site = site_of(place)
    for lesion in workspace.lesions.of_patient(patient.id):
        if fold(lesion.label) == fold(label):
            elsewhere = site and lesion.site and site != lesion.site
            if elsewhere or opposite_sides(place, lesion.location):
                raise InputError(
                    f"The site of {lesion.label} is “{lesion.location or lesion.site}”, not "
                    f"“{place}”. Give each lesion a label of its own."
                )
            return lesion
    return workspace.lesions.add(Lesion(patient.id, label, site, place))
