"""The main window: it holds the pages and passes between them what they share."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget

from dermdesk.progress import Progress
from ui import theme
from ui.active_model import ActiveModel
from ui.active_registry import ActiveRegistry
from ui.lesion.start_screen import StartScreen
from ui.photos.incoming import DropTarget, Source, sources_in
from ui.preferences import Preferences
from ui.shell import page_types
from ui.shell.help import help_menu
from ui.shell.rail import Rail
from ui.shell.status import StatusBar
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.controls import action, menu
from ui.widgets.layout import row
from ui.widgets.lazy import LazyPage

if TYPE_CHECKING:
    from dermdesk.registry.registry import Registry
    from ui.lesion.quick import QuickAnalysis
    from ui.models.page import ModelsPage
    from ui.registry.page import RegistryPage
    from ui.workspace.page import WorkspacePage

_PAGES = {
    "lesion": ("&Lesion", "lesion"),
    "patients": ("&Patients", "patients"),
    "registry": ("&Registry", "registry"),
    "models": ("&Models", "model"),
}


def _synthetic_registry(_: Progress) -> Registry:
    from dermdesk.example.registry import synthetic_registry

    return synthetic_registry()


class MainWindow(QMainWindow):
    def __init__(self, preferences: Preferences, models: Path | None = None) -> None:
        super().__init__()
        self.setWindowTitle("DermDesk")
        self._preferences = preferences
        theme.apply(preferences.theme)
        self.model, self.registry = ActiveModel(self, models), ActiveRegistry(self)
        self.registry.changed.connect(self._show_registry)
        self._examples = TaskRunner(self)
        self.status = StatusBar(self.model)
        self.setStatusBar(self.status)

        self.quick = LazyPage(page_types.quick_analysis, self._build_quick)
        self.patients = LazyPage(page_types.workspace, self._build_patients)
        self.registry_page = LazyPage(page_types.registry, self._build_registry)
        self.models = LazyPage(page_types.models, self._build_models)
        self._make_actions()
        self.start_screen = StartScreen(
            self.open_photo, self._open_patients, self.open_registry, self._example
        )
        self._lesion_page = QStackedWidget()
        self._lesion_page.addWidget(self.start_screen)
        self._lesion_page.addWidget(self.quick)
        self._pages = QStackedWidget()
        for page in self._lesion_page, self.patients, self.registry_page, self.models:
            self._pages.addWidget(page)
        self._page_menus: dict[str, list[QMenu]] = {}

        frame = DropTarget()
        frame.dropped.connect(self.receive)
        rail = Rail(list(self.go_to.values()), self.lock)
        frame.setLayout(row(rail, self._pages, spacing=0, grow=self._pages))
        self.setCentralWidget(frame)
        self.show_page("lesion")
        if not self.restoreGeometry(preferences.geometry):
            self.resize(self.screen().availableSize().boundedTo(QSize(1480, 920)))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        QTimer.singleShot(0, self, self._warm_up)

    def _warm_up(self) -> None:
        """Once the first screen shows, get ready for the first photo."""
        self.model.load()
        self.quick.when_built()

    def _make_actions(self) -> None:
        self.open_photo = action(self, "&Open a photo…", self._choose_photo, "Ctrl+O")
        self.open_registry = action(self, "Open a &registry…", self._choose_registry)
        self._open_patients = action(self, "Go to patients", lambda: self.show_page("patients"))
        self._example = action(self, "Try the &example", self.open_example)
        self.lock = action(self, "Lock", self._lock, "Ctrl+L", "lock")
        self.lock.setEnabled(False)
        self.paste = action(self, "&Paste a photo", self._paste, "Ctrl+V")
        self._file_menu = menu(
            self,
            "&File",
            *(self.open_photo, self.paste, self.open_registry, self._example, None),
            self.lock,
            action(self, "&Quit", self.close, "Ctrl+Q"),
        )
        self.go_to: dict[str, QAction] = {}
        pages, themes = QActionGroup(self), QActionGroup(self)
        for number, (key, (name, icon_name)) in enumerate(_PAGES.items(), 1):
            entry = action(self, name, partial(self.show_page, key), f"Ctrl+{number}", icon_name)
            entry.setCheckable(True)
            self.go_to[key] = pages.addAction(entry)
        for mode, name in theme.MODES.items():
            entry = themes.addAction(action(self, name, partial(self.choose_theme, mode)))
            entry.setCheckable(True)
            entry.setChecked(mode == self._preferences.theme)
        appearance = menu(self, "&Appearance", *themes.actions())
        self._last_menus = [
            menu(self, "&View", *pages.actions(), None, appearance),
            help_menu(self),
        ]

    @property
    def page(self) -> str:
        return list(_PAGES)[self._pages.currentIndex()]

    def show_page(self, key: str) -> None:
        self._pages.setCurrentIndex(list(_PAGES).index(key))
        self.go_to[key].setChecked(True)
        if isinstance(page := self._pages.currentWidget(), LazyPage):
            page.when_built()
        self._show_menus()

    def _set_menus(self, key: str, menus: list[QMenu]) -> None:
        self._page_menus[key] = menus
        self._show_menus()

    def _show_menus(self) -> None:
        """Only the page in view has its menus, so a shortcut never acts on a hidden patient."""
        self.menuBar().clear()
        for each in self._file_menu, *self._page_menus.get(self.page, ()), *self._last_menus:
            self.menuBar().addMenu(each)

    def receive(self, sources: list[Source]) -> None:
        """Something dropped or pasted, where no part of the page took it."""
        from dermdesk.tables.sheets import SUFFIXES

        first = sources[0]
        if isinstance(first, Path) and first.suffix.lower() in SUFFIXES:
            self._open_registry(first)
        elif self.page == "patients" and (page := self.patients.content) and page.desk:
            page.desk.receive(sources)
        else:
            self.analyse(sources)

    def analyse(self, sources: list[Source]) -> None:
        self.quick.when_built(lambda quick: quick.open_photos(sources))

    def open_example(self) -> None:
        """It takes the place of nothing real: an open workspace or registry stays."""
        self.quick.when_built(lambda quick: quick.open_example())
        self.patients.when_built(lambda page: page.open_example())
        if self.registry.registry is None:
            self._examples.start(_synthetic_registry, self._offer_registry)

    def _offer_registry(self, example: Registry) -> None:
        if self.registry.registry is None:
            self.registry.set_registry(example)

    def choose_theme(self, mode: str) -> None:
        self._preferences.theme = mode
        self._apply_theme()

    def _apply_theme(self) -> None:
        theme.apply(self._preferences.theme)

    def _choose_photo(self) -> None:
        if path := dialogs.choose_photo(self, "Open a dermoscopic photo"):
            self.analyse([path])

    def _choose_registry(self) -> None:
        if path := dialogs.choose_file(self, "Open a registry", dialogs.TABLES):
            self._open_registry(path)

    def _open_registry(self, path: Path) -> None:
        self.show_page("registry")
        self.registry_page.when_built(lambda page: page.open_file(path))

    def _paste(self) -> None:
        if sources := sources_in(QGuiApplication.clipboard().mimeData()):
            self.receive(sources)
        else:
            self.status.announce("The clipboard holds no photo.")

    def _lock(self) -> None:
        self.patients.when_built(lambda page: page.lock())

    def _build_quick(self, kind: type[QuickAnalysis]) -> QuickAnalysis:
        quick = kind(self.model, self.registry, self.open_photo)
        quick.filled.connect(self._show_lesion)
        quick.filing_requested.connect(self._file_quick_lesion)
        self._set_menus("lesion", [quick.menu])
        return quick

    def _show_lesion(self, filled: bool) -> None:
        self._lesion_page.setCurrentWidget(self.quick if filled else self.start_screen)
        if filled:
            self.show_page("lesion")

    def _file_quick_lesion(self) -> None:
        quick = self.quick.content
        assert quick
        self.show_page("patients")
        self.patients.when_built(lambda page: page.file_lesion(quick))

    def _build_patients(self, kind: type[WorkspacePage]) -> WorkspacePage:
        page = kind(self._preferences, self.model, self.registry)
        page.session_changed.connect(self._follow_session)
        self._set_menus("patients", page.menus)
        return page

    def _follow_session(self) -> None:
        page = self.patients.content
        assert page
        session = page.desk.session if page.desk else None
        self._set_menus("patients", page.menus)
        self.lock.setEnabled(session is not None and not session.workspace.synthetic)
        self.status.clearMessage()
        self.status.signed_in.setText(page.signed_in)
        if session:
            session.announced.connect(self.status.announce)
        if self.models.content:
            self.models.content.set_session(session)

    def _build_registry(self, kind: type[RegistryPage]) -> RegistryPage:
        page = kind()
        if self.registry.registry is not None:
            page.show_registry(self.registry.registry)
        page.registry_changed.connect(lambda: self.registry.set_registry(page.registry))
        page.scored_changed.connect(lambda: self.registry.set_scored(page.scored))
        self._set_menus("registry", [menu(self, "&Registry", *page.menu_actions)])
        return page

    def _show_registry(self) -> None:
        page, registry = self.registry_page.content, self.registry.registry
        if page is not None and registry is None:
            page.clear()
        elif page is not None and registry is not None and page.registry is not registry:
            page.show_registry(registry)

    def _build_models(self, kind: type[ModelsPage]) -> ModelsPage:
        page = kind(self.model)
        if self.patients.content and self.patients.content.desk:
            page.set_session(self.patients.content.desk.session)
        self._set_menus("models", [menu(self, "&Model", *page.menu_actions)])
        return page

    def closeEvent(self, event: QCloseEvent) -> None:
        self._preferences.geometry = self.saveGeometry()
        if self.patients.content:
            self.patients.content.lock()
        super().closeEvent(event)
