"""Read one cell that holds words. Each parser returns a value or raises `Unreadable`."""

import re
import unicodedata
from datetime import date, timedelta

from dermdesk.registry.fields import CLARK_LEVELS, FIELDS
from dermdesk.registry.reading.vocabulary import Words, fold, value_words, vocabulary

LONGEST_CELL = 300
DASHES = "-‐‑‒–—―−"
# How each month's name begins.
MONTHS = (
    "j[aä]n|ene|gen|ian", "f[eé][bv]", "m[aä]r|mrz", "a[pbv]r", "ma[yig]", "jun|juin|giu|iun",
    "jul|juil|lug|iul", "a[ug][go]|ao[uû]", "se[pt]", "o[cktu]t", "no[vi]", "d[eéi][czs]",
)  # fmt: skip

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad"))
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d(?:[ T][\d:.]+)?|\d\d?([./-])\d\d?\1(?:\d\d){1,2}|\d\d?:\d\d(?::[\d.]+)?"
    r"|\d\d?[-./ ]+(?:{months})[a-zä]*\.?(?:[-./ ]+\d+)?|(?:{months})[a-zä]*[-./ ]+\d+".replace(
        "{months}", "|".join(MONTHS)
    ),
    re.IGNORECASE,
)
_DESCRIBED = re.compile(r"(.*?(?:\b[IV]+|[1-5]))\b\W+(\w.*)")
_LVI_CODES = re.compile(r"(?:p?[lv] ?[012x] ?)+(?:pn ?[01x])?")


class Unreadable(Exception):
    """The cell is set aside. The message is the reason."""


def tidy(cell: str) -> str:
    """Without padding, and without the guards that keep a spreadsheet from reinterpreting it."""
    text = (cell if cell.isascii() else cell.translate(_INVISIBLE)).strip()
    if not text.startswith(("=", "'")):
        return text
    if text.startswith('="') and text.endswith('"'):
        return text[2:-1].strip()
    return text[1:] if re.match(r"'[\d+<>-]", text) else text


def is_unknown(text: str) -> bool:
    folded = fold(text[:LONGEST_CELL])
    if not folded:
        return not any(unicodedata.category(sign) in ("So", "Sm") for sign in text)
    return (
        folded in value_words("unknown")
        or value_words("unknown_phrases").occur_in(folded)
        or value_words("not_done").occur_in(folded)
    )


def is_dash(text: str) -> bool:
    return len(text.strip("()")) == 1 and text.strip("()") in DASHES


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


def is_rounded(text: str) -> bool:
    """A long number as a spreadsheet saves it in a text file, without its last digits."""
    return "+" in text and bool(re.fullmatch(r"\d(?:[.,]\d+)?[Ee]\+\d\d", text))


def record_id(text: str) -> str | Unreadable | None:
    """None for a cell that only says that the id is unknown."""
    # Initials such as "N.D." are ids, and most ids end in a digit.
    if len(text) <= 4:
        return None if text.upper() in ("", "?", "-", "NA", "N/A", "NAN", "NULL", "#N/A") else text
    if is_rounded(text):
        return Unreadable("a long id that the spreadsheet rounded, so it may be several patients'")
    return None if not text[-1].isdigit() and is_unknown(text) and text.count(" ") < 2 else text


def whole_number(text: str) -> int | None:
    match = re.fullmatch(r"(-?[0-9]{1,9})(?:[.,]0+)?", text)
    return int(match[1]) if match else None


def yes_or_no(text: str, topic: Words) -> float:
    """Read "ja", "+", "not identified" or, with the topic's words, "non-ulcerated"."""
    if "?" in text or re.search(rf"[{DASHES}][ /]*\+|\+[ /]*[{DASHES}]", text):
        raise Unreadable("marked as doubtful")
    if text.strip("()") in ("+", "++", "+++", "✓", "✔", "☑"):
        return 1.0
    if sign := re.fullmatch(rf"([+{DASHES[1:]}-]) ?ve", text.lower()):
        return float(sign[1] == "+")
    folded = fold(text)
    if folded in value_words("yes"):
        return 1.0
    if folded in value_words("no") or folded == "none":
        return 0.0
    if labelled := re.fullmatch(r"([01])\W+([^\W\d].*)", text):
        if yes_or_no(labelled[2], topic) != int(labelled[1]):
            raise Unreadable("its code and its word disagree")
        return float(labelled[1])
    words = re.sub(r"(?<=[a-z]) [\d ]+ mm$", "", folded).split()
    roles = [_role(word, topic) for word in words]
    said = set(roles) - {"filler"}
    if said & {"yes", "present", "positive", "topic"} and said <= _AFFIRMING:
        if text.rstrip(") ")[-1] not in DASHES:
            return 1.0
        if said == {"topic"}:
            return 0.0
    elif said & {"absent", "negative", "negated"} and said <= _DENYING:
        return 0.0
    elif "negation" in said and said <= {"negation", "present", "positive", "topic"}:
        # "Present, no ulceration" says two things; "not identified/not present" says one twice.
        stated = [role for role in roles if role not in ("filler", "topic")]
        if stated[0] == "negation":
            return 0.0
    raise Unreadable("neither yes nor no")


