"""An optional place in the system keyring. It holds a key derived from the passphrase."""

import json
from contextlib import suppress

from dermdesk.errors import InputError
from dermdesk.workspace.keys import KeyFile

_SERVICE = "DermDesk"


def remember(workspace_id: str, clinician: str, opener: bytes) -> None:
    import keyring

    try:
        # Backends that write plain files rank themselves below 1.
        if keyring.get_keyring().priority >= 1:
            keyring.set_password(_SERVICE, workspace_id, json.dumps([clinician, opener.hex()]))
            return
    except keyring.errors.KeyringError:
        pass
    raise InputError("This computer has no secure keyring that is unlocked. Nothing was stored.")


def forget(workspace_id: str) -> None:
    import keyring

    with suppress(keyring.errors.KeyringError):
        keyring.delete_password(_SERVICE, workspace_id)


def unlock(keys: KeyFile) -> tuple[str, bytes] | None:
    import keyring

    with suppress(keyring.errors.KeyringError):
        if stored := keyring.get_password(_SERVICE, keys.id):
            name, opener = json.loads(stored)
            if (slot := keys.clinicians.get(name)) and (key := slot.open(bytes.fromhex(opener))):
                return name, key
    return None
