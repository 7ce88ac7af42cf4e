"""Each fault gets a clear message and harms nothing."""

import errno
import os
from dataclasses import replace

import pytest

from dermdesk.errors import InputError
from dermdesk.progress import Progress
from dermdesk.workspace.keys import KEY_FILE
from dermdesk.workspace.store import DATABASE, FILES
from dermdesk.workspace.verify import verify
from dermdesk.workspace.workspace import Workspace
from tests.workspaces import (
    CLINICIAN,
    DAY,
    add_case,
    contents,
    flip_a_bit,
    incoming,
    new_workspace,
    photo_bytes,
    reopen,
)


def test_a_full_disk_refuses_a_photo_and_leaves_no_part_of_it(workspace, monkeypatch):
    patient, lesion, _ = add_case(workspace)
    before = workspace.patients.history(patient.id), contents(workspace.folder / FILES)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"is full.*not saved"):
        patch.setattr(os, "fsync", full)
        workspace.visits.add(lesion.id, DAY, incoming(2))
    assert (workspace.patients.history(patient.id), contents(workspace.folder / FILES)) == before
    assert workspace.visits.add(lesion.id, DAY, incoming(2)).dermoscopic


def test_a_database_that_cannot_grow_keeps_what_it_had(workspace):
    *_, visit = add_case(workspace)
    with workspace.store.connection() as db:
        db.execute("PRAGMA max_page_count = 1").fetchall()
    with pytest.raises(InputError, match="is full"):
        workspace.visits.update(replace(visit, notes="long " * 100_000))
    assert workspace.visits.get(visit.id) == visit
    assert verify(workspace, Progress()).problems == []


def test_a_read_only_folder_is_refused_but_can_still_be_verified(workspace, monkeypatch):
    add_case(workspace)
    workspace.close()
    before = contents(workspace.folder)
    # Permissions do not stop root, who runs the tests in CI.
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(InputError, match="is read-only"):
        reopen(workspace.folder)
    with reopen(workspace.folder, guest=True) as guest:
        assert verify(guest, Progress()).photos == 1
    assert contents(workspace.folder) == before


@pytest.mark.parametrize("name", [CLINICIAN, None, "Dr Nobody"])
def test_a_wrong_passphrase_changes_nothing(workspace, name):
    workspace.close()
    before = contents(workspace.folder)
    with pytest.raises(InputError, match="passphrase is wrong"):
        Workspace.open(workspace.folder, name, "not the right one")
    assert contents(workspace.folder) == before


def test_a_second_copy_is_kept_out_until_the_first_locks(workspace):
    with pytest.raises(InputError, match="open in another copy"):
        reopen(workspace.folder)
    patient, *_ = add_case(workspace)
    workspace.close()
    with pytest.raises(InputError, match="is locked"):
        workspace.patients.get(patient.id)
    with reopen(workspace.folder) as second:
        assert second.patients.get(patient.id) == patient


def test_a_damaged_photo_is_named_and_costs_only_itself(workspace):
    add_case(workspace, 1, "Ana")
    for path in contents(workspace.folder / FILES):
        flip_a_bit(workspace.folder / FILES / path)
    *_, whole = add_case(workspace, 2, "Bo")
    with pytest.raises(InputError, match=r"photo-1\.jpg is missing or damaged"):
        workspace.photos.original(workspace.visits.get(1).dermoscopic)
    assert workspace.photos.original(whole.dermoscopic) == photo_bytes(2)
    problems = verify(workspace, Progress()).problems
    assert len(problems) == 2 and all("Ana (P1)" in problem for problem in problems)


@pytest.mark.parametrize("name", [KEY_FILE, DATABASE])
@pytest.mark.parametrize(
    "damage",
    [
        flip_a_bit,
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    ],
    ids=["one bit", "empty", "cut short"],
)
def test_damage_is_never_taken_for_a_wrong_passphrase_or_a_new_workspace(workspace, name, damage):
    add_case(workspace)
    workspace.close()
    damage(workspace.folder / name)
    damaged = (workspace.folder / name).read_bytes()
    with (
        pytest.raises(InputError, match="missing or damaged"),
        reopen(workspace.folder, guest=True) as opened,
    ):
        verify(opened, Progress())
    assert (workspace.folder / name).read_bytes() == damaged


def test_a_workspace_is_never_made_over_other_files(workspace):
    with pytest.raises(InputError, match="already in use"):
        new_workspace(workspace.folder)
