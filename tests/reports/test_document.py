import unicodedata

import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.lib.units import mm

from dermdesk.reports import fonts, shaping
from dermdesk.reports.blocks import facts, notice, table
from dermdesk.reports.document import render
from dermdesk.reports.text import HEADING, Text
from dermdesk.reports.wording import SYNTHETIC
from tests.pdfs import pages, text

HEBREW = "שלום"
needs_hebrew = pytest.mark.skipif(not fonts.system_font(HEBREW[0]), reason="no font for Hebrew")


def ink(data):
    """The first page, one pixel for each millimetre, true where it is printed on."""
    with pypdfium2.PdfDocument(data) as document:
        return np.asarray(document[0].render(scale=1 / mm).to_pil().convert("L")) < 250


@pytest.mark.parametrize(
    "typed",
    [
        '<img src="photo.png"/> & <b>"quoted"</b> &amp; =SUM(A1) (\\) %s',
        "Ștefănescu Łukasiewicz Nguyễn Þórðardóttir Işık",
        "Παπαδόπουλος Ἀθηνᾶ Їжакевич Әбдіқадыр",
    ],
)
def test_text_prints_as_typed_wherever_it_stands(typed):
    story = [Text(typed), table([typed], [[typed]], [1]), facts([("Name", typed)]), notice(typed)]
    pdf = render("Title", story, subject=typed)
    assert text(pdf.data).count(typed) == 6
    assert not pdf.warning


def test_latin_greek_and_cyrillic_need_no_system_font():
    blocks = (0x20, 0x250), (0x386, 0x3CF), (0x400, 0x530), (0x1E00, 0x2000)
    characters = (chr(code) for first, end in blocks for code in range(first, end))
    assert {c for c in characters if unicodedata.category(c)[0] == "L"} <= fonts.COVERED


@needs_hebrew
def test_another_script_is_drawn_from_right_to_left_and_stays_searchable():
    runs = shaping._runs(f"{HEBREW} 12 עולם", right_to_left=True)
    assert [run.text.strip() for run in runs] == ["עולם", "12", HEBREW]
    pdf = render("Title", [Text(HEBREW)])
    assert HEBREW in text(pdf.data)
    assert not pdf.warning
    assert ink(pdf.data).sum() > ink(render("Title", [Text("")]).data).sum()


def test_a_character_that_no_font_has_is_announced_and_shown_as_its_code(monkeypatch):
    monkeypatch.setattr(shaping, "system_font", lambda character: None)
    for pdf in render("Title", [facts([("Name", "王")])]), render("Title", [Text("")], "王"):
        assert "王" in pdf.warning
        assert "[U+738B]" in text(pdf.data)


@given(st.text(st.characters(), max_size=60))
def test_any_text_gives_a_page(typed):
    assert "Page 1 of" in text(render("Title", [Text(typed), facts([("", typed)])], typed).data)


@given(st.text("ab W", max_size=400), st.integers(20, 300))
def test_wrapping_loses_nothing_and_stays_within_the_width(typed, width):
    wrapped = Text(typed)
    wrapped.wrap(width, 0)
    lines = [line for line, _ in wrapped._lines]
    assert "".join(lines).replace(" ", "") == typed.replace(" ", "")
    assert all(shaping.line_width(line, fonts.REGULAR, 9) <= width + 1e-6 for line in lines)


def test_long_text_runs_on_and_every_page_is_marked():
    long = "word " * 2500
    story = [Text(long), Text("Heading", HEADING), table(["Head"], [[long]], [1]), notice(long)]
    story.append(facts([("Notes", long)]))
    printed = pages(render("Title", story, "Ana Pop", [SYNTHETIC]).data)
    assert " ".join(printed).count("word") == 4 * 2500
    for number, page in enumerate(printed, 1):
        for expected in SYNTHETIC, "Ana Pop", "research use", f"Page {number} of {len(printed)}":
            assert expected in page


def test_a_heading_never_ends_a_page():
    for lines in range(50, 58):
        story = [
            Text("line\n" * lines),
            Text("Heading", HEADING),
            table(["Head"], [["x"]] * 9, [1]),
        ]
        assert all("Head x" in page for page in pages(render("", story).data) if "Heading" in page)


def test_the_ink_fits_a4_and_letter_at_full_size():
    printed = ink(render("Title", [notice("word " * 3000)], "Ana Pop", [SYNTHETIC]).data)
    rows, columns = np.flatnonzero(printed.any(axis=1)), np.flatnonzero(printed.any(axis=0))
    margin, letter_height, a4_height = 5, 279, 297
    assert rows[0] >= margin + (a4_height - letter_height) / 2
    assert rows[-1] <= letter_height - margin
    assert margin <= columns[0] < columns[-1] <= 210 - margin
