"""Who viewed, changed, exported or erased what. Entries are only ever added."""

import datetime as dt
from dataclasses import dataclass

from dermdesk.workspace.patients import matching
from dermdesk.workspace.records import Patient
from dermdesk.workspace.store import Action, Row, Store, moment


@dataclass(frozen=True)
class AuditEntry:
    id: int
    at: dt.datetime
    clinician: str
    action: Action
    what: str
    # Empty for an entry about the whole workspace.
    patient: str


class Audit:
    def __init__(self, store: Store) -> None:
        self._store = store

    def record(self, action: Action, what: str, patient_id: int | None = None) -> None:
        """Note what happens outside the store, such as a printed report. Name nobody in `what`."""
        with self._store.changing() as db:
            self._store.log(db, action, what, patient_id)

    def entries(
        self,
        patient: str = "",
        action: str | None = None,
        before: int | None = None,
        limit: int = 500,
    ) -> list[AuditEntry]:
        """Newest first, for the patients whom the search text `patient` finds, or for all.

        For the next page, pass the last entry's id as `before`.
        """
        conditions: list[str] = ["1"]
        values: list[object] = []
        if patient.strip():
            found, terms = matching(patient)
            conditions.append(f"a.patient_id IN (SELECT id FROM patients WHERE {found})")
            values += terms
        for condition, value in ("a.action = ?", action), ("a.id < ?", before):
            if value is not None:
                conditions.append(condition)
                values.append(value)
        with self._store.connection() as db:
            rows = db.execute(
                "SELECT a.*, p.code, p.name FROM audit a"
                " LEFT JOIN patients p ON p.id = a.patient_id"
                f" WHERE {' AND '.join(conditions)} ORDER BY a.id DESC LIMIT ?",
                (*values, limit),
            ).fetchall()
        return [
            AuditEntry(
                r["id"], moment(r["at"]), r["clinician"], r["action"], r["what"], _patient(r)
            )
            for r in rows
        ]


def _patient(row: Row) -> str:
    if row["code"]:
        return Patient(row["code"], row["name"]).title
    return f"erased patient {row['patient_id']}" if row["patient_id"] else ""
