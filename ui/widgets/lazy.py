"""A page that is built when first needed, so that the window starts at once."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from ui.tasks import TaskRunner
from ui.widgets.notices import EmptyState


class LazyPage[Content: QWidget](QStackedWidget):
    """`load` only imports, off the window's thread. `build` then makes the content from that."""

    built = Signal()

    def __init__(self, load: Callable[[], type[Content]], build: Callable[..., Content]) -> None:
        super().__init__()
        self.content: Content | None = None
        self._load, self._build = load, build
        self._waiting: list[Callable[[Content], object]] = []
        self._runner = TaskRunner(self)
        self.addWidget(EmptyState("more", "", "Opening…"))

    def when_built(self, then: Callable[[Content], object] = lambda _: None) -> None:
        if self.content is not None:
            then(self.content)
            return
        self._waiting.append(then)
        if not self._runner.busy:
            self._runner.start(lambda _: self._load(), self._finish)

    def _finish(self, kind: type[Content]) -> None:
        self.content = content = self._build(kind)
        self.setCurrentIndex(self.addWidget(content))
        self.built.emit()
        waiting, self._waiting = self._waiting, []
        for then in waiting:
            then(content)
