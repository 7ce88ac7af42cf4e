"""Deleting, undoing a deletion, and erasing for good."""

import datetime as dt
from dataclasses import dataclass
from typing import Literal

from dermdesk.errors import InputError
from dermdesk.workspace.registries import erase_from_registries
from dermdesk.workspace.rows import patient_from, patient_of_visit
from dermdesk.workspace.store import Connection, Row, Store, insert, live, moment, now
from dermdesk.workspace.worklists import restate, restate_visit

Kind = Literal["patient", "lesion", "visit", "photo"]
# Each kind's records belong to one of the kind before it.
_KINDS: tuple[Kind, ...] = ("patient", "lesion", "visit", "photo")


@dataclass(frozen=True)
class Deletion:
    id: int
    at: dt.datetime
    clinician: str
    kind: Kind
    description: str


class Bin:
    def __init__(self, store: Store) -> None:
        self._store = store

    def delete(self, kind: Kind, record_id: int) -> Deletion:
        """Move a record, with all that belongs to it, to the bin."""
        with self._store.changing() as db:
            return _describe(db, _entry(db, move_to_bin(self._store, db, kind, record_id)))

    def contents(self) -> list[Deletion]:
        """Newest first."""
        with self._store.reading() as db:
            entries = db.execute("SELECT * FROM deletions ORDER BY id DESC").fetchall()
            return [_describe(db, entry) for entry in entries]

    def restore(self, deletion_id: int) -> None:
        """Undo a deletion. A photo that has since taken a restored one's place goes to the bin."""
        with self._store.changing() as db:
            entry = _entry(db, deletion_id)
            kind, record = entry["kind"], _record(db, entry["kind"], entry["record_id"])
            if kind != "patient":
                _require_owner(db, kind, record)
            if kind == "photo":
                vacate(self._store, db, record["visit_id"], record["kind"])
            for table in _KINDS:
                query = f"UPDATE {table}s SET deletion = NULL WHERE deletion = ?"
                db.execute(query, (deletion_id,))
            db.execute("DELETE FROM deletions WHERE id = ?", (deletion_id,))
            _restate(db, kind, record)
            self._store.log(db, "restored", f"{kind} {record['id']}", _patient(db, kind, record))

    def erase(self, deletion_id: int) -> None:
        """Erase something in the bin for good."""
        with self._store.changing() as db:
            entry = _entry(db, deletion_id)
            self._erase(db, entry["kind"], _record(db, entry["kind"], entry["record_id"]))
        self._store.finish_erasures()

    def erase_patient(self, patient_id: int) -> None:
        """Erase a patient for good, with their lesions, photos and rows in stored registries."""
        with self._store.changing() as db:
            self._erase(db, "patient", live(db, "patients", patient_id))
        self._store.finish_erasures()

    def _erase(self, db: Connection, kind: Kind, record: Row) -> None:
        self._store.log(db, "erased", f"{kind} {record['id']}", _patient(db, kind, record))
        if kind == "patient":
            erase_from_registries(db, record["code"])
        db.execute(f"DELETE FROM {kind}s WHERE id = ?", (record["id"],))
        for table in _KINDS:
            db.execute(
                "DELETE FROM deletions WHERE kind = ?"
                f" AND NOT EXISTS (SELECT 1 FROM {table}s WHERE id = record_id)",
                (table,),
            )


def move_to_bin(store: Store, db: Connection, kind: Kind, record_id: int) -> int:
    record = live(db, f"{kind}s", record_id)
    deletion_id = insert(
        db, "deletions", at=now(), clinician=store.clinician, kind=kind, record_id=record_id
    )
    chosen = "id = :record"
    for table in _KINDS[_KINDS.index(kind) :]:
        db.execute(
            f"UPDATE {table}s SET deletion = :deletion WHERE deletion IS NULL AND {chosen}",
            {"deletion": deletion_id, "record": record_id},
        )
        chosen = f"{table}_id IN (SELECT id FROM {table}s WHERE {chosen})"
    _restate(db, kind, record)
    store.log(db, "deleted", f"{kind} {record_id}", _patient(db, kind, record))
    return deletion_id


def vacate(store: Store, db: Connection, visit_id: int | None, photo_kind: str) -> None:
    """Make room for a photo. The one that it replaces can be restored from the bin."""
    query = "SELECT id FROM photos WHERE visit_id = ? AND kind = ? AND deletion IS NULL"
    if occupant := db.execute(query, (visit_id, photo_kind)).fetchone():
        move_to_bin(store, db, "photo", occupant[0])


def _entry(db: Connection, deletion_id: int) -> Row:
    if entry := db.execute("SELECT * FROM deletions WHERE id = ?", (deletion_id,)).fetchone():
        return entry
    raise InputError("This is no longer in the bin: it has been restored or erased.")


def _record(db: Connection, kind: Kind, record_id: int | None) -> Row:
    return db.execute(f"SELECT * FROM {kind}s WHERE id = ?", (record_id,)).fetchone()


def _require_owner(db: Connection, kind: Kind, record: Row) -> None:
    owner_kind = _KINDS[_KINDS.index(kind) - 1]
    owner = _record(db, owner_kind, record[f"{owner_kind}_id"])
    if owner and owner["deletion"]:
        deleted = _describe(db, _entry(db, owner["deletion"]))
        raise InputError(f"This {kind} belongs to a deleted {deleted.kind}. Restore that first.")


def _patient(db: Connection, kind: Kind, record: Row) -> int | None:
    if kind in ("patient", "lesion"):
        return int(record["id" if kind == "patient" else "patient_id"])
    return patient_of_visit(db, record["id" if kind == "visit" else "visit_id"])


def _restate(db: Connection, kind: Kind, record: Row) -> None:
    if kind == "visit":
        restate(db, record["lesion_id"])
    elif kind == "photo":
        restate_visit(db, record["visit_id"])


def _describe(db: Connection, entry: Row) -> Deletion:
    kind, record = entry["kind"], _record(db, entry["kind"], entry["record_id"])
    patient = _record(db, "patient", _patient(db, kind, record))
    description = patient_from(patient).title if patient else "unfiled"
    if kind != "patient":
        detail = record[{"lesion": "label", "visit": "date", "photo": "name"}[kind]]
        description = f"{detail}, {description}"
    return Deletion(entry["id"], moment(entry["at"]), entry["clinician"], kind, description)
