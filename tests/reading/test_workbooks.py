"""xlsx, xls and ods files, and the limits of every kind of spreadsheet."""

import contextlib
import datetime as dt
import random
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from dermdesk.errors import InputError
from dermdesk.registry.reading.reader import import_sheets, read_registry
from dermdesk.tables import limits
from dermdesk.tables.sheets import read_sheets
from tests.reading.sheets import GRID, WANTED, values

SAMPLES = Path(__file__).parent / "samples"


def write_ods(path, rows_xml):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="A">{rows_xml}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def ods_row(cells, attributes="", cell_attributes=""):
    start = f'<table:table-cell {cell_attributes} office:value-type="string"><text:p>'
    inner = "".join(f"{start}{cell}</text:p></table:table-cell>" for cell in cells)
    return f"<table:table-row {attributes}>{inner}</table:table-row>"


def write_xls(path, cells, padded=(), code="000"):
    book, style = xlwt.Workbook(), xlwt.easyxf(num_format_str=code)
    book.add_sheet("Empty")
    sheet = book.add_sheet("A")
    for place, value in cells.items():
        sheet.write(*place, value, *[style] * (place in padded))
    book.save(path)
    return path


def test_xlsx_with_numbers_dates_merged_cells_and_a_hidden_sheet(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "r.xlsx") as book:
        sheet, hidden = book.add_worksheet("Data"), book.add_worksheet("Old")
        hidden.write_column(0, 0, ["Breslow", *range(1, 30)])
        hidden.hide()
        sheet.write_row(2, 1, ["ID", "Breslow", "Ulceration"])
        sheet.merge_range(3, 1, 4, 1, "007")
        sheet.write_row(3, 2, [0.1 + 0.2])
        sheet.write_row(4, 3, [True])
        sheet.write_row(5, 1, [8, "2,5", False])
        sheet.write(6, 1, 9)
        sheet.write_datetime(6, 2, dt.date(2024, 5, 1), book.add_format({"num_format": "d-mmm"}))
        sheet.write_blank(1_000_000, 5_000, None, book.add_format({"bold": True}))
    assert read_sheets(path)[0].rows[6] == ["", "9", "2024-05-01", ""]
    frame = read_registry(path).frame
    assert frame["id"].tolist() == ["007", "8", "9"]
    assert frame["breslow_mm"].fillna(-1).tolist() == [0.3, 2.5, -1]
    assert frame["ulceration"].fillna(-1).tolist() == [1, 0, -1]


def test_numbers_that_xlsx_shows_with_leading_zeros_keep_them(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "r.xlsx") as book:
        book.add_worksheet("Notes").write_column(1, 0, [7, 8])
        sheet, padded = book.add_worksheet("A & B"), book.add_format({"num_format": "0000"})
        sheet.write_row(0, 0, ["Patient ID", "Breslow", "Ulceration", "Age"])
        sheet.write_row(1, 0, [7, 1.5, 1, 61], padded)
        sheet.write_row(2, 0, [12345, 2, 0, 48], padded)
        sheet.write_blank(9, 9, None, padded)
    assert read_sheets(path)[0].rows[1:] == [["7"], ["8"]]
    frame = read_registry(path).frame
    assert frame[["id", "breslow_mm", "ulceration", "age"]].to_numpy().tolist() == [
        ["0007", 1.5, 1, 61],
        ["12345", 2, 0, 48],
    ]


