"""Which parser reads the cells of which meaning."""

import re
from collections.abc import Callable
from contextlib import suppress

from dermdesk.registry.fields import Kind
from dermdesk.registry.reading import cells, nodes
from dermdesk.registry.reading.cells import Unreadable
from dermdesk.registry.reading.meanings import Meaning
from dermdesk.registry.reading.quantities import Quantity, quantity
from dermdesk.registry.reading.vocabulary import Words, fold, value_words

Value = Quantity | float | str | None

# No dissection yields this many nodes, and registries' codes for "unknown" start here.
_MOST_NODES = 87
_FORMULA = re.compile(r"=(?:[A-Za-z$(']|[\d.]+ ?[-+*/^])")
# A count that is vague, but above 0: ">3", "4+", "1-3".
_SOME = re.compile(r"> ?\d\d?|(?:≥|>=) ?[1-9]\d?|[1-9]\d? ?(?:\+|[-–] ?[1-9]\d?)")

_PLAIN: dict[str, Callable[[str], Value]] = {
    "clark_level": cells.clark_level,
    "stage": cells.stage,
    "subtype": cells.subtype,
    "site": cells.site,
    "diagnosis_year": cells.year,
    "ajcc_edition": cells.ajcc_edition,
    "t_category": cells.t_category,
}
_WITH_TOPIC: dict[str, Callable[[str, Words], Value]] = {
    "lvi": cells.lymphovascular_invasion,
    "vgp": cells.vertical_growth,
    "comorbidity": cells.comorbidity,
}
COUNTS = ("positive_nodes", "nodes_examined", "comorbidity")


def parse(text: str, meaning: Meaning) -> Value:
    """A tidied cell by itself, without what the rest of its column may show. None is unknown."""
    field, key = meaning.field, meaning.plain
    if field is None:
        return None
    if len(text) > cells.LONGEST_CELL and key != "comorbidity":
        raise Unreadable("too long for one value")
    if _FORMULA.match(text):
        raise Unreadable("a formula with no saved result: open the file and save it again")
    # Most distinct cells are measurements, and these need no look at the word lists.
    if field.kind is Kind.NUMBER and key not in _PLAIN and text[:1].isdigit():
        with suppress(Unreadable):
            return quantity(text, field)
    if value_words("not_done").occur_in(fold(text)):
        if key in ("nodes_examined", "lymphoscintigraphy"):
            return 0.0
        return nodes.NOT_EXAMINED if meaning.target == "node_positive" else None
    if cells.is_unknown(text) and (key, fold(text)) != ("background", "u"):
        return None
    if key in _PLAIN:
        return _PLAIN[key](text)
    if field.kind is Kind.NUMBER:
        return None if key == "breslow_mm" and cells.says_in_situ(text) else quantity(text, field)
    if field.kind is Kind.CATEGORY:
        return cells.category(text, key)
    return _answer(text, meaning)


def is_value(text: str, meaning: Meaning) -> bool:
    """Whether a cell under this meaning looks like data, whatever its coding turns out to be."""
    if cells.whole_number(text) is not None:
        return True
    try:
        return parse(text, meaning) is not None
    except Unreadable:
        return False


def decode(text: str, meaning: Meaning) -> str:
    """A cancer registry's code as a plain cell."""
    coding = meaning.coding or {}
    number = cells.whole_number(text)
    code = text.upper() if number is None else str(number)
    if code in coding.get("codes", ()):
        return coding["codes"][code]
    for first, last, value, step, cell in coding.get("ranges", ()):
        if number is not None and first <= number <= last:
            return cell.format(round(value + step * (number - first), 6))
    if meaning.key == "naaccr_thickness" and re.fullmatch(r"A\d\.\d", code):
        return f">={code[1:]}"
    if not coding.get("open") and re.fullmatch(r"[\d.,]+", text):
        raise Unreadable("not in this column's code table")
    return text


def _answer(text: str, meaning: Meaning) -> Value:
    key, topic, number = meaning.plain, meaning.words("topic"), cells.whole_number(text)
    if key == "n_category":
        return nodes.n_category(text, topic)
    if number in (0, 1):
        return float(number)
    if number is not None:
        most = 8 if key == "comorbidity" else _MOST_NODES
        if key in COUNTS and 0 < number <= most:
            return 1.0
        raise Unreadable("a code with no key")
    if key in ("positive_nodes", "nodes_examined") and _SOME.fullmatch(text):
        return 1.0
    if key == "nodes_examined":
        if nodes.is_ratio(text):
            return float(nodes.node_finding(text, topic) != nodes.NOT_EXAMINED)
    elif meaning.target == "node_positive":
        return nodes.node_finding(text, topic)
    return _WITH_TOPIC.get(key, cells.yes_or_no)(text, topic)
