"""Photos and records on their way in and out."""

import csv
import datetime as dt
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from dermdesk.checklist.findings import SITES, Findings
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
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%Y%m%d",
            "%d.%m.%Y",
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%d-%m-%Y %H:%M",
            "%d %b %Y",
            "%B %d, %Y",
            "%d%b%Y",
        ]
    ),
)
def test_a_date_is_read_as_its_column_writes_it(day, form):
    cell = day.strftime(form)
    assert DateColumn([cell, dt.date(2020, 1, 25).strftime(form)]).read(cell) == day


@pytest.mark.parametrize(
    "cell",
    ["1-Mar-24", "45352", "45352,5", "1. März 2024", "1er mars 2024", "1 de marzo de 2024"],
)
def test_a_visits_date_in_other_forms(cell):
    assert DateColumn([cell]).read_visit(cell) == DAY


@given(st.lists(st.sampled_from([*"0123-./ ١²", "Jan", "2024", "C44.", "hand"])).map("".join))
@example("C44.١")
def test_any_cell_gives_a_site_and_a_past_date_or_a_reason(cell):
    assert site_of(cell) in (None, *SITES)
    with suppress(InputError):
        assert (DateColumn([cell]).read_visit(cell) or DAY) <= dt.date.today()


@pytest.mark.parametrize("cell", ["1-Mar-24", "23461", "1 Foo 2024", "31 Feb 1961", "May 1961"])
def test_a_birth_date_is_not_guessed(cell):
    with pytest.raises(InputError, match="is not a date"):
        DateColumn(()).read(cell)


def test_an_ambiguous_date_is_not_guessed():
    with pytest.raises(InputError, match="day or month first"):
        DateColumn(["03/04/2024"]).read("03/04/2024")


@pytest.mark.parametrize(
    ("texts", "site"),
    [
        ("left cheek|Wange links|C44.3|upper lip|neck, below ear|scalp/forehead", "face"),
        ("Fußsohle|planta del pie|heel|sole of the foot", "sole"),
        ("Daumennagel|toe nail|subungual, hand", "nail"),
        ("Back of the hand|dos de la main|upper extremity", "arm"),
        ("Unterschenkel re|lower limbs", "leg"),
        ("shoulder blade|upper back", "trunk"),
        ("lip mucosa|oral/genital", "mucosa"),
        ("head/neck|limbs|acral|cheek or back?|", None),
    ],
)
def test_sites(texts, site):
    assert {site_of(text) for text in texts.split("|")} == {site}


@pytest.mark.parametrize(
    ("first", "second", "apart"),
    [
        ("left arm", "right arm", True),
        ("Oberarm li.", "Oberarm re.", True),
        ("Left forearm", "arm (R)", True),
        ("left arm", "arm", False),
        ("l'épaule", "épaule droite", False),
    ],
)
def test_one_label_on_both_sides_of_the_body_is_not_one_lesion(
    workspace, tmp_path, first, second, apart
):
    listed = table(tmp_path, f"0.jpg,7,,1,{first},", f"1.jpg,7,,1,{second},")
    report = import_list(workspace, listed, Progress())
    assert (report.visits, len(report.problems)) == (2 - apart, apart)


@pytest.mark.parametrize(("code", "unfiled"), [("1.23457E+12", 0), ("n/a", 2), ("unknown", 2)])
def test_a_cell_that_is_no_id_joins_no_photos(workspace, tmp_path, code, unfiled):
    listed = table(tmp_path, f"0.jpg,{code},,,,", f"1.jpg,{code},,,,")
    report = import_list(workspace, listed, Progress())
    assert (report.new_patients, report.unfiled, len(report.problems)) == (0, unfiled, 2 - unfiled)


def test_rows_whose_lesion_is_unknown_are_not_one_lesions_visits(workspace, tmp_path):
    import_list(workspace, table(tmp_path, "0.jpg,7,,?,,", "1.jpg,7,,?,,"), Progress())
    assert len(workspace.lesions.of_patient(workspace.patients.with_code("7").id)) == 2


@pytest.mark.parametrize(("stored", "listed"), [("007", "7"), ("7", "7.0"), ("00A1", "a1")])
def test_an_id_spelt_another_way_does_not_split_a_record(workspace, tmp_path, stored, listed):
    rows = f"0.jpg,{stored},Ana Pop,,,", f"1.jpg,{listed},Ana Pop,,,"
    for _ in "in the same list", "already stored":
        (problem,) = import_list(workspace, table(tmp_path, *rows), Progress()).problems
        assert f"may be that of Ana Pop ({stored})" in problem
    other = table(tmp_path, f"1.jpg,{listed},Ion Marin,,,")
    assert import_list(workspace, other, Progress()).new_patients == 1


def test_a_camera_with_its_clock_in_the_future_dates_no_visit(workspace, tmp_path):
    listed = table(tmp_path, "0.jpg,7,,,,")
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: "2199:01:01 10:00:00"}
    Image.open(tmp_path / "1.jpg").save(tmp_path / "0.jpg", exif=exif)
    (problem,) = import_list(workspace, listed, Progress()).problems
    assert "2199-01-01" in problem and not workspace.patients.count()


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
