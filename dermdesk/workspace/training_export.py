"""Confirmed cases as a table that `dermdesk-train` reads, with no identifier, date or EXIF."""

import hmac
from pathlib import Path

from dermdesk.ahead import ahead
from dermdesk.checklist.criteria import CRITERION_KEYS
from dermdesk.errors import InputError
from dermdesk.progress import Progress
from dermdesk.tables.safe_csv import csv_file
from dermdesk.workspace.disk import make_folder, plain_errors, require_empty
from dermdesk.workspace.incoming import small_jpeg
from dermdesk.workspace.records import Lesion, Visit
from dermdesk.workspace.workspace import Workspace

TABLE = "cases.csv"
_COLUMNS = ("dermoscopic", "clinical", "patient_id", "lesion_id", "diagnosis", *CRITERION_KEYS)
_LONG_SIDE = 1536


def export_for_training(workspace: Workspace, folder: Path, progress: Progress) -> int:
    """Returns the number of cases. A criterion is given only where a clinician decided it."""

    def pseudonym(kind: str, record_id: int) -> str:
        # The same in every export, so that a held-out patient stays held out.
        digest = hmac.digest(workspace.store.key, f"{kind} {record_id}".encode(), "sha256")
        return f"{kind}-{digest.hex()[:12]}"

    def write(case: tuple[Lesion, Visit]) -> list[object]:
        lesion, visit = case
        name, row = pseudonym("lesion", lesion.id), list[object]()
        for photo in visit.dermoscopic, visit.clinical:
            path = photo and f"photos/{name}-{photo.kind}.jpg"
            if photo and path:
                image = workspace.photos.open(photo, _LONG_SIDE // 2).image
                (folder / path).write_bytes(small_jpeg(image, _LONG_SIDE, quality=95))
            row.append(path)
        row += pseudonym("patient", lesion.patient_id), name
        answers = (visit.findings.criteria.get(key) for key in CRITERION_KEYS)
        diagnosis = lesion.pathology and lesion.pathology.diagnosis
        return [*row, diagnosis, *(None if answer is None else int(answer) for answer in answers)]

    # In the order of the pseudonyms, which says nothing of who came when.
    cases = sorted(workspace.lesions.confirmed(), key=lambda case: pseudonym("lesion", case[0].id))
    if not cases:
        raise InputError("No real patient's lesion has both a final diagnosis and a photo yet.")
    with plain_errors(folder):
        require_empty(folder, "the export", workspace.folder)
        workspace.audit.record("exported", f"{len(cases)} confirmed cases, without identifiers")
        make_folder(folder / "photos")
        rows = [row.result() for _, row in ahead(write, cases, progress, "Exporting case")]
        (folder / TABLE).write_bytes(csv_file(_COLUMNS, rows))
    return len(rows)
