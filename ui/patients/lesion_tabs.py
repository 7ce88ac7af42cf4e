"""The four ways to look at a stored lesion. Only the one in view does any work."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from ui.patients.selection import Selection
from ui.patients.visit_view import VisitView
from ui.similar.index import SimilarIndex
from ui.widgets.controls import action_button
from ui.widgets.lazy import LazyPage
from ui.widgets.notices import EmptyState
from ui.workspace.session import Session

if TYPE_CHECKING:
    from ui.followup.view import FollowUpView
    from ui.patients.pathology import PathologyView
    from ui.similar.view import SimilarView

TABS = ("Visit", "Follow-up", "Similar lesions", "Pathology")


def _follow_up() -> type[FollowUpView]:
    from ui.followup.view import FollowUpView

    return FollowUpView


def _similar() -> type[SimilarView]:
    from ui.similar.view import SimilarView

    return SimilarView


def _pathology() -> type[PathologyView]:
    from ui.patients.pathology import PathologyView

    return PathologyView


class LesionTabs(QTabWidget):
    # Another patient's lesion was picked among the similar ones.
    lesion_chosen = Signal(int, int)
    # Photos, and the kind of the pane that they were dropped on.
    dropped = Signal(list, str)

    def __init__(
        self, parent: QWidget, session: Session, index: SimilarIndex, new_visit: QAction
    ) -> None:
        super().__init__(parent)
        self.setAccessibleName("Views of the lesion")
        self._session = session
        self._selection: Selection | None = None
        # Built with the first visit shown, so that unlocking does not hold the window up.
        self.visit: VisitView | None = None
        self._first = QStackedWidget(self.findChild(QStackedWidget))
        no_visit = EmptyState(
            "lesion",
            "No visit yet",
            "Drop this lesion's dermoscopic photo here, with a close-up if you have one.",
            action_button(new_visit, "photo"),
        )
        self._first.addWidget(no_visit)
        self.follow_up = LazyPage(_follow_up, lambda kind: kind(session))
        self.similar = LazyPage(_similar, lambda kind: kind(session, index))
        self.pathology = LazyPage(_pathology, lambda kind: kind(session))
        self.similar.built.connect(self._link_similar)
        self._later = self.follow_up, self.similar, self.pathology
        for title, tab in zip(TABS, (self._first, *self._later), strict=True):
            tab.setContentsMargins(0, 6, 0, 0)
            self.addTab(tab, title)
        for tab in self._later:
            tab.built.connect(self._fill)
        self.currentChanged.connect(self._fill)

    @property
    def menu_actions(self) -> Sequence[QAction | None]:
        """Those of the tab in view."""
        if self.currentWidget() is self.follow_up and self.follow_up.content:
            return self.follow_up.content.menu_actions
        return self.visit.menu_actions if self.visit and self.currentWidget() is self._first else ()

    def _link_similar(self) -> None:
        assert self.similar.content
        self.similar.content.lesion_chosen.connect(self.lesion_chosen)

    def show_selection(self, selection: Selection | None) -> None:
        self._selection = selection
        visit = selection.visit if selection else None
        if visit and self.visit is None:
            self.visit = self._build_visit()
        if self.visit:
            self.visit.show_visit(visit)
        self._first.setCurrentIndex(1 if visit else 0)
        self._fill()

    def _build_visit(self) -> VisitView:
        view = VisitView(self._first, self._session)
        view.dermoscopic.dropped.connect(lambda files: self.dropped.emit(files, "dermoscopic"))
        view.clinical.dropped.connect(lambda files: self.dropped.emit(files, "clinical"))
        self._first.addWidget(view)
        return view

    def commit(self) -> None:
        if self.pathology.content:
            self.pathology.content.commit()

    def _fill(self) -> None:
        selection, tab = self._selection, self.currentWidget()
        if selection is None or selection.history is None or not isinstance(tab, LazyPage):
            return
        if tab.content is None:
            tab.when_built()
        elif tab is self.follow_up:
            tab.content.show_lesion(selection.history)
        elif tab is self.similar:
            tab.content.show_visit(selection.visit)
        else:
            tab.content.show_lesion(selection.patient, selection.history.lesion)
