"""Incremental backup while the workspace is open. A backup is itself a workspace."""

import os
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from dermdesk.ahead import ahead
from dermdesk.errors import InputError
from dermdesk.progress import Progress
from dermdesk.workspace.disk import (
    DamagedDatabase,
    make_folder,
    plain_errors,
    replace_durably,
    require_empty,
    write_durably,
)
from dermdesk.workspace.keys import KeyFile, unseal
from dermdesk.workspace.store import DATABASE, FILES, Store, connect, file_path
from dermdesk.workspace.verify import describe_damage
from dermdesk.workspace.workspace import Workspace, hold, is_workspace

_LAST_CHANGE = """
SELECT id, at FROM audit WHERE action NOT IN ('signed in', 'viewed', 'exported')
ORDER BY id DESC LIMIT 1
"""


@dataclass(frozen=True)
class Backup:
    copied: int
    unchanged: int
    # The workspace's own damaged files, of which the backup has no earlier copy.
    problems: list[str]

    @property
    def summary(self) -> str:
        summary = f"Backed up. New files: {self.copied:,}. Already there: {self.unchanged:,}."
        if self.problems:
            summary += f" Damaged in the workspace, and so left out: {len(self.problems):,}."
        return summary


def back_up(workspace: Workspace, target: Path, progress: Progress) -> Backup:
    """Until the very last step, an earlier backup in `target` stays whole as it was."""
    store, keys = workspace.store, KeyFile.read(workspace.folder)
    with plain_errors(target):
        if not is_workspace(target):
            require_empty(target, "the backup", workspace.folder)
            make_folder(target)
            keys.write(target)
        elif target.samefile(workspace.folder):
            raise InputError("A workspace cannot be its own backup. Choose another folder.")
        elif KeyFile.read(target).id != keys.id:
            raise InputError(f"{target} holds another workspace. Choose another folder.")
        with hold(target):
            _refuse_newer_work(store, target)
            if not store.read_only:
                workspace.audit.record("exported", "backup")
            snapshot = target / f"{DATABASE}.partial"
            try:
                backup, names = _copy(store, snapshot, progress)
                for stale in (f"{DATABASE}-wal", f"{DATABASE}-shm"):
                    (target / stale).unlink(missing_ok=True)
                replace_durably(snapshot, target / DATABASE)
            finally:
                _remove_database(snapshot)
            keys.write(target)
            # This is how an erasure reaches the backup.
            for name in _sizes(target).keys() - names:
                file_path(target, name).unlink(missing_ok=True)
    return backup


def _refuse_newer_work(store: Store, target: Path) -> None:
    """Restoring is opening the backup, so it may hold work that exists nowhere else."""
    if not (target / DATABASE).exists():
        return
    last = None
    with (
        suppress(DamagedDatabase),
        plain_errors(target),
        closing(connect(target / DATABASE, store.key)) as theirs,
    ):
        if theirs.execute("SELECT 1 FROM sqlite_schema").fetchone():
            last = theirs.execute(_LAST_CHANGE).fetchone()
    with store.connection() as ours:
        query = "SELECT 1 FROM audit WHERE id = ? AND at = ?"
        if last and not ours.execute(query, tuple(last)).fetchone():
            raise InputError(
                f"{target} has changes that this workspace lacks, and a backup would overwrite "
                "them. Choose another folder."
            )


def _copy(store: Store, snapshot: Path, progress: Progress) -> tuple[Backup, set[str]]:
    target = snapshot.parent
    progress.report(0, "Copying the database")
    _remove_database(snapshot)
    with (
        store.connection() as source,
        plain_errors(target, database=store.folder),
        closing(connect(snapshot, store.key, "mode=rwc")) as copy,
    ):
        source.backup(copy)
        files = copy.execute("SELECT name, key, size FROM files").fetchall()

    def copy_file(file: tuple[str, bytes, int]) -> bool:
        name, key, _ = file
        try:
            sealed = file_path(store.folder, name).read_bytes()
        except OSError:
            return False
        if unseal(key, sealed) is None:
            return False
        make_folder(file_path(target, name).parent)
        write_durably(file_path(target, name), sealed)
        return True

    present = _sizes(target)
    new = [file for file in files if present.get(file["name"]) != file["size"]]
    copies = ahead(copy_file, new, progress, "Copying file", threads=4)
    failed = [file[0] for file, copied in copies if not copied.result()]
    problems = describe_damage(store, failed)
    if len(problems) < len(failed):
        # Something was erased since the snapshot, which therefore must not be kept.
        return _copy(store, snapshot, progress)
    backup = Backup(len(new) - len(failed), len(files) - len(new), problems)
    return backup, {file["name"] for file in files}


def _sizes(folder: Path) -> dict[str, int]:
    sizes = {}
    for shelf in (folder / FILES).glob("*/"):
        with os.scandir(shelf) as entries:
            sizes.update({entry.name: entry.stat().st_size for entry in entries})
    return sizes


def _remove_database(path: Path) -> None:
    for suffix in "", "-journal", "-wal", "-shm":
        path.with_name(path.name + suffix).unlink(missing_ok=True)
