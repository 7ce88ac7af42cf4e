"""The page that every report shares, and its making into a PDF in memory."""

import io
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from reportlab import rl_config
from reportlab.lib.pagesizes import A4
from reportlab.lib.units import mm
from reportlab.platypus import (
    BaseDocTemplate,
    CondPageBreak,
    Flowable,
    Frame,
    KeepTogether,
    PageTemplate,
)

from dermdesk import __version__
from dermdesk.reports.blocks import WIDTH
from dermdesk.reports.text import INK, RULE, SMALL, STRONG, ReportCanvas, Style, Text
from dermdesk.reports.wording import RESEARCH_USE
from dermdesk.reports.wording import SYNTHETIC as SYNTHETIC
from dermdesk.reports.wording import TRIAL as TRIAL

# An A4 page whose ink also lies within a Letter sheet, centred or from the top, at full size.
_LEFT = (A4[0] - WIDTH) / 2
_TOP = A4[1] - 15 * mm
_BOTTOM = 24 * mm
_FOOTER = 8 * mm
_LONGEST_SUBJECT = 300

# ASCII85 makes every photo a quarter larger, and slowly.
rl_config.useA85 = 0
# reportlab's fonts keep their state in the module.
_RENDERING = threading.Lock()


@dataclass(frozen=True)
class Pdf:
    data: bytes
    # Characters that no installed font has. The PDF shows their codes.
    missing: frozenset[str]

    @property
    def warning(self) -> str:
        """What to tell the user before the PDF is saved or printed, or nothing."""
        if not self.missing:
            return ""
        some = sorted(self.missing)[:8]
        return (
            f"No font on this computer can print {' '.join(some)}"
            f"{' …' if len(self.missing) > len(some) else ''}. The PDF shows each as its code, "
            f"such as [U+{ord(some[0]):04X}]. Install a font for that script, such as Noto Sans."
        )


def render(
    title: str, story: Sequence[Flowable], subject: str = "", marks: Sequence[str] = ()
) -> Pdf:
    """Every page carries the title, whom it is about, the marks and the research-use statement."""
    subject = " ".join(subject.split())
    if len(subject) > _LONGEST_SUBJECT:
        subject = subject[:_LONGEST_SUBJECT] + "…"
    header = [
        (Text(f"{title}, {date.today().isoformat()}", SMALL), 0.0, 0.36 * WIDTH),
        (Text(subject, replace(SMALL, colour=INK, align="right")), 0.38 * WIDTH, 0.62 * WIDTH),
    ]
    rule = _TOP - max(text.wrap(width, 0)[1] for text, _, width in header) - 2
    banner = Text("  ·  ".join(marks), replace(STRONG, align="centre"))
    banner_height = banner.wrap(WIDTH, 0)[1] + 5 if marks else 0

    def draw_frame(canvas: ReportCanvas, _: BaseDocTemplate) -> None:
        canvas.saveState()
        for text, x, _width in header:
            text.drawOn(canvas, _LEFT + x, _TOP - text.height)
        if marks:
            canvas.rect(_LEFT, rule - banner_height, WIDTH, banner_height)
            banner.drawOn(canvas, _LEFT, rule - banner_height + 2.5)
        else:
            canvas.setStrokeColor(RULE)
            canvas.line(_LEFT, rule, _LEFT + WIDTH, rule)
        _draw_footer(canvas)
        canvas.restoreState()

    floor = _BOTTOM + _FOOTER + 2 * mm
    frame = Frame(_LEFT, floor, WIDTH, rule - banner_height - 3 * mm - floor, 0, 0, 0, 0)
    output = io.BytesIO()
    document = BaseDocTemplate(
        output,
        pagesize=A4,
        pageTemplates=[PageTemplate(frames=[frame], onPage=draw_frame)],
        title=title,
        author="",
        subject="",
        creator=f"DermDesk {__version__}",
        lang="en",
        initialFontName=SMALL.font,
    )
    with _RENDERING:
        document.build(list(_with_room_for_headings(story)), canvasmaker=_NumberedCanvas)
    return Pdf(output.getvalue(), document.canv.missing)


def _with_room_for_headings(story: Sequence[Flowable]) -> Iterator[Flowable]:
    """A heading never ends a page. `keepWithNext` would move all of a long table to the next."""
    for index, flowable in enumerate(story):
        if isinstance(flowable, Text) and flowable.is_heading:
            room = 0.0
            for part in story[index : index + 3]:
                if not isinstance(part, KeepTogether):
                    height = part.wrap(WIDTH, A4[1])[1] + part.getSpaceBefore() + 4
                    splits = isinstance(part, Text) or getattr(part, "splitInRow", False)
                    room += min(height, 28 * mm) if splits else height
                if not isinstance(part, Text):
                    break
            yield CondPageBreak(min(room, 180 * mm))
        yield flowable


def _place(canvas: ReportCanvas, words: str, style: Style, width: float) -> None:
    text = Text(words, style)
    text.drawOn(canvas, _LEFT, _BOTTOM + _FOOTER - 2 - text.wrap(width, 0)[1])


def _draw_footer(canvas: ReportCanvas) -> None:
    canvas.setStrokeColor(RULE)
    canvas.setLineWidth(0.5)
    canvas.line(_LEFT, _BOTTOM + _FOOTER, _LEFT + WIDTH, _BOTTOM + _FOOTER)
    _place(canvas, RESEARCH_USE, SMALL, 0.78 * WIDTH)
    canvas.doForm(f"number{canvas.getPageNumber()}")


class _NumberedCanvas(ReportCanvas):
    """Fills in each page's number once the total is known."""

    def save(self) -> None:
        pages = self.getPageNumber() - 1
        for page in range(1, pages + 1):
            self.beginForm(f"number{page}")
            words = f"Page {page} of {pages}\nDermDesk {__version__}"
            _place(self, words, replace(SMALL, align="right"), WIDTH)
            self.endForm()
        super().save()
