"""Everything in a workspace as ordinary, unencrypted files."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path, PurePath

from dermdesk.ahead import ahead
from dermdesk.checklist.criteria import CRITERION_KEYS
from dermdesk.errors import InputError
from dermdesk.progress import Progress
from dermdesk.tables.safe_csv import csv_file
from dermdesk.workspace.disk import StorageError, make_folder, plain_errors, require_empty
from dermdesk.workspace.records import Lesion, Patient, StoredPhoto, Visit
from dermdesk.workspace.rows import lesion_history, patient_from
from dermdesk.workspace.workspace import Workspace

_Line = dict[str, object]


@dataclass(frozen=True)
class Export:
    patients: int
    photos: int
    # The photos that could not be read.
    problems: list[str]

    @property
    def summary(self) -> str:
        summary = (
            f"Exported without encryption. Patients: {self.patients:,}. Photos: {self.photos:,}."
        )
        if self.problems:
            summary += f" Damaged, and so left out: {len(self.problems):,}."
        return summary


def export(workspace: Workspace, folder: Path, progress: Progress) -> Export:
    """All but the bin and the atlas. `visits.csv` is a table that an import reads."""
    with plain_errors(folder):
        require_empty(folder, "the export", workspace.folder)
        make_folder(folder)
        if not workspace.store.read_only:
            workspace.audit.record("exported", "the whole workspace, without encryption")
        patients, photos = _write_records(workspace, folder, progress)
        _write_registries(workspace, folder / "registries")
        entries = workspace.audit.entries(limit=sys.maxsize)
        _write_table(folder / "audit.csv", [asdict(entry) for entry in reversed(entries)])

        def write(item: tuple[str, StoredPhoto]) -> None:
            path = folder / item[0]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(workspace.photos.original(item[1]))

        problems = []
        for _, written in ahead(write, list(photos.items()), progress, "Exporting photo"):
            try:
                written.result()
            except StorageError:
                raise
            except InputError as error:
                problems.append(str(error))
    return Export(patients, len(photos) - len(problems), problems)


def _write_records(
    workspace: Workspace, folder: Path, progress: Progress
) -> tuple[int, dict[str, StoredPhoto]]:
    photos = {_path("unfiled", photo): photo for photo in workspace.photos.unfiled()}
    lesions: list[_Line] = []
    visits: list[_Line] = []
    with (
        workspace.store.reading() as db,
        (folder / "analyses.jsonl").open("w", encoding="utf-8") as analyses,
    ):
        query = "SELECT * FROM patients WHERE deletion IS NULL ORDER BY id"
        patients = [patient_from(row) for row in db.execute(query).fetchall()]
        for done, patient in enumerate(patients):
            progress.report(done / len(patients), "Exporting the records")
            query = "SELECT * FROM lesions WHERE patient_id = ? AND deletion IS NULL ORDER BY id"
            for row in db.execute(query, (patient.id,)).fetchall():
                history = lesion_history(db, row)
                lesions.append(_lesion_line(patient, history.lesion))
                for visit in history.visits:
                    line = _visit_line(patient, history.lesion, visit)
                    for photo in filter(None, (visit.dermoscopic, visit.clinical)):
                        line[photo.kind] = path = _path(f"{patient.id}-{patient.code}", photo)
                        photos[path] = photo
                    visits.append(line)
                    analyses.writelines(_analysis_lines(visit))
    _write_table(folder / "patients.csv", [_patient_line(patient) for patient in patients])
    _write_table(folder / "lesions.csv", lesions)
    _write_table(folder / "visits.csv", visits)
    return len(patients), photos


def _patient_line(patient: Patient) -> _Line:
    return {
        "patient_id": patient.code,
        "patient_name": patient.name,
        "born": patient.born,
        "sex": patient.sex,
        "notes": patient.notes,
        "synthetic": int(patient.synthetic),
    }


def _lesion_line(patient: Patient, lesion: Lesion) -> _Line:
    line: _Line = {
        "patient_id": patient.code,
        "lesion": lesion.label,
        "site": lesion.site,
        "location": lesion.location,
    }
    if lesion.point:
        line |= {f"body_map_{key}": value for key, value in asdict(lesion.point).items()}
    if pathology := lesion.pathology:
        line |= {
            "diagnosis": pathology.diagnosis,
            "diagnosed": pathology.date,
            "confirmed_by": pathology.confirmed_by,
            "pathology_report": pathology.report,
        }
        line |= {f"pathology.{key}": value for key, value in pathology.values.items()}
    return line


def _visit_line(patient: Patient, lesion: Lesion, visit: Visit) -> _Line:
    assessment, answers = visit.assessment, visit.findings.criteria
    prediction = visit.analysis and visit.analysis.prediction
    return {
        "visit": visit.id,
        "patient_id": patient.code,
        "patient_name": patient.name,
        "lesion": lesion.label,
        "site": lesion.site,
        "date": visit.date,
        "dermoscopic": None,
        "clinical": None,
        "mm_per_pixel": visit.dermoscopic and visit.dermoscopic.mm_per_pixel,
        "clinician": visit.clinician,
        **{key: int(answers[key]) if key in answers else None for key in CRITERION_KEYS},
        "alarms": " ".join(sorted(visit.findings.alarms)),
        "notes": visit.notes,
        "plan": visit.plan and visit.plan.action,
        "review_on": visit.plan and visit.plan.review_on,
        "headline": assessment and assessment.headline,
        "classic_score": assessment and assessment.classic_score,
        "melanoma_probability": prediction and prediction.melanoma_probability,
        "model": prediction and f"{prediction.model.name} {prediction.model.version}",
    }


def _analysis_lines(visit: Visit) -> Iterator[str]:
    for analysis in visit.analyses:
        line = {"visit": visit.id, "made": analysis.made.isoformat()}
        yield json.dumps(line | asdict(analysis.prediction)) + "\n"


def _write_registries(workspace: Workspace, folder: Path) -> None:
    for stored in workspace.registries.all():
        from dermdesk.registry.reading.clean import clean_csv

        make_folder(folder)
        path = folder / f"{stored.id}-{_safe(PurePath(stored.name).stem)}.csv"
        path.write_bytes(clean_csv(workspace.registries.load(stored.id)))


def _write_table(path: Path, lines: list[_Line]) -> None:
    if columns := list(dict.fromkeys(column for line in lines for column in line)):
        path.write_bytes(csv_file(columns, (map(line.get, columns) for line in lines)))


def _path(owner: str, photo: StoredPhoto) -> str:
    name = PurePath(photo.name)
    return (
        f"photos/{_safe(owner)}/{photo.id}-{_safe(name.stem)}.{_safe(name.suffix[1:]) or 'photo'}"
    )


def _safe(name: str) -> str:
    """A part of a file name that every system takes, and that cannot lead out of its folder."""
    return re.sub(r"[^\w-]+", "_", name)[:48]
