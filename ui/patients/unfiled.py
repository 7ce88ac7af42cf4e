"""Photos that belong to no patient yet: from the camera's folder, a drop or an import."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QWidget

from dermdesk.errors import InputError
from dermdesk.progress import Progress
from dermdesk.workspace.records import PhotoKind, StoredPhoto
from ui.patients.filing import Destination, DestinationDialog, visit_date
from ui.tasks import TaskRunner
from ui.widgets.controls import Choice, action, action_button
from ui.widgets.layout import STRETCH, column, panel, row
from ui.widgets.notices import EmptyState
from ui.widgets.text import Label
from ui.workspace.session import Session

_KINDS = {"dermoscopic": "Dermoscopic", "clinical": "Clinical close-up"}
_TILE = QSize(168, 126)
_MOST_SHOWN = 300


def file_stored_photos(
    owner: QWidget, session: Session, photos: list[StoredPhoto], then: Callable[[int, int], object]
) -> None:
    """File one photo or one lesion's pair. `then` is given the patient's and the lesion's id."""
    workspace = session.workspace
    dialog = DestinationDialog(owner, session, "File under a patient", depth=3)
    if len(photos) == 1:
        choice = dialog.form.add("File it as", Choice("", _KINDS))
        choice.choose(photos[0].kind)
    else:
        choice = dialog.form.add("Dermoscopic photo", Choice("", {p.id: p.name for p in photos}))

    def file(place: Destination) -> None:
        slots: dict[PhotoKind, StoredPhoto] = {choice.key: photos[0]}
        if len(photos) > 1:
            slots = {"dermoscopic" if p.id == choice.key else "clinical": p for p in photos}
        first = slots.get("dermoscopic", photos[0])
        # A photo that moves keeps the date of the visit that it leaves.
        date = None if place.visit_id or first.visit_id else visit_date(owner, first)

        def move() -> int:
            lesion_id = place.lesion(workspace)
            if place.visit_id is None:
                day = workspace.visits.get(first.visit_id).date if first.visit_id else date
                workspace.visits.add(
                    lesion_id, day, slots.get("dermoscopic"), slots.get("clinical")
                )
            else:
                for kind, photo in slots.items():
                    workspace.photos.move(photo.id, place.visit_id, kind)
            return lesion_id

        session.save(move, lambda lesion_id: then(place.patient.id, lesion_id))

    dialog.file(photos, file)


class UnfiledPhotos(QStackedWidget):
    filed = Signal(int, object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._photos: list[StoredPhoto] = []
        self._runner, self._drawing = TaskRunner(self), TaskRunner(self)
        self.tiles = QListWidget()
        self.tiles.setAccessibleName("Unfiled photos")
        self.tiles.setViewMode(QListWidget.ViewMode.IconMode)
        self.tiles.setMovement(QListWidget.Movement.Static)
        self.tiles.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.tiles.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.tiles.setIconSize(_TILE)
        self.tiles.setGridSize(_TILE + QSize(20, 44))
        self.tiles.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.tiles.itemSelectionChanged.connect(self._enable_actions)
        self.file = action(self, "File the selected photos…", self._file)
        self.delete = action(self, "Delete the selected photos", self._delete)
        self.tiles.itemActivated.connect(self.file.trigger)
        self._enable_actions()
        self._advice = Label(role="muted")
        buttons = row(self._advice, STRETCH, action_button(self.delete), action_button(self.file))
        self.addWidget(
            EmptyState(
                "photo",
                "No photo waits to be filed",
                "Drop photos here, or name your camera's folder in the clinic's settings, and its "
                "new photos appear by themselves.",
            )
        )
        self.addWidget(panel(column(buttons, self.tiles)))

    def refresh(self) -> None:
        self._runner.start(lambda _: self._session.workspace.photos.unfiled(), self._show)

    def _show(self, waiting: list[StoredPhoto]) -> None:
        self.setCurrentIndex(1 if waiting else 0)
        photos = waiting[:_MOST_SHOWN]
        more = f" The newest {_MOST_SHOWN} are shown." if len(waiting) > _MOST_SHOWN else ""
        self._advice.setText(f"Select one photo, or a lesion's two with Ctrl.{more}")
        if photos == self._photos:
            return
        selected = {photo.id for photo in self._selected()}
        self.tiles.clear()
        self._photos = photos
        for photo in photos:
            tile = QListWidgetItem(photo.name, self.tiles)
            tile.setSizeHint(_TILE + QSize(14, 38))
            tile.setSelected(photo.id in selected)
        thumbnail = self._session.workspace.photos.thumbnail

        def draw(progress: Progress, publish: Callable[[tuple[int, QImage]], None]) -> None:
            for number, photo in enumerate(photos):
                progress.report(number / len(photos))
                # One damaged or newly filed photo must not hide the others.
                with suppress(InputError):
                    publish((number, QImage.fromData(thumbnail(photo))))

        self._drawing.stream(draw, self._show_thumbnail, lambda _: None)

    def _show_thumbnail(self, drawn: tuple[int, QImage]) -> None:
        picture, pixmap = QIcon(), QPixmap.fromImage(drawn[1])
        # Left to itself, Qt tints a selected picture.
        for mode in QIcon.Mode.Normal, QIcon.Mode.Selected:
            picture.addPixmap(pixmap, mode)
        self.tiles.item(drawn[0]).setIcon(picture)

    def _selected(self) -> list[StoredPhoto]:
        return [self._photos[index.row()] for index in self.tiles.selectedIndexes()]

    def _enable_actions(self) -> None:
        count = len(self.tiles.selectedIndexes())
        self.file.setEnabled(1 <= count <= 2)
        self.delete.setEnabled(count > 0)

    def _file(self) -> None:
        file_stored_photos(self, self._session, self._selected(), self.filed.emit)

    def _delete(self) -> None:
        self._session.delete("photo", *(photo.id for photo in self._selected()))
