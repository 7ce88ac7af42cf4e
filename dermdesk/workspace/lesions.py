"""A patient's lesions, their place on the body and their final diagnosis."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import count
from typing import Any

from dermdesk.errors import InputError
from dermdesk.inference.diagnoses import DIAGNOSES
from dermdesk.workspace.records import Lesion, LesionHistory, Visit
from dermdesk.workspace.rows import lesion_from, lesion_history, visit_from
from dermdesk.workspace.store import Connection, Store, insert, iso, live, update
from dermdesk.workspace.worklists import restate


class Lesions:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, lesion: Lesion) -> Lesion:
        with self._store.changing() as db:
            lesion_id = insert(db, "lesions", **_columns(db, lesion))
            self._store.log(db, "changed", f"new lesion {lesion_id}", lesion.patient_id)
            return lesion_from(live(db, "lesions", lesion_id))

    def update(self, lesion: Lesion) -> Lesion:
        """Save every field. Another `patient_id` moves the lesion, with its visits."""
        with self._store.changing() as db:
            before = lesion_from(live(db, "lesions", lesion.id))
            update(db, "lesions", lesion.id, **_columns(db, lesion))
            restate(db, lesion.id)
            what = f"lesion {lesion.id}"
            if before.patient_id != lesion.patient_id:
                self._store.log(db, "changed", f"{what} moved away", before.patient_id)
                what += " moved here"
            elif before.pathology != lesion.pathology:
                what = f"final diagnosis of {what}"
            self._store.log(db, "changed", what, lesion.patient_id)
            return lesion_from(live(db, "lesions", lesion.id))

    def of_patient(self, patient_id: int) -> list[Lesion]:
        query = "SELECT * FROM lesions WHERE patient_id = ? AND deletion IS NULL ORDER BY id"
        with self._store.connection() as db:
            return [lesion_from(row) for row in db.execute(query, (patient_id,))]

    def confirmed(self) -> Iterator[tuple[Lesion, Visit]]:
        """Each real patient's lesion with a final diagnosis, and the visit that it speaks of."""
        with self._store.reading() as db:
            rows = db.execute(
                "SELECT l.* FROM lesions l JOIN patients p ON p.id = l.patient_id"
                " WHERE diagnosed_photo IS NOT NULL AND l.deletion IS NULL AND NOT p.synthetic"
            ).fetchall()
            for row in rows:
                visit_id = live(db, "photos", row["diagnosed_photo"])["visit_id"]
                yield lesion_from(row), visit_from(db, live(db, "visits", visit_id), row["site"])

    def history(self, lesion_id: int) -> LesionHistory:
        with self._store.reading() as db:
            return lesion_history(db, live(db, "lesions", lesion_id))


def _columns(db: Connection, lesion: Lesion) -> dict[str, Any]:
    live(db, "patients", lesion.patient_id)
    pathology = lesion.pathology
    if pathology and pathology.diagnosis not in DIAGNOSES:
        raise InputError(f"{pathology.diagnosis} is not a diagnosis that DermDesk knows.")
    return {
        "patient_id": lesion.patient_id,
        "label": lesion.label.strip() or _free_label(db, lesion.patient_id),
        "site": lesion.site,
        "location": lesion.location,
        **(asdict(lesion.point) if lesion.point else dict.fromkeys(("side", "x", "y"))),
        "diagnosis": pathology and pathology.diagnosis,
        "pathology": pathology and json.dumps(asdict(pathology) | {"date": iso(pathology.date)}),
    }


def _free_label(db: Connection, patient_id: int) -> str:
    query = "SELECT label FROM lesions WHERE patient_id = ?"
    taken = [label for (label,) in db.execute(query, (patient_id,))]
    labels = (f"Lesion {number}" for number in count(len(taken) + 1))
    return next(label for label in labels if label not in taken)
