"""Stored photos: their bytes, where they are filed, and their scale."""

import math
from dataclasses import dataclass

from dermdesk.errors import InputError
from dermdesk.imaging.photo import Photo, decode_photo
from dermdesk.workspace.bin import vacate
from dermdesk.workspace.incoming import IncomingPhoto
from dermdesk.workspace.names import fold, same_name
from dermdesk.workspace.records import Patient, PhotoKind, StoredPhoto
from dermdesk.workspace.rows import camera_scale_key, patient_from, patient_of_visit, photo_from
from dermdesk.workspace.store import (
    Connection,
    NewFile,
    Store,
    insert,
    iso,
    live,
    save_setting,
    update,
)
from dermdesk.workspace.worklists import restate_visit


@dataclass(frozen=True)
class Duplicate:
    """A stored copy of a photo. An unfiled one has no patient."""

    photo: StoredPhoto
    patient: Patient | None
    notice: str


class NewPhoto:
    """A photo's files, for `Store.changing`, and the row that points at them."""

    def __init__(self, incoming: IncomingPhoto, kind: PhotoKind) -> None:
        self._incoming, self._kind = incoming, kind
        self.files = NewFile(incoming.data), NewFile(incoming.thumbnail)

    def insert(self, db: Connection, visit_id: int | None) -> int:
        incoming, photo = self._incoming, self._incoming.photo
        return insert(
            db,
            "photos",
            visit_id=visit_id,
            kind=self._kind,
            name=incoming.name,
            sha256=incoming.sha256,
            look=incoming.look,
            width=photo.full_size[0],
            height=photo.full_size[1],
            taken=iso(photo.taken),
            camera=photo.camera,
            dicom_id=photo.patient_id,
            dicom_name=photo.patient_name,
            original=self.files[0].name,
            thumbnail=self.files[1].name,
        )


class Photos:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(
        self, incoming: IncomingPhoto, visit_id: int | None = None, kind: PhotoKind = "dermoscopic"
    ) -> StoredPhoto:
        """Store a photo in a visit, or among the unfiled ones. One it replaces goes to the bin."""
        new = NewPhoto(incoming, kind)
        with self._store.changing(*new.files) as db:
            if visit_id is not None:
                live(db, "visits", visit_id)
                vacate(self._store, db, visit_id, kind)
            photo_id = new.insert(db, visit_id)
            restate_visit(db, visit_id)
            self._store.log(db, "changed", f"new photo {photo_id}", patient_of_visit(db, visit_id))
            return photo_from(db, live(db, "photos", photo_id))

    def move(self, photo_id: int, visit_id: int | None, kind: PhotoKind) -> StoredPhoto:
        """File a photo under any patient's visit or, with None, put it among the unfiled ones."""
        with self._store.changing() as db:
            move_photo(self._store, db, photo_id, visit_id, kind)
            return photo_from(db, live(db, "photos", photo_id))

    def unfiled(self) -> list[StoredPhoto]:
        """Newest first."""
        query = "SELECT * FROM photos WHERE visit_id IS NULL AND deletion IS NULL ORDER BY id DESC"
        with self._store.reading() as db:
            return [photo_from(db, row) for row in db.execute(query).fetchall()]

    def original(self, photo: StoredPhoto) -> bytes:
        """The file that was imported, byte for byte."""
        return self._read(photo, "original")

    def thumbnail(self, photo: StoredPhoto) -> bytes:
        """A small JPEG."""
        return self._read(photo, "thumbnail")

    def open(self, photo: StoredPhoto, at_least: int | None = None) -> Photo:
        return decode_photo(self.original(photo), photo.name, at_least)

    def _read(self, photo: StoredPhoto, column: str) -> bytes:
        with self._store.connection() as db:
            name = live(db, "photos", photo.id)[column]
        return self._store.read_file(name, f"The stored photo {photo.name}")

    def duplicates(self, incoming: IncomingPhoto) -> list[Duplicate]:
        with self._store.reading() as db:
            rows = db.execute(
                "SELECT p.*, v.date, l.label, l.patient_id FROM photos p"
                " LEFT JOIN visits v ON v.id = p.visit_id"
                " LEFT JOIN lesions l ON l.id = v.lesion_id"
                " WHERE (sha256 = ? OR look = ?) AND +p.deletion IS NULL ORDER BY p.id",
                (incoming.sha256, incoming.look),
            ).fetchall()
            found = []
            for row in rows:
                patient, place = None, "among the unfiled photos"
                if row["patient_id"]:
                    patient = patient_from(live(db, "patients", row["patient_id"]))
                    place = f"under {patient.title}, {row['label']}, {row['date']}"
                notice = f"{incoming.name} is already stored {place}."
                found.append(Duplicate(photo_from(db, row), patient, notice))
            return found

    def warnings(self, photo: IncomingPhoto | StoredPhoto, patient: Patient) -> list[str]:
        """What the clinician must confirm before a photo is filed under this patient."""
        if isinstance(photo, IncomingPhoto):
            named = photo.photo.patient_id, photo.photo.patient_name
            copies = [copy.notice for copy in self.duplicates(photo)]
        else:
            with self._store.connection() as db:
                row = live(db, "photos", photo.id)
            named, copies = (row["dicom_id"], row["dicom_name"]), []
        mismatch = other_patient(photo.name, *named, patient)
        return [mismatch, *copies] if mismatch else copies

    def set_scale(
        self, photo_id: int, mm_per_pixel: float | None, whole_camera: bool = False
    ) -> StoredPhoto:
        """Set a photo's scale, or clear it with None.

        With `whole_camera` it holds for that camera's dermoscopic photos of the same size.
        """
        if mm_per_pixel is not None and not 0 < mm_per_pixel < math.inf:
            raise InputError("A scale must be greater than zero.")
        with self._store.changing() as db:
            row = live(db, "photos", photo_id)
            if whole_camera:
                if not row["camera"]:
                    raise InputError(
                        f"{row['name']} does not say which camera took it, "
                        "so its scale can be set for this photo only."
                    )
                save_setting(db, camera_scale_key(row), mm_per_pixel)
            update(db, "photos", photo_id, mm_per_pixel=mm_per_pixel)
            what = f"scale of photo {photo_id}" + (" and its camera" if whole_camera else "")
            self._store.log(db, "changed", what, patient_of_visit(db, row["visit_id"]))
            return photo_from(db, live(db, "photos", photo_id))


def move_photo(
    store: Store, db: Connection, photo_id: int, visit_id: int | None, kind: PhotoKind
) -> None:
    source = live(db, "photos", photo_id)["visit_id"]
    update(db, "photos", photo_id, visit_id=None, kind=kind)
    if visit_id is not None:
        live(db, "visits", visit_id)
        vacate(store, db, visit_id, kind)
        update(db, "photos", photo_id, visit_id=visit_id)
    for changed, verb in (source, "moved away"), (visit_id, "filed here"):
        if changed is not None:
            restate_visit(db, changed)
            store.log(db, "changed", f"photo {photo_id} {verb}", patient_of_visit(db, changed))


def other_patient(file: str, code: str | None, name: str | None, patient: Patient) -> str | None:
    """A warning if the id or the name inside a DICOM file is not this patient's."""
    if (code and fold(code).strip() != fold(patient.code)) or not same_name(
        name or "", patient.name
    ):
        named = Patient(code or "no id", name or "").title
        return f"{file} is a DICOM file of {named}, not of {patient.title}."
    return None
