"""Records as they are read from the database's rows."""

import datetime as dt
import json

from dermdesk.checklist.findings import Findings
from dermdesk.workspace.records import (
    BodyPoint,
    Lesion,
    LesionHistory,
    Pathology,
    Patient,
    Plan,
    StoredAnalysis,
    StoredPhoto,
    Visit,
)
from dermdesk.workspace.store import Connection, Row, day, moment, setting
from dermdesk.workspace.stored_analysis import prediction_from_json


def patient_from(row: Row) -> Patient:
    return Patient(
        code=row["code"],
        name=row["name"],
        born=day(row["born"]),
        sex=row["sex"],
        notes=row["notes"],
        synthetic=bool(row["synthetic"]),
        id=row["id"],
    )


def lesion_from(row: Row) -> Lesion:
    pathology = None
    if row["diagnosis"]:
        stored = json.loads(row["pathology"])
        pathology = Pathology(**stored | {"date": day(stored["date"])})
    return Lesion(
        patient_id=row["patient_id"],
        label=row["label"],
        site=row["site"],
        location=row["location"],
        point=BodyPoint(row["side"], row["x"], row["y"]) if row["side"] else None,
        pathology=pathology,
        id=row["id"],
    )


def camera_scale_key(row: Row) -> str:
    """A camera's scale holds only at the picture size for which it was set."""
    long_side, short_side = sorted((row["width"], row["height"]), reverse=True)
    return f"scale of {row['camera']} at {long_side}x{short_side}"


def photo_from(db: Connection, row: Row) -> StoredPhoto:
    scale = row["mm_per_pixel"]
    # A clinical photo is taken from any distance, so its camera has no fixed scale.
    if scale is None and row["camera"] and row["kind"] == "dermoscopic":
        scale = setting(db, camera_scale_key(row))
    return StoredPhoto(
        id=row["id"],
        visit_id=row["visit_id"],
        kind=row["kind"],
        name=row["name"],
        size=(row["width"], row["height"]),
        taken=day(row["taken"]),
        camera=row["camera"],
        mm_per_pixel=scale,
    )


def visit_from(db: Connection, row: Row, site: str | None) -> Visit:
    query = "SELECT * FROM photos WHERE visit_id = ? AND deletion IS NULL"
    photos = {p["kind"]: photo_from(db, p) for p in db.execute(query, (row["id"],)).fetchall()}
    dermoscopic, clinical = photos.get("dermoscopic"), photos.get("clinical")
    analyses = db.execute(
        "SELECT * FROM analyses INDEXED BY analyses_by_dermoscopic"
        " WHERE dermoscopic_id = ? AND clinical_id IS ? ORDER BY id",
        (dermoscopic and dermoscopic.id, clinical and clinical.id),
    )
    findings = json.loads(row["findings"])
    return Visit(
        id=row["id"],
        lesion_id=row["lesion_id"],
        date=dt.date.fromisoformat(row["date"]),
        clinician=row["clinician"],
        findings=Findings(findings["criteria"], frozenset(findings["alarms"]), site),
        notes=row["notes"],
        plan=Plan(row["plan"], day(row["review_on"])) if row["plan"] else None,
        dermoscopic=dermoscopic,
        clinical=clinical,
        analyses=tuple(
            StoredAnalysis(a["id"], moment(a["made"]), prediction_from_json(a["prediction"]))
            for a in analyses
        ),
    )


def lesion_history(db: Connection, row: Row) -> LesionHistory:
    query = "SELECT * FROM visits WHERE lesion_id = ? AND deletion IS NULL ORDER BY date, id"
    visits = db.execute(query, (row["id"],)).fetchall()
    return LesionHistory(lesion_from(row), tuple(visit_from(db, v, row["site"]) for v in visits))


def patient_of_visit(db: Connection, visit_id: int | None) -> int | None:
    query = "SELECT patient_id FROM visits v JOIN lesions l ON l.id = v.lesion_id WHERE v.id = ?"
    row = db.execute(query, (visit_id,)).fetchone()
    return row[0] if row else None