_AFFIRMING = {"yes", "present", "positive", "topic", "extent"}
_DENYING = {"absent", "negative", "negated", "topic"}
_ROLES = "negation", "filler", "yes", "absent", "negative", "present", "positive", "extent"
_BETWEEN_PHASES = "", "and", "und", "et", "y", "e", "si", "plus", "only"


def _role(word: str, topic: Words) -> str:
    for role in _ROLES:
        if word in value_words(role):
            return role
    if word in ("none", "nein"):
        return "negation"
    if word == "plus":
        return "yes"
    prefixes = vocabulary("values")["negating_prefixes"].split(", ")
    if any(word.startswith(start) and word[len(start) :] in topic for start in prefixes):
        return "negated"
    return "topic" if word in topic else "other"


def lymphovascular_invasion(text: str, topic: Words) -> float:
    """Also TNM's L and V categories, as in "L0 V1 Pn0"."""
    folded = fold(text)
    if _LVI_CODES.fullmatch(folded) and "?" not in text:
        # Pn is perineural invasion.
        codes = folded.partition("pn")[0]
        if (invaded := "1" in codes or "2" in codes) or "x" not in codes:
            return float(invaded)
    return yes_or_no(text, topic)


def vertical_growth(text: str, topic: Words) -> float:
    """Also the name of the phase."""
    vertical, radial = (value_words("growth_phase", "words", p) for p in ("vertical", "radial"))
    folded = fold(text)
    rest = value_words("filler").removed_from(topic.removed_from(folded))
    if "?" not in text and radial.occur_in(rest):
        others = radial.removed_from(rest)
        if vertical.removed_from(others) in _BETWEEN_PHASES:
            return float(vertical.occur_in(others))
        raise Unreadable("neither yes nor no")
    if vertical.occur_in(folded) and "?" not in text:
        return yes_or_no(f"{vertical.removed_from(folded)} vgp", topic)
    return yes_or_no(text, topic)


def comorbidity(text: str, topic: Words) -> float:
    """Yes, no, or a list of diseases."""
    try:
        return yes_or_no(text, topic)
    except Unreadable:
        first = (fold(text).split() or [""])[0]
        if "?" in text or len(first) < 2 or _role(first, topic) != "other" or first.isdigit():
            raise
        if first in ("healthy", "gesund", "sano", "sana", "saudavel", "sanatos", "ras", "neaga"):
            return 0.0
        return 1.0


def clark_level(text: str) -> float:
    """Also with the layer that it names, as in "II (papillary dermis)"."""
    if (described := _DESCRIBED.fullmatch(text)) and "?" not in text:
        layer = value_words("layer_filler").removed_from(fold(described[2]))
        for name in CLARK_LEVELS:
            if layer in value_words("layers", name):
                number = clark_level(described[1])
                # Level III fills the papillary dermis, and its short description is that of II.
                if CLARK_LEVELS[int(number) - 1] != name and (number, name) != (3, "II"):
                    raise Unreadable("its level and its layer disagree")
                return number
    level = value_words("level").removed_from(fold(text)).upper()
    if "?" not in text and level in CLARK_LEVELS:
        return CLARK_LEVELS.index(level) + 1.0
    if re.fullmatch(r"0?[1-5](?: 0+)?", level) and not re.search(
        rf"[?{DASHES[1:]}-]\s*\d|\?|/", text
    ):
        return float(level.split()[0])
    raise Unreadable("not one Clark level from I to V")


def stage(text: str) -> str:
    name = value_words("level").removed_from(fold(text)).replace(" ", "").upper()
    name = re.sub(r"^P?([1-4])", lambda digit: CLARK_LEVELS[int(digit[1]) - 1], name)
    name = re.sub(r"^P(?=I)|(?<=^IV)[A-D]$", "", name)
    if name not in FIELDS["stage"].categories or re.search(r"[?/]|[I\d]\W+[IV\d]", text):
        raise Unreadable("not one stage from 0 to IV")
    return name


