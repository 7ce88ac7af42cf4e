"""Units and keys that a title, a footnote or a sheet of definitions gives."""

import pytest

from dermdesk.registry.reading.column_map import Choice, ColumnMap
from dermdesk.registry.reading.reader import import_sheets
from dermdesk.tables.grid import Sheet
from tests.reading.sheets import imported, notes, values

TABLE = ["ID|Breslow|CRP|Mitoses|Age", "1|0.12|5|2|61", "2|0.4|12|0|48"]
PLACES = {"title": lambda remark: [remark, "", *TABLE], "foot": lambda remark: [*TABLE, "", remark]}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "remark",
    [
        "Breslow thickness in cm",
        "Melanoma registry 2019-2023. Breslow is given in centimetres.",
        "Melanoma registry 2023 (Breslow in cm)",
        "* Tumordicke in cm angegeben",
        "Note : épaisseur exprimée en cm",
        "All measurements are in cm",
        "All measurements in mm; Breslow in cm",
        "Breslow and margins in cm",
        "CRP in mg/L and Breslow in cm",
        "Breslow unit: cm",
    ],
)
def test_a_remark_gives_the_unit(place, remark):
    result = imported(PLACES[place](remark))
    assert values(result, "breslow_mm") == [1.2, 4]
    assert values(result, "mitoses_per_mm2") == [2, 0]
    assert f"takes its unit, cm, from row {1 if place == 'title' else 5}" in notes(result)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "remark",
    [
        "Excision margins in cm",
        "Breslow over 1 cm is left out",
        "Patients with Breslow >0,5cm were referred",
        "Breslow from 1 cm",
        "Tumour size in cm, and Breslow as reported",
        "Margins in cm and Breslow in mm",
        "Follow-up is in months",
        "Breslow by Dr C. M. Day",
    ],
)
def test_other_remarks_change_nothing(place, remark):
    assert imported(PLACES[place](remark)).registry.frame.equals(imported(TABLE).registry.frame)


def test_a_remark_settles_a_blood_value_and_rules_out_a_foreign_unit():
    result = imported([*TABLE, "# CRP in mg/L, mitoses per 10 HPF"])
    assert values(result, "crp_mg_dl") == [0.5, 1.2]
    assert not result.registry.has("mitoses_per_mm2")
    assert "cannot be converted to /mm², according to row 4" in notes(result)


def test_remarks_that_disagree_are_asked_about_and_a_map_answers():
    rows = ["Breslow in cm", "", *TABLE, "* Breslow in mm"]
    assert "more than one unit, according to row 1 and row 6" in notes(imported(rows))
    answered = imported(rows, ColumnMap({"Breslow": Choice("breslow_mm", "mm")}))
    assert values(answered, "breslow_mm") == [0.12, 0.4]


def test_the_header_and_the_cell_outrank_a_remark():
    rows = ["All measurements in cm", "", "ID|Breslow (mm)", "1|1.2", "2|800 µm"]
    assert values(imported(rows), "breslow_mm") == [1.2, 0.8]


def with_sheet(rows, table=TABLE):
    sheets = {"Data": table, "Other": rows}
    return import_sheets(
        [Sheet(name, [row.split("|") for row in own]) for name, own in sheets.items()], "r.xlsx"
    )


def test_a_sheet_of_definitions_gives_units():
    rows = ["No|Variable|Meaning|Unit", "1|ID||", "2|breslow|Tumour depth|cm", "3|CRP|In mg/L|"]
    result = with_sheet(rows)
    assert (values(result, "breslow_mm"), values(result, "crp_mg_dl")) == ([1.2, 4], [0.5, 1.2])
    assert "from the sheet “Other”" in notes(result)


def test_another_table_defines_nothing():
    result = with_sheet(["Breslow|Margin (cm)|Age", "3|1|50"])
    assert values(result, "breslow_mm") == [0.12, 0.4]


CODED = ["ID|Sex|Ulceration|Age|Breslow", "1|1|0|45|1", "2|2|1|61|3", "3|2|1|70|2"]


@pytest.mark.parametrize(
    "remarks",
    [
        ["Sex: 1 = male, 2 = female", "Ulceration: 0 = present, 1 = absent"],
        ["* Sex: 1=male; 2=female. Ulceration: 0=yes; 1=no"],
        ["Legend", "Geschlecht: männlich = 1, weiblich = 2; Ulzeration: ja = 0, nein = 1"],
    ],
)
def test_a_remark_gives_the_key(remarks):
    for rows in [*CODED, "", *remarks], [*remarks, "", *CODED]:
        result = imported(rows)
        assert values(result, "sex") == ["male", "female", "female"]
        assert values(result, "ulceration") == [1, 0, 0]
        assert "“Sex” takes its key from row" in notes(result)


def test_a_sheet_of_definitions_gives_keys():
    result = with_sheet(["Sex|Gender|1 - male, 2 - female", "Ulceration||0=yes; 1=no"], CODED)
    assert (values(result, "sex")[0], values(result, "ulceration")) == ("male", [1, 0, 0])


def test_numbered_groups_of_thickness_are_no_millimetres():
    result = with_sheet(["Age|In years", "Breslow|1 = <1 mm, 2 = 1-2 mm, 3 = >2 mm"], CODED)
    assert not result.registry.has("breslow_mm") and "numbered groups" in notes(result)


@pytest.mark.parametrize(
    "remarks",
    [
        ["Age: n = 45, mean = 61"],
        ["Surgeon: 1 = male, 2 = female"],
        ["Sex: 1 = male, 2 = female", "Sex: 1 = female, 2 = male"],
        ["Ulceration: 0 = no, 1 = yes and for LVI 0 = yes, 1 = no"],
    ],
)
def test_other_remarks_give_no_key(remarks):
    assert imported([*CODED, "", *remarks]).registry.frame.equals(imported(CODED).registry.frame)


def test_a_key_may_stand_under_its_column():
    result = imported([*CODED, "", "|1=m|0=yes||", "|2=f|1=no||"])
    assert values(result, "sex") == ["male", "female", "female"]
    assert values(result, "ulceration") == [1, 0, 0]


@pytest.mark.parametrize(("header", "wanted"), [("", 4), ("Legend", 4), ("Comment", 0.4)])
def test_a_legend_may_stand_beside_the_table(header, wanted):
    rows = [f"ID|Breslow||{header}", "1|0.12||Breslow in cm", "2|0.4||"]
    assert values(imported(rows), "breslow_mm")[1] == wanted
