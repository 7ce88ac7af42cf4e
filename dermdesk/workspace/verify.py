"""Check every page of the database and every stored file."""

from dataclasses import dataclass
from pathlib import Path

from dermdesk.ahead import ahead
from dermdesk.progress import Progress
from dermdesk.workspace.disk import DamagedDatabase
from dermdesk.workspace.records import Patient
from dermdesk.workspace.store import Connection, Store, read_sealed
from dermdesk.workspace.workspace import Workspace

_BATCH = 64
_OWNERS = """
SELECT f.name AS file, f.what, p.name AS photo, code, patients.name FROM (
    SELECT original AS name, id, 'The photo' AS what FROM photos
    UNION ALL SELECT thumbnail, id, 'The thumbnail of' FROM photos
    UNION ALL SELECT evidence, dermoscopic_id, 'The heat map of' FROM analyses
) f JOIN photos p ON p.id = f.id LEFT JOIN visits v ON v.id = p.visit_id
LEFT JOIN lesions l ON l.id = v.lesion_id LEFT JOIN patients ON patients.id = l.patient_id
"""


@dataclass(frozen=True)
class Verification:
    patients: int
    photos: int
    # One sentence for each file that is missing or damaged.
    problems: list[str]

    @property
    def summary(self) -> str:
        if self.problems:
            return (
                f"{len(self.problems):,} of the stored files cannot be read. "
                "Open the latest backup instead."
            )
        return f"All is intact. Patients: {self.patients:,}. Photos: {self.photos:,}."


def verify(workspace: Workspace, progress: Progress) -> Verification:
    """Changes nothing. A damaged database is an `InputError`."""
    store = workspace.store
    progress.report(0, "Checking the database")
    with store.reading() as db:
        check_database(db, store.folder)
        patients, photos = (
            db.execute(f"SELECT count(*) FROM {table} WHERE deletion IS NULL").fetchone()[0]
            for table in ("patients", "photos")
        )
        files = db.execute("SELECT name, key FROM files").fetchall()

    def unreadable(start: int) -> list[str]:
        batch = files[start : start + _BATCH]
        return [name for name, key in batch if read_sealed(store.folder, name, key) is None]

    batches = ahead(unreadable, range(0, len(files), _BATCH), progress, "Checking files, part")
    damaged = [name for _, names in batches for name in names.result()]
    return Verification(patients, photos, describe_damage(store, damaged))


def check_database(db: Connection, folder: Path) -> None:
    def bad_pages() -> set[str]:
        return {row[0] for row in db.execute("PRAGMA cipher_integrity_check")}

    # That check reads the file itself, and may catch a page as it is being written: ask twice.
    if (
        ((pages := bad_pages()) and pages & bad_pages())
        or db.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok"
        or db.execute("PRAGMA foreign_key_check").fetchone()
    ):
        raise DamagedDatabase(folder)


def describe_damage(store: Store, names: list[str]) -> list[str]:
    """Whose each file is. One that has been erased in the meantime is no damage."""
    if not names:
        return []
    with store.reading() as db:
        query = "SELECT 1 FROM files WHERE name = ?"
        owners = {name: "An atlas photo" for name in names if db.execute(query, (name,)).fetchone()}
        for row in db.execute(_OWNERS):
            if row["file"] in owners:
                patient = Patient(row["code"], row["name"]).title if row["code"] else "no patient"
                owners[row["file"]] = f"{row['what']} {row['photo']} of {patient}"
    return [f"{owner} is missing or damaged." for owner in owners.values()]
