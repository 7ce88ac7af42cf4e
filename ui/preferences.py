"""What the window remembers between starts. Never anything about a patient."""

from pathlib import Path

from platformdirs import user_config_path
from PySide6.QtCore import QByteArray, QSettings


class Preferences:
    def __init__(self, file: Path | None = None) -> None:
        file = file or user_config_path("DermDesk", appauthor=False) / "window.ini"
        self._settings = QSettings(str(file), QSettings.Format.IniFormat)

    @property
    def theme(self) -> str:
        return str(self._settings.value("theme", "system"))

    @theme.setter
    def theme(self, mode: str) -> None:
        self._settings.setValue("theme", mode)

    @property
    def workspace(self) -> Path | None:
        folder = self._settings.value("workspace")
        return Path(str(folder)) if folder else None

    @workspace.setter
    def workspace(self, folder: Path) -> None:
        self._settings.setValue("workspace", str(folder))

    @property
    def geometry(self) -> QByteArray:
        saved = self._settings.value("geometry")
        return saved if isinstance(saved, QByteArray) else QByteArray()

    @geometry.setter
    def geometry(self, saved: QByteArray) -> None:
        self._settings.setValue("geometry", saved)
        # The window is closing, and the event loop, which writes the other settings, with it.
        self._settings.sync()
