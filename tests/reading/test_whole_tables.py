"""Tables written from known patients: none is lost or added, and no value is wrong."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dermdesk.errors import InputError
from tests.reading.sheets import imported, one_column, values

ANSWERS = ["yes|no", "Y|N", "J|N", "TRUE|FALSE", "1|0", "present|absent", "da|nu"]


def answers(header, key):
    pairs = (pair.split("|") for pair in ANSWERS)
    return [(header, key, {yes: 1, no: 0}) for yes, no in pairs]


# A header, its field, and cells with their values.
COLUMNS = [
    ("Breslow", "breslow_mm", {"0.1 mm": 0.1, "1.5mm": 1.5, "4.2 mm": 4.2}),
    ("Breslow (µm)", "breslow_mm", {"800": 0.8, "1,200": 1.2, "4,250": 4.25}),
    ("Tumordicke (µm)", "breslow_mm", {"800": 0.8, "1.200": 1.2, "4.250": 4.25}),
    ("Age (days)", "age", {"14,610": 40, "21,915": 60}),
    ("Mitoses", "mitoses_per_mm2", {"1/mm²": 1, "2 /mm²": 2, "0/mm²": 0}),
    ("LDH (U/L)", "ldh_u_l", {"180": 180, "1,200": 1200, "2,500": 2500}),
    ("ALP", "alp_u_l", {"90U/L": 90, "128 U/L": 128}),
    ("Clark", "clark_level", {"Clark II": 2, "Clark IV": 4}),
    ("Site", "site", {"trunk": "trunk", "scalp": "scalp", "face": "face"}),
    ("pN", "node_positive", {"pN0": 0, "pN1a": 1, "pN2b": 1}),
    *answers("Ulceration", "ulceration"),
    *answers("LVI", "lvi"),
    *answers("VGP", "vgp"),
]
FOOTNOTES = ["", "NA = not available", "* not assessed", "Data missing for 3 patients"]


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(COLUMNS), min_size=1, max_size=4, unique_by=lambda column: column[1]),
    st.sampled_from(["{}", "P{}", "#{}", "Case {}", "{}/2021"]),
    st.sampled_from(FOOTNOTES),
    st.randoms(),
)
def test_each_patient_comes_back(columns, id_form, footnote, random):
    patients = [
        [
            random.choice([*cells, "n/a"] if place else [*cells])
            for place, (*_, cells) in enumerate(columns)
        ]
        for _ in range(random.randint(1, 6))
    ]
    rows = [
        [id_form.format(number), *cells, random.choice(["Y", "N", "no", "see above"])]
        for number, cells in enumerate(patients, 1)
    ]
    result = imported([["Patient ID", *(c[0] for c in columns), "Smoker"], *rows, [footnote]])
    assert values(result, "id") == [row[0] for row in rows]
    for place, (_, key, cells) in enumerate(columns):
        assert values(result, key) == pytest.approx([cells.get(own[place]) for own in patients])


def test_thousands_do_not_pass_for_a_column_in_another_unit():
    result = one_column("LDH", ["1,200", "2,500", "800", "1,100"])
    assert values(result, "ldh_u_l") == [1200, 2500, 800, 1100]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Breslow (µm)", "1.2|2.5|0.8"),
        ("Breslow", "0.12|0.25|0.08|0.41|0.05|0.1|0.09|0.3"),
        ("Age (days)", "45|60|70"),
        ("Glucose (mmol/L)", "90|100|60"),
        ("ALP (µkat/L)", "70|60|80"),
        ("LDH", "3.456|4.111|2.987"),
        ("LDH (U/L)", "3.456|4.111|2.987|3.100|3.250|2.875|5.020|3.333"),
    ],
)
def test_a_column_that_does_not_fit_its_unit_is_asked_about(header, cells):
    result = one_column(header, cells.split("|"))
    assert result.questions and result.registry.known_fields == ("id",)


@pytest.mark.parametrize(
    ("header", "cell"), [("Breslow (µm)", "1.2"), ("Ulceration", "-/+"), ("LVI", "− +")]
)
def test_a_doubtful_cell_is_set_aside(header, cell):
    assert [aside.text for aside in one_column(header, [cell]).set_aside] == [cell]


def test_a_row_with_an_id_is_no_remark():
    result = imported(["Comment|ID|SLN positive", "lost to follow-up|N1|V", "|N2|F"])
    assert values(result, "node_positive") == [1, 0]


def test_a_row_that_starts_with_a_minus_is_no_remark():
    result = imported(["Ulceration|ID", "+|Case 1", "-|Case 2", "-|-"])
    assert values(result, "ulceration") == [1, 0]


def test_one_column_is_not_split_at_its_decimal_commas():
    with pytest.raises(InputError, match="split at its commas"):
        imported(["Breslow|mm", "1|8", "2|5"])


def test_numbered_headers_read_as_plain_ones():
    rows = ["A|61|f|1.5", "B|48|m|2"]
    numbered = imported(["1. Patient ID|2) Age|2.1. Sex|10.Breslow", *rows]).registry
    assert numbered.frame.equals(imported(["Patient ID|Age|Sex|Breslow", *rows]).registry.frame)


def test_a_row_of_units_counts_without_ids_too():
    assert values(imported(["Breslow", "0.1 mm", "12", "8"]), "breslow_mm") == [1.2, 0.8]


def test_a_second_header_is_found_though_its_names_are_values_too():
    rows = ["ID|Breslow|Sex|Site", "A|1.2|m|face", "ID|Breslow (cm)|Male|Face", "B|0.2|1|0"]
    with pytest.raises(InputError, match="second, different header in row 3"):
        imported(rows)
