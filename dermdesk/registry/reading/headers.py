"""Recognise a column by its header."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from dermdesk.registry.fields import Domain, Kind
from dermdesk.registry.reading.keys import split_key
from dermdesk.registry.reading.meanings import IDENTIFIERS, MEANINGS, Meaning
from dermdesk.registry.reading.parsers import COUNTS
from dermdesk.registry.reading.units import split_units
from dermdesk.registry.reading.vocabulary import fold, header_words, value_words, vocabulary

_LONGEST_HEADER = 250
_CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
# REDCap's column for one box of a question, which does not say what that box means.
_CHECKBOX = re.compile(r"___\w+$")
# A form's question: "3. Age", "2.1) Sex".
_NUMBERED = re.compile(r"^\s*\d\d?(?:\.\d\d?)?[.)]\s*(?=[^\W\d])")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_ANSWERS = re.compile(
    r"\b(?:yes no|no yes|y n|ja nein|nein ja|j n|oui non|non oui|o n|si no|no si|s n|sim nao|"
    r"nao sim|da nu|nu da|0 1|1 0|1 2|i v|1 5|present absent|with without|or not|absent present|"
    r"present not identified|"
    r"pos\w* neg\w*|neg\w* pos\w*|(?:if|where) (?:known|available|reported))\b(?! mm)"
    r"(?: (?:unknown|not \w+ed))?"
)
_NORMAL_RANGE = re.compile(
    r"\b(?:normal|norm|ref\w*|range|vn|vr)\b[\w .:]{0,12}?[<>≤\d][\d\s.,<>≤=–-]*|[<≤]\s*[\d.,]+",
    re.IGNORECASE,
)
# Their names are not one letter away from any other word.
_SPELT = ("breslow_mm", "ulceration", "subtype", "albumin_g_dl", "glucose_mg_dl", "site")

# A vague header -> what another header row can turn it into.
_CLINICAL = ("clinical_n", "palpable_adenopathy")
_NODAL = ("positive_nodes", "nodes_examined", "sentinel_result", "node_positive", "nodal_basin")
_REFINED = {
    "node_column": _CLINICAL + _NODAL,
    "node_positive": _CLINICAL,
    "n_category": _CLINICAL,
    "site": ("nodal_basin",),
    "calcium_mg_dl": ("corrected_calcium_mg_dl", "ionized_calcium_mg_dl"),
    "anesthesia": ("general_anesthesia", "alternative_anesthesia"),
}


class Rank(IntEnum):
    """How sure a match is. Of two columns with one meaning, the surer is read."""

    FALLBACK = 0
    CLUE = 1
    NAME = 2
    CHOSEN = 3


@dataclass(frozen=True)
class Match:
    meaning: Meaning
    rank: Rank


def fold_header(header: str) -> str:
    # Exports break "mg/dL" nowhere, but they do join words: "breslowThickness".
    return fold(_CAMEL_CASE.sub(" ", header))


@lru_cache(maxsize=1 << 14)
def match_header(header: str) -> Match | None:
    if header.strip() in MEANINGS and "_" in header:
        return Match(MEANINGS[header.strip()], Rank.NAME)
    if len(header) > _LONGEST_HEADER or _CHECKBOX.search(header):
        return None
    header = split_key(_NUMBERED.sub("", header))[0]
    if coded := _coded_match(header):
        return coded
    header = _BRACKETS.sub(lambda aside: _NORMAL_RANGE.sub(" ", aside[0]), header)
    whole = " ".join(_ANSWERS.sub(" ", fold_header(header)).split())
    match = _named(whole) or _by_clue(whole)
    if not match and not _vetoed(whole, ""):
        match = _named(fold_header(_BRACKETS.sub(" ", header))) or _misspelt(whole)
        # "Ulceration (clinical)" is not the pathologist's.
        described = match and match.meaning.field
        if (
            described
            and described.domain is Domain.HISTOPATHOLOGICAL
            and header_words("@clinical").occur_in(whole)
        ):
            return None
    if match and (_ticks_no(match.meaning, whole) or _found_later(match.meaning, whole)):
        return None
    if match and header_words(vocabulary("codes")["marker"]).occur_in(whole):
        return Match(coded_form(match.meaning), match.rank)
    return match


def _ticks_no(meaning: Meaning, folded: str) -> bool:
    """Under "Ulceration: no", a 1 says that there is none."""
    # After a count, "no" is short for number.
    if not meaning.field or meaning.field.kind is not Kind.BINARY or meaning.key in COUNTS:
        return False
    last = folded.rpartition(" ")[2]
    return last in header_words("@no") and not value_words("yes").occur_in(folded)


def _found_later(meaning: Meaning, folded: str) -> bool:
    """Whether this is from follow-up, as "LDH week 12" and "Nodal metastasis at 5 years" are."""
    if not meaning.field or meaning.field.domain not in (Domain.BLOOD, Domain.NODAL):
        return False
    before, *after = header_words("@period").split(folded.replace("il 6", "il"))
    count = after and (re.match(r"\s*(\d+)", after[0]) or re.search(r"(\d+)\s*$", before))
    return bool(count and int(count[1]) and not header_words("@earlier").occur_in(folded))


def lists_answers(header: str) -> bool:
    """Whether it offers two answers, as "Mitoses (y/n)" does."""
    return bool(_ANSWERS.search(fold_header(header)))


def match_lines(lines: list[str], main: int, group: str) -> tuple[Match | None, str]:
    """Match a header of several rows, and give the text that describes the column.

    `lines[main]` is from the row that names most columns. `group` is the top row's heading, which
    may stand some columns to the left.
    """
    own = " ".join(filter(None, lines))
    grouped = own if lines[0] else f"{group} {own}".strip()
    later = header_words("@later")
    heading = fold(group)
    if later.occur_in(heading) and len(later.removed_from(heading).split()) < 2:
        return None, own
    match = match_header(lines[main])
    if match and _ruled_out_by(heading, match.meaning):
        return None, own
    if match and fold(lines[-1]) in header_words("@no") and _ticks_no(match.meaning, fold(own)):
        return None, own
    if match and match.meaning.key not in _REFINED:
        return match, own
    for text in (own, grouped):
        wider = match_header(text)
        # A column does not take on the meaning of its neighbour's header.
        borrowed = text != own and wider == match_header(group) and split_units(fold(own))[0]
        if own and wider and not borrowed and (not match or _refines(wider, match)):
            return wider, text
    if match or _vetoed(fold_header(own), ""):
        return match, own
    others = (match_header(line) for line in lines[main + 1 :] + lines[:main])
    return next((m for m in others if m and m.rank is not Rank.FALLBACK), None), own


def _ruled_out_by(heading: str, meaning: Meaning) -> bool:
    if meaning.field and meaning.field.domain is Domain.HISTOPATHOLOGICAL:
        return heading in header_words("@not_histology")
    return _found_later(meaning, heading)


def _refines(wider: Match, match: Match) -> bool:
    return (
        wider.meaning.key != match.meaning.key and wider.meaning.key in _REFINED[match.meaning.key]
    )


def coded_form(meaning: Meaning) -> Meaning:
    """The meaning that a plainly named column has in a cancer registry's export."""
    coded = (m for m in MEANINGS.values() if m.coding and m.coding.get("plain"))
    return next((m for m in coded if m.plain == meaning.key), meaning)


