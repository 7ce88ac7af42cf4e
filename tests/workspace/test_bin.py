import pytest

from dermdesk.errors import InputError
from dermdesk.example.registry import synthetic_registry
from dermdesk.workspace.records import Patient
from dermdesk.workspace.store import FILES
from tests.workspaces import add_case, analysis, contents, incoming


@pytest.mark.parametrize("kind", ["patient", "lesion", "visit", "photo"])
def test_any_deletion_can_be_undone(workspace, kind):
    patient, lesion, visit = add_case(workspace, result=analysis())
    record = {"patient": patient, "lesion": lesion, "visit": visit, "photo": visit.dermoscopic}
    before = workspace.patients.history(patient.id)
    deletion = workspace.bin.delete(kind, record[kind].id)
    assert (workspace.bin.contents(), workspace.worklists.counts()["suspicious"]) == ([deletion], 0)
    workspace.bin.restore(deletion.id)
    assert workspace.patients.history(patient.id) == before
    assert (workspace.bin.contents(), workspace.worklists.counts()["suspicious"]) == ([], 1)


def test_a_replaced_photo_waits_in_the_bin(workspace):
    *_, visit = add_case(workspace, result=analysis())
    workspace.photos.add(incoming(2), visit.id)
    workspace.bin.restore(workspace.bin.contents()[0].id)
    assert workspace.visits.get(visit.id) == visit
    assert "photo-2.jpg" in workspace.bin.contents()[0].description


def test_a_visit_comes_back_only_after_its_patient(workspace):
    patient, _, visit = add_case(workspace)
    deletion = workspace.bin.delete("visit", visit.id)
    workspace.bin.delete("patient", patient.id)
    with pytest.raises(InputError, match="deleted patient"):
        workspace.bin.restore(deletion.id)


def test_an_erased_patient_is_in_no_table_and_no_file(workspace):
    patient, _, visit = add_case(workspace, name="Unmistakable", result=analysis())
    workspace.bin.delete("visit", visit.id)
    workspace.bin.erase_patient(patient.id)
    with workspace.store.connection() as db:
        tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        rows = [tuple(row) for (name,) in tables for row in db.execute(f"SELECT * FROM {name}")]
    assert not any(text in str(rows).lower() for text in ("unmistakable", "'p1'", "photo-1"))
    assert contents(workspace.folder / FILES) == {}
    last = workspace.audit.entries()[0]
    assert (last.action, last.patient) == ("erased", f"erased patient {patient.id}")


def test_an_erasure_reaches_the_stored_registries(workspace):
    registry = synthetic_registry(20)
    ids, stored = list(registry.frame["id"]), workspace.registries.save(registry)
    workspace.bin.erase_patient(workspace.patients.add(Patient(ids.pop(3), "")).id)
    assert list(workspace.registries.load(stored.id).frame["id"]) == ids
