"""What a cell means given its header and its neighbours."""

import itertools

import pytest

from dermdesk.registry.reading.account import column_accounts
from dermdesk.registry.reading.column_map import Choice, ColumnMap
from tests.reading.sheets import imported, notes, one_column, values

_ = None


@pytest.mark.parametrize(
    ("header", "cells", "key", "wanted"),
    [
        ("Breslow (µm)", "800|1250|2100", "breslow_mm", [0.8, 1.25, 2.1]),
        ("Breslow (1/100 mm)", "80|125", "breslow_mm", [0.8, 1.25]),
        ("Breslow (0.1 mm)", "0.8|2", "breslow_mm", [0.8, 2]),
        ("Breslow", "1.234|0.8|12", "breslow_mm", [1.234, 0.8, 12]),
        ("Breslow", ">4|<0.8|≤1|<0.1", "breslow_mm", [4.1, 0.7, 1, 0.05]),
        ("Breslow", "1.5|99|999|-9|4", "breslow_mm", [1.5, _, _, _, 4]),
        ("Breslow", "0.8|1,2 mm|0.15 cm|800 µm", "breslow_mm", [0.8, 1.2, 1.5, 0.8]),
        ("Ulceración", "sí|no|no sé|no lo sé|no se observa", "ulceration", [1, 0, _, _, 0]),
        ("Ulceration", "negative for ulceration|don't know|not sure", "ulceration", [0, _, _]),
        ("SLN result", "positive|negative|not found|non retrouvé", "node_positive", [1, 0, _, _]),
        ("SLN result", "positive|no metastasis found", "node_positive", [1, 0]),
        ("SLN metastasis", "Present|Not identified", "node_positive", [1, 0]),
        ("Breslow (mm)", "22|30|25", "breslow_mm", [22, 30, 25]),
        ("SLN result", "SLN neg|SLN-|no node|kein Sentinel", "node_positive", [0, 0, _, _]),
        ("Nodal status", "positive|no nodes|no sentinel", "node_positive", [1, 0, _]),
        (
            "Subtype",
            "MAL|mal. Melanom|nodular BCC|lentigo solaris",
            "subtype",
            ["acral_lentiginous", _, _, _],
        ),
        (
            "Subtype",
            "invasive NM with in situ component|NM in situ",
            "subtype",
            ["nodular", "in_situ"],
        ),
        ("Site", "pé|pé direito|pe față|pe spate", "site", ["limbs", "limbs", "face", "trunk"]),
        ("Age", "45|6 months|71", "age", [45, 0.5, 71]),
        ("Ulceration", "+ve|-ve|−VE", "ulceration", [1, 0, 0]),
        ("Breslow (99=unknown)", "85|99", "breslow_mm", [85, _]),
        ("CRP (mg/L)", "12|<5|0.3 mg/dL", "crp_mg_dl", [1.2, 0.25, 0.3]),
        ("CRP", "12 mg/L|0.3 mg/dL", "crp_mg_dl", [1.2, 0.3]),
        ("Glucose", "5.551|11.102", "glucose_mg_dl", [100, 200]),
        ("Glucose", "99|70|5.4", "glucose_mg_dl", [99, 70, _]),
        ("Glycémie", "0,95|1,10", "glucose_mg_dl", [95, 110]),
        ("Calcium", "2.495|2.495", "calcium_mg_dl", [10, 10]),
        ("Albumin", "42|38", "albumin_g_dl", [4.2, 3.8]),
        ("LDH", "3.5|4", "ldh_u_l", [210, 240]),
        ("LDH", "180|1.250|240|0", "ldh_u_l", [180, 1250, 240, _]),
        ("IL-6", "3|1.250|12", "il6_pg_ml", [3, _, 12]),
        ("IL-6", "3.5|1.250|12", "il6_pg_ml", [3.5, 1.25, 12]),
        ("Age", "99|45|999", "age", [99, 45, _]),
        ("Ulceration", "+|-|−|?", "ulceration", [1, 0, 0, _]),
        ("Ulceration", "yes|no|-", "ulceration", [1, 0, _]),
        ("Ulceration", "True|False|None", "ulceration", [1, 0, _]),
        ("Ulceration", "0|1|9|", "ulceration", [0, 1, _, _]),
        ("Ulceration", "yes||yes", "ulceration", [1, _, 1]),
        ("Ulcération", "O|N", "ulceration", [1, 0]),
        ("Ulceration (1=yes, 2=no, 3=unknown)", "1|2|3", "ulceration", [1, 0, _]),
        ("Ulceration (0=yes, 1=no)", "0|1", "ulceration", [1, 0]),
        ("Sex (1=m, 2=f)", "1|2", "sex", ["male", "female"]),
        ("Sexo", "H|M", "sex", ["male", "female"]),
        ("Sexe", "H|F", "sex", ["male", "female"]),
        ("Sexo", "M|F", "sex", ["male", "female"]),
        ("Mediu", "U|R", "background", ["urban", "rural"]),
        ("Breslow", "in situ|1.2", "subtype", ["in_situ", _]),
        ("Nodular", "1|0|", "subtype", ["nodular", "other", _]),
        ("Male", "1|0", "sex", ["male", "female"]),
        (
            "Date of diagnosis",
            "2021-03-04|4.3.2022|4/3/22|45000",
            "diagnosis_year",
            [2021, 2022, _, 2023],
        ),
        ("pN", "0|1a|2c|X|1c|3", "node_positive", [0, 1, _, _, 0, 1]),
        ("pN (AJCC 8)", "N2c|N0", "node_positive", [1, 0]),
        ("Positive nodes", "0|1|3|98|99", "node_positive", [0, 1, 1, _, _]),
        ("Lymph nodes", "0/3|2024-02-14|Feb-14|0/0", "node_positive", [0, 1, 1, _]),
        ("SLN", "positive|negative|not done|no", "node_positive", [1, 0, _, _]),
        ("SLN status", "negative|2024-02-14", "node_positive", [0, _]),
    ],
)
def test_columns(header, cells, key, wanted):
    assert values(one_column(header, cells.split("|")), key) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("header", "cells", "key"),
    [
        ("Sex", "0|1", "sex"),
        ("Sex", "1|2", "sex"),
        ("Subtype", "1|2|3", "subtype"),
        ("Ulceration", "1|2|1", "ulceration"),
        ("Ulceration", "0|1|2|2", "ulceration"),
        ("Ulceration", "0|-1", "ulceration"),
        ("Ulceration (1/2)", "1", "ulceration"),
        ("Breslow (in)", "0.04", "breslow_mm"),
        ("Ulceration (1=no)", "0|0", "ulceration"),
        ("Ulceration", "x||x", "ulceration"),
        ("Ulceration", "-|-", "ulceration"),
        ("Node positive", "1|2", "node_positive"),
        ("Positive nodes", "1|2|2", "node_positive"),
        ("Sentinel node biopsy", "yes|no", "node_positive"),
        ("SLN", "0|1", "node_positive"),
        ("CRP", "0.4|12", "crp_mg_dl"),
        ("Vitamin D", "22|48", "vitamin_d_ng_ml"),
        ("Calcium", "4.7|4.9", "calcium_mg_dl"),
        ("Calcium", "1.2|1.25", "calcium_mg_dl"),
        ("Ulceration", "U||U", "ulceration"),
        ("Glucose (µmol/L)", "95", "glucose_mg_dl"),
        ("Mitoses (y/n)", "0|1", "mitoses_per_mm2"),
        ("Mitosen/mm² ja/nein", "1|2", "mitoses_per_mm2"),
        ("Mitoses/10 HPF", "3|4", "mitoses_per_mm2"),
        ("Mitoses", "0|1|1|0|1|0|0|1", "mitoses_per_mm2"),
        ("Breslow", "80|45|210|95", "breslow_mm"),
        ("Breslow (mm)", "80|45|210|95", "breslow_mm"),
        ("Breslow (cm)", "1.2|2.5|4.5|3", "breslow_mm"),
        ("Breslow (1=0-1 mm, 2=1-2 mm, 3=2+ mm)", "1|2|3", "breslow_mm"),
    ],
)
def test_what_is_ambiguous_is_asked_about_and_left_out(header, cells, key):
    result = one_column(header, cells.split("|"))
    assert [reading.column.name for reading in result.questions] == [header]
    assert not result.registry.has(key)
    assert header in notes(result)


