"""Photos and records on their way in and out."""

import csv
import datetime as dt
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from dermdesk.checklist.findings import Findings
from dermdesk.datasets.catalog import read_cases
from dermdesk.errors import InputError
from dermdesk.example.registry import synthetic_registry
from dermdesk.progress import Progress
from dermdesk.registry.reading.reader import read_registry
from dermdesk.workspace.camera_folder import CameraFolder
from dermdesk.workspace.export import export
from dermdesk.workspace.import_cells import DateColumn, site_of
from dermdesk.workspace.imports import import_list
from dermdesk.workspace.incoming import receive_bytes
from dermdesk.workspace.records import Pathology
from dermdesk.workspace.training_export import export_for_training
from tests.workspaces import DAY, add_case, analysis, contents, new_workspace, photo_bytes


def table(folder, *rows):
    for seed in range(5):
        (folder / f"{seed}.jpg").write_bytes(photo_bytes(seed))
    lines = "dermoscopic,patient_id,patient_name,lesion,site,date", *rows
    (folder / "list.csv").write_text("\n".join(lines), encoding="utf-8")
    return folder / "list.csv"


def test_a_bad_row_costs_only_itself_and_a_rerun_adds_nothing(workspace, tmp_path):
    listed = table(
        tmp_path,
        "0.jpg,007,Ana Pop,A,left cheek,2024-03-01",
        "1.jpg,007,Ana Pop,a,,25.06.2024",
        "absent.jpg,008,Bo,,,",
        "2.jpg,007,Someone Else,,,",
        "3.jpg,,Cy,,,",
        "0.jpg,009,Di,,,",
    )
    report = import_list(workspace, listed, Progress())
    assert (report.visits, report.new_patients, len(report.duplicates)) == (2, 1, 1)
    assert [problem[:5] for problem in report.problems] == ["Row 4", "Row 5", "Row 6"]
    (history,) = workspace.patients.history(workspace.patients.with_code("007").id).lesions
    assert history.lesion.site == "face"
    assert [visit.date for visit in history.visits] == [DAY, dt.date(2024, 6, 25)]
    assert import_list(workspace, listed, Progress()).visits == 0


@given(
    st.dates(dt.date(1990, 1, 1), DAY),
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y %H:%M"]),
)
def test_a_date_is_read_as_its_column_writes_it(day, form):
    cell = day.strftime(form)
    assert DateColumn([cell, dt.date(2020, 1, 25).strftime(form)]).read(cell) == day


def test_an_ambiguous_date_or_site_is_not_guessed():
    with pytest.raises(InputError, match="day or month first"):
        DateColumn(["03/04/2024"]).read("03/04/2024")
    assert [site_of(text) for text in ("head/neck", "Back of the hand")] == [None, "arm"]


@pytest.mark.parametrize("text", ["25/03/2024", "3/25/2024"])
def test_dates_that_a_spreadsheet_half_converted_are_not_guessed(text):
    dates = DateColumn([text, "2024-04-03", "2024-05-05"])
    assert [str(dates.read(cell)) for cell in (text, "2024-05-05")] == ["2024-03-25", "2024-05-05"]
    with pytest.raises(InputError, match="swapped the day and month"):
        dates.read("2024-04-03")
    assert DateColumn([text, "2024-04-03", "2024-04-13"]).read("2024-04-03").month == 4


def test_columns_under_near_names_are_imported(workspace, tmp_path):
    listed = table(tmp_path)
    listed.write_text(
        "Dermoscopy,Clinical photo,MRN,Full name,Lesion ID,Body site,Birth date,Visit date\n"
        "0.jpg,1.jpg,007,Ana Pop,A,left cheek,1960-01-01,2024-03-01\n"
    )
    assert import_list(workspace, listed, Progress()).visits == 1
    patient = workspace.patients.with_code("007")
    (lesion,) = workspace.lesions.of_patient(patient.id)
    (visit,) = workspace.lesions.history(lesion.id).visits
    assert (patient.name, lesion.label, lesion.site) == ("Ana Pop", "A", "face")
    assert visit.date == dt.date(2024, 3, 1) and visit.clinical


def test_the_camera_folder_takes_a_finished_file_once(workspace, tmp_path):
    (folder := tmp_path / "camera").mkdir()
    camera = CameraFolder(workspace, folder)
    for written in 100, None:
        (folder / "a.jpg").write_bytes(photo_bytes(1)[:written])
        assert camera.collect().summary == "Nothing new."
    assert camera.collect().unfiled == 1
    workspace.bin.erase(workspace.bin.delete("photo", workspace.photos.unfiled()[0].id).id)
    restarted = CameraFolder(workspace, folder)
    assert [restarted.collect().unfiled for _ in range(2)] == [0, 0]
    assert (folder / "a.jpg").read_bytes() == photo_bytes(1)


def test_an_export_holds_the_originals_and_can_be_imported(workspace, tmp_path):
    patient, _, visit = add_case(workspace, name="=SUM(A1)", result=analysis())
    workspace.patients.update(replace(patient, code="../007"))
    workspace.registries.save(synthetic_registry(12))
    export(workspace, tmp_path / "out", Progress())
    assert len(read_registry(next((tmp_path / "out" / "registries").iterdir())).frame) == 12
    with (tmp_path / "out" / "visits.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["patient_name"], row["melanoma_probability"]) == ("'=SUM(A1)", "0.6")
    assert list(contents(tmp_path / "out" / "photos").values()) == [photo_bytes(1)]
    with new_workspace(tmp_path / "other") as other:
        import_list(other, tmp_path / "out" / "visits.csv", Progress())
        assert other.patients.with_code("../007").name == "=SUM(A1)"
        assert other.visits.get(1).date == visit.date


def test_cases_for_training_carry_no_identifier_and_no_guess_of_the_model(workspace, tmp_path):
    _, lesion, _ = add_case(workspace, name="Unmistakable")
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "Unmistakable"
    photo = receive_bytes(photo_bytes(2, exif=exif, comment="Unmistakable"), "Unmistakable.jpg")
    workspace.visits.add(lesion.id, DAY, photo, None, analysis(), Findings({"streaks": False}))
    workspace.lesions.update(replace(lesion, pathology=Pathology("mel", DAY)))
    add_case(workspace, 3)
    assert export_for_training(workspace, tmp_path / "out", Progress()) == 1
    for path, data in contents(tmp_path / "out").items():
        assert b"Unmistakable" not in data + str(path).encode()
    (case,) = read_cases(tmp_path / "out")
    assert (case.diagnosis, case.labels) == ("mel", {"streaks": 0})
