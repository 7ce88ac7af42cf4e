"""An unlocked workspace: the way in to everything that a clinic has stored."""

import os
import uuid
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from dermdesk.errors import InputError
from dermdesk.workspace import schema, system_keyring
from dermdesk.workspace.atlas import Atlas
from dermdesk.workspace.audit import Audit
from dermdesk.workspace.bin import Bin
from dermdesk.workspace.clinicians import Clinicians, clinician_name
from dermdesk.workspace.disk import DamagedDatabase, make_folder, plain_errors, require_empty
from dermdesk.workspace.keys import (
    KEY_FILE,
    PASSPHRASE_COST,
    KeyFile,
    passphrase_slot,
    recovery_slot,
)
from dermdesk.workspace.lesions import Lesions
from dermdesk.workspace.patients import Patients
from dermdesk.workspace.photos import Photos
from dermdesk.workspace.records import Clinic
from dermdesk.workspace.registries import Registries
from dermdesk.workspace.similar import SimilarLesions
from dermdesk.workspace.store import DATABASE, FILES, Store, connect, save_setting, setting
from dermdesk.workspace.visits import Visits
from dermdesk.workspace.worklists import Worklists

LOCK_FILE = "in-use.lock"


def is_workspace(folder: Path) -> bool:
    return (folder / KEY_FILE).is_file()


def clinician_names(folder: Path) -> list[str]:
    """Who can unlock this workspace. Needs no passphrase."""
    return list(KeyFile.read(folder).clinicians)


def hold(folder: Path) -> FileLock:
    """Keep other copies of DermDesk out. The system lets go of the lock if this one is killed."""
    lock = FileLock(folder / LOCK_FILE, thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"{folder} is open in another copy of DermDesk. Close or lock it there first."
        ) from None
    return lock


class Workspace:
    """Any thread may call anything. A change is on disk when its call returns.

    To lock a workspace, close it: its key is forgotten, and every later call raises `Locked`.
    """

    def __init__(
        self, folder: Path, keys: KeyFile, clinician: str, key: bytes, guest: bool
    ) -> None:
        self.folder = folder
        self.id = keys.id
        self.clinician = clinician
        writable = all(os.access(path, os.W_OK) for path in (folder, folder / DATABASE))
        self.store = store = Store(folder, key, clinician, read_only=guest and not writable)
        self.patients = Patients(store)
        self.lesions = Lesions(store)
        self.visits = Visits(store)
        self.photos = Photos(store)
        self.worklists = Worklists(store)
        self.registries = Registries(store)
        self.atlas = Atlas(store)
        self.similar = SimilarLesions(store)
        self.bin = Bin(store)
        self.audit = Audit(store)
        self.clinicians = Clinicians(store)

        with plain_errors(folder), ExitStack() as opened:
            if not (folder / DATABASE).is_file() or not (folder / DATABASE).stat().st_size:
                raise DamagedDatabase(folder)
            if not guest:
                if not writable:
                    raise PermissionError(13, "read-only")
                opened.callback(hold(folder).release)
            opened.callback(store.close)
            self._check_format(keys, guest)
            with store.connection() as db:
                self.synthetic = bool(setting(db, "synthetic"))
            if not guest:
                self.audit.record("signed in", "workspace")
                store.finish_erasures()
            self._opened = opened.pop_all()

    def _check_format(self, keys: KeyFile, guest: bool) -> None:
        with self.store.connection() as db:
            found = schema.stored_format(db)
            schema.refuse_newer(found, self.folder)
            if found < schema.current_format():
                if guest:
                    raise InputError(
                        f"{self.folder} has an older format. Open it in DermDesk once to update it."
                    )
                schema.migrate(db)
        if not guest and keys.format < schema.current_format():
            keys.format = schema.current_format()
            keys.write(self.folder)

    @classmethod
    def create(
        cls,
        folder: Path,
        clinician: str,
        passphrase: str,
        synthetic: bool = False,
        passphrase_cost: int = PASSPHRASE_COST,
    ) -> tuple[Self, str]:
        """A new workspace, and its recovery key, which can never be shown again."""
        with plain_errors(folder):
            require_empty(folder, "the workspace")
            key, clinician = os.urandom(32), clinician_name(clinician)
            slots = {clinician: passphrase_slot(key, passphrase, passphrase_cost)}
            recovery, recovery_key = recovery_slot(key)
            keys = KeyFile(schema.current_format(), uuid.uuid4().hex, slots, recovery)
            make_folder(folder)
            make_folder(folder / FILES)
            with closing(connect(folder / DATABASE, key, "mode=rwc")) as db:
                db.execute("PRAGMA journal_mode = WAL").fetchall()
                schema.migrate(db)
                save_setting(db, "synthetic", synthetic)
        # Written last: a folder without it is not yet a workspace.
        keys.write(folder)
        return cls(folder, keys, clinician, key, guest=False), recovery_key

    @classmethod
    def open(
        cls, folder: Path, clinician: str | None, passphrase: str, guest: bool = False
    ) -> Self:
        """Unlock. With no name, the passphrase tells the clinician.

        A guest only backs up, verifies or exports, and may do so while the window has it open.
        """
        keys = KeyFile.read(folder)
        return cls(folder, keys, *keys.unlock(clinician, passphrase), guest)

    @classmethod
    def open_remembered(cls, folder: Path) -> Self | None:
        """Unlock from the system keyring, if a clinician has put this workspace there."""
        keys = KeyFile.read(folder)
        unlocked = system_keyring.unlock(keys)
        return cls(folder, keys, *unlocked, guest=False) if unlocked else None

    @classmethod
    def recover(cls, folder: Path, recovery_key: str, clinician: str, passphrase: str) -> Self:
        """Unlock with the recovery key, and give this clinician, known or new, this passphrase."""
        keys = KeyFile.read(folder)
        key = keys.recover(recovery_key)
        clinician = keys.find(clinician) or clinician_name(clinician)
        slot = passphrase_slot(key, passphrase)
        with ExitStack() as opened:
            workspace = cls(folder, keys, clinician, key, guest=False)
            opened.callback(workspace.close)
            workspace.audit.record("changed", "own passphrase, with the recovery key")
            keys.clinicians[clinician] = slot
            keys.write(folder)
            opened.pop_all()
        return workspace

    def clinic(self) -> Clinic:
        with self.store.connection() as db:
            return Clinic(**setting(db, "clinic") or {})

    def save_clinic(self, clinic: Clinic) -> None:
        with self.store.changing() as db:
            save_setting(db, "clinic", asdict(clinic))
            self.store.log(db, "changed", "clinic's settings")

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