def test_a_column_of_ones_beside_one_coded_one_and_two_is_asked_about():
    result = imported(["id|Breslow|Ulceration|LVI", "a|1|1|1", "b|2|2|1"])
    assert len(result.questions) == 2


def test_a_map_answers_the_questions():
    chosen = ColumnMap(
        {
            "crp": Choice("crp_mg_dl", "mg/L"),
            "Ulc": Choice("ulceration", values={"1": "yes", "2": "no"}),
            "Πάχος": Choice("breslow_mm"),
            "Age": Choice(None),
        }
    )
    result = imported(["id|CRP|Ulc|Πάχος|Age", "a|12|1|2.5|40", "b|3|2.0|1|50"], chosen)
    assert not result.questions
    assert values(result, "crp_mg_dl") == [1.2, 0.3]
    assert values(result, "ulceration") == [1, 0]
    assert values(result, "breslow_mm") == [2.5, 1]
    assert not result.registry.has("age")


def test_assumptions_and_limits_are_recorded():
    result = imported(["id|Breslow|Mitoses|CRP mg/l|N", "a|1|2|8|N0", "b|2|>10|<5|N1"])
    for said in "read as mm", "read as per mm²", "count as pathological":
        assert said in notes(result)
    assert sorted(result.registry.limits.to_numpy().tolist()) == [
        [1, "crp_mg_dl", True, 0.5],
        [1, "mitoses_per_mm2", False, 10],
    ]


