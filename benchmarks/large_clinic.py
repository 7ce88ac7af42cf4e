"""A synthetic workspace of any size, made in seconds."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np

from dermdesk.example.lesions import EXAMPLE_LESIONS
from dermdesk.inference.analyzer import Analyzer
from dermdesk.workspace.incoming import receive_bytes
from dermdesk.workspace.records import Lesion, Pathology, Patient
from dermdesk.workspace.store import insert
from dermdesk.workspace.workspace import Workspace

PASSPHRASE = "a passphrase for the benchmarks"
PHOTOS_EACH = 5
_SYLLABLES = ("an", "be", "cor", "du", "el", "fa", "gri", "ho", "is", "ka", "lu", "mo", "ne", "pop")
_TABLES = ("patients", "lesions", "visits", "photos", "analyses")


def large_clinic(folder: Path, patients: int, analyzer: Analyzer) -> None:
    """Each patient has a confirmed lesion with five visits. All rows point at one photo's files."""
    photo = receive_bytes(EXAMPLE_LESIONS[0].visits[0].files()[0], "synthetic.jpg")
    analysis, random = analyzer.analyze(photo.photo), np.random.default_rng(0)
    assert analysis.evidence and analysis.evidence.embedding is not None
    with Workspace.create(folder, "Dr Example", PASSPHRASE)[0] as workspace:
        lesion = workspace.lesions.add(Lesion(workspace.patients.add(Patient("0", "Example")).id))
        workspace.visits.add(lesion.id, None, photo, analysis=analysis)
        workspace.lesions.update(replace(lesion, pathology=Pathology("nv", date.today())))
        with workspace.store.changing() as db:
            first = {t: dict(db.execute(f"SELECT * FROM {t}").fetchone()) for t in _TABLES}

            def copy(table: str, **changes: object) -> int:
                return insert(db, table, **first[table] | {"id": None} | changes)

            for number in range(1, patients):
                name = " ".join("".join(random.choice(_SYLLABLES, 3)) for _ in range(2))
                names = {"name": name.title(), "search_text": f"{name} {number}"}
                lesion_id = copy("lesions", patient_id=copy("patients", code=str(number), **names))
                for _ in range(PHOTOS_EACH):
                    marks = {"sha256": random.bytes(32), "look": random.bytes(16)}
                    photo_id = copy("photos", visit_id=copy("visits", lesion_id=lesion_id), **marks)
                    copy("analyses", dermoscopic_id=photo_id)
                query = "UPDATE lesions SET diagnosed_photo = ? WHERE id = ?"
                db.execute(query, (photo_id, lesion_id))
                vector = random.normal(size=len(analysis.evidence.embedding))
                vector = (vector / np.linalg.norm(vector)).astype("<f2")
                model = analyzer.model.sha256
                insert(db, "embeddings", model=model, photo_id=photo_id, vector=vector.tobytes())