def category(text: str, key: str) -> str | None:
    """The category of the list `key` in values.toml; None if the cell is too vague to have one."""
    lists, folded = vocabulary("values")[key], fold(text)
    if "?" in text:
        raise Unreadable("marked as doubtful")
    if text in lists["words"]:
        return text
    for name in lists.get("whole", ()):
        if folded in value_words(key, "whole", name):
            return name
    found = {name for name in lists["words"] if value_words(key, "words", name).occur_in(folded)}
    if value_words(key, "vague").occur_in(folded) and found <= {"other"}:
        return None
    if folded and not value_words(key, "bare").removed_from(folded):
        return None
    # "Sin" is also short for sinister, the left side.
    if key != "site" and value_words("negation").occur_in(folded):
        raise Unreadable("says what it is not")
    if value_words(key, "foreign").occur_in(folded):
        raise Unreadable("names another lesion than a melanoma")
    if value_words(key, "invasive").occur_in(folded):
        found.discard("in_situ")
    found = _most_specific(found, key)
    if len(found) != 1:
        raise Unreadable("names more than one category" if found else "not a known term")
    return found.pop()


def _most_specific(found: set[str], key: str) -> set[str]:
    if len(found) < 2:
        return found
    if key == "site" and found <= {"head_and_neck", "face", "scalp", "neck"}:
        parts = found - {"head_and_neck"}
        return parts if parts in ({"face"}, {"scalp"}) else {"head_and_neck"}
    if key == "nodal_basin":
        return {"multiple"}
    return found & {"in_situ", "locoregional_flap"} or found - {"other"}


def subtype(text: str) -> str | None:
    if code := re.match(r"(?:M-?)?(87[2-9]\d)(?:/?(\d))?\b", text):
        if code[2] in ("0", "1"):
            raise Unreadable("the ICD-O code of a tumour that is not malignant")
        named = vocabulary("codes")["icd"]["morphology"].get(code[1], "other")
        return "in_situ" if code[2] == "2" else named or None
    return category(text, "subtype")


def site(text: str) -> str | None:
    code = re.match(r"([CD]\d\d)\.?([0-9])", re.sub(r"^(?=44\d$)", "C", text.upper()))
    if not code:
        folded = fold(text)
        # The back of the hand is not the back, nor is the inner face of the thigh the face.
        if not re.search(r"[?|/;+&]| and ", text):
            if value_words("site", "shoulder_blade").occur_in(folded):
                text = value_words("site", "shoulder_blade").removed_from(folded) + " trunk"
            elif value_words("site", "words", "limbs").occur_in(folded):
                text = value_words("site", "aspect").removed_from(folded)
            elif value_words("site", "back_of").occur_in(folded):
                text = value_words("site", "back_of").removed_from(folded) or text
        return category(text, "site")
    if code[1] in ("C43", "C44", "D03"):
        return vocabulary("codes")["icd"]["skin"][code[2]] or None
    if code[1] in ("C51", "C60", "C63"):
        return "other"
    raise Unreadable("the ICD code of a site other than skin")


def counted_day(text: str) -> date | None:
    """A date whose cell has lost its format shows the spreadsheet's count of days."""
    serial = re.fullmatch(r"([2-5][0-9]{4})(?:[.,][0-9]+)?", text)
    return date(1899, 12, 30) + timedelta(int(serial[1])) if serial else None


def year(text: str) -> float:
    """A year, or the year of a date."""
    if day := counted_day(text):
        return float(day.year)
    years = re.findall(r"(?<!\d)(?:19|20)\d\d(?=\d{4}$|\D|$)", text)
    if len(years) != 1:
        raise Unreadable("no four-digit year")
    return float(years[0])


def ajcc_edition(text: str) -> float:
    editions = re.findall(r"(?<!\d)0?([1-9])(?!\d)", text)
    if len(editions) != 1:
        raise Unreadable("not an edition's number")
    return float(editions[0])


def says_in_situ(text: str) -> bool:
    """Some clinics write this in place of the thickness."""
    return fold(text) in value_words("no_thickness") and "?" not in text


def t_category(text: str) -> str:
    """What follows the T: "is", "x", "2" or "2b"."""
    category = re.match(
        r"[ycp]{0,2} ?t? ?(is\b|[1-4] ?[ab](?![a-mo-z])|[0-4x](?! ?\d))", fold(text)
    )
    if not category:
        raise Unreadable("not a T category")
    return category[1].replace(" ", "")
