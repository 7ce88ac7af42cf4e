"""A watched folder into which a camera saves. Its files are read and never changed."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from dermdesk.errors import InputError
from dermdesk.imaging.photo_list import photos_in
from dermdesk.workspace.disk import StorageError
from dermdesk.workspace.imports import ImportReport, add_unfiled
from dermdesk.workspace.incoming import receive
from dermdesk.workspace.workspace import Workspace

# A full memory card comes in over several looks, so that none of them takes long.
_MOST_AT_ONCE = 20


class CameraFolder:
    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self._workspace = workspace
        self.folder = folder
        self._last_look: set[bytes] = set()
        self._handled: set[bytes] = set()

    def collect(self) -> ImportReport:
        """Put new photos among the unfiled ones. Call it every few seconds.

        A file is taken once it is as it was at the last call: the camera may still be writing.
        One that was taken before stays out, even if its photo has since been erased.
        """
        files, store = self._look(), self._workspace.store
        settled = [mark for mark in files if mark in self._last_look and mark not in self._handled]
        self._last_look = set(files)
        with store.connection() as db:
            query = "SELECT 1 FROM camera_files WHERE fingerprint = ?"
            self._handled.update(mark for mark in settled if db.execute(query, (mark,)).fetchone())
        report = ImportReport()
        for mark in [mark for mark in settled if mark not in self._handled][:_MOST_AT_ONCE]:
            try:
                add_unfiled(self._workspace, receive(files[mark]), "dermoscopic", report, "")
                with store.changing() as db:
                    db.execute("REPLACE INTO camera_files VALUES (?)", (mark,))
            except StorageError:
                raise
            except InputError as error:
                report.problems.append(str(error))
            self._handled.add(mark)
        return report

    def _look(self) -> dict[bytes, Path]:
        files = {}
        # An unplugged camera is an empty folder.
        with suppress(OSError):
            for path in photos_in(self.folder):
                with suppress(OSError):
                    status = path.stat()
                    identity = os.fsencode(f"{path.name} {status.st_size} {status.st_mtime_ns}")
                    files[hashlib.sha256(identity).digest()] = path
        return files
