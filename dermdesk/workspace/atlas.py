"""The reference atlas: labelled photos from other people's sets, copied in at a small size."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dermdesk.ahead import ahead
from dermdesk.errors import InputError
from dermdesk.imaging.photo import decode_photo
from dermdesk.progress import Progress
from dermdesk.workspace.disk import skipping_bad_records
from dermdesk.workspace.incoming import receive, small_jpeg
from dermdesk.workspace.store import NewFile, Store, insert

if TYPE_CHECKING:
    from dermdesk.datasets.case import Case

# Large enough to be analysed again by any later model.
_PICTURE_SIDE = 768


@dataclass(frozen=True)
class AtlasSet:
    name: str
    cases: int


class Atlas:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, folder: Path, progress: Progress) -> int:
        """Copy in the cases with a diagnosis from any set that training reads. Returns how many.

        They are found as similar lesions once `SimilarLesions.update` has indexed them.
        """
        from dermdesk.datasets.catalog import SOURCES, read_cases

        cases = [case for case in read_cases(folder) if case.diagnosis]
        if not cases:
            raise InputError(f"No case in {folder} has a diagnosis, so it cannot be an atlas.")
        # Sets are often sorted by diagnosis. Shuffled, an interrupted import is a fair sample.
        cases.sort(key=lambda case: hashlib.sha256(case.id.encode()).digest())
        added = 0
        for case, prepared in ahead(_prepare, cases, progress, "Copying atlas case"):
            name = folder.name if case.source == "clinic" else SOURCES[case.source].title
            with skipping_bad_records():
                added += self._insert(name, case, *prepared.result())
        return added

    def _insert(self, name: str, case: Case, sha256: bytes, look: bytes, picture: bytes) -> bool:
        with self._store.connection() as db:
            if db.execute("SELECT 1 FROM atlas WHERE sha256 = ?", (sha256,)).fetchone():
                return False
        file = NewFile(picture)
        with self._store.changing(file) as db:
            if not db.execute("SELECT 1 FROM atlas WHERE name = ?", (name,)).fetchone():
                self._store.log(db, "changed", "new atlas set")
            labels = {"lesion": f"{name}/{case.group or case.id}", "diagnosis": case.diagnosis}
            insert(db, "atlas", name=name, sha256=sha256, look=look, picture=file.name, **labels)
        return True

    def sets(self) -> list[AtlasSet]:
        with self._store.connection() as db:
            rows = db.execute("SELECT name, count(*) FROM atlas GROUP BY name").fetchall()
        return [AtlasSet(*row) for row in rows]

    def remove(self, name: str) -> None:
        with self._store.changing() as db:
            db.execute("DELETE FROM atlas WHERE name = ?", (name,))
            self._store.log(db, "erased", "atlas set")
        self._store.finish_erasures()


def _prepare(case: Case) -> tuple[bytes, bytes, bytes]:
    incoming = receive(case.dermoscopic)
    image = decode_photo(incoming.data, incoming.name, _PICTURE_SIDE).image
    if case.aspect:
        image = image.resize((round(image.height * case.aspect), image.height))
    return incoming.sha256, incoming.look, small_jpeg(image, _PICTURE_SIDE, quality=90)