def test_a_cell_set_aside_is_named_with_its_cause():
    result = imported(["Registry", "id|Breslow", "a|1", "", "b|2024-05-01", "c|140"])
    assert [(cell.cell, cell.text) for cell in result.set_aside] == [
        ("B5", "2024-05-01"),
        ("B6", "140"),
    ]
    assert "date" in result.set_aside[0].reason
    assert "0 to 100 mm" in result.set_aside[1].reason


def test_units_in_a_column_of_their_own():
    result = imported(["id|CRP|Unit", "a|12|mg/L", "b|1.5|mg/dL"])
    assert values(result, "crp_mg_dl") == [1.2, 1.5]


@pytest.mark.parametrize(
    ("header", "rows", "wanted"),
    [
        ("SLN result|CLND result", ["positive|0/14", "negative|", "not done|2/9"], [1, 0, 1]),
        (
            "pN|SLN result",
            ["pN0|positive", "pN1b|negative", "N0|not done", "N2c|1/2"],
            [_, 1, _, 1],
        ),
        ("Positive nodes|Nodes examined", ["0|0", "0|3", "1|3", "0|"], [_, 0, 1, 0]),
        ("SLNB performed|SLN positive", ["no|no", "yes|no", "yes|yes"], [_, 0, 1]),
        ("N|AJCC edition", ["N2c|8th", "N2c|7th", "N2c|"], [1, _, _]),
        ("cN|pN", ["N0|", "N1|N0"], [_, 0]),
        ("N|Breslow", ["1|1", "2|1", "3|1"], [_, _, _]),
    ],
)
def test_nodal_columns_together(header, rows, wanted):
    result = imported([f"id|{header}", *(f"p{n}|{row}" for n, row in enumerate(rows))])
    assert values(result, "node_positive") == wanted


def test_parts_of_a_finding_make_it_up_and_an_unknown_part_is_not_a_no():
    result = imported(["id|Lymphatic invasion|Vascular invasion", "a|no|yes", "b|no|no", "c|no|"])
    assert values(result, "lvi") == [1, 0, _]


def test_the_papers_flag_columns():
    result = imported(
        [
            "id|Face|Scalp|Cervical region|Trunk|Limbs|Anesthesia|Reconstruction|Breslow",
            "a|0|0|0|1|0|general|local flap|1",
            "b|1|0|0|0|1|local|graft|1",
        ]
    )
    assert values(result, "site") == ["trunk", _]
    assert values(result, "general_anesthesia") == values(result, "local_flap") == [1, 0]


def test_in_situ_needs_a_row_without_thickness():
    result = imported(
        [
            "id|Type|Breslow|pT",
            "a|lentigo maligna||",
            "b|lentigo maligna|1.2|",
            "c|in situ|2|",
            "d|||pTis",
        ]
    )
    assert values(result, "subtype") == ["in_situ", "lentigo_maligna", _, "in_situ"]


def test_repeated_columns_fill_gaps_and_must_agree():
    result = imported(["id|Breslow|Breslow", "a|1|1", "b||2", "c|3|4"])
    assert values(result, "breslow_mm") == [1, 2, _]
    assert [cell.cell for cell in result.set_aside] == ["B4", "C4"]