def _coded_match(header: str) -> Match | None:
    folded = fold_header(header)
    for meaning in MEANINGS.values():
        if meaning.coding and (
            _fits(meaning.coding, folded) or meaning.coding.get("xml_id") == header
        ):
            return Match(meaning, Rank.FALLBACK if meaning.coding.get("fallback") else Rank.NAME)
    return None


def _fits(entry: Mapping[str, Any], folded: str) -> bool:
    return any(
        all(header_words(listed).occur_in(folded) for listed in clue)
        for clue in entry.get("clues", ())
    )


def _vetoed(folded: str, allowed: str) -> bool:
    rest = header_words(allowed).removed_from(split_units(folded)[0])
    return header_words(vocabulary("headers")["veto"]).occur_in(rest)


def _by_clue(folded: str) -> Match | None:
    for key, entry in vocabulary("headers")["meanings"].items():
        meaning = MEANINGS[key]
        if not _fits(entry, folded) or meaning.words("unless").occur_in(folded):
            continue
        allowed = entry.get("allow", "") + (", ln" if meaning.target == "node_positive" else "")
        if key in IDENTIFIERS or not _vetoed(folded, allowed):
            return Match(meaning, Rank.CLUE)
    return None


def _essence(folded: str) -> str:
    return " ".join(
        sorted(header_words(vocabulary("headers")["filler"]).removed_from(folded).split())
    )


@cache
def _names() -> tuple[dict[str, Match], dict[str, Match]]:
    """Every name without its spaces, and every name without its filler words and word order."""
    exact: dict[str, Match] = {}
    loose: dict[str, Match] = {}
    for key, entry in vocabulary("headers")["meanings"].items():
        for kind, rank in (("weak", Rank.FALLBACK), ("names", Rank.NAME)):
            for name in filter(None, map(fold, entry.get(kind, "").split(","))):
                exact[name.replace(" ", "")] = match = Match(MEANINGS[key], rank)
                essence = _essence(name)
                # "Tumour number" is no patient id, and "date" no date of diagnosis.
                is_id = key in ("id", "tumour_number")
                if not is_id and essence and (essence == name or " " in essence):
                    loose[essence] = match
    return exact, loose


def _named(folded: str) -> Match | None:
    exact, loose = _names()
    if _is_patient_id(folded):
        return Match(MEANINGS["id"], Rank.NAME)
    for text in (folded, split_units(folded)[0]):
        if match := exact.get(text.replace(" ", "")):
            return match
        match = loose.get(_essence(text))
        if match and not match.meaning.words("unless").occur_in(text):
            return match
    return None


def _is_patient_id(folded: str) -> bool:
    owner, number, small = map(MEANINGS["id"].words, ("owner", "number", "small"))
    rest = small.removed_from(number.removed_from(owner.removed_from(folded)))
    return not rest and owner.occur_in(folded) and number.occur_in(folded) and folded != "pt n"


def _misspelt(folded: str) -> Match | None:
    """One slip of the keyboard in a long name."""
    text = split_units(folded)[0].replace(" ", "")
    exact = _names()[0]
    names = [
        name for name, match in exact.items() if len(name) >= 7 and match.meaning.key in _SPELT
    ]
    near = process.extract(text, names, scorer=OSA.distance, score_cutoff=1, limit=None)
    meanings = {exact[name].meaning for name, _, _ in near}
    return Match(meanings.pop(), Rank.CLUE) if len(meanings) == 1 else None
