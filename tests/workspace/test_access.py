import keyring
import pytest
from keyring.backend import KeyringBackend

from dermdesk.errors import InputError
from dermdesk.workspace.records import Patient
from dermdesk.workspace.workspace import Workspace
from tests.workspaces import CLINICIAN, PASSPHRASE, add_case, contents, photo_bytes, reopen

OTHER = "another long phrase"


def test_nothing_about_a_patient_is_readable_on_disk(workspace):
    add_case(workspace, name="Zsófia Unmistakable")
    secrets = b"Unmistakable", b"unmistakable", b"photo-1", b"JFIF", photo_bytes(1)[-200:]
    for path, data in contents(workspace.folder).items():
        assert not any(secret in data + str(path).encode() for secret in secrets)


def test_each_clinician_has_a_passphrase_and_a_line_in_the_trail(workspace):
    patient = workspace.patients.add(Patient("1", "Ana"))
    with pytest.raises(InputError, match="current passphrase is wrong"):
        workspace.clinicians.add("Dr Roy", OTHER, "a passer-by's guess")
    workspace.clinicians.add("Dr Roy", OTHER, PASSPHRASE)
    workspace.close()
    with Workspace.open(workspace.folder, None, OTHER) as second:
        second.patients.open(patient.id)
        trail = [(entry.clinician, entry.action) for entry in second.audit.entries("ana")]
        assert trail == [("Dr Roy", "viewed"), (CLINICIAN, "changed")]
        second.clinicians.remove(CLINICIAN, OTHER)
    with pytest.raises(InputError, match="is wrong"):
        reopen(workspace.folder)


def test_only_the_latest_recovery_key_sets_a_new_passphrase(workspace):
    old, new = (workspace.clinicians.renew_recovery_key(PASSPHRASE) for _ in range(2))
    workspace.close()
    with pytest.raises(InputError, match="not the workspace's recovery key"):
        Workspace.recover(workspace.folder, old, CLINICIAN, OTHER)
    as_typed = new.lower().replace("-", " ").replace("o", "0")
    Workspace.recover(workspace.folder, as_typed, CLINICIAN, OTHER).close()
    with Workspace.open(workspace.folder, CLINICIAN, OTHER) as again:
        assert again.clinicians.names() == [CLINICIAN]


@pytest.fixture
def vault():
    kept, own = {}, keyring.core._keyring_backend

    class Vault(KeyringBackend):
        priority, viable = 1, False

        def get_password(self, service, username):
            return kept.get(username)

        def set_password(self, service, username, password):
            kept[username] = password

    keyring.set_keyring(Vault())
    yield kept
    keyring.core._keyring_backend = own


def test_the_keyring_unlocks_until_the_passphrase_changes(workspace, vault):
    workspace.clinicians.remember(PASSPHRASE)
    assert PASSPHRASE not in vault[workspace.id]
    workspace.close()
    with Workspace.open_remembered(workspace.folder) as again:
        again.clinicians.change_passphrase(OTHER, PASSPHRASE)
    assert Workspace.open_remembered(workspace.folder) is None
