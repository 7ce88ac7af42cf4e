"""Keeps the open registry in the workspace, and takes it away again at a lock."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from dermdesk.workspace.registries import StoredRegistry
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.controls import action, fill_menu, menu
from ui.widgets.text import without_mnemonic
from ui.workspace.session import Session

if TYPE_CHECKING:
    from dermdesk.registry.registry import Registry


class KeptRegistries(QObject):
    def __init__(self, owner: QWidget, session: Session) -> None:
        super().__init__(owner)
        self._owner, self._session = owner, session
        self._stored, self._active = session.workspace.registries, session.registry
        # The open registry, if the workspace holds it.
        self._kept: Registry | None = None
        self._listing, self._loading = TaskRunner(owner), TaskRunner(owner)
        self._erase_menu = menu(owner, "Erase")
        self.menu = menu(owner, "Stored &registries")
        self.menu.setEnabled(False)
        if session.workspace.synthetic:
            return
        self._active.changed.connect(self._keep)
        session.patient_erased.connect(self._reload)
        self._keep()
        if self._kept is None:
            self._list(open_newest=True)

    def withdraw(self) -> None:
        self._loading.cancel()
        self._listing.cancel()
        if self._kept is not None and self._active.registry is self._kept:
            self._active.set_registry(None)

    def _keep(self) -> None:
        registry = self._active.registry
        if registry is not None and registry is not self._kept and not registry.synthetic:
            self._loading.cancel()
            self._kept = registry
            self._session.save(partial(self._stored.save, registry), self._announce)

    def _announce(self, stored: StoredRegistry) -> None:
        self._session.announced.emit(f"The registry {stored.name} is kept in the workspace.")
        self._list()

    def _reload(self) -> None:
        """An erased patient has left the stored registry, and must leave the open one too."""
        if self._kept is not None and self._active.registry is self._kept:
            name, stored = self._kept.name, self._stored
            self.withdraw()
            self._loading.start(
                lambda _: next((stored.load(s.id) for s in stored.all() if s.name == name), None),
                self._use,
            )

    def _list(self, open_newest: bool = False) -> None:
        def show(stored: list[StoredRegistry]) -> None:
            opening, erasing = (
                [action(each, without_mnemonic(s.name), partial(handler, s)) for s in stored]
                for each, handler in ((self.menu, self._open), (self._erase_menu, self._erase))
            )
            fill_menu(self._erase_menu, erasing)
            fill_menu(self.menu, [*opening, None, self._erase_menu])
            self.menu.setEnabled(bool(stored))
            if stored and open_newest and self._kept is None:
                self._open(stored[0])

        self._listing.start(lambda _: self._stored.all(), show)

    def _open(self, stored: StoredRegistry) -> None:
        self._loading.start(lambda _: self._stored.load(stored.id), self._use)

    def _use(self, registry: Registry | None) -> None:
        self._kept = registry
        self._active.set_registry(registry)

    def _erase(self, stored: StoredRegistry) -> None:
        question = f"Erase the workspace's copy of {stored.name}? Your own file stays as it is."
        if dialogs.confirm(self._owner, question, "Erase"):
            if self._kept is not None and self._kept.name == stored.name:
                self.withdraw()
            self._session.save(partial(self._stored.erase, stored.id), lambda _: self._list())
