"""Ids, dates and body sites, as people type them."""

import datetime as dt
import re
from collections.abc import Iterable

from dermdesk.checklist.findings import SITES
from dermdesk.errors import InputError
from dermdesk.registry.reading.cells import MONTHS, Unreadable, counted_day, record_id, site
from dermdesk.registry.reading.vocabulary import fold, value_words, vocabulary

_YEAR_FIRST = re.compile(r"(\d{4})([-/.:]?)(\d{1,2})\2(\d{1,2})(?:[ T].*)?")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4})\.?(?:[ T].*)?")
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?", r"(?P<month>[^\W\d]{3,})"
_GAP = r"(?:[-./, ]+| de )"
_SPELT = [
    re.compile(rf"{_DAY}{_GAP}?{_MONTH}{_GAP}?(?P<year>\d{{4}})(?: .*)?"),
    re.compile(rf"{_MONTH}{_GAP}{_DAY}{_GAP}(?P<year>\d{{4}})(?: .*)?"),
]
# Excel's own form, 31-Jan-22.
_SHORT_YEAR = re.compile(r"(\d\d?-[^\W\d]{3,4}\.?-)(\d\d)")


def id_of(cell: str) -> str:
    """A patient's id or a lesion's label. "n/a" is none, or all such rows would be one's."""
    found = record_id(cell)
    if isinstance(found, Unreadable):
        raise InputError(f"{cell} is {found}. Format the column as text, and enter it again.")
    return found or ""


def site_of(text: str) -> str | None:
    """A key of SITES, or None when the words do not settle it."""
    folded = fold(text)
    if value_words("site", "mucosa").occur_in(folded):
        return "mucosa"
    try:
        found = site(text)
    except Unreadable:
        return None
    if found == "limbs":
        parts = vocabulary("values")["limb_parts"]
        return next((p for p in parts if value_words("limb_parts", p).occur_in(folded)), None)
    # Between the face and its neighbours, only the face brings a caution.
    if found == "head_and_neck" and value_words("site", "words", "face").occur_in(folded):
        return "face"
    return found if found in SITES else None


def opposite_sides(first: str, second: str) -> bool:
    sides = [
        {side for side in ("left", "right") if value_words("side", side).occur_in(fold(text))}
        # The l of "l'épaule" is no side.
        for text in (re.sub(r"\bl['’]", "", place.lower()) for place in (first, second))
    ]
    return all(sides) and sides[0].isdisjoint(sides[1])


class DateColumn:
    """Whether 03/04/2024 is in March or April can be told only from the rest of its column."""

    def __init__(self, cells: Iterable[str]) -> None:
        cells = list(cells)
        matches = [match for cell in cells if (match := _YEAR_LAST.fullmatch(cell))]
        self._day_first = any(int(match[1]) > 12 for match in matches)
        self._month_first = any(int(match[3]) > 12 for match in matches)
        # A spreadsheet set to the other order makes dates of those that it can, swapped, and
        # leaves the rest as text.
        self._swapped = (
            bool(matches)
            and all(max(int(match[1]), int(match[3])) > 12 and match[2] != "." for match in matches)
            and all(int(match[4]) <= 12 for cell in cells if (match := _YEAR_FIRST.fullmatch(cell)))
        )

    def read_visit(self, cell: str) -> dt.date | None:
        """Also the forms that only a spreadsheet writes, and that no birth date may have."""
        if short := _SHORT_YEAR.fullmatch(cell):
            cell = f"{short[1]}20{short[2]}"
        return self.read(str(counted_day(cell) or cell))

    def read(self, cell: str) -> dt.date | None:
        if not cell:
            return None
        advice = "Write it as year-month-day, such as 2024-03-31."
        year = month = day = 0
        if match := _YEAR_FIRST.fullmatch(cell):
            year, month, day = int(match[1]), int(match[3]), int(match[4])
            if self._swapped and day != month:
                raise InputError(
                    f"The spreadsheet may have swapped the day and month of {cell}: it left every "
                    "date after the 12th as text. Check them, and write all as year-month-day."
                )
        elif spelt := _spelt(cell.lower()):
            year, month, day = spelt
        elif match := _YEAR_LAST.fullmatch(cell):
            day, month, year = int(match[1]), int(match[3]), int(match[4])
            day_first = self._day_first or (match[2] == "." and not self._month_first)
            if day_first == self._month_first and day != month and max(day, month) <= 12:
                raise InputError(f"The date {cell} could be day or month first. {advice}")
            if day <= 12 and (month > 12 or self._month_first):
                day, month = month, day
        try:
            date = dt.date(year, month, day)
        except ValueError:
            raise InputError(f"{cell} is not a date. {advice}") from None
        if date > dt.date.today():
            raise InputError(f"The date {cell} lies in the future.")
        return date


def _spelt(text: str) -> tuple[int, int, int] | None:
    for match in filter(None, (form.fullmatch(text) for form in _SPELT)):
        for number, name in enumerate(MONTHS, 1):
            if re.match(name, match["month"]):
                return int(match["year"]), number, int(match["day"])
    return None
