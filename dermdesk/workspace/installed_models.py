"""The retrained bundles that this computer's user has installed over the shipped model."""

import json
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from dermdesk.errors import InputError
from dermdesk.inference.bundle import MANIFEST, open_bundle
from dermdesk.workspace.disk import make_folder, plain_errors, write_durably

if TYPE_CHECKING:
    from dermdesk.inference.analyzer import Analyzer

_FORMAT = 1


class InstalledModels:
    """A stack: the last one installed is in use, and the shipped model lies at the bottom."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or user_data_path("DermDesk", appauthor=False) / "models"
        self._list = self._folder / "installed.json"

    def active(self) -> Path | None:
        """The bundle in use, or None for the shipped one."""
        stack = self._stack()
        return self._folder / stack[-1] if stack else None

    def install(self, source: Path) -> Analyzer:
        """Copy a bundle in, and use it from now on if it passes its self-test."""
        manifest, stack = open_bundle(source).manifest, self._stack()
        if manifest.trial:
            raise InputError(
                f"The model in {source} is a trial and is not fully trained, "
                "so it cannot be installed."
            )
        name = manifest.sha256[:16]
        try:
            with plain_errors(self._folder):
                make_folder(self._folder / name)
                for file in (*manifest.files, MANIFEST):
                    write_durably(self._folder / name / file, (source / file).read_bytes())
            return self._switch([*(other for other in stack if other != name), name])
        except InputError:
            if name not in stack:
                shutil.rmtree(self._folder / name, ignore_errors=True)
            raise

    def roll_back(self) -> Analyzer:
        """Return to the model that was in use before the last install."""
        stack = self._stack()
        if not stack:
            raise InputError("The shipped model is in use, so there is nothing to roll back.")
        try:
            return self._switch(stack[:-1])
        except InputError:
            # A damaged bundle further down must not bar the way back to the shipped model.
            return self._switch([])

    def _switch(self, stack: list[str]) -> Analyzer:
        from dermdesk.inference.analyzer import Analyzer

        analyzer = Analyzer(self._folder / stack[-1] if stack else None)
        analyzer.self_test()
        with plain_errors(self._folder):
            write_durably(self._list, json.dumps({"format": _FORMAT, "stack": stack}).encode())
        return analyzer

    def _stack(self) -> list[str]:
        if not self._list.exists():
            return []
        try:
            stored = json.loads(self._list.read_bytes())
            if stored["format"] > _FORMAT:
                raise InputError(f"{self._list} was saved by a newer DermDesk. Update DermDesk.")
            return list(stored["stack"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{self._list} is damaged. Delete it to return to the shipped model."
            ) from error
