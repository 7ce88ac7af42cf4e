"""A sheet that is not one plain table is read rightly, or refused with the cause."""

import itertools

import pytest

from dermdesk.errors import InputError
from dermdesk.registry.reading.reader import import_sheets
from dermdesk.tables.grid import Sheet
from tests.reading.sheets import imported, notes, values

TABLE = [
    ["ID", "Breslow", "Mitoses", "Age", "Site"],
    ["P1", "1.2", "0", "50", "face"],
    ["P2", "0.7", "3", "61", "trunk"],
    ["P3", "2.2", "5", "44", "neck"],
]


@pytest.mark.parametrize("order", list(itertools.permutations(range(4)))[1:])
def test_a_second_table_with_its_columns_in_another_order(order):
    second = [[row[index] for index in (*order, 4)] for row in (TABLE[0], TABLE[3])]
    with pytest.raises(InputError, match="second, different header in row 4"):
        imported([*TABLE[:3], *second])


@pytest.mark.parametrize(
    ("first", "second"),
    [("CRP (mg/L)", "CRP (mg/dL)"), ("LVI (1=yes, 2=no)", "LVI (1=no, 2=yes)")],
)
def test_a_second_table_with_another_unit_or_key(first, second):
    with pytest.raises(InputError, match="row 3"):
        imported([f"ID|Breslow|{first}", "P1|1.2|1", f"ID|Breslow|{second}", "P2|0.7|2"])


def test_tables_side_by_side():
    with pytest.raises(InputError, match="second table from column D"):
        imported(["ID|Breslow|Age|ID|Breslow|Age", "P1||50|P3|2.2|44", "P2|0.7|61|||"])


def test_two_exports_joined_on_their_id_are_one_table():
    result = imported(["ID|Breslow|Age|ID|Breslow", "P1||50|P1|2.2", "P2|0.7|61||"])
    assert values(result, "breslow_mm") == [2.2, 0.7]


def test_a_column_for_each_patient():
    with pytest.raises(InputError, match="Transpose"):
        imported(zip(*TABLE, strict=True))


@pytest.mark.parametrize("delimiter", ",;\t")
def test_whole_rows_in_one_cell(delimiter):
    with pytest.raises(InputError, match="Text to Columns"):
        imported([delimiter.join(row)] for row in TABLE)


def test_a_codebook_beside_the_table_is_no_fault():
    codebook = [[name, name, "as measured"] for name in TABLE[0]]
    result = import_sheets([Sheet("Codes", codebook), Sheet("Data", TABLE)], "test.xlsx")
    assert values(result, "breslow_mm") == [1.2, 0.7, 2.2]


@pytest.mark.parametrize(
    "rows",
    [["||no|yes", "P1|1|1|0", "P2|2|0|1"], ["|mm|ja|nein", "P1|1|0|1", "P2|2|1|0"]],
)
def test_a_column_for_yes_and_one_for_no(rows):
    result = imported(["ID|Breslow|Ulceration|", *rows])
    assert values(result, "id") == ["P1", "P2"]
    assert values(result, "ulceration") == [0, 1]


ROUNDED = ["1.23457E+12|1.2", "1,23457E+12|2", "1.23457E+12|0.7", "8|3"]


def test_rounded_hospital_numbers_join_no_patients():
    assert values(imported(["MRN|Breslow", *ROUNDED]), "breslow_mm") == [1.2, 2, 0.7, 3]


def test_rounded_ids_join_no_patients():
    result = imported(["Patient ID|Breslow", *ROUNDED])
    assert values(result, "breslow_mm") == [1.2, 2, 0.7, 3]
    assert [cell.cell for cell in result.set_aside] == ["A2", "A3", "A4"]
    assert "no patient id, each read as a patient of its own: 3" in notes(result)


@pytest.mark.parametrize("name", ["SCC", "Controls", "Excluded 2024"])
def test_a_fuller_sheet_of_other_patients_is_not_the_registry(name):
    result = import_sheets([Sheet("Melanoma", TABLE[:2]), Sheet(name, TABLE)], "test.xlsx")
    assert values(result, "id") == ["P1"]
    assert f"“{name}” was not read" in notes(result)
