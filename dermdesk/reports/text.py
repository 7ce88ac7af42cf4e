"""Wrapped text. Unlike a reportlab paragraph it has no markup, so it prints what was typed."""

from dataclasses import dataclass, replace
from typing import Literal

from reportlab.lib.colors import Color, HexColor
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from dermdesk.reports import fonts
from dermdesk.reports.shaping import draw_line, is_right_to_left, line_width, printable

INK = HexColor("#14181c")
GREY = HexColor("#50585f")
RULE = HexColor("#b4bbc1")
TINT = HexColor("#eef1f3")
ACCENT = HexColor("#17506e")


@dataclass(frozen=True)
class Style:
    size: float = 9
    font: str = fonts.REGULAR
    colour: Color = INK
    align: Literal["left", "centre", "right"] = "left"
    before: float = 0
    after: float = 0

    @property
    def leading(self) -> float:
        return self.size * 1.3


CELL = Style()
BODY = Style(after=4)
STRONG = Style(font=fonts.BOLD)
SMALL = Style(7.5, colour=GREY)
CAPTION = replace(SMALL, before=2, after=4)
TITLE = Style(17, fonts.BOLD, ACCENT, after=4)
HEADING = Style(11, fonts.BOLD, ACCENT, before=10, after=3)
SUBHEADING = Style(9.5, fonts.BOLD, before=6, after=2)


class ReportCanvas(Canvas):
    """Remembers the characters that no installed font could print."""

    missing: frozenset[str] = frozenset()


class Text(Flowable):
    def __init__(self, text: str, style: Style = BODY) -> None:
        super().__init__()
        self._style = style
        self.spaceBefore, self.spaceAfter = style.before, style.after
        self.is_heading = style in (HEADING, SUBHEADING)
        cleaned = [printable(paragraph) for paragraph in text.splitlines()]
        self._missing = {character for _, missing in cleaned for character in missing}
        self._paragraphs = [(words, is_right_to_left(words)) for words, _ in cleaned]
        self._lines: list[tuple[str, bool]] = []
        self.width = -1.0

    def wrap(self, availWidth: float, availHeight: float) -> tuple[float, float]:
        if availWidth != self.width:
            self.width = availWidth
            self._lines = [
                (line, backwards)
                for paragraph, backwards in self._paragraphs
                for line in self._break(paragraph)
            ]
        self.height = len(self._lines) * self._style.leading
        return self.width, self.height

    def split(self, availWidth: float, availHeight: float) -> list[Text]:
        # A table offers the cell's width with its padding, so the last wrapping is what counts.
        self.wrap(self.width if self._lines else availWidth, availHeight)
        fitting = min(int(availHeight // self._style.leading), len(self._lines) - 2)
        if fitting < 2:
            return []
        return [self._part(self._lines[:fitting]), self._part(self._lines[fitting:])]

    def draw(self) -> None:
        style, canvas = self._style, self.canv
        canvas.missing |= self._missing
        canvas.setFillColor(style.colour)
        for number, (line, backwards) in enumerate(self._lines):
            x = 0.0
            if style.align != "left":
                x = (self.width - self._measure(line)) / (2 if style.align == "centre" else 1)
            y = self.height - number * style.leading - style.size
            draw_line(canvas, x, y, line, style.font, style.size, backwards)

    def _part(self, lines: list[tuple[str, bool]]) -> Text:
        part = Text("", self._style)
        part._paragraphs = part._lines = lines
        part._missing, part.width = self._missing, self.width
        return part

    def _measure(self, text: str) -> float:
        return line_width(text, self._style.font, self._style.size)

    def _break(self, paragraph: str) -> list[str]:
        lines, used, space = [""], 0.0, self._measure(" ")
        for word in paragraph.split(" "):
            width = self._measure(word)
            # A word wider than the line, as a Chinese sentence is, breaks anywhere.
            pieces = (
                [(c, self._measure(c)) for c in word] if width > self.width else [(word, width)]
            )
            for piece, width in pieces:
                if lines[-1] and used + width > self.width:
                    lines.append("")
                    used = 0.0
                lines[-1] += piece
                used += width
            lines[-1] += " "
            used += space
        return [line.rstrip(" ") for line in lines]
