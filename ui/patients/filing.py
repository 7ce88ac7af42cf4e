"""Filing photos under a patient, with the checks that keep them from the wrong one."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from dermdesk.errors import InputError
from dermdesk.workspace.incoming import IncomingPhoto
from dermdesk.workspace.records import Lesion, Patient, PatientHistory, StoredPhoto
from dermdesk.workspace.workspace import Workspace
from ui.patients.details import edit_patient
from ui.patients.search import PatientSearch
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.controls import Choice, button
from ui.widgets.form import FormDialog
from ui.widgets.layout import row
from ui.widgets.text import ElidedLabel
from ui.workspace.session import Session

AnyPhoto = IncomingPhoto | StoredPhoto

# An older date may be an old photo's, or that of a camera whose clock was never set.
_RECENT = dt.timedelta(weeks=1)


@dataclass(frozen=True)
class Destination:
    patient: Patient
    # None asks for a new one.
    lesion_id: int | None = None
    visit_id: int | None = None

    def lesion(self, workspace: Workspace) -> int:
        """The lesion's id. This stores a new lesion, if one was asked for."""
        return self.lesion_id or workspace.lesions.add(Lesion(self.patient.id)).id


def refuse_real_photos(workspace: Workspace, photos: Sequence[AnyPhoto]) -> None:
    real = any(isinstance(photo, IncomingPhoto) and not photo.photo.synthetic for photo in photos)
    if real and workspace.synthetic:
        raise InputError(
            "The example workspace is thrown away when it closes, so it takes no real photo. "
            "Analyse the photo on the Lesion page, or close the example and create a workspace."
        )


def doubts(workspace: Workspace, patient: Patient, photos: Sequence[AnyPhoto]) -> list[str]:
    """Runs as part of a task."""
    refuse_real_photos(workspace, photos)
    found = [line for photo in photos for line in workspace.photos.warnings(photo, patient)]
    drawn = [p.name for p in photos if isinstance(p, IncomingPhoto) and p.photo.synthetic]
    if drawn and not patient.synthetic:
        found.append(f"{drawn[0]} is a synthetic example, and this patient is real.")
    return found


def agreed(owner: QWidget, patient: Patient, found: list[str]) -> bool:
    question = "\n\n".join([*found, f"File under {patient.title} all the same?"])
    return not found or dialogs.confirm(owner, question, "File anyway")


def visit_date(owner: QWidget, photo: AnyPhoto) -> dt.date:
    """For the visit that this photo starts. Dated today, an old photo would hide growth."""
    today = dt.date.today()
    taken = min(photo.taken or today, today)
    if today - taken <= _RECENT:
        return taken
    question = f"By the camera's clock, {photo.name} was taken on {taken}. When was this visit?"
    return today if dialogs.confirm(owner, question, "Today", f"On {taken}") else taken


class DestinationDialog(FormDialog):
    """Nobody is chosen at first, so that a hasty Enter files nothing under anyone."""

    def __init__(self, owner: QWidget, session: Session, title: str, depth: int) -> None:
        """`depth` is how much is asked: 1 a patient, 2 also a lesion, 3 also a visit."""
        super().__init__(owner, title, "File")
        self.resize(620, 560)
        self._session = session
        self._record: PatientHistory | None = None
        self._reading = TaskRunner(self)
        self.search = PatientSearch(session, brief=True)
        self.search.chosen.connect(self.choose)
        self.body.insertWidget(1, self.search, 1)
        self._chosen = ElidedLabel("Choose one in the list", "strong")
        new = button("New patient…", lambda: edit_patient(self, session, None, self.choose), "add")
        self.form.add("Patient", self._chosen, row(self._chosen, new, grow=self._chosen))
        self.lesion = self.form.add("Lesion", Choice("", {}))
        self.visit = self.form.add("Visit", Choice("", {}))
        self.form.setRowVisible(self.lesion, depth >= 2)
        self.form.setRowVisible(self.visit, depth >= 3)
        self.lesion.currentIndexChanged.connect(self._list_visits)
        self.search.refresh()
        self.search.field.setFocus()

    def choose(self, patient: Patient) -> None:
        self._record = None
        history = self._session.workspace.patients.history
        self._reading.start(lambda _: history(patient.id), self._list_lesions)

    def _list_lesions(self, record: PatientHistory) -> None:
        self._record = record
        self._chosen.setText(record.patient.title)
        names = {entry.lesion.id: entry.lesion.title for entry in record.lesions}
        self.lesion.set_options({None: "A new lesion", **names})
        self.lesion.choose(None)
        self._list_visits()

    def _list_visits(self) -> None:
        entries = self._record.lesions if self._record else ()
        names = next((e.visit_names for e in entries if e.lesion.id == self.lesion.key), {})
        self.visit.set_options({None: "A new visit", **dict(reversed(names.items()))})

    def file(self, photos: Sequence[AnyPhoto], then: Callable[[Destination], object]) -> None:
        owner, workspace = self.parentWidget(), self._session.workspace
        assert owner

        def read() -> Callable[[], tuple[Destination, list[str]]]:
            if self._record is None:
                raise InputError("Choose a patient first.")
            place = Destination(self._record.patient, self.lesion.key, self.visit.key)
            return lambda: (place, doubts(workspace, place.patient, photos))

        def checked(result: tuple[Destination, list[str]]) -> None:
            place, found = result
            if agreed(owner, place.patient, found):
                then(place)

        self.ask(read, checked)
