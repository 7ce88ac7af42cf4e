"""One line of text in any script, ordered, shaped and drawn.

reportlab cannot embed the PostScript-flavoured fonts that most systems have for Chinese, Japanese
and Korean, nor shape a line that mixes fonts. So HarfBuzz shapes whatever the reports' own font
lacks, and it is drawn as outlines over invisible text that keeps it searchable.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Any

import font_roboto
import uharfbuzz
from bidi.algorithm import get_base_level, get_display
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import FILL_NON_ZERO, Canvas

from dermdesk.reports.fonts import COVERED, system_font

_JOINERS = "\u200c\u200d"
_VARIATION_SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_INVISIBLE = 3


@dataclass
class _Run:
    text: str
    # None for the reports' own font.
    font: uharfbuzz.Font | None
    right_to_left: bool


def printable(text: str) -> tuple[str, set[str]]:
    """The text with each character that no font has written as its code, and those characters."""
    if text.isascii() and text.isprintable():
        return text, set()
    kept, missing = [], set()
    for character in unicodedata.normalize("NFC", _VARIATION_SELECTORS.sub("", text)):
        kind = unicodedata.category(character)
        if character.isspace():
            kept.append(character if character == "\xa0" else " ")
        elif kind in ("Cc", "Cf"):
            kept.append(character if character in _JOINERS else "")
        elif character in COVERED or (kind != "Cs" and system_font(character)):
            kept.append(character)
        else:
            kept.append(f"[U+{ord(character):04X}]")
            missing.add(character)
    return "".join(kept), missing


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and get_base_level(text) == 1


def line_width(line: str, font: str, size: float) -> float:
    """`line` has been through `printable`."""
    return sum(_run_width(run, font, size) for run in _runs(line, False))


def draw_line(
    canvas: Canvas, x: float, y: float, line: str, font: str, size: float, right_to_left: bool
) -> None:
    for run in _runs(line, right_to_left):
        width = _run_width(run, font, size)
        if run.font:
            _draw_outlines(canvas, x, y, run, run.font, size)
            _draw_invisibly(canvas, x, y, run, size, width)
        else:
            canvas.setFont(font, size)
            canvas.drawString(x, y, run.text)
        x += width


def _runs(line: str, right_to_left: bool) -> list[_Run]:
    """Stretches of one font and direction, from left to right, each in reading order."""
    if COVERED.issuperset(line) and not right_to_left:
        return [_Run(line, None, False)]
    if right_to_left or any(unicodedata.bidirectional(c) in ("R", "AL") for c in line):
        # The algorithm drops joiners, which Persian needs, so they travel as Arabic marks.
        stand_ins = "\u06ea\u06eb"
        line = line.translate(str.maketrans(_JOINERS, stand_ins))
        line = str(get_display(line, base_dir="R" if right_to_left else "L"))
        line = line.translate(str.maketrans(stand_ins, _JOINERS))
    runs: list[_Run] = []
    for cluster in _clusters(line):
        last = runs[-1] if runs else None
        backwards = unicodedata.bidirectional(cluster[0]) in ("R", "AL")
        font = _font_for(cluster, last.font if last else None)
        if last and (last.font, last.right_to_left) == (font, backwards):
            last.text = cluster + last.text if backwards else last.text + cluster
        else:
            runs.append(_Run(cluster, font, backwards))
    return runs


def _clusters(line: str) -> list[str]:
    """Each letter with the marks that belong to it."""
    clusters: list[str] = []
    for character in line:
        if clusters and (character in _JOINERS or unicodedata.category(character)[0] == "M"):
            clusters[-1] += character
        else:
            clusters.append(character)
    return clusters


def _font_for(cluster: str, current: uharfbuzz.Font | None) -> uharfbuzz.Font | None:
    foreign = [c for c in cluster if c not in COVERED and c not in _JOINERS]
    if not foreign:
        return None
    if current and all(current.get_nominal_glyph(ord(c)) for c in foreign):
        return current
    return system_font(foreign[-1])


def _shape(run: _Run, font: uharfbuzz.Font) -> uharfbuzz.Buffer:
    buffer = uharfbuzz.Buffer()
    buffer.add_str(run.text)
    buffer.direction = "rtl" if run.right_to_left else "ltr"
    buffer.guess_segment_properties()
    uharfbuzz.shape(font, buffer)
    return buffer


def _run_width(run: _Run, font: str, size: float) -> float:
    if not run.font:
        return pdfmetrics.stringWidth(run.text, font, size)
    advance = sum(place.x_advance for place in _shape(run, run.font).glyph_positions)
    return advance * size / run.font.face.upem


class _Pen:
    """Copies a glyph's outline to a PDF path, which has cubic curves only."""

    def __init__(self, path: Any) -> None:
        self._path = path
        self._last = (0.0, 0.0)

    def moveTo(self, end: tuple[float, float]) -> None:
        self._path.moveTo(*end)
        self._last = end

    def lineTo(self, end: tuple[float, float]) -> None:
        self._path.lineTo(*end)
        self._last = end

    def curveTo(self, *points: tuple[float, float]) -> None:
        self._path.curveTo(*points[0], *points[1], *points[2])
        self._last = points[2]

    def qCurveTo(self, control: tuple[float, float], end: tuple[float, float]) -> None:
        x, y = control
        first, second = (((2 * x + a) / 3, (2 * y + b) / 3) for a, b in (self._last, end))
        self.curveTo(first, second, end)

    def closePath(self) -> None:
        self._path.close()


def _draw_outlines(
    canvas: Canvas, x: float, y: float, run: _Run, font: uharfbuzz.Font, size: float
) -> None:
    buffer = _shape(run, font)
    canvas.saveState()
    canvas.translate(x, y)
    canvas.scale(size / font.face.upem, size / font.face.upem)
    for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        canvas.translate(place.x_offset, place.y_offset)
        # A form stores each glyph once, however often a long note repeats it.
        form = f"glyph{id(font)}x{glyph.codepoint}"
        if not canvas.hasForm(form):
            reach = 4 * font.face.upem
            canvas.beginForm(form, -reach, -reach, reach, reach)
            path = canvas.beginPath()
            path.moveTo(0, 0)
            font.draw_glyph_with_pen(glyph.codepoint, _Pen(path))
            canvas.drawPath(path, stroke=0, fill=1, fillMode=FILL_NON_ZERO)
            canvas.endForm()
        canvas.doForm(form)
        canvas.translate(place.x_advance - place.x_offset, -place.y_offset)
    canvas.restoreState()


@cache
def _blank_font() -> TTFont:
    """A font in which any character can be given the glyph of a space."""
    font = TTFont("Blank", font_roboto.font_files["RobotoThin"], shapable=False)
    pdfmetrics.registerFont(font)
    return font


def _draw_invisibly(
    canvas: Canvas, x: float, y: float, run: _Run, size: float, width: float
) -> None:
    # reportlab's character maps end at U+FFFF.
    text = "".join(c for c in run.text if c <= "\uffff")
    if not text or not width:
        return
    font = _blank_font()
    for character in text:
        font.face.charToGlyph[ord(character)] = font.face.charToGlyph[ord(" ")]
        font.face.charWidths[ord(character)] = 1000
    canvas.saveState()
    layer = canvas.beginText(x, y)
    layer.setFont(font.fontName, size)
    layer.setTextRenderMode(_INVISIBLE)
    layer.setHorizScale(100 * width / (size * len(text)))
    layer.textOut(text[::-1] if run.right_to_left else text)
    canvas.drawText(layer)
    canvas.restoreState()
