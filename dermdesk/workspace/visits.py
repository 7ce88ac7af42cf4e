"""A lesion's visits, with their photos, analyses, checklist, notes and plan."""

import datetime as dt
import json
from typing import Any

from dermdesk.checklist.findings import Findings
from dermdesk.errors import InputError
from dermdesk.inference.prediction import Analysis, Evidence
from dermdesk.workspace.incoming import IncomingPhoto
from dermdesk.workspace.photos import NewPhoto, move_photo
from dermdesk.workspace.records import PhotoKind, Plan, StoredAnalysis, StoredPhoto, Visit
from dermdesk.workspace.rows import patient_of_visit, visit_from
from dermdesk.workspace.store import Connection, NewFile, Store, insert, iso, live, now, update
from dermdesk.workspace.stored_analysis import (
    evidence_from_bytes,
    evidence_to_bytes,
    prediction_to_json,
)
from dermdesk.workspace.worklists import restate, restate_visit


class Visits:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(
        self,
        lesion_id: int,
        date: dt.date | None = None,
        dermoscopic: IncomingPhoto | StoredPhoto | None = None,
        clinical: IncomingPhoto | StoredPhoto | None = None,
        analysis: Analysis | None = None,
        findings: Findings | None = None,
    ) -> Visit:
        """A whole visit in one transaction. A photo that is already stored moves into it."""
        photos: dict[PhotoKind, Any] = {"dermoscopic": dermoscopic, "clinical": clinical}
        new = {k: NewPhoto(p, k) for k, p in photos.items() if isinstance(p, IncomingPhoto)}
        evidence = _evidence_files(analysis)
        with self._store.changing(*(f for p in new.values() for f in p.files), *evidence) as db:
            patient_id = live(db, "lesions", lesion_id)["patient_id"]
            columns = _columns(date or dt.date.today(), findings or Findings(), "", None)
            visit_id = insert(
                db, "visits", lesion_id=lesion_id, clinician=self._store.clinician, **columns
            )
            self._store.log(db, "changed", f"new visit {visit_id}", patient_id)
            for kind, photo in photos.items():
                if kind in new:
                    new[kind].insert(db, visit_id)
                elif photo:
                    move_photo(self._store, db, photo.id, visit_id, kind)
            if analysis:
                _insert_analysis(db, _visit(db, visit_id), analysis, evidence)
            restate(db, lesion_id)
            return _visit(db, visit_id)

    def update(self, visit: Visit) -> Visit:
        """Save the date, findings, notes and plan. Another `lesion_id` moves the whole visit."""
        with self._store.changing() as db:
            before, source = _visit(db, visit.id), patient_of_visit(db, visit.id)
            patient_id = live(db, "lesions", visit.lesion_id)["patient_id"]
            columns = _columns(visit.date, visit.findings, visit.notes, visit.plan)
            update(db, "visits", visit.id, lesion_id=visit.lesion_id, **columns)
            restate(db, visit.lesion_id)
            after = _visit(db, visit.id)
            if before.lesion_id != after.lesion_id:
                restate(db, before.lesion_id)
                self._store.log(db, "changed", f"visit {visit.id} moved away", source)
                self._store.log(db, "changed", f"visit {visit.id} moved here", patient_id)
            parts = ("date", "findings", "notes", "plan")
            if changed := [p for p in parts if getattr(before, p) != getattr(after, p)]:
                what = f"{', '.join(changed)} of visit {visit.id}"
                self._store.log(db, "changed", what, patient_id)
            return after

    def get(self, visit_id: int) -> Visit:
        with self._store.reading() as db:
            return _visit(db, visit_id)

    def swap_photos(self, visit_id: int) -> Visit:
        """Put the dermoscopic and the clinical photo in each other's place."""
        with self._store.changing() as db:
            visit = _visit(db, visit_id)
            if visit.clinical:
                update(db, "photos", visit.clinical.id, visit_id=None)
            if visit.dermoscopic:
                update(db, "photos", visit.dermoscopic.id, kind="clinical")
            if visit.clinical:
                update(db, "photos", visit.clinical.id, visit_id=visit_id, kind="dermoscopic")
            restate(db, visit.lesion_id)
            what = f"photos of visit {visit_id} swapped"
            self._store.log(db, "changed", what, patient_of_visit(db, visit_id))
            return _visit(db, visit_id)

    def add_analysis(self, visit: Visit, analysis: Analysis) -> Visit:
        """Store an analysis of the photos in `visit`, beside any earlier ones.

        If those photos were replaced while the model ran, the result does not show in the visit.
        """
        evidence = _evidence_files(analysis)
        with self._store.changing(*evidence) as db:
            visit_id = _insert_analysis(db, visit, analysis, evidence)
            restate_visit(db, visit_id)
            what = f"new analysis of visit {visit.id}"
            self._store.log(db, "changed", what, patient_of_visit(db, visit_id))
            return _visit(db, visit.id)

    def evidence(self, analysis: StoredAnalysis) -> Evidence | None:
        """The heat maps, outline and embedding that were stored with an analysis."""
        with self._store.connection() as db:
            query = "SELECT evidence FROM analyses WHERE id = ? AND evidence IS NOT NULL"
            row = db.execute(query, (analysis.id,)).fetchone()
        if row is None:
            return None
        return evidence_from_bytes(self._store.read_file(row[0], "This analysis's heat map"))


def _visit(db: Connection, visit_id: int) -> Visit:
    row = live(db, "visits", visit_id)
    return visit_from(db, row, live(db, "lesions", row["lesion_id"])["site"])


def _columns(date: dt.date, findings: Findings, notes: str, plan: Plan | None) -> dict[str, Any]:
    review_on = plan.review_on if plan and plan.action == "review" else None
    if plan and plan.action == "review" and (review_on is None or review_on < date):
        raise InputError("A review needs a date that is not before the visit.")
    return {
        "date": iso(date),
        "findings": json.dumps({"criteria": findings.criteria, "alarms": sorted(findings.alarms)}),
        "notes": notes,
        "plan": plan and plan.action,
        "review_on": iso(review_on),
    }


def _evidence_files(analysis: Analysis | None) -> list[NewFile]:
    return [NewFile(evidence_to_bytes(analysis.evidence))] if analysis and analysis.evidence else []


def _insert_analysis(
    db: Connection, visit: Visit, analysis: Analysis, evidence: list[NewFile]
) -> int | None:
    """Returns the visit that the dermoscopic photo now belongs to."""
    if visit.dermoscopic is None:
        raise InputError("An analysis needs a dermoscopic photo.")
    photos = [live(db, "photos", p.id) for p in (visit.dermoscopic, visit.clinical) if p]
    insert(
        db,
        "analyses",
        dermoscopic_id=visit.dermoscopic.id,
        clinical_id=visit.clinical and visit.clinical.id,
        made=now(),
        model=analysis.prediction.model.sha256,
        evidence=evidence[0].name if evidence else None,
        prediction=prediction_to_json(analysis.prediction),
    )
    return photos[0]["visit_id"]