@pytest.mark.parametrize(
    ("code", "number", "shown", "wanted"),
    [
        ('0.0 "cm"', 0.125, "0,1 cm", 1.25),
        ("0.00\\ \\c\\m;[Red]-0.00", 0.125, "0.13 cm", 1.25),
        ('#,##0" µm"_)', 1250, "1.250 µm", 1.25),
        ('General"\u00a0μm"', 800, "800\u00a0μm", 0.8),
        ('[$-407]0.0"  cm"', 0.3, "0,3 <text:s/>cm", 3),
        ('">"0.0', 4, "&gt;4.0", 4.1),
        ('[Blue]"<"\\ 0.0\\ "mm"', 0.8, "&lt; 0.8 mm", 0.7),
        ('0.00 "inches"', 0.1, "0.10 inches", None),
        ("0.00E+00", 1.25, "1.25E+00", 1.25),
        ("0.000", 1.25, "1.250", 1.25),
        ("# ?/?", 1.25, "1 1/4", 1.25),
    ],
)
def test_a_unit_or_a_limit_in_a_number_format_counts(tmp_path, code, number, shown, wanted):
    with xlsxwriter.Workbook(xlsx := tmp_path / "r.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["Breslow", "2 mm"])
        sheet.write(2, 0, number, book.add_format({"num_format": code}))
    cells = {(0, 0): "Breslow", (1, 0): "2 mm", (2, 0): number}
    xls = write_xls(tmp_path / "r.xls", cells, {(2, 0)}, code)
    cell = f'office:value-type="float" office:value="{number}"><text:p>{shown}</text:p>'
    last = f"<table:table-row><table:table-cell {cell}</table:table-cell></table:table-row>"
    ods = write_ods(tmp_path / "r.ods", ods_row(["Breslow"]) + ods_row(["2 mm"]) + last)
    for path in xlsx, xls, ods:
        found = values(import_sheets(read_sheets(path), path.name), "breslow_mm")
        assert found == [2, wanted], path.name


def test_ods_with_its_padding(tmp_path):
    padding = (
        '<table:table-row table:number-rows-repeated="1048000">'
        '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
    )
    path = write_ods(tmp_path / "r.ods", "".join(map(ods_row, GRID)) + padding)
    assert read_registry(path).frame.equals(WANTED)


def test_xls():
    assert read_registry(SAMPLES / "synthetic.xls").frame.equals(WANTED)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(
    st.dictionaries(
        st.tuples(st.integers(0, 3), st.integers(0, 3)),
        st.tuples(st.integers(0, 2000), st.booleans()),
        min_size=1,
    )
)
def test_xls_numbers_read_as_they_are_shown(tmp_path_factory, cells):
    padded = {place for place, (_, zeros) in cells.items() if zeros}
    numbers = {place: number for place, (number, _) in cells.items()}
    (sheet,) = read_sheets(write_xls(tmp_path_factory.mktemp("xls") / "r.xls", numbers, padded))
    for (row, column), number in numbers.items():
        assert sheet.rows[row][column] == str(number).zfill(3 * ((row, column) in padded))


def test_ods_with_merged_cells_and_leading_zeros_after_repeats(tmp_path):
    def row(*cells, attributes=""):
        return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"

    def number(shown, attributes=""):
        value = f'office:value-type="float" office:value="{int(shown)}"'
        text = f"<office:annotation><text:p>00</text:p></office:annotation><text:p>{shown}</text:p>"
        return f"<table:table-cell {value} {attributes}>{text}</table:table-cell>"

    gap, covered = (
        '<table:table-cell table:number-columns-repeated="2"/>',
        "<table:covered-table-cell/>",
    )
    rows = [
        row(gap, attributes='table:number-rows-repeated="2"'),
        "<table:table-row-group>",
        row(gap, number("007", 'table:number-rows-spanned="2"'), number("1")),
        row(gap, covered, number("02")),
        "</table:table-row-group>",
        row(
            number("08", 'table:number-columns-repeated="2"'),
            attributes='table:number-rows-repeated="2"',
        ),
    ]
    assert read_sheets(write_ods(tmp_path / "r.ods", "".join(rows)))[0].rows[2:] == [
        ["", "", "007", "1"],
        ["", "", "007", "02"],
        *[["08", "08", "", ""]] * 2,
    ]


def test_a_number_in_a_cell_with_a_date_format_is_that_number(tmp_path):
    thicknesses = [1, 1.5, 2.35, 12.01]
    with xlsxwriter.Workbook(path := tmp_path / "r.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Breslow")
        sheet.write_column(1, 0, thicknesses, book.add_format({"num_format": "d-mmm"}))
    assert read_registry(path).frame["breslow_mm"].tolist() == thicknesses


def test_an_xls_file_cut_off_anywhere_is_whole_or_refused(tmp_path):
    data, path = (SAMPLES / "synthetic.xls").read_bytes(), tmp_path / "r.xls"
    for length in random.Random(0).sample(range(8, len(data)), 60):
        path.write_bytes(data[:length])
        with contextlib.suppress(InputError):
            assert read_registry(path).frame.equals(WANTED)


def test_limits(tmp_path, monkeypatch):
    def refused(path, what):
        with pytest.raises(InputError, match=f"limit of .* {what}"):
            read_sheets(path)

    for row, column, what in (
        (1_000_000, 0, "rows"),
        (1, 16_000, "columns"),
        (400_000, 900, "cells"),
    ):
        with xlsxwriter.Workbook(path := tmp_path / "far.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write(0, 0, "Breslow")
            sheet.write(row, column, 1)
        refused(path, what)
    refused(write_xls(tmp_path / "r.xls", {(0, 0): "Breslow", (65_535, 255): 1}), "cells")
    ods = tmp_path / "r.ods"
    refused(write_ods(ods, ods_row("1", 'table:number-rows-repeated="999999"')), "rows")
    refused(write_ods(ods, ods_row("1", "", 'table:number-columns-repeated="9999"')), "columns")
    (text := tmp_path / "r.csv").write_bytes(b"1\n" * 600_000)
    refused(text, "rows")
    text.write_bytes(b"a," * 3_000)
    refused(text, "columns")
    monkeypatch.setattr(limits, "MAX_EXPANDED_MB", 0.001)
    refused(path, "MB")
    monkeypatch.setattr(limits, "MAX_FILE_MB", 0.001)
    refused(text, "MB")


def test_an_ods_part_that_is_larger_than_it_says_is_refused(tmp_path):
    path = write_ods(tmp_path / "r.ods", "".join(map(ods_row, GRID)))
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("meta.xml", bytes(100_000))
        archive.getinfo("meta.xml").file_size = 10
    with pytest.raises(InputError, match="damaged"):
        read_sheets(path)


def test_a_formula_with_no_saved_result_is_set_aside_and_is_not_zero(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "scripted.xlsx") as book:
        sheet = book.add_worksheet()
        rows = ["ID", "Breslow", "pN"], ["a", "=1+0.2", "=N2"], ["b", 2, "N0"], ["c", None, "N1a"]
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        sheet.write_formula("B4", "=B3*2", None, 4)
    result = import_sheets(read_sheets(path), path.name)
    assert values(result, "breslow_mm") == [None, 2, 4]
    assert [(cell.text, "formula" in cell.reason) for cell in result.set_aside] == [
        ("=1+0.2", True),
        ("=N2", True),
    ]
