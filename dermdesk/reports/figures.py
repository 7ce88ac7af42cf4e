"""The small drawings in a lesion's report. Each reads without colour."""

from collections.abc import Sequence

from reportlab.lib.colors import white
from reportlab.platypus import Flowable

from dermdesk import body_map
from dermdesk.reports import fonts
from dermdesk.reports.text import ACCENT, GREY, INK, RULE, TINT
from dermdesk.workspace.records import BodyPoint

_CAPTION = 9


class Bar(Flowable):
    """A probability, as a share of the cell's width."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self._share = share

    def wrap(self, availWidth: float, availHeight: float) -> tuple[float, float]:
        self.width, self.height = availWidth, 9
        return self.width, self.height

    def draw(self) -> None:
        for colour, share in (TINT, 1), (ACCENT, self._share):
            self.canv.setFillColor(colour)
            self.canv.rect(0, 0, self.width * share, 6, stroke=0, fill=1)


class BodyMap(Flowable):
    """Front and back, with a labelled mark at each place."""

    def __init__(self, marks: Sequence[tuple[BodyPoint, str]], height: float) -> None:
        super().__init__()
        self._marks = marks
        self._figure = (height - _CAPTION) * body_map.aspect(), height - _CAPTION
        self.width, self.height = 2 * self._figure[0] + 4, height
        self.hAlign = "CENTER"

    def draw(self) -> None:
        canvas, (width, height) = self.canv, self._figure
        for view, name in body_map.VIEWS.items():
            canvas.setLineWidth(0.5)
            canvas.setStrokeColor(GREY)
            canvas.setFillColor(TINT)
            self._trace(body_map.outline(), closed=True)
            canvas.setStrokeColor(RULE)
            for line in body_map.landmarks(view):
                self._trace(line, closed=False)
            canvas.setFillColor(GREY)
            canvas.setFont(fonts.REGULAR, 7)
            canvas.drawCentredString(width / 2, 1, name)
            for x, letter in zip((0.2, 0.8), body_map.side_letters(view), strict=True):
                canvas.drawCentredString(x * width, _CAPTION + 0.92 * height, letter)
            for point, label in self._marks:
                if point.side == view:
                    self._mark(*self._place(point.x, point.y), label)
            canvas.translate(width + 4, 0)

    def _place(self, x: float, y: float) -> tuple[float, float]:
        return x * self._figure[0], _CAPTION + (1 - y) * self._figure[1]

    def _trace(self, points: Sequence[body_map.Point], closed: bool) -> None:
        path = self.canv.beginPath()
        path.moveTo(*self._place(*points[0]))
        for point in points[1:]:
            path.lineTo(*self._place(*point))
        if closed:
            path.close()
        self.canv.drawPath(path, stroke=1, fill=closed)

    def _mark(self, x: float, y: float, label: str) -> None:
        canvas = self.canv
        canvas.setFillColor(INK)
        canvas.setStrokeColor(white)
        canvas.circle(x, y, 5.5 if label else 3, stroke=1, fill=1)
        canvas.setFillColor(white)
        canvas.setFont(fonts.BOLD, 7)
        canvas.drawCentredString(x, y - 2.5, label)
