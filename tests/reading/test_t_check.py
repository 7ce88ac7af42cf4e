"""Thickness and ulceration beside a T category."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dermdesk.registry.reading.column_map import Choice, ColumnMap
from dermdesk.registry.staging import t_category
from tests.reading.sheets import imported, notes, values

HEADER = "ID|Breslow|Ulceration|pT"
TUMOURS = [(0.6, 0, "pT1a"), (1.5, 1, "pT2b"), (2.8, 0, "T3a"), (6, 1, "4b"), (1.9, 0, "pT2aN0")]


def sheet(factor=1.0, reverse=False):
    rows = [f"P{mm}|{mm * factor:g}|{ulcer ^ reverse}|{t}" for mm, ulcer, t in TUMOURS]
    return [HEADER, *rows]


@given(st.lists(st.tuples(st.integers(10, 1500), st.booleans()), min_size=1, max_size=8))
def test_a_sheet_that_is_staged_rightly_raises_no_doubt(tumours):
    rows = [
        f"P{row}|{size / 100}|{ulcer:d}|p{t_category(size / 100, ulcer, 4, None).name}"
        for row, (size, ulcer) in enumerate(tumours)
    ]
    result = imported([HEADER, *rows])
    assert "pT" not in notes(result)
    assert values(result, "breslow_mm") == [size / 100 for size, _ in tumours]


@pytest.mark.parametrize(("factor", "unit"), [(0.1, "cm"), (10, "0.1 mm")])
def test_a_thickness_that_fits_only_in_another_unit_is_asked_about(factor, unit):
    result = imported(sheet(factor))
    assert [reading.column.name for reading in result.questions] == ["Breslow"]
    assert values(result, "breslow_mm") == [None] * 5
    assert not result.questions[0].unit and "read as mm" not in notes(result)
    answered = imported(sheet(factor), ColumnMap({"Breslow": Choice("breslow_mm", unit)}))
    assert values(answered, "breslow_mm") == pytest.approx([mm for mm, _, _ in TUMOURS])
    assert "pT" not in notes(answered)


def test_a_chosen_unit_stands():
    result = imported(sheet(0.1), ColumnMap({"Breslow": Choice("breslow_mm", "mm")}))
    assert not result.questions
    assert "does not fit “pT” in rows 3, 4, 5, 6," in notes(result)


def test_ulceration_that_is_coded_in_reverse_is_asked_about():
    result = imported(sheet(reverse=True))
    assert [reading.waiting for reading in result.questions] == [["0", "1"]]
    key = ColumnMap({"Ulceration": Choice("ulceration", values={"0": "yes", "1": "no"})})
    assert values(imported(sheet(reverse=True), key), "ulceration") == [0, 1, 0, 1, 0]


def test_a_single_row_that_does_not_fit_is_named_and_kept():
    result = imported([*sheet(), "X|0.45|0|pT4b"])
    assert values(result, "breslow_mm")[-1] == 0.45
    assert "“Breslow” does not fit “pT” in row 7," in notes(result)
    assert "“Ulceration” does not fit “pT” in row 7," in notes(result)


def test_times_under_t_are_no_categories():
    result = imported(["ID|Breslow|t", "A|0.5|35", "B|0.6|204", "C|0.7|4.5", "D|0.4|310"])
    assert values(result, "breslow_mm") == [0.5, 0.6, 0.7, 0.4]
    assert "does not fit “t”" not in notes(result)


@pytest.mark.parametrize("codes", ["12345", "56789", "abcde"])
def test_a_coded_t_column_is_checked_by_what_its_codes_mean(codes):
    key = dict(zip(codes, (t for _, _, t in TUMOURS), strict=True))
    rows = [
        f"{row.rpartition('|')[0]}|{code}" for row, code in zip(sheet()[1:], codes, strict=True)
    ]
    result = imported(
        [HEADER, *rows, f"X|9|0|{codes[0]}"], ColumnMap({"pT": Choice("t_category", values=key)})
    )
    assert "“Breslow” does not fit “pT” in row 7," in notes(result)
