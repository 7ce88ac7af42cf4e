import pytest
import xlsxwriter
from PIL import Image

from dermdesk.errors import InputError
from dermdesk.imaging.photo_list import read_photo_list
from tests.imaging.photo_forms import dicom


def listed(folder, text):
    (folder / "list.csv").write_text(text)
    return read_photo_list(folder / "list.csv", ["date"])


def test_a_near_name_stands_in_and_keeps_its_spelling(tmp_path):
    found = listed(tmp_path, "dermoscopic_image,Clinical Path,clinical_notes\na.jpg,b.jpg,itchy\n")
    assert found.columns == ["dermoscopic_image", "Clinical Path", "clinical_notes"]
    assert (found.rows[0].dermoscopic.name, found.rows[0].clinical.name) == ("a.jpg", "b.jpg")


def test_the_proper_name_outranks_near_ones(tmp_path):
    (row,) = listed(tmp_path, "dermoscopy,dermoscopic,date taken,Date\nyes,a.jpg,1,2\n").rows
    assert row.fields == {"dermoscopic": "a.jpg", "date": "2"}


@pytest.mark.parametrize(
    "header", ["Dermatoskopie,Datum", "dermatoscopia,Fecha", "Dermoscopia,Data"]
)
def test_names_in_other_languages(tmp_path, header):
    (row,) = listed(tmp_path, f"{header}\na.jpg,1\n").rows
    assert row.fields == {"dermoscopic": "a.jpg", "date": "1"}


def test_two_near_names_are_ambiguous(tmp_path):
    with pytest.raises(InputError, match="both “Visit date” and “Photo date”"):
        listed(tmp_path, "dermoscopic,Visit date,Photo date\na.jpg,1,2\n")


@pytest.mark.parametrize("other", ["filled", "hidden", "empty"])
def test_no_list_on_another_sheet_is_passed_over(tmp_path, other):
    with xlsxwriter.Workbook(path := tmp_path / "list.xlsx") as book:
        old, new = book.add_worksheet("2023"), book.add_worksheet("2024")
        old.write_column(0, 0, ["dermoscopic"] + ["a.jpg"] * (other != "empty"))
        new.write_column(0, 0, ["dermoscopic", "b.jpg"])
        new.activate()
        if other == "hidden":
            old.hide()
    if other == "filled":
        with pytest.raises(InputError, match="both “2023” and “2024”"):
            read_photo_list(path)
    else:
        assert [row.dermoscopic.name for row in read_photo_list(path).rows] == ["b.jpg"]


def test_a_folder_has_dicom_files_as_archives_name_them(tmp_path):
    for name in "IM000001", "1.2.826.0.1.77", "DICOMDIR", "IM000001.bak", "b.dcm":
        (tmp_path / name).write_bytes(dicom(Image.new("RGB", (8, 8))))
    (tmp_path / "README").write_text("A disc's viewer.")
    (tmp_path / "2024").mkdir()
    names = [row.dermoscopic.name for row in read_photo_list(tmp_path).rows]
    assert names == ["1.2.826.0.1.77", "b.dcm", "IM000001"]
