"""The nearest lesions by image, among the clinic's confirmed cases and in the atlas."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from dermdesk.ahead import ahead
from dermdesk.imaging.photo import Photo, decode_photo
from dermdesk.imaging.preprocess import ANALYSIS_SIDE
from dermdesk.progress import Progress
from dermdesk.workspace.disk import skipping_bad_records
from dermdesk.workspace.incoming import THUMBNAIL_SIDE, small_jpeg
from dermdesk.workspace.records import Visit
from dermdesk.workspace.store import Connection, Row, Store, live
from dermdesk.workspace.stored_analysis import evidence_from_bytes

if TYPE_CHECKING:
    from dermdesk.inference.analyzer import Analyzer

Vector = NDArray[np.float32]
Source = Literal["clinic", "atlas"]

# Two photos are this alike only when they are one picture, resized or saved again.
_SAME_PICTURE = 0.995
_COLUMN: dict[Source, str] = {"clinic": "photo_id", "atlas": "atlas_id"}
_UNINDEXED: dict[Source, str] = {
    "clinic": "SELECT diagnosed_photo FROM lesions WHERE diagnosed_photo IS NOT NULL"
    " AND deletion IS NULL AND NOT EXISTS"
    " (SELECT 1 FROM embeddings WHERE photo_id = diagnosed_photo AND model = ?)",
    "atlas": "SELECT id FROM atlas WHERE NOT EXISTS"
    " (SELECT 1 FROM embeddings WHERE atlas_id = atlas.id AND model = ?) ORDER BY id",
}
# Looked up for each candidate, so that a deletion or a new diagnosis counts at once.
_CANDIDATE: dict[Source, str] = {
    "clinic": "SELECT l.id AS lesion, diagnosis, look, thumbnail AS picture, patient_id, synthetic"
    " FROM lesions l JOIN photos p ON p.id = diagnosed_photo"
    " JOIN patients ON patients.id = patient_id WHERE diagnosed_photo = ? AND l.deletion IS NULL",
    "atlas": "SELECT lesion, diagnosis, look, picture, name FROM atlas WHERE id = ?",
}


@dataclass(frozen=True)
class SimilarLesion:
    source: Source
    diagnosis: str
    # The cosine of the two embeddings: a ranking, and no probability.
    similarity: float
    # A small JPEG.
    thumbnail: bytes
    patient_id: int | None = None
    lesion_id: int | None = None
    atlas: str = ""
    synthetic: bool = False


class _Index:
    """One model's vectors from one source. It only ever grows."""

    def __init__(self, source: Source, model: str) -> None:
        self._column, self.model = _COLUMN[source], model
        self._newest = 0
        self._ids: list[int] = []
        self._blocks: list[Vector] = []

    def catch_up(self, db: Connection) -> None:
        newest = db.execute("SELECT max(id) FROM embeddings").fetchone()[0] or 0
        cursor = db.execute(
            f"SELECT {self._column}, vector FROM embeddings NOT INDEXED WHERE id > ? AND id <= ?"
            f" AND model = ? AND {self._column} IS NOT NULL AND vector IS NOT NULL",
            (self._newest, newest, self.model),
        )
        while rows := cursor.fetchmany(4096):
            halves = np.frombuffer(b"".join(row[1] for row in rows), "<f2")
            self._blocks.append(halves.reshape(len(rows), -1).astype(np.float32))
            self._ids += [row[0] for row in rows]
        self._newest = max(newest, self._newest)

    def ranked(self, vector: Vector) -> Iterator[tuple[int, float]]:
        if self._blocks:
            similarity = np.concatenate([block @ vector for block in self._blocks])
            for row in np.argsort(-similarity):
                yield self._ids[row], float(similarity[row])


