"""The encrypted database and the encrypted files beside it, safe to use from any thread."""

import datetime as dt
import hmac
import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from sqlcipher3 import dbapi2 as sqlite

from dermdesk.errors import InputError
from dermdesk.workspace.disk import Damaged, StorageError, make_folder, plain_errors, write_durably
from dermdesk.workspace.keys import seal, unseal

DATABASE = "records.db"
FILES = "files"

type Connection = sqlite.Connection
type Row = sqlite.Row
Action = Literal["signed in", "viewed", "changed", "deleted", "restored", "erased", "exported"]


class Locked(StorageError):
    def __init__(self) -> None:
        super().__init__("The workspace is locked.")


@dataclass(frozen=True)
class NewFile:
    """Each file has a key of its own, kept only in the database: erasing that key erases it."""

    data: bytes
    name: str = field(default_factory=lambda: os.urandom(16).hex())
    key: bytes = field(default_factory=lambda: os.urandom(32))


def connect(path: Path, key: bytes, options: str = "mode=rw") -> Connection:
    db = sqlite.connect(
        f"{path.absolute().as_uri()}?{options}",
        uri=True,
        timeout=20,
        isolation_level=None,
        check_same_thread=False,
    )
    try:
        database_key = hmac.digest(key, b"database", "sha256").hex()
        db.execute("PRAGMA cipher_log_level = NONE")
        db.execute(f"PRAGMA key = \"x'{database_key}'\"")
        for setting in (
            "cipher_compatibility = 4",
            "foreign_keys = ON",
            "synchronous = FULL",
            "fullfsync = ON",
            "secure_delete = ON",
            # SQLCipher does not encrypt the temporary files of a large sort.
            "temp_store = MEMORY",
            "cache_size = -32000",
        ):
            db.execute(f"PRAGMA {setting}")
    except BaseException:
        db.close()
        raise
    db.row_factory = sqlite.Row
    return db


def file_path(folder: Path, name: str) -> Path:
    return folder / FILES / name[:2] / name


def read_sealed(folder: Path, name: str, key: bytes) -> bytes | None:
    """A stored file's content, or None if it is missing or damaged."""
    try:
        return unseal(key, file_path(folder, name).read_bytes())
    except OSError:
        return None


def now() -> str:
    return dt.datetime.now(dt.UTC).isoformat()


def iso(day: dt.date | None) -> str | None:
    return day.isoformat() if day else None


def day(text: str | None) -> dt.date | None:
    return dt.date.fromisoformat(text) if text else None


def moment(text: str) -> dt.datetime:
    return dt.datetime.fromisoformat(text).astimezone()


def live(db: Connection, table: str, record_id: int | None) -> Row:
    """A record that is neither deleted nor erased."""
    query = f"SELECT * FROM {table} WHERE id = ? AND deletion IS NULL"
    if row := db.execute(query, (record_id,)).fetchone():
        return row
    raise InputError(f"This {table.removesuffix('s')} has been deleted.")


def insert(db: Connection, table: str, **columns: Any) -> int:
    query = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    return int(db.execute(query, tuple(columns.values())).lastrowid)


def update(db: Connection, table: str, record_id: int, **columns: Any) -> None:
    query = f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in columns)} WHERE id = ?"
    db.execute(query, (*columns.values(), record_id))


def setting(db: Connection, key: str) -> Any:
    row = db.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
    return json.loads(row[0]) if row else None


def save_setting(db: Connection, key: str, value: Any) -> None:
    db.execute("REPLACE INTO settings VALUES (?, ?)", (key, json.dumps(value)))


class Store:
    """Each caller borrows a connection of its own, so that reading never waits for writing."""

    def __init__(self, folder: Path, key: bytes, clinician: str, read_only: bool = False) -> None:
        self.folder = folder
        self.clinician = clinician
        self.read_only = read_only
        self._key: bytes | None = key
        self._idle: list[Connection] = []
        self._pool = threading.Lock()
        self._writing = threading.RLock()

    @property
    def key(self) -> bytes:
        if self._key is None:
            raise Locked
        return self._key

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        with plain_errors(self.folder):
            with self._pool:
                key, db = self.key, self._idle.pop() if self._idle else None
            db = db or connect(self.folder / DATABASE, key, self._options())
            reusable = True
            try:
                yield db
            except sqlite.DatabaseError, StorageError:
                # After one damaged page, SQLCipher fails every later read on that connection.
                reusable = False
                raise
            finally:
                if reusable and db.in_transaction:
                    db.rollback()
                with self._pool:
                    if reusable and self._key:
                        self._idle.append(db)
                    else:
                        db.close()

    def _options(self) -> str:
        if not self.read_only:
            return "mode=rw"
        # With no log beside it, SQLite would try to create one even for reading.
        return "mode=ro" if (self.folder / f"{DATABASE}-wal").exists() else "immutable=1"

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view, whatever is written meanwhile."""
        with self.connection() as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def changing(self, *files: NewFile) -> Iterator[Connection]:
        """One transaction. Its files are on disk before any record points at them."""
        try:
            sizes = [self._write(file) for file in files]
            with self._writing, self.connection() as db:
                db.execute("BEGIN IMMEDIATE")
                for file, size in zip(files, sizes, strict=True):
                    insert(db, "files", name=file.name, key=file.key, size=size)
                yield db
                db.execute("COMMIT")
        except Exception:
            for file in files:
                with suppress(OSError):
                    file_path(self.folder, file.name).unlink()
            raise

    def _write(self, file: NewFile) -> int:
        path, sealed = file_path(self.folder, file.name), seal(file.key, file.data)
        with plain_errors(self.folder):
            make_folder(path.parent)
            write_durably(path, sealed)
        return len(sealed)

    def log(self, db: Connection, action: Action, what: str, patient_id: int | None = None) -> None:
        """`what` must not identify anyone: the audit trail outlives a patient's erasure."""
        entry = {"action": action, "what": what, "patient_id": patient_id}
        insert(db, "audit", at=now(), clinician=self.clinician, **entry)

    def read_file(self, name: str, what: str) -> bytes:
        with self.connection() as db:
            row = db.execute("SELECT key FROM files WHERE name = ?", (name,)).fetchone()
        if row is None:
            raise InputError(f"{what} has been erased.")
        if (data := read_sealed(self.folder, name, row["key"])) is None:
            raise Damaged(what)
        return data

    def finish_erasures(self) -> None:
        """Remove erased records' files, and the old pages that the database's log still holds."""
        with self._writing:
            with self.changing() as db:
                names = [name for (name,) in db.execute("SELECT name FROM discarded_files")]
                for name in names:
                    file_path(self.folder, name).unlink(missing_ok=True)
                db.execute("DELETE FROM discarded_files")
            with self.connection() as db:
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def close(self) -> None:
        with self._writing, self._pool:
            self._key = None
            while self._idle:
                self._idle.pop().close()
