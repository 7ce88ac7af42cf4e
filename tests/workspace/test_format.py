import datetime as dt
import shutil
from pathlib import Path

import pytest
from sqlcipher3 import dbapi2 as sqlite

from dermdesk.errors import InputError
from dermdesk.progress import Progress
from dermdesk.workspace import schema
from dermdesk.workspace.keys import KeyFile
from dermdesk.workspace.records import BodyPoint, Patient, Plan
from dermdesk.workspace.verify import verify
from tests.predictions import prediction
from tests.workspaces import contents, reopen

# A synthetic workspace in format 1. Every later version must open it whole.
FORMAT_1 = Path(__file__).with_name("format-1")


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(FORMAT_1, tmp_path / "clinic"))


def assert_whole(workspace):
    history = workspace.patients.history(1)
    assert history.patient == Patient("007", "Synthetic Ștefan", dt.date(1960, 2, 29), "male", id=1)
    (lesion,) = history.lesions
    (visit,) = lesion.visits
    assert lesion.lesion.point == BodyPoint("back", 0.4, 0.3)
    assert lesion.lesion.pathology.values == {"breslow_mm": 1.2}
    assert (visit.notes, visit.plan) == ("A note", Plan("excise"))
    assert (visit.findings.criteria, visit.findings.alarms) == ({"streaks": False}, {"change"})
    assert visit.analysis.prediction == prediction()
    assert workspace.visits.evidence(visit.analysis).lesion_mask.sum() == 48
    assert workspace.photos.open(visit.clinical).full_size == (64, 48)
    assert (visit.dermoscopic.mm_per_pixel, workspace.clinic().name) == (0.25, "Synthetic clinic")
    assert len(workspace.registries.load(1).frame) == 12
    assert [deletion.kind for deletion in workspace.bin.contents()] == ["patient"]
    assert verify(workspace, Progress()).problems == []


def test_a_format_1_workspace_opens_whole(folder):
    with reopen(folder) as workspace:
        assert_whole(workspace)


def test_a_migration_keeps_everything_and_an_older_version_then_refuses(folder, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "CREATE TABLE later (x);"])
        with reopen(folder) as workspace:
            assert_whole(workspace)
        assert KeyFile.read(folder).format == schema.current_format()
    before = contents(folder)
    with pytest.raises(InputError, match="saved by a newer DermDesk"):
        reopen(folder)
    assert contents(folder) == before


def test_a_migration_that_fails_changes_nothing(folder, monkeypatch):
    with monkeypatch.context() as later, pytest.raises(sqlite.OperationalError):
        later.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "DELETE FROM visits; BROKEN;"])
        reopen(folder)
    with reopen(folder) as workspace:
        assert_whole(workspace)
