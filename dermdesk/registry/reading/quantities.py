"""Read one cell that holds a measurement: "1,2 mm", "<0.5", "3 mitoses/mm²"."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from dermdesk.registry.fields import FIELDS, Field
from dermdesk.registry.reading.cells import DASHES, Unreadable, is_date
from dermdesk.registry.reading.units import split_units, unit_for
from dermdesk.registry.reading.vocabulary import fold, value_words

Bound = Literal["", "<", "<=", ">", ">="]

_PARTS = re.compile(r"([^\d]*?)(-?(?:\d[\d.,' ]*\d|\d|[.,]\d+)(?:e[+-]?\d{1,2})?)(.*)", re.A | re.S)
_GROUPED = re.compile(r"(-?[1-9]\d{0,2}(?:([.,' ])\d{3})(?:\2\d{3})*)(?:(?!\2)([.,])(\d+))?")
_DECIMAL = re.compile(r"-?\d*(?:([.,])\d+)?(?:e[+-]?\d+)?")
# A small number in a cell that has a date format: 1.5 shows as noon on 1 January 1900.
_EARLY_DATE = re.compile(r"1900-01-(\d\d)(?: (\d\d):(\d\d):(\d\d(?:\.\d+)?))?")
# Normalising would turn the footnote mark in "2.5¹" into a digit.
_FOOTNOTE = re.compile(r"[\d.,][⁰¹²³⁴-⁹₀-₉¼-¾⅐-⅞①-⑳]")
_PLAIN_SIGNS = str.maketrans({"’": "'", "·": "."} | dict.fromkeys(DASHES, "-"))
_SIGNS: dict[str, Bound] = {"": "", "=": "", "~": "", "≈": "", "+": "", "<": "<", ">": ">"}
_SIGNS |= {"<=": "<=", "=<": "<=", "≤": "<=", ">=": ">=", "=>": ">=", "≥": ">="}
_WORDS: dict[str, Bound] = {"below": "<", "above": ">", "at_least": ">=", "about": ""}
# Laboratories flag a value outside their normal range.
_FLAG = re.compile(r"(?:^|\s)\(?(?:h|l|high|low)\)?$|\s*[*↑↓!]+$")
_TRAILING = re.compile(r"(.*?) ?[(,]([^()]+)\)?")
# Thickness is reported to 0.1 mm, and the T category turns on the side of the limit.
_THICKNESS_STEP = {"<": -0.1, "<=": 0.0, ">": 0.1, ">=": 0.0}
_THINNEST_MM = 0.01
# Nobody gives three decimals of a unit this much finer than the stored one, such as µm or days.
_FINE_UNIT = 0.1


@dataclass(frozen=True)
class Quantity:
    number: float
    bound: Bound = ""
    unit: str = ""
    # The decimal mark, if the cell has one.
    mark: str = ""
    # "1.234" may also mean 1234.
    may_be_thousands: bool = False

    def is_unsure(self, decimal_marks: set[str]) -> bool:
        return self.may_be_thousands and self.mark not in decimal_marks


def quantity(text: str, field: Field) -> Quantity:
    if early := _EARLY_DATE.fullmatch(text):
        day, hours, minutes, seconds = (float(part or 0) for part in early.groups())
        return Quantity(round(day + (hours + (minutes + seconds / 60) / 60) / 24, 4))
    if is_date(text):
        raise Unreadable("a date: the spreadsheet probably turned the number into one")
    if not text.isascii():
        if _FOOTNOTE.search(text):
            raise Unreadable("not a number")
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS)
    parts = _PARTS.fullmatch(text := text.casefold())
    if not parts:
        return _no_mitoses(text, field)
    if "?" in text:
        raise Unreadable("marked as doubtful")
    bound, rest = _bound(parts[1]), _FLAG.sub("", parts[3]).strip()
    if (
        not bound
        and (trailing := _TRAILING.fullmatch(rest))
        and fold(trailing[2]) in value_words("at_least")
    ):
        bound, rest = ">=", trailing[1]
    if rest.startswith("+") and not bound:
        bound, rest = ">=", rest[1:]
    number, mark, may_be_thousands = _number(parts[2])
    return Quantity(number, bound, _unit(rest, field.key), mark, may_be_thousands)


def stored_value(
    quantity: Quantity, unit: str, field: Field, decimal_marks: set[str], formatted: bool = False
) -> float:
    """In the stored unit.

    `decimal_marks` are those that the cell's neighbours are seen to use, and `formatted` says that
    they have three decimals throughout.
    """
    (low, high), factor = field.plausible, field.units[unit]
    value = round(quantity.number * factor, 6) + 0.0
    possible = low <= value <= high and not (quantity.bound == "<" and value == 0)
    if quantity.is_unsure(decimal_marks):
        thousands = round(quantity.number * 1000 * factor, 6)
        if low <= thousands <= high:
            if not possible or factor < _FINE_UNIT:
                return thousands
            if not formatted:
                raise Unreadable("may be a decimal or a number of thousands")
    if not possible:
        ends = f"{low / factor:.5g} to {high / factor:.5g} {unit}".replace(" /", "/")
        raise Unreadable(f"outside the possible range, {ends}")
    if field.key == "breslow_mm" and 0 < value < _THINNEST_MM:
        raise Unreadable(f"under {_THINNEST_MM} mm, which is thinner than a cell")
    return value


def stand_in(field: Field, limit: float, bound: Bound) -> float:
    """The value that takes the place of a reporting limit."""
    if field.key == "breslow_mm" and bound:
        return round(max(limit + _THICKNESS_STEP[bound], limit / 2), 6)
    if bound.startswith("<") and field.key != "age":
        return max(limit / 2, field.plausible[0])
    return limit


def _no_mitoses(text: str, field: Field) -> Quantity:
    said = value_words("mitoses").removed_from(fold(text))
    denials = ("absent", "negation")
    if field.key == "mitoses_per_mm2" and "?" not in text:
        said = value_words("present").removed_from(said)
        if said in ("none", "zero") or any(said in value_words(kind) for kind in denials):
            return Quantity(0.0, unit=field.unit)
    raise Unreadable("not a number")


def _bound(before: str) -> Bound:
    sign = before.replace(" ", "")
    if sign in _SIGNS:
        return _SIGNS[sign]
    for kind, bound in _WORDS.items():
        if fold(before) in value_words(kind) and not re.search("[<>≤≥-]", before):
            return bound
    raise Unreadable("not a number")


def _number(digits: str) -> tuple[float, str, bool]:
    grouped = _GROUPED.fullmatch(digits)
    if plain := _DECIMAL.fullmatch(digits):
        return float(digits.replace(",", ".")), plain[1] or "", bool(grouped)
    if not grouped:
        raise Unreadable("not one number")
    whole = grouped[1].replace(grouped[2], "")
    return float(f"{whole}.{grouped[4] or 0}"), grouped[3] or "", False


@lru_cache(maxsize=256)
def _unit(after: str, key: str) -> str:
    field = FIELDS[key]
    rest, named = split_units(value_words("mitoses").removed_from(fold(after)))
    units = [unit_for(field, unit) for unit in named]
    if foreign := [unit for unit in units if unit not in field.units]:
        raise Unreadable(f"its unit ({foreign[0]}) cannot be converted to {field.unit}")
    if re.match(r"\s*[-x×,.]?\s*\d", after) or rest not in ("", "old") or len(units) > 1:
        raise Unreadable("not one number with a known unit")
    return units[0] if units else ""