class SimilarLesions:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._indexes: dict[Source, _Index] = {}
        self._searching = threading.Lock()

    def waiting(self, model_sha256: str) -> int:
        """How many confirmed and atlas cases this model has yet to index."""
        return len(self._unindexed(model_sha256))

    def update(self, analyzer: Analyzer, progress: Progress) -> None:
        """Index what is new or, for a new model, everything. Cancelling keeps what is done."""
        model = analyzer.model.sha256

        def embed(case: tuple[Source, int]) -> Vector | None:
            if case[0] == "clinic":
                return self._photo_vector(case[1], analyzer)
            with self._store.connection() as db:
                row = db.execute(_CANDIDATE["atlas"], (case[1],)).fetchone()
            return _vector(analyzer, self._atlas_photo(row)) if row else None

        for (source, case_id), result in ahead(embed, self._unindexed(model), progress, "Indexing"):
            with skipping_bad_records():
                vector = result.result()
                table = "photos" if source == "clinic" else "atlas"
                with self._store.changing() as db:
                    db.execute(
                        f"INSERT OR IGNORE INTO embeddings (model, {_COLUMN[source]}, vector)"
                        f" SELECT ?, id, ? FROM {table} WHERE id = ?",
                        (
                            model,
                            None if vector is None else vector.astype("<f2").tobytes(),
                            case_id,
                        ),
                    )
        with self._searching, self._store.connection() as db:
            for source in _COLUMN:
                self._index(db, source, model)

    def to_visit(self, visit: Visit, analyzer: Analyzer, count: int = 5) -> list[SimilarLesion]:
        """A visit that an older model analysed is looked at afresh. Its result stays as it is."""
        vector = self._photo_vector(visit.dermoscopic.id, analyzer) if visit.dermoscopic else None
        if vector is None:
            return []
        return self.nearest(vector, analyzer.model.sha256, visit.lesion_id, count)

    def nearest(
        self, embedding: Vector, model_sha256: str, lesion_id: int | None = None, count: int = 5
    ) -> list[SimilarLesion]:
        """Up to `count` lesions from the clinic, then as many from the atlas, nearest first."""
        with self._searching, self._store.reading() as db:
            query = "SELECT look FROM photos p JOIN visits v ON v.id = visit_id WHERE lesion_id = ?"
            own_looks = {look for (look,) in db.execute(query, (lesion_id,))}
            found = []
            for source in _COLUMN:
                ranked = self._index(db, source, model_sha256).ranked(embedding)
                others = _other_lesions(db, source, ranked, lesion_id, own_looks)
                found += [(source, *neighbour) for neighbour in islice(others, count)]
        lesions = []
        for source, row, similarity in found:
            with skipping_bad_records():
                lesions.append(self._shown(source, row, similarity))
        return lesions

    def _shown(self, source: Source, row: Row, similarity: float) -> SimilarLesion:
        if source == "atlas":
            picture = small_jpeg(self._atlas_photo(row, THUMBNAIL_SIDE // 2).image, THUMBNAIL_SIDE)
            return SimilarLesion(source, row["diagnosis"], similarity, picture, atlas=row["name"])
        return SimilarLesion(
            source,
            row["diagnosis"],
            similarity,
            self._store.read_file(row["picture"], "A thumbnail"),
            row["patient_id"],
            row["lesion"],
            synthetic=bool(row["synthetic"]),
        )

    def _index(self, db: Connection, source: Source, model: str) -> _Index:
        if source not in self._indexes or self._indexes[source].model != model:
            self._indexes[source] = _Index(source, model)
        self._indexes[source].catch_up(db)
        return self._indexes[source]

    def _unindexed(self, model: str) -> list[tuple[Source, int]]:
        with self._store.reading() as db:
            return [
                (source, case_id)
                for source, query in _UNINDEXED.items()
                for (case_id,) in db.execute(query, (model,)).fetchall()
            ]

    def _photo_vector(self, photo_id: int, analyzer: Analyzer) -> Vector | None:
        with self._store.reading() as db:
            photo = live(db, "photos", photo_id)
            query = "SELECT evidence FROM analyses WHERE dermoscopic_id = ? AND model = ?"
            analysed = db.execute(query, (photo_id, analyzer.model.sha256)).fetchone()
        if analysed is None:
            data = self._store.read_file(photo["original"], f"The stored photo {photo['name']}")
            return _vector(analyzer, decode_photo(data, photo["name"], ANALYSIS_SIDE))
        if analysed[0] is None:
            return None
        return evidence_from_bytes(self._store.read_file(analysed[0], "An analysis")).embedding

    def _atlas_photo(self, row: Row, at_least: int | None = None) -> Photo:
        data = self._store.read_file(row["picture"], "An atlas photo")
        return decode_photo(data, row["name"], at_least)


def _vector(analyzer: Analyzer, photo: Photo) -> Vector | None:
    evidence = analyzer.analyze(photo).evidence
    return evidence.embedding if evidence else None


def _other_lesions(
    db: Connection,
    source: Source,
    ranked: Iterator[tuple[int, float]],
    lesion_id: int | None,
    own_looks: set[bytes],
) -> Iterator[tuple[Row, float]]:
    """Each lesion once, and never the one that is asked about, wherever its photo was filed."""
    seen: set[int | str | None] = {lesion_id}
    for look in own_looks if source == "atlas" else ():
        seen.update(
            row[0] for row in db.execute("SELECT lesion FROM atlas WHERE look = ?", (look,))
        )
    for case_id, similarity in ranked:
        row = db.execute(_CANDIDATE[source], (case_id,)).fetchone()
        if row and row["lesion"] not in seen:
            seen.add(row["lesion"])
            if similarity < _SAME_PICTURE and row["look"] not in own_looks:
                yield row, similarity
