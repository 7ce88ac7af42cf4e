"""Two visits side by side with linked zoom, or one laid over the other."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QStackedWidget

from dermdesk.errors import InputError
from dermdesk.workspace.records import LesionHistory, Visit
from ui.followup.changes import Changes
from ui.followup.comparison import Comparison, compare
from ui.photos.loaded import LoadedPhoto
from ui.photos.view import PhotoView
from ui.tasks import TaskRunner
from ui.widgets.controls import Choice, action, icon_button
from ui.widgets.layout import STRETCH, column, panel, row
from ui.widgets.notices import EmptyState
from ui.widgets.text import Label
from ui.workspace.session import Session

_MODES = {"taken": "Side by side", "aligned": "Side by side, aligned", "overlay": "Overlay"}


class FollowUpView(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._workspace = session.workspace
        self._visits: dict[int, Visit] = {}
        self._compared: list[Visit] = []
        self._photos: list[LoadedPhoto] = []
        self._comparison: Comparison | None = None
        self._runner = TaskRunner(self)

        self.earlier, self.later = Choice("Earlier visit", {}), Choice("Later visit", {})
        self.earlier.activated.connect(self._compare)
        self.later.activated.connect(self._compare)
        self.mode = Choice("View", _MODES)
        self.mode.activated.connect(self._show_mode)
        self.blend = QSlider(Qt.Orientation.Horizontal)
        self.blend.setMaximum(100)
        self.blend.setValue(50)
        self.blend.setSingleStep(10)
        self.blend.setAccessibleName("Blend from the earlier to the later photo")
        self.blend.setFixedWidth(140)
        self.blend.valueChanged.connect(self._show_layers)
        self._blending = panel(row(Label("Earlier", "muted"), self.blend, Label("Later", "muted")))
        self.left, self.right = PhotoView("Earlier photo"), PhotoView("Later photo")
        self.left.moved.connect(self.right.look_at)
        self.right.moved.connect(self.left.look_at)
        self.changes = Changes()

        self.outlines = action(self, "Lesion &outlines", self._show_layers, "Ctrl+U", "outline")
        self.outlines.setCheckable(True)
        self.next_mode = action(self, "Next &view", self._step_mode, "Ctrl+H")
        fit = action(self, "&Fit the photos", self.right.fit, "Ctrl+0", "fit")
        self.menu_actions = [self.next_mode, self.outlines, fit]

        controls = row(
            *(Label("Earlier"), self.earlier, Label("Later"), self.later, STRETCH),
            *(self._blending, self.mode, icon_button(self.outlines), icon_button(fit)),
        )
        layout = column(controls, row(self.left, self.right, spacing=6), self.changes, spacing=6)
        layout.setStretch(1, 5)
        layout.setStretch(2, 3)
        self.addWidget(
            EmptyState(
                "compare",
                "Nothing to compare yet",
                "When the patient comes back, drop the new dermoscopic photo here. It starts a "
                "new visit, and this tab shows what has changed.",
            )
        )
        self.addWidget(panel(layout))

    def show_lesion(self, history: LesionHistory) -> None:
        visits = {visit.id: visit for visit in history.visits if visit.dermoscopic}
        same_visits, self._visits = list(visits) == list(self._visits), visits
        self.setCurrentIndex(1 if len(visits) > 1 else 0)
        if len(visits) < 2:
            self._runner.cancel()
            self._compared = []
            self._show_photos([])
            return
        dates = {each: name for each, name in history.visit_names.items() if each in visits}
        for choice, latest in (self.earlier, -2), (self.later, -1):
            chosen = choice.key if same_visits else list(visits)[latest]
            choice.set_options(dates)
            choice.choose(chosen)
        self._compare()

    def _compare(self) -> None:
        # Whichever way round they were picked, growth must never read as shrinking.
        ids = sorted((self.earlier.key, self.later.key), key=list(self._visits).index)
        self.earlier.choose(ids[0])
        self.later.choose(ids[1])
        # Notes and plans change no comparison.
        visits = [replace(self._visits[each], notes="", plan=None) for each in ids]
        if visits == self._compared:
            return
        self._compared = visits
        self._show_photos([])
        if ids[0] == ids[1]:
            self._runner.cancel()
            self.changes.show_message("Choose two different visits.")
            return
        self.changes.show_message("Aligning the photos…")
        work = partial(compare, self._workspace, visits[0], visits[1])
        self._runner.stream(work, self._show_photos, self._show_comparison, self._fail)

    def _fail(self, error: InputError) -> None:
        self.changes.show_message(str(error))

    def _show_photos(self, photos: list[LoadedPhoto]) -> None:
        self._photos, self._comparison = photos, None
        self.right.show_photo(photos[1] if photos else None)
        self._show_mode()

    def _show_comparison(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self.changes.show_result(comparison.result)
        self.mode.choose("taken" if comparison.aligned is None else "aligned")
        self._show_mode()

    def _step_mode(self) -> None:
        self.mode.setCurrentIndex((self.mode.currentIndex() + 1) % self.mode.count())
        self._show_mode()

    def _show_mode(self) -> None:
        aligned = self._comparison.aligned if self._comparison else None
        for control in self.mode, self.next_mode:
            control.setEnabled(aligned is not None)
        self.outlines.setEnabled(aligned is not None)
        if aligned is None:
            self.mode.choose("taken")
        if self.mode.key == "taken":
            self.left.show_photo(self._photos[0] if self._photos else None)
        else:
            self.left.show_image(aligned)
        self.left.look_at(self.right.zoom, self.right.centre)
        self.left.setVisible(self.mode.key != "overlay")
        self._blending.setVisible(self.mode.key == "overlay")
        self._show_layers()

    def _show_layers(self) -> None:
        shown, mode = self._comparison, self.mode.key
        if shown is None:
            return
        outlined, earlier = self.outlines.isChecked(), 1 - self.blend.value() / 100
        left = [(shown.earlier_outline, float(outlined and mode == "aligned"))]
        right = [(shown.later_outline, float(outlined))]
        if mode == "overlay":
            right = [
                (shown.aligned, earlier),
                (shown.earlier_outline, outlined * min(1, 2 * earlier)),
                (shown.later_outline, outlined * min(1, 2 - 2 * earlier)),
            ]
        for view, layers in (self.left, left), (self.right, right):
            view.set_layers([(image, share) for image, share in layers if image and share])
