"""Where the table is on a sheet, and which rows are one patient."""

import pytest

from dermdesk.errors import InputError
from dermdesk.registry.reading.column_map import ColumnMap
from dermdesk.registry.reading.reader import import_sheets
from dermdesk.tables.grid import Sheet
from tests.reading.sheets import imported, notes, values

HEADER = "Patient ID|Breslow|Ulceration|Mitoses"
BODY = ["007|1.5|yes|2", "008|2.5|no|3", "009|4|yes|5", "010|1|no|2"]


@pytest.mark.parametrize(
    "rows",
    [
        ["Melanoma registry: Breslow and nodes", "", HEADER, *BODY],
        ["Melanoma follow-up registry|||", HEADER, *BODY],
        ["Exported by:|Dr Ionescu||", "Date|2024-05-01||", HEADER, *BODY],
        ["# Breslow in mm| ulceration as yes or no", HEADER, "# checked by AB", *BODY],
        ["Patient|Histology||", HEADER, *BODY],
        [HEADER, "|mm|yes/no|per mm²", *BODY],
        [HEADER, "-|(mm)|-|-", *BODY],
        [HEADER, "Pat.-Nr.|Tumordicke|Ulzeration|Mitosen", *BODY],
        ["Patient|Tumour|Ulceration|Mitotic", "ID|thickness||rate", *BODY],
        [HEADER, BODY[0], "", "|||", " | | | ", *BODY[1:]],
        [HEADER, *BODY[:2], HEADER, *BODY[2:]],
        [HEADER, *BODY, "Total|9|2|12"],
        [HEADER, *BODY, "", "Mittelwert|2,25||3", "Total (n=4)|||"],
        [HEADER, *BODY, "Total: 4 patients|||"],
        [HEADER, *BODY, "|9||12"],
        [HEADER, *BODY[:2], "Total 2023|4||5", *BODY[2:], "2024 Ergebnis|5||7"],
        [HEADER, *BODY, "Mean of women|2||3", "Range|1-4||2-5", "Missing|0|0|0"],
        [HEADER, *BODY[:2], "patient id|Tumordicke|ULCERATION|Mitotic rate", *BODY[2:]],
        [HEADER, *BODY, "", "|Mitoses|Breslow|", "Mean|3|2.25|"],
        [HEADER, *BODY, "n = 4|9||"],
        [HEADER, *BODY, "", "* measured on the re-excision", "Legend:|1 = yes"],
        [HEADER, "Ward A|||", *BODY, "Page 1 of 1", "```"],
        [f"|{row}|" for row in (HEADER, *BODY)],
        [HEADER, *(f"{row}|" for row in BODY)],
        [HEADER, *BODY, BODY[0], "008|2.5||"],
    ],
)
def test_the_table_is_found_among_what_surrounds_it(rows):
    result = imported(rows)
    assert result.registry.frame.equals(imported([HEADER, *BODY]).registry.frame)
    assert values(result, "id") == ["007", "008", "009", "010"]
    assert not result.set_aside


def test_totals_without_a_label_or_an_id_column():
    result = imported(["Breslow|Mitoses", "1|2", "2|3", "3|4", "6|9"])
    assert values(result, "breslow_mm") == [1, 2, 3]


@pytest.mark.parametrize(
    "first",
    [
        "007|see report|?|",
        "007|||",
        "007|n/a|n/a|n/a",
        "Max|1|yes|1",
        "Max Mean|1|yes|1",
        "Missing|1|0|1",
    ],
)
def test_a_patient_with_poor_data_is_no_header_and_no_totals_row(first):
    assert len(imported([HEADER, first, *BODY[1:]]).registry) == 4


def test_headings_over_several_columns():
    result = imported(
        [
            "|Primary||Sentinel nodes||Recurrence||Calcium (mmol/L)|",
            "ID|Breslow|Site|examined|positive|Site|LDH|total|corrected",
            "a|1|back|2|0|leg|400|2.495|2.495",
            "b|2|leg|0|0|back|500||",
        ]
    )
    assert values(result, "site") == ["trunk", "limbs"]
    assert values(result, "node_positive") == [0, None]
    assert (
        values(result, "calcium_mg_dl") == values(result, "corrected_calcium_mg_dl") == [10, None]
    )
    assert not result.registry.has("ldh_u_l")


def test_a_row_with_a_cell_too_many_is_refused_by_its_number():
    for row in "011|1|5|yes|2", "011|1|5|yes|":
        with pytest.raises(InputError, match=r"Row 6 .* more cells"):
            imported([HEADER, *BODY, row])


@pytest.mark.parametrize(
    ("rows", "patients"),
    [
        (
            [
                "Name|DOB|Breslow",
                "Ana Pop|1950-01-02|1",
                "ANA POP|1950-01-02|",
                "Ana Pop|1961-01-02|2",
            ],
            2,
        ),
        (["Patient|Breslow", "Ana Pop|1", "Ana Pop|1", "Ana Pop|2"], 2),
        (["Nr|MRN|Name|Breslow", "1|4711|Ana Pop|1", "2|4711|Ana Pop|1", "3|4712|Ion Pop|1"], 2),
        (["MRN|Breslow", "xxx|1", "xxx|2", "xxx|3"], 3),
    ],
)
def test_identifiers_link_rows_and_go_no_further(rows, patients):
    registry = imported(rows).registry
    assert len(registry) == patients
    stored = registry.to_bytes().decode().casefold()
    assert not any(secret in stored for secret in ("pop", "1950", "4711"))


def workbook(column_map=None, **sheets):
    grids = [Sheet(name, [row.split("|") for row in rows]) for name, rows in sheets.items()]
    return import_sheets(grids, "test.xlsx", column_map)


def test_the_data_sheet_is_found_and_other_tables_are_named():
    sheets = {
        "Notes": ["Breslow is in mm"],
        "Key": [
            "Variable|Meaning",
            "Breslow|Thickness in mm",
            "Ulceration|yes or no",
            "Clark|I to V",
        ],
        "Excluded": [HEADER, "099|9|yes|9"],
        "Data": [HEADER, *BODY],
    }
    result = workbook(**sheets)
    assert len(result.registry) == 4
    assert "“Excluded” was not read" in notes(result)
    assert len(workbook(ColumnMap(sheets=("Data", "Excluded")), **sheets).registry) == 5


def test_yearly_sheets_are_stacked_and_a_laboratory_sheet_is_joined():
    result = workbook(
        y2023=[HEADER, *BODY[:3]],
        y2024=[HEADER, BODY[3]],
        Lab=["Patient ID|CRP mg/L", "008|<5", "007|12"],
    )
    assert values(result, "crp_mg_dl") == [1.2, 0.25, None, None]
    assert result.registry.limits["row"].tolist() == [1]


def test_sheets_that_each_number_their_rows_do_not_share_patients():
    result = workbook(y2023=["Nr|Breslow", "1|1", "2|2"], y2024=["Nr|Breslow", "1|3", "2|4"])
    assert values(result, "breslow_mm") == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("name", "key", "headings", "value"),
    [
        ("LDH (U/L)", "ldh_u_l", "Baseline|Month 3", 200),
        ("Breslow", "breslow_mm", "Primary|Re-excision", 2),
        ("Ulceration", "ulceration", "Histology|Dermoscopy", 1),
    ],
)
def test_a_heading_rules_out_a_later_or_other_finding(name, key, headings, value):
    rows = [f"||{headings}", f"ID|Age|{name}|{name}", f"1|50|{value}|0", f"2|60||{value}"]
    assert values(imported(rows), key) == [value, None]
