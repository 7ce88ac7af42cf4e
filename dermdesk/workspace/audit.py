"""Who viewed, changed, exported or erased what. Entries are only ever added."""

import datetime as dt
from dataclasses import dataclass

from dermdesk.workspace.records import Patient
from dermdesk.workspace.store import Action, Store, moment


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
        patient_id: int | None = None,
        action: str | None = None,
        before: int | None = None,
        limit: int = 500,
    ) -> list[AuditEntry]:
        """Newest first. For the next page, pass the last entry's id as `before`."""
        filters = {"a.patient_id = ?": patient_id, "a.action = ?": action, "a.id < ?": before}
        given = {condition: value for condition, value in filters.items() if value is not None}
        with self._store.connection() as db:
            rows = db.execute(
                "SELECT a.*, p.code, p.name FROM audit a"
                " LEFT JOIN patients p ON p.id = a.patient_id"
                f" WHERE {' AND '.join(given) or 1} ORDER BY a.id DESC LIMIT ?",
                (*given.values(), limit),
            ).fetchall()
        entries = []
        for row in rows:
            patient = f"erased patient {row['patient_id']}" if row["patient_id"] else ""
            if row["code"]:
                patient = Patient(row["code"], row["name"]).title
            entries.append(
                AuditEntry(
                    row["id"],
                    moment(row["at"]),
                    row["clinician"],
                    row["action"],
                    row["what"],
                    patient,
                )
            )
        return entries
