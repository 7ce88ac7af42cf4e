"""Photos on their way into a patient's record."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from dermdesk.checklist.findings import Findings
from dermdesk.inference.prediction import Analysis
from dermdesk.progress import Progress
from dermdesk.workspace.incoming import IncomingPhoto, receive_bytes
from dermdesk.workspace.records import PhotoKind, Visit
from ui.patients.filing import (
    Destination,
    DestinationDialog,
    agreed,
    doubts,
    refuse_real_photos,
    visit_date,
)
from ui.photos.incoming import Source
from ui.photos.loaded import Pair, one_lesions, read_source
from ui.tasks import TaskRunner
from ui.workspace.session import Session


def receive_source(source: Source) -> IncomingPhoto:
    name, data = read_source(source)
    return receive_bytes(data, name)


def take_photos(
    owner: QWidget,
    session: Session,
    place: Destination,
    sources: Sequence[Source],
    kind: PhotoKind,
    then: Callable[[Visit], object],
) -> None:
    """One photo of this `kind`, or a dermoscopic and a clinical one.

    They go to the patient who was open at the drop, whoever is open when they have been read.
    """
    workspace = session.workspace
    kinds: list[PhotoKind] = [kind] if len(sources) == 1 else ["dermoscopic", "clinical"]

    def read(_: Progress) -> tuple[dict[PhotoKind, IncomingPhoto], list[str]]:
        photos = [receive_source(source) for source in one_lesions(sources)]
        return dict(zip(kinds, photos, strict=True)), doubts(workspace, place.patient, photos)

    def start_visit(photos: dict[PhotoKind, IncomingPhoto], date: dt.date) -> Visit:
        pair = photos.get("dermoscopic"), photos.get("clinical")
        return workspace.visits.add(place.lesion(workspace), date, *pair)

    def add_to_visit(photos: dict[PhotoKind, IncomingPhoto], visit_id: int) -> Visit:
        for slot, photo in photos.items():
            workspace.photos.add(photo, visit_id, slot)
        return workspace.visits.get(visit_id)

    def confirm(result: tuple[dict[PhotoKind, IncomingPhoto], list[str]]) -> None:
        photos, found = result
        if not agreed(owner, place.patient, found):
            return
        if place.visit_id is None:
            session.save(partial(start_visit, photos, visit_date(owner, photos[kinds[0]])), then)
        else:
            session.save(partial(add_to_visit, photos, place.visit_id), then)

    TaskRunner(owner).start(read, confirm)


def file_analysed(
    owner: QWidget,
    session: Session,
    pair: Pair,
    analysis: Analysis,
    findings: Findings,
    then: Callable[[int, Visit], object],
) -> None:
    """Keep a quick analysis as a new visit. `then` is given the patient's id and the visit."""
    workspace = session.workspace

    def read(_: Progress) -> list[IncomingPhoto]:
        loaded = (each for each in (pair.dermoscopic, pair.clinical) if each)
        photos = [receive_bytes(each.data, each.photo.name) for each in loaded]
        refuse_real_photos(workspace, photos)
        return photos

    def store(photos: list[IncomingPhoto], place: Destination, date: dt.date) -> Visit:
        lesion_id = place.lesion(workspace)
        lesion = workspace.lesions.history(lesion_id).lesion
        if findings.site and not lesion.site:
            workspace.lesions.update(replace(lesion, site=findings.site))
        clinical = photos[1] if len(photos) > 1 else None
        return workspace.visits.add(lesion_id, date, photos[0], clinical, analysis, findings)

    def ask(photos: list[IncomingPhoto]) -> None:
        def file(place: Destination) -> None:
            date = visit_date(owner, photos[0])
            session.save(lambda: store(photos, place, date), partial(then, place.patient.id))

        DestinationDialog(owner, session, "Save to a patient", depth=2).file(photos, file)

    TaskRunner(owner).start(read, ask)
