"""Several rows for one patient."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dermdesk.registry.reading.column_map import ColumnMap
from dermdesk.registry.reading.reader import import_sheets
from dermdesk.tables.grid import Sheet
from tests.reading.sheets import imported, notes, values


def test_rows_that_disagree_are_reported():
    result = imported(["ID|Breslow|Ulceration|Mitoses", "007|1.2|no|2", "8|3|no|0", "007|1.2|yes|"])
    assert values(result, "ulceration") == [None, 0]
    assert values(result, "mitoses_per_mm2") == [2, 0]
    assert [cell.cell for cell in result.set_aside] == ["C2", "C4"]
    assert "1 patient disagree" in notes(result)


@pytest.mark.parametrize(
    ("mark", "first", "second"),
    [
        ("Site", "back", "leg"),
        ("Subtype", "SSM", "nodular"),
        ("Year of diagnosis", "2019", "2023"),
        ("Lesion no.", "1", "2"),
        ("Tumor-ID", "T7", "T9"),
    ],
)
def test_one_tumour_fills_no_gap_of_another(mark, first, second):
    rows = [f"ID|{mark}|Breslow|Ulceration|pN|Sex", f"A|{first}|0.5|no||f", f"A|{second}||no|pN1a|"]
    result = imported(rows)
    found = [values(result, key) for key in ("breslow_mm", "node_positive", "ulceration", "sex")]
    assert found == [[None], [None], [0], ["female"]]
    lost = [cell.cell for cell in result.set_aside if "more than one tumour" in cell.reason]
    assert lost == ["C2", "E3"]


def test_rows_with_one_lesion_number_fill_each_others_gaps():
    result = imported(["ID|Lesion number|Breslow|pN", "A|1|2.1|", "A|1||pN1a"])
    assert (values(result, "breslow_mm"), values(result, "node_positive")) == ([2.1], [1])


def test_operations_on_either_side_of_new_year_are_one_tumours():
    result = imported(["ID|Date of surgery|Breslow|pN", "A|2019-12-20|2.1|", "A|2020-01-15||pN1a"])
    assert (values(result, "breslow_mm"), values(result, "node_positive")) == ([2.1], [1])


def test_a_joined_sheet_leaves_no_gap_in_the_columns_that_it_lacks():
    tumours = [["ID", "Site", "Breslow"], ["A", "back", "2"], ["A", "leg", "2"], ["B", "leg", "1"]]
    blood = [["ID", "LDH (U/L)"], ["A", "200"], ["B", "180"]]
    result = import_sheets(
        [Sheet("Tumours", tumours), Sheet("Blood", blood)], "r.xlsx", ColumnMap()
    )
    assert (values(result, "breslow_mm"), values(result, "ldh_u_l")) == ([2, 1], [200, 180])


CELLS = [("", "1", "3"), ("", "yes", "no"), ("", "pN0", "pN1a"), ("", "back", "leg")]


@given(st.lists(st.tuples(*map(st.sampled_from, CELLS)), min_size=2, max_size=4))
def test_rows_give_the_same_patient_in_any_order(rows):
    frames = [
        imported(
            ["ID|Breslow|Ulceration|pN|Site", "B|2|no|pN0|face", *(["A", *row] for row in order)]
        ).registry.frame
        for order in (rows, rows[::-1])
    ]
    assert frames[0].equals(frames[1])
