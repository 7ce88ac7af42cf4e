"""Photos as they arrive: dropped, pasted or chosen."""

from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QFrame

# A file, or a picture straight from the clipboard.
Source = Path | QImage


def sources_in(mime: QMimeData | None) -> list[Source]:
    """Files on this computer, or else a picture. An address is never fetched."""
    if mime is None:
        return []
    if files := [Path(url.toLocalFile()) for url in mime.urls() if url.isLocalFile()]:
        return [*files]
    return [QImage(mime.imageData())] if mime.hasImage() else []


class DropTarget(QFrame):
    dropped = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if sources_in(event.mimeData()):
            # Never a move, after which a file manager would delete the original.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.dropped.emit(sources_in(event.mimeData()))
