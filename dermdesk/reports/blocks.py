"""The tables, notices and pictures that every report is made of."""

import io
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from PIL import Image as Pillow
from reportlab.lib.units import mm
from reportlab.platypus import Flowable, Image, Table

from dermdesk.reports.text import CAPTION, CELL, GREY, INK, RULE, STRONG, TINT, Style, Text

# Between the margins of the page.
WIDTH = 174 * mm
_PRINT_DPI = 250
_LABEL = replace(CELL, colour=GREY)

type Cell = str | Flowable | list[Flowable]


def table(
    header: Sequence[str],
    rows: Sequence[Sequence[Cell]],
    shares: Sequence[float],
    right: Sequence[int] = (),
    width: float = WIDTH,
    size: float = 8.5,
) -> Table:
    """Columns take `shares` of the width, and those in `right` align to the right."""

    def cells(row: Sequence[Cell], style: Style) -> list[Cell]:
        return [
            _cell(cell, replace(style, size=size, align="right" if column in right else "left"))
            for column, cell in enumerate(row)
        ]

    return _grid(
        [cells(header, STRONG), *(cells(row, CELL) for row in rows)],
        shares,
        width,
        [
            ("BACKGROUND", (0, 0), (-1, 0), TINT),
            ("VALIGN", (0, 0), (-1, 0), "BOTTOM"),
            ("LINEBELOW", (0, 0), (-1, -1), 0.3, RULE),
            *_padding(4, 4, 1.5),
        ],
        repeatRows=1,
        spaceAfter=4,
    )


def facts(pairs: Sequence[tuple[str, Cell]], width: float = WIDTH, label: float = 0.25) -> Table:
    """Labelled values, one a line. The labels take the share `label` of the width."""
    rows = [[Text(name, _LABEL), _cell(value, CELL)] for name, value in pairs]
    return _grid(rows, (label, 1 - label), width, _padding(0, 4, 1), spaceAfter=3)


def paired_facts(left: Sequence[tuple[str, str]], right: Sequence[tuple[str, str]]) -> Table:
    """Two lists of labelled values, side by side."""
    rows: list[list[Cell]] = [
        [part for name, value in row for part in (Text(name, _LABEL), Text(value, CELL))]
        for row in zip_longest(left, right, fillvalue=("", ""))
    ]
    return _grid(rows, (11, 37, 15, 37), WIDTH, _padding(0, 8, 1), spaceAfter=3)


def notice(content: Cell, strong: bool = False) -> Table:
    """A framed box. A strong one has a heavy frame, which survives a black-and-white printer."""
    frame = ("BOX", (0, 0), (-1, -1), *((2, INK) if strong else (0.5, GREY)))
    look = [frame, ("BACKGROUND", (0, 0), (-1, -1), TINT), *_padding(7, 7, 5)]
    return _grid([[_cell(content, CELL)]], (1,), WIDTH, look, spaceBefore=4, spaceAfter=5)


def columns(cells: Sequence[Cell], shares: Sequence[float]) -> Table:
    """Things side by side, with no lines. They must fit on one page."""
    return _grid(
        [[_cell(cell, CELL) for cell in cells]], shares, WIDTH, _padding(0, 0, 2), splitInRow=0
    )


def picture(image: Pillow.Image, width: float, height: float) -> Image:
    """Fits the box. Only pixels go into the PDF, at print resolution: no EXIF, no file name."""
    scale = min(width / image.width, height / image.height)
    pixels = scale * _PRINT_DPI / 72
    if pixels < 1:
        size = max(1, round(image.width * pixels)), max(1, round(image.height * pixels))
        shown = image.resize(size, Pillow.Resampling.BICUBIC, reducing_gap=2)
    else:
        shown = image.copy()
    shown.info = {}
    encoded = io.BytesIO()
    shown.save(encoded, "JPEG", quality=85)
    return Image(encoded, image.width * scale, image.height * scale, hAlign="LEFT")


def gallery(
    pictures: Sequence[tuple[Pillow.Image, str]],
    across: int,
    height: float | None = None,
    beside: Flowable | None = None,
) -> list[Flowable]:
    """Rows of captioned pictures, with room at the right for one more thing `beside` them."""
    aside = [beside] if beside else []
    share = (WIDTH - sum(thing.width for thing in aside)) / across
    width = share - 2 * mm
    cells: list[Cell] = [
        [picture(image, width, height or 0.8 * width), Text(caption, CAPTION)]
        for image, caption in pictures
    ]
    shares = [share] * across + [thing.width for thing in aside]
    rows = (cells[start : start + across] for start in range(0, len(cells), across))
    return [columns([*row, *[""] * (across - len(row)), *aside], shares) for row in rows]


def _cell(cell: Cell, style: Style) -> Cell:
    return Text(cell, style) if isinstance(cell, str) else cell


def _padding(left: float, right: float, vertical: float) -> list[tuple]:
    sides = {"LEFT": left, "RIGHT": right, "TOP": vertical, "BOTTOM": vertical}
    return [(f"{side}PADDING", (0, 0), (-1, -1), points) for side, points in sides.items()]


def _grid(
    rows: list[list[Cell]], shares: Sequence[float], width: float, look: list[tuple], **options: int
) -> Table:
    look = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("FONTNAME", (0, 0), (-1, -1), CELL.font), *look]
    widths = [width * share / sum(shares) for share in shares]
    # A row may split, so that a very long note cannot stop the report.
    return Table(rows, widths, style=look, hAlign="LEFT", **({"splitInRow": 1} | options))