def test_a_bare_number_among_mostly_another_unit_is_asked_about():
    result = one_column("Breslow", ["0.12 cm", "0.3 cm", "0.2"])
    assert [reading.column.name for reading in result.questions] == ["Breslow"]
    assert values(result, "breslow_mm") == pytest.approx([1.2, 3, _])


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))))
def test_a_unit_column_belongs_to_the_field_that_it_names(order):
    rows = ["Breslow|Breslow unit|CRP|CRP Einheit", "0.12|cm|12|mg/L", "2|mm|1.5|mg/dL"]
    result = imported([row.split("|")[index] for index in order] for row in rows)
    assert values(result, "breslow_mm") == pytest.approx([1.2, 2])
    assert values(result, "crp_mg_dl") == pytest.approx([1.2, 1.5])
    assert "Not recognised" not in notes(result)
    shown = {account.column.name: account for account in column_accounts(result)}
    assert (shown["Breslow"].unit, shown["Breslow unit"].label) == ("cm, mm", "Units of “Breslow”")


SURNAMES = ["Abel", "Baer", "Cole", "Dunn", "Egan", "Faur", "Gale", "Horn", "Ilie", "Juhl"]


@pytest.mark.parametrize("header", ["Patient", "Subject", "Patient ID", "ID"])
@pytest.mark.parametrize("form", ["Ana {}", "{}, Ana 12.03.1950", "{} A. (4711)", "{}@example.org"])
def test_an_id_column_that_is_filled_with_names_is_left_out(header, form):
    result = imported([[header, "Breslow"], *([form.format(name), "1.5"] for name in SURNAMES)])
    assert values(result, "id") == [f"row-{number}" for number in range(1, 11)]


@pytest.mark.parametrize(
    ("number", "national"),
    [
        *((made_up, True) for made_up in ("1800101400001", "2 69 05 49 588 157 80", "12345678Z")),
        *((made_up, True) for made_up in ("AAABBB80A01H501X", "756.0000.0000.00", "000-12-3456")),
        *((own, False) for own in ("2023010100001", "20230015A", "2023-01-0042", "1234567890")),
    ],
)
def test_a_national_number_is_no_patient_id(number, national):
    result = imported(["Patient ID|Breslow|Age", f"{number}|1.5|", f"{number}||61"])
    assert (values(result, "id"), values(result, "age")) == (
        ["row-1" if national else number],
        [61],
    )


@pytest.mark.parametrize("header", ["Patient ID", "Subject"])
@pytest.mark.parametrize("form", ["Case {}", "TCGA-{}", "MEL {}1", "AB{}"])
def test_ids_made_of_letters_are_no_names(header, form):
    ids = [form.format(letter) for letter in "ABCDEFGHIJKL"]
    assert values(imported([[header, "Breslow"], *([one, "1"] for one in ids)]), "id") == ids


@pytest.mark.parametrize(("header", "cell"), [("Deposit (µm)", "300"), ("Surgical unit", "Ward B")])
def test_a_column_that_only_mentions_a_unit_gives_none(header, cell):
    assert values(imported([f"ID|Breslow|{header}", f"a|1.2|{cell}"]), "breslow_mm") == [1.2]


@pytest.mark.parametrize(("no", "yes"), [("no", "yes"), ("0", "1"), ("nu", "da")])
def test_a_biopsy_that_was_not_done_is_not_negative(no, yes):
    rows = ["ID|SLNB|SLN positive", f"1|{no}|{no}", f"2|{yes}|{no}", f"3|{yes}|{yes}"]
    assert values(result := imported(rows), "node_positive") == [None, 0, 1]
    assert not result.questions


def test_the_example_row_of_a_template_is_no_patient():
    result = imported(["ID|Breslow", "Example|1.0", "Example 2|3"])
    assert values(result, "id") == ["Example 2"] and "an example: row 2" in notes(result)


@pytest.mark.parametrize("further", ["CLND positive", "Non-sentinel nodes positive"])
def test_a_negative_completion_dissection_says_nothing_of_the_sentinel_node(further):
    result = imported([f"ID|SLNB|{further}", "1|yes|no", "2|yes|yes", "3|negative|no", "4||no"])
    assert [reading.column.name for reading in result.questions] == ["SLNB"]
    assert values(result, "node_positive") == [None, 1, 0, None]


def test_a_revised_thickness_is_not_passed_over():
    result = imported(["ID|Breslow|Breslow (revised)", "1|0.8|2.1", "2|1.2|", "3||3"])
    assert values(result, "breslow_mm") == [None, 1.2, 3] and len(result.set_aside) == 2
