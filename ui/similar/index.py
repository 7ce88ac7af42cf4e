"""Keeps the index of similar lesions up to date, and manages the atlas that feeds it."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from dermdesk.progress import Progress
from dermdesk.workspace.atlas import AtlasSet
from dermdesk.workspace.records import Visit
from dermdesk.workspace.similar import SimilarLesion
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.controls import Choice, action
from ui.widgets.form import FormDialog
from ui.workspace.session import Session

# So few new cases are indexed on the spot. More are left to the run in the background.
_QUICKLY_INDEXED = 20


def similar_lesions(session: Session, visit: Visit, progress: Progress) -> list[SimilarLesion]:
    """Runs as part of a task."""
    similar, analyzer = session.workspace.similar, session.model.analyzer()
    if 0 < similar.waiting(analyzer.model.sha256) <= _QUICKLY_INDEXED:
        similar.update(analyzer, progress)
    return similar.to_visit(visit, analyzer)


class SimilarIndex(QObject):
    # The index or the atlas has changed.
    changed = Signal()

    def __init__(self, owner: QWidget, session: Session) -> None:
        super().__init__(owner)
        self._owner, self._session = owner, session
        self._atlas = session.workspace.atlas
        self.runner, self._listing = TaskRunner(owner), TaskRunner(owner)
        self.runner.busy_changed.connect(self._follow_runner)
        self.import_atlas = action(owner, "Import an a&tlas…", self._import_atlas)
        self.remove_atlas = action(owner, "Remove an atlas…", self._list_atlases)
        session.model.changed.connect(self.update)
        self.update()

    def _follow_runner(self, busy: bool) -> None:
        self.import_atlas.setEnabled(not busy)
        if not busy:
            self.changed.emit()

    def update(self) -> None:
        if analyzer := self._session.model.loaded:
            self.runner.start(partial(self._session.workspace.similar.update, analyzer), _ignore)

    def _import_atlas(self) -> None:
        title = "Choose a labelled set of photos, laid out as for training"
        if folder := dialogs.choose_folder(self._owner, title):
            self.runner.start(partial(self._atlas.add, folder), self._index_atlas)

    def _index_atlas(self, added: int) -> None:
        self._session.announced.emit(f"{added:,} cases were added to the atlas.")
        self.update()

    def _list_atlases(self) -> None:
        self._listing.start(lambda _: self._atlas.sets(), self._ask_which_to_remove)

    def _ask_which_to_remove(self, sets: list[AtlasSet]) -> None:
        if not sets:
            dialogs.inform(self._owner, "No atlas has been imported.")
            return
        dialog = FormDialog(self._owner, "Remove an atlas", "Remove")
        names = {each.name: f"{each.name} ({each.cases:,} cases)" for each in sets}
        which = dialog.form.add("Atlas", Choice("", names))
        dialog.ask(lambda: partial(self._atlas.remove, which.key), lambda _: self.changed.emit())


def _ignore(_: None) -> None:
    """The runner's own signal already tells that indexing has ended."""
