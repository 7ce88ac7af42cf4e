"""Setting a photo's scale from a ruler in it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from dermdesk.errors import InputError
from dermdesk.workspace.records import StoredPhoto
from ui.photos.loaded import load
from ui.photos.view import PhotoView
from ui.tasks import TaskRunner
from ui.widgets.controls import link
from ui.widgets.form import FormDialog
from ui.workspace.session import Session

_ADVICE = (
    "Drag along the ruler in the photo, and type the length that your line covers. "
    "The wheel zooms, and the right button pans."
)


class RulerView(PhotoView):
    def __init__(self) -> None:
        super().__init__("Photo with a ruler")
        # In shares of the photo's width and height.
        self.line = QLineF()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
        elif self.has_photo:
            self.line = QLineF(self.to_photo(event.position()), self.to_photo(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons() & Qt.MouseButton.LeftButton:
            super().mouseMoveEvent(event)
        elif self.has_photo:
            self.line.setP2(self.to_photo(event.position()))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.line.isNull():
            return
        rect = self.photo_rect()
        start, end = (
            rect.topLeft() + QPointF(point.x() * rect.width(), point.y() * rect.height())
            for point in (self.line.p1(), self.line.p2())
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, width in (Qt.GlobalColor.black, 3), (Qt.GlobalColor.white, 1.2):
                painter.setPen(QPen(colour, width))
                painter.drawLine(start, end)
                painter.drawEllipse(start, 5, 5)
                painter.drawEllipse(end, 5, 5)


def set_scale(owner: QWidget, session: Session, photo: StoredPhoto) -> None:
    photos = session.workspace.photos
    dialog = FormDialog(owner, "Set the scale", "Save", _ADVICE)
    dialog.resize(780, 640)
    view = RulerView()
    dialog.body.insertWidget(2, view, 1)
    TaskRunner(dialog).start(lambda _: load(photo.name, photos.original(photo)), view.show_photo)
    length = dialog.form.add("Length in mm", QLineEdit())
    whole_camera = QCheckBox("Use it for this camera's photos, as long as its zoom never changes")
    whole_camera.setEnabled(bool(photo.camera))
    dialog.form.add("", whole_camera)

    def remove() -> None:
        session.save(partial(photos.set_scale, photo.id, None, whole_camera.isChecked()))
        dialog.reject()

    if photo.mm_per_pixel:
        dialog.form.add("", link("Remove the scale that is set now", remove))

    def read() -> Callable[[], StoredPhoto]:
        try:
            mm = float(length.text().replace(",", "."))
        except ValueError:
            raise InputError("Give the length of the line in millimetres.") from None
        line, everywhere = view.line, whole_camera.isChecked()
        ends = (line.x1(), line.y1()), (line.x2(), line.y2())

        def store() -> StoredPhoto:
            from dermdesk.imaging.measure import scale_from_ruler

            return photos.set_scale(photo.id, scale_from_ruler(*ends, mm, photo.size), everywhere)

        return store

    dialog.ask(read, session.after_change(lambda _: None))
