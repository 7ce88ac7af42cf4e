"""Patients: adding, finding and opening them."""

import datetime as dt
from dataclasses import dataclass
from itertools import count
from typing import Any

from dermdesk.errors import InputError
from dermdesk.workspace.names import fold, spellings, words
from dermdesk.workspace.records import Patient, PatientHistory
from dermdesk.workspace.rows import lesion_history, patient_from
from dermdesk.workspace.store import Connection, Store, day, insert, iso, live, update

_MOST_SEARCH_WORDS = 20


@dataclass(frozen=True)
class PatientEntry:
    """One line of the patient list."""

    patient: Patient
    lesions: int
    last_visit: dt.date | None
    suspicious: bool


class Patients:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, patient: Patient) -> Patient:
        with self._store.changing() as db:
            patient_id = insert(db, "patients", **_columns(db, patient, 0))
            self._store.log(db, "changed", "new patient", patient_id)
            return patient_from(live(db, "patients", patient_id))

    def update(self, patient: Patient) -> Patient:
        with self._store.changing() as db:
            live(db, "patients", patient.id)
            update(db, "patients", patient.id, **_columns(db, patient, patient.id))
            self._store.log(db, "changed", "patient's details", patient.id)
            return patient_from(live(db, "patients", patient.id))

    def get(self, patient_id: int) -> Patient:
        with self._store.connection() as db:
            return patient_from(live(db, "patients", patient_id))

    def with_code(self, code: str) -> Patient | None:
        with self._store.connection() as db:
            query = "SELECT * FROM patients WHERE code = ? AND deletion IS NULL"
            row = db.execute(query, (code.strip(),)).fetchone()
        return patient_from(row) if row else None

    def codes(self) -> list[str]:
        with self._store.connection() as db:
            return [
                row[0] for row in db.execute("SELECT code FROM patients WHERE deletion IS NULL")
            ]

    def open(self, patient_id: int) -> PatientHistory:
        """The patient's history, for showing to the clinician. The audit trail notes the view."""
        history = self.history(patient_id)
        with self._store.changing() as db:
            self._store.log(db, "viewed", "patient's record", patient_id)
        return history

    def history(self, patient_id: int) -> PatientHistory:
        """The same, for refreshing a patient who is already open."""
        with self._store.reading() as db:
            patient = patient_from(live(db, "patients", patient_id))
            query = "SELECT * FROM lesions WHERE patient_id = ? AND deletion IS NULL ORDER BY id"
            lesions = db.execute(query, (patient_id,)).fetchall()
            return PatientHistory(patient, tuple(lesion_history(db, row) for row in lesions))

    def search(self, text: str = "", limit: int = 200, offset: int = 0) -> list[PatientEntry]:
        """Patients with every word of `text` in their name, id or date of birth.

        They are sorted by name, but the patient whose id is exactly `text` comes first.
        """
        condition, terms = matching(text)
        with self._store.connection() as db:
            rows = db.execute(
                "SELECT p.*, count(l.id) AS lesions, max(l.last_visit) AS last_visit,"
                " max(l.suspicious) AS suspicious FROM ("
                "  SELECT id, id IS NOT (SELECT id FROM patients WHERE code = ?) AS inexact"
                f"  FROM patients WHERE deletion IS NULL AND {condition}"
                "  ORDER BY inexact, search_text LIMIT ? OFFSET ?"
                ") found JOIN patients p ON p.id = found.id"
                " LEFT JOIN lesions l ON l.patient_id = p.id AND l.deletion IS NULL"
                " GROUP BY p.id ORDER BY inexact, search_text",
                (text.strip(), *terms, limit, offset),
            ).fetchall()
        return [
            PatientEntry(patient_from(r), r["lesions"], day(r["last_visit"]), bool(r["suspicious"]))
            for r in rows
        ]

    def count(self, text: str = "") -> int:
        condition, terms = matching(text)
        with self._store.connection() as db:
            query = f"SELECT count(*) FROM patients WHERE deletion IS NULL AND {condition}"
            return int(db.execute(query, terms).fetchone()[0])


def matching(text: str) -> tuple[str, list[str]]:
    """A condition on the patients' table, and its parameters."""
    terms = words(fold(text))[:_MOST_SEARCH_WORDS]
    return "1" + " AND instr(search_text, ?)" * len(terms), terms


def _columns(db: Connection, patient: Patient, own_id: int) -> dict[str, Any]:
    name, code = patient.name.strip(), patient.code.strip()
    if not name and not code:
        raise InputError("A patient needs a name or an id.")
    if patient.born and patient.born > dt.date.today():
        raise InputError(f"The date of birth, {patient.born}, lies in the future.")
    code = code or _free_code(db)
    query = "SELECT * FROM patients WHERE code = ? AND id != ?"
    if other := db.execute(query, (code, own_id)).fetchone():
        if other["deletion"]:
            raise InputError(
                f"The id {code} belongs to a deleted patient. Restore or erase that patient first."
            )
        raise InputError(f"The id {code} already belongs to {patient_from(other).title}.")
    searchable = [*spellings(name), fold(code)]
    if patient.born:
        searchable.append(f"{patient.born} {patient.born:%d.%m.%Y %d/%m/%Y}")
    return {
        "code": code,
        "name": name,
        "born": iso(patient.born),
        "sex": patient.sex,
        "notes": patient.notes,
        "synthetic": patient.synthetic,
        "search_text": " ".join(searchable),
    }


def _free_code(db: Connection) -> str:
    # Counting on from the last row ever made, an erased patient's number is not given out again.
    last = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'patients'").fetchone()
    codes = (f"DD{number:05}" for number in count(last[0] + 1 if last else 1))
    query = "SELECT 1 FROM patients WHERE code = ?"
    return next(code for code in codes if not db.execute(query, (code,)).fetchone())
