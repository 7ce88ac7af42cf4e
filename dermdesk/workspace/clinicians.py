"""Who can unlock a workspace, and how."""

from dermdesk.errors import InputError
from dermdesk.workspace import system_keyring
from dermdesk.workspace.keys import KeyFile, passphrase_slot, recovery_slot
from dermdesk.workspace.store import Store


def clinician_name(typed: str) -> str:
    if name := " ".join(typed.split()):
        return name
    raise InputError("A clinician needs a name.")


class Clinicians:
    """Each change asks for the passphrase of the one who is signed in.

    Otherwise anyone passing an unlocked screen could give themselves lasting access.
    """

    def __init__(self, store: Store) -> None:
        self._store = store

    def names(self) -> list[str]:
        return list(KeyFile.read(self._store.folder).clinicians)

    def add(self, name: str, passphrase: str, own_passphrase: str) -> None:
        keys, name = self._confirmed(own_passphrase), clinician_name(name)
        if keys.find(name):
            raise InputError(f"There is already a clinician called {name}.")
        keys.clinicians[name] = passphrase_slot(self._store.key, passphrase)
        self._save(keys, f"new clinician {name}")

    def remove(self, name: str, own_passphrase: str) -> None:
        if name == self._store.clinician:
            raise InputError("You cannot remove yourself. Another clinician can.")
        keys = self._confirmed(own_passphrase)
        if keys.clinicians.pop(name, None):
            self._save(keys, f"clinician {name} removed")

    def change_passphrase(self, passphrase: str, own_passphrase: str) -> None:
        """What the system keyring remembers of the old one no longer unlocks."""
        keys = self._confirmed(own_passphrase)
        keys.clinicians[self._store.clinician] = passphrase_slot(self._store.key, passphrase)
        self._save(keys, "own passphrase")

    def renew_recovery_key(self, own_passphrase: str) -> str:
        """A new recovery key. The old one no longer unlocks."""
        keys = self._confirmed(own_passphrase)
        keys.recovery, recovery_key = recovery_slot(self._store.key)
        self._save(keys, "new recovery key")
        return recovery_key

    def remember(self, own_passphrase: str) -> None:
        """Let this computer's account open the workspace with no passphrase."""
        keys, name = self._confirmed(own_passphrase), self._store.clinician
        system_keyring.remember(keys.id, name, keys.clinicians[name].opener(own_passphrase))

    def forget(self) -> None:
        system_keyring.forget(KeyFile.read(self._store.folder).id)

    def remembered(self) -> bool:
        return system_keyring.unlock(KeyFile.read(self._store.folder)) is not None

    def _confirmed(self, own_passphrase: str) -> KeyFile:
        keys = KeyFile.read(self._store.folder)
        try:
            keys.unlock(self._store.clinician, own_passphrase)
        except InputError:
            raise InputError("Your current passphrase is wrong. Nothing was changed.") from None
        return keys

    def _save(self, keys: KeyFile, what: str) -> None:
        # The entry goes first: were it to fail afterwards, a new recovery key would never be shown.
        with self._store.changing() as db:
            self._store.log(db, "changed", what)
        keys.write(self._store.folder)
