"""The nearest confirmed cases, beside the lesion that they resemble."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from dermdesk.errors import InputError
from dermdesk.inference.diagnoses import DIAGNOSES, MALIGNANT
from dermdesk.progress import Progress
from dermdesk.workspace.records import Visit
from dermdesk.workspace.similar import SimilarLesion
from ui.photos.view import PhotoView
from ui.similar.index import SimilarIndex, similar_lesions
from ui.tasks import TaskRunner
from ui.widgets.controls import action_button, link
from ui.widgets.layout import STRETCH, Card, clear, column, row
from ui.widgets.notices import Banner, EmptyState
from ui.widgets.text import ElidedLabel, Label
from ui.workspace.session import Session

_CAVEAT = "Nearest first. Lesions that look alike can have different diagnoses."
_NONE_YET = {
    "clinic": "Your lesions appear here once their final diagnosis is entered under Pathology.",
    "atlas": "Import a labelled set of photos, such as HAM10000 or Derm7pt, to compare with.",
}
_PLACES = 5


@dataclass(frozen=True)
class _Found:
    own: QImage
    neighbours: list[tuple[SimilarLesion, QImage]]
    # Cases that are not in the index yet.
    waiting: int


class SimilarView(QWidget):
    lesion_chosen = Signal(int, int)

    def __init__(self, session: Session, index: SimilarIndex) -> None:
        super().__init__()
        self._session = session
        self._visit: Visit | None = None
        self._runner = TaskRunner(self)
        self.own = PhotoView("This lesion")
        self.own.setFixedHeight(150)
        own_card = Card("This lesion", self.own, Label(_CAVEAT, "muted", wrap=True), STRETCH)
        self.notice = Banner("info")
        self._rows = {source: row(spacing=10) for source in _NONE_YET}
        clinic = Card(
            "This clinic's confirmed cases", self._rows["clinic"], grow=self._rows["clinic"]
        )
        atlas = Card("Reference atlas", self._rows["atlas"], grow=self._rows["atlas"])
        atlas.header.addWidget(action_button(index.import_atlas, "folder"))
        lists = column(self.notice, clinic, atlas, spacing=6)
        for card in clinic, atlas:
            lists.setStretchFactor(card, 1)
        layout = row(own_card, lists, spacing=6)
        layout.setStretch(0, 1)
        layout.setStretch(1, 4)
        self.setLayout(layout)
        index.changed.connect(self._search_if_visible)

    def show_visit(self, visit: Visit | None) -> None:
        before, self._visit = self._visit, visit
        if (visit and visit.dermoscopic) != (before and before.dermoscopic):
            self._show_nothing("")
        self._search()

    def _search_if_visible(self) -> None:
        if self.isVisible():
            self._search()

    def _search(self) -> None:
        visit, session = self._visit, self._session
        if visit is None or (photo := visit.dermoscopic) is None:
            self._runner.cancel()
            self._show_nothing("This visit has no dermoscopic photo to compare.")
            return
        if visit.analysis and visit.analysis.prediction.unsuitable:
            self._runner.cancel()
            self._show_nothing(visit.analysis.prediction.unsuitable)
            return

        def search(progress: Progress) -> _Found:
            found = similar_lesions(session, visit, progress)
            return _Found(
                QImage.fromData(session.workspace.photos.thumbnail(photo)),
                [(lesion, QImage.fromData(lesion.thumbnail)) for lesion in found],
                session.workspace.similar.waiting(session.model.analyzer().model.sha256),
            )

        self._runner.start(search, self._show, self._fail)

    def _fail(self, error: InputError) -> None:
        self._show_nothing(str(error))

    def _show_nothing(self, reason: str) -> None:
        self.notice.set_text(reason)
        self.own.show_image(None)
        for tiles in self._rows.values():
            clear(tiles)

    def _show(self, found: _Found) -> None:
        waiting = f"{found.waiting:,} cases are not indexed yet, and cannot be found."
        self._show_nothing(waiting if found.waiting else "")
        self.own.show_image(found.own)
        for source, tiles in self._rows.items():
            neighbours = [each for each in found.neighbours if each[0].source == source]
            if not neighbours:
                tiles.addWidget(EmptyState("lesion", "", _NONE_YET[source]))
                continue
            for lesion, picture in neighbours:
                tiles.addLayout(self._tile(lesion, picture), 1)
            tiles.addStretch(_PLACES - len(neighbours))

    def _tile(self, lesion: SimilarLesion, picture: QImage) -> QVBoxLayout:
        diagnosis = DIAGNOSES[lesion.diagnosis]
        view = PhotoView(f"Similar lesion: {diagnosis}")
        view.setMinimumSize(80, 60)
        view.show_image(picture)
        name = Label(diagnosis, "strong" if lesion.diagnosis in MALIGNANT else "body", wrap=True)
        name.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter)
        name.setFixedHeight(50)
        atlas = ElidedLabel(lesion.atlas, "caption")
        atlas.setAlignment(Qt.AlignmentFlag.AlignCenter)
        origin: QWidget = atlas
        if lesion.patient_id and lesion.lesion_id:
            visit = partial(self.lesion_chosen.emit, lesion.patient_id, lesion.lesion_id)
            origin = link("Synthetic case" if lesion.synthetic else "Open the case", visit)
        for part in view, name, origin:
            part.setSizePolicy(QSizePolicy.Policy.Ignored, part.sizePolicy().verticalPolicy())
        return column(view, origin, name, spacing=3, grow=view)
