"""The database's tables, as the steps that lead from each format to the next.

A released step never changes. To alter the format, append a step.
"""

from pathlib import Path

from sqlcipher3 import dbapi2 as sqlite

from dermdesk.errors import InputError

# Ids are never used twice, so that neither the audit trail nor a late result can come to mean
# another patient. A row whose `deletion` is set lies in the bin.
_FORMAT_1 = """
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT, at TEXT NOT NULL, clinician TEXT NOT NULL,
    action TEXT NOT NULL, what TEXT NOT NULL, patient_id INTEGER);
CREATE INDEX audit_by_patient ON audit (patient_id);

CREATE TABLE files (name TEXT PRIMARY KEY, key BLOB NOT NULL, size INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE discarded_files (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TRIGGER discard_file AFTER DELETE ON files
    BEGIN INSERT INTO discarded_files VALUES (old.name); END;

CREATE TABLE deletions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, at TEXT NOT NULL, clinician TEXT NOT NULL,
    kind TEXT NOT NULL, record_id INTEGER NOT NULL);

CREATE TABLE patients (
    id INTEGER PRIMARY KEY AUTOINCREMENT, code TEXT NOT NULL UNIQUE COLLATE NOCASE,
    name TEXT NOT NULL, born TEXT, sex TEXT, notes TEXT NOT NULL, synthetic INTEGER NOT NULL,
    search_text TEXT NOT NULL, deletion INTEGER);
CREATE INDEX patients_by_name ON patients (search_text) WHERE deletion IS NULL;

-- The columns from last_visit to diagnosed_photo sum up the lesion's visits: see `restate`.
CREATE TABLE lesions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    patient_id INTEGER NOT NULL REFERENCES patients ON DELETE CASCADE,
    label TEXT NOT NULL, site TEXT, location TEXT NOT NULL, side TEXT, x REAL, y REAL,
    diagnosis TEXT, pathology TEXT,
    last_visit TEXT, suspicious INTEGER NOT NULL DEFAULT 0, plan TEXT, plan_date TEXT,
    unanalysed INTEGER NOT NULL DEFAULT 0, diagnosed_photo INTEGER, deletion INTEGER);
CREATE INDEX lesions_by_diagnosed_photo ON lesions (diagnosed_photo)
    WHERE diagnosed_photo IS NOT NULL;
CREATE INDEX lesions_by_patient ON lesions (patient_id, deletion, last_visit, suspicious);

CREATE TABLE visits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    lesion_id INTEGER NOT NULL REFERENCES lesions ON DELETE CASCADE,
    date TEXT NOT NULL, clinician TEXT NOT NULL, findings TEXT NOT NULL, notes TEXT NOT NULL,
    plan TEXT, review_on TEXT, deletion INTEGER);
CREATE INDEX visits_by_lesion ON visits (lesion_id, date);

CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT, visit_id INTEGER REFERENCES visits ON DELETE CASCADE,
    kind TEXT NOT NULL, name TEXT NOT NULL, sha256 BLOB NOT NULL, look BLOB NOT NULL,
    width INTEGER NOT NULL, height INTEGER NOT NULL, taken TEXT, camera TEXT NOT NULL,
    mm_per_pixel REAL, dicom_id TEXT, dicom_name TEXT,
    original TEXT NOT NULL, thumbnail TEXT NOT NULL, deletion INTEGER);
CREATE INDEX photos_by_visit ON photos (visit_id);
CREATE INDEX photos_by_content ON photos (sha256);
CREATE INDEX photos_by_look ON photos (look);
CREATE UNIQUE INDEX one_photo_of_a_kind ON photos (visit_id, kind) WHERE deletion IS NULL;
CREATE TRIGGER erase_photo AFTER DELETE ON photos
    BEGIN DELETE FROM files WHERE name IN (old.original, old.thumbnail); END;

-- An analysis belongs to its photos, not to a visit: it can never stand beside other photos.
CREATE TABLE analyses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    dermoscopic_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    clinical_id INTEGER REFERENCES photos ON DELETE CASCADE,
    made TEXT NOT NULL, model TEXT NOT NULL, evidence TEXT, prediction TEXT NOT NULL);
CREATE INDEX analyses_by_dermoscopic ON analyses (dermoscopic_id);
CREATE INDEX analyses_by_clinical ON analyses (clinical_id);
CREATE TRIGGER erase_analysis AFTER DELETE ON analyses
    BEGIN DELETE FROM files WHERE name = old.evidence; END;

CREATE TABLE camera_files (fingerprint BLOB PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE registries (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, saved TEXT NOT NULL,
    content BLOB NOT NULL);

CREATE TABLE atlas (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, lesion TEXT NOT NULL,
    diagnosis TEXT NOT NULL, sha256 BLOB NOT NULL UNIQUE, look BLOB NOT NULL,
    picture TEXT NOT NULL);
CREATE INDEX atlas_by_look ON atlas (look);
CREATE TRIGGER erase_atlas_case AFTER DELETE ON atlas
    BEGIN DELETE FROM files WHERE name = old.picture; END;

-- A NULL vector says that the model gave none for this photo.
CREATE TABLE embeddings (
    id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT NOT NULL,
    photo_id INTEGER REFERENCES photos ON DELETE CASCADE,
    atlas_id INTEGER REFERENCES atlas ON DELETE CASCADE, vector BLOB);
CREATE UNIQUE INDEX embeddings_by_photo ON embeddings (photo_id, model);
CREATE UNIQUE INDEX embeddings_by_atlas ON embeddings (atlas_id, model);
"""

MIGRATIONS = [_FORMAT_1]


def current_format() -> int:
    return len(MIGRATIONS)


def stored_format(db: sqlite.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def refuse_newer(found: int, folder: Path) -> None:
    if found > current_format():
        raise InputError(
            f"{folder} was saved by a newer DermDesk (format {found}; this one reads up to "
            f"{current_format()}). Update DermDesk to open it. Nothing was changed."
        )


def migrate(db: sqlite.Connection) -> None:
    """Bring the database up to date in one transaction: wholly, or not at all."""
    if steps := MIGRATIONS[stored_format(db) :]:
        script = "\n".join(steps)
        db.executescript(
            f"BEGIN IMMEDIATE;\n{script}\nPRAGMA user_version = {current_format()}; COMMIT;"
        )
