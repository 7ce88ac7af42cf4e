"""Writes that survive a crash, and plain words for a disk that refuses them."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlcipher3 import dbapi2 as sqlite

from dermdesk.errors import InputError

_PERM, _BUSY, _READONLY, _IOERR, _CORRUPT, _FULL, _CANTOPEN, _NOTADB = 3, 5, 8, 10, 11, 13, 14, 26


class StorageError(InputError):
    """The workspace itself cannot be used, so there is no point in trying the next record."""


class Damaged(InputError):
    """A file of the workspace is missing or is not as it was written."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} is missing or damaged. Open the latest backup instead.")


class DamagedDatabase(Damaged, StorageError):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"The database in {folder}")


@contextmanager
def skipping_bad_records() -> Iterator[None]:
    """Long work carries on past a record that is damaged or has just been deleted."""
    try:
        yield
    except StorageError:
        raise
    except InputError:
        pass


def write_durably(path: Path, data: bytes) -> None:
    """Afterwards `path` holds either what it held before or all of `data`, even in a power cut."""
    partial = path.with_name(path.name + ".partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        replace_durably(partial, path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def replace_durably(source: Path, target: Path) -> None:
    source.replace(target)
    _sync_folder(target.parent)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _sync_folder(folder.parent)


def require_empty(folder: Path, purpose: str, workspace: Path | None = None) -> None:
    if workspace and folder.resolve().is_relative_to(workspace.resolve()):
        raise InputError(f"{folder} is inside the workspace. Choose another place for {purpose}.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is already in use. Choose a new or empty folder for {purpose}.")


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def plain_errors(folder: Path, database: Path | None = None) -> Iterator[None]:
    """Turn what the disk or the database says about `folder` into an `InputError`.

    `database` is the workspace that is being read, if that is another one.
    """
    full = f"The disk that holds {folder} is full. Free some space and try again."
    read_only = (
        f"{folder} is read-only. Allow writing to it, or copy it to a place where you may write."
    )
    unsaved = " This step was not saved; everything saved before it is safe."
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise StorageError(full + unsaved) from error
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise StorageError(read_only) from error
        raise StorageError(f"{folder} could not be used: {error.strerror}.{unsaved}") from error
    except sqlite.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (_CORRUPT, _NOTADB):
            raise DamagedDatabase(database or folder) from error
        messages = {
            _FULL: full + unsaved,
            _READONLY: read_only,
            _PERM: read_only,
            _CANTOPEN: read_only,
            _IOERR: f"The disk that holds {folder} is full, unplugged or failing.{unsaved}",
            _BUSY: f"Another program is using the database in {folder}.{unsaved}",
        }
        if code not in messages:
            raise
        raise StorageError(messages[code]) from error
