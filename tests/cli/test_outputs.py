import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dermdesk import outputs
from dermdesk.errors import InputError
from dermdesk.outputs import check_output, write_output
from dermdesk.tables.safe_csv import csv_file, guard, unguard

typed = st.text("=+-@'\";,\t\r\n 1aé", max_size=12) | st.text(max_size=12)


@given(st.lists(typed, min_size=2, max_size=4))
def test_csv_reads_back_as_it_was_written(cells):
    written = csv_file(["a"] * len(cells), [cells]).decode("utf-8-sig")
    _, row = csv.reader(io.StringIO(written, newline=""))
    assert [unguard(cell) for cell in row] == cells


@given(typed)
def test_no_spreadsheet_finds_a_formula_whatever_its_separator(text):
    for cell in re.split("[;\t\r\n]", guard(text)):
        assert not re.match(r"[\s\"]*[=+\-@]", cell) or re.fullmatch(r"[+-]\d+", cell)


def test_numbers_stay_numbers_and_excel_is_told_the_encoding():
    assert csv_file("abcd", [[-1.5, None, float("nan"), "-2"]]) == b"a,b,c,d\r\n-1.5,,,-2\r\n"
    assert csv_file("é", []).startswith(b"\xef\xbb\xbf")


def test_a_full_disk_leaves_the_earlier_file_and_nothing_else(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_output(tmp_path / "report.pdf", b"earlier")
    monkeypatch.setattr(outputs.os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_output(tmp_path / "report.pdf", b"later")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


@pytest.mark.parametrize(
    ("name", "message"), [("", "is a folder"), ("no/x.csv", "no folder"), ("in.csv", "an input")]
)
def test_places_that_cannot_take_an_output(tmp_path, name, message):
    (tmp_path / "in.csv").touch()
    with pytest.raises(InputError, match=message):
        check_output(tmp_path / name, None, tmp_path / "in.csv")
