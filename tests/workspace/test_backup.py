from concurrent.futures import ThreadPoolExecutor

import pytest

from dermdesk.errors import InputError
from dermdesk.progress import Cancelled, Progress
from dermdesk.workspace.backup import back_up
from dermdesk.workspace.store import FILES
from dermdesk.workspace.verify import verify
from tests.workspaces import add_case, analysis, contents, flip_a_bit, new_workspace, reopen


@pytest.fixture
def target(tmp_path):
    return tmp_path / "backup"


def intact_patients(folder):
    with reopen(folder, guest=True) as opened:
        result = verify(opened, Progress())
    assert result.problems == []
    return result.patients


def test_a_backup_copies_only_what_is_new_and_opens_as_a_workspace(workspace, target):
    patient, *_ = add_case(workspace, 1, result=analysis())
    assert back_up(workspace, target, Progress()).copied == 3
    add_case(workspace, 2)
    second = back_up(workspace, target, Progress())
    assert (second.copied, second.unchanged) == (2, 3)
    with reopen(target) as restored:
        assert restored.patients.history(patient.id) == workspace.patients.history(patient.id)


def test_a_backup_made_during_writing_is_whole(workspace, target):
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: [add_case(workspace, seed) for seed in range(30)])
        while not writing.done():
            back_up(workspace, target, Progress())
            intact_patients(target)
    back_up(workspace, target, Progress())
    assert intact_patients(target) == len(writing.result())


def test_an_interrupted_backup_leaves_the_earlier_one_whole(workspace, target):
    add_case(workspace, 1)
    back_up(workspace, target, Progress())
    add_case(workspace, 2)
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        back_up(workspace, target, progress)
    assert intact_patients(target) == 1


def test_an_erasure_reaches_the_next_backup(workspace, target):
    patient, *_ = add_case(workspace)
    back_up(workspace, target, Progress())
    workspace.bin.erase_patient(patient.id)
    back_up(workspace, target, Progress())
    assert (intact_patients(target), contents(target / FILES)) == (0, {})


def test_damage_never_replaces_a_good_copy(workspace, target):
    add_case(workspace)
    back_up(workspace, target, Progress())
    for path in contents(workspace.folder / FILES):
        flip_a_bit(workspace.folder / FILES / path)
    back_up(workspace, target, Progress())
    assert intact_patients(target) == 1
    assert len(back_up(workspace, target.with_name("new"), Progress()).problems) == 2


def test_a_backup_never_overwrites_work_that_exists_nowhere_else(workspace, target, tmp_path):
    back_up(workspace, target, Progress())
    with reopen(target) as restored:
        add_case(restored)
    new_workspace(tmp_path / "other").close()
    refusals = {
        target: "has changes that this workspace lacks",
        tmp_path / "other": "holds another workspace",
        tmp_path: "already in use",
        workspace.folder: "its own backup",
        workspace.folder / "inner": "inside the workspace",
    }
    for folder, message in refusals.items():
        with pytest.raises(InputError, match=message):
            back_up(workspace, folder, Progress())
    assert intact_patients(target) == 1
