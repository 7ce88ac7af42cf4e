"""Read one cell about lymph nodes. The outcome is pathology's."""

import re

from dermdesk.registry.reading.cells import DASHES, Unreadable, yes_or_no
from dermdesk.registry.reading.vocabulary import Words, fold, value_words

POSITIVE, NEGATIVE = 1.0, 0.0
# Two findings that become positive, negative or unknown only beside the other columns.
NOT_EXAMINED, N2C = -1.0, 2.0

_CATEGORY = re.compile(
    r"(?:(?P<t_prefix>[ycpr]{0,2})\s*t\s*(?:is|[0-4x][ab]?)(?:\s*\(\w+\))?[\s,;/]*)?"
    r"(?P<prefix>[ycpr]{0,2})\s*n\s*(?P<number>[0-3x+-])"
    r"(?:(?<!0)(?P<letter>[abc]| [ab]| c(?!\s*m)))?"
    r"(?P<rest>(?:\s*\(?(?:sn|sln|mi|f)\)?)*"
    r"(?:\s*\(\s*\d+\s*/\s*\d+\s*(?:sn)?\s*\))?(?:\s*\(sn\))?)"
    r"(?:[\s,;/]*[cp]?\s*m\s*[01x][a-d]?(?:\(\d\))?)?(?:[\s,;]*[lvr][012x])*"
)
_RATIO = re.compile(
    r"([0-9]{1,2})\s*\+?\s*(?:/|of|out of|von|sur|de|su|din)\s*([0-9]{1,3})(?![\d/.,])"
)


def is_n_category(text: str) -> bool:
    return bool(_CATEGORY.fullmatch(_plain(text)))


def is_ratio(text: str) -> bool:
    return bool(_RATIO.search(text.casefold()))


def is_bare_category(text: str) -> bool:
    """Whether this N category leaves open who assigned it, the clinician or the pathologist."""
    match = _CATEGORY.fullmatch(_plain(text))
    return bool(match and not match["prefix"] and not match["t_prefix"])


def node_finding(text: str, topic: Words) -> float | None:
    """Read "pN1a", "2/14", "positive (1/3)" or "negative"."""
    if match := _CATEGORY.fullmatch(_plain(text)):
        return _from_category(match)
    if re.fullmatch(r"p?n1 ?- ?(?:p?n)?[23]", _plain(text)):
        return POSITIVE
    if value_words("not_done").occur_in(fold(text)):
        return NOT_EXAMINED
    if fold(text) in value_words("unremarkable") and "?" not in text:
        return NEGATIVE
    ratio = _RATIO.search(text := text.casefold())
    if not ratio:
        return yes_or_no(text, topic)
    positive, examined = int(ratio[1]), int(ratio[2])
    before = text[: ratio.start()]
    if positive > examined or re.search(rf"\d[.,/]?$|[{DASHES[1:]}<>-]$", before):
        raise Unreadable("not a count of positive nodes out of those examined")
    finding = NOT_EXAMINED if examined == 0 else float(positive > 0)
    rest = f"{before} {text[ratio.end() :]}"
    if "?" in rest:
        raise Unreadable("marked as doubtful")
    said = topic.removed_from(fold(rest))
    # In "0/3 positive" the word only names what is counted.
    counted = not before.strip() and said in value_words("positive")
    if said and not counted and yes_or_no(said, topic) != finding:
        raise Unreadable("its word and its count disagree")
    return finding


def n_category(text: str, topic: Words) -> float | None:
    """The same in a column of N categories, where "1a" stands for N1a."""
    bare = re.fullmatch(r"([0-3x][abc]?)(?:[.,]0)?(\s*\(sn\))?", text.casefold())
    return node_finding(f"n{bare[1]}" if bare else text, topic)


def _plain(text: str) -> str:
    return re.sub(f"[{DASHES[1:]}]", "-", text.casefold())


def _from_category(match: re.Match[str]) -> float | None:
    prefix = match["prefix"] or match["t_prefix"] or ""
    # With r, it is a recurrence's.
    if "c" in prefix or "r" in prefix or match["number"] == "x":
        return None
    name = match["number"] + (match["letter"] or "").strip()
    if name == "2c":
        return N2C
    finding = NEGATIVE if name in ("0", "-", "1c") else POSITIVE
    if counts := _RATIO.search(match["rest"]):
        if int(counts[2]) == 0:
            return NOT_EXAMINED
        if (int(counts[1]) > 0) != finding:
            raise Unreadable("its category and its count disagree")
    if name[0] in "0+-" and (match["letter"] or (finding == NEGATIVE and "mi" in match["rest"])):
        raise Unreadable("not an N category")
    return finding
