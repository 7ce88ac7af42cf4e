"""One nodal status for each row, from all of a sheet's columns about nodes."""

import re
from dataclasses import dataclass

import numpy as np

from dermdesk.registry.reading.columns import Reading
from dermdesk.registry.reading.headers import fold_header
from dermdesk.registry.reading.keys import split_key
from dermdesk.registry.reading.nodes import N2C, NEGATIVE, NOT_EXAMINED, POSITIVE
from dermdesk.registry.reading.vocabulary import fold, header_words, value_words

_OVERALL = ("node_positive", "n_category")
# Each of the others may cover only some nodes: a negative one does not gainsay the rest.
FINDINGS = (*_OVERALL, "sentinel_result", "positive_nodes", "node_column")
_ANSWER_LIST = re.compile(r"\([^()]*[/,][^()]*\)")


@dataclass(frozen=True, eq=False)
class NodalStatus:
    # By row: 1, 0 or NaN, and the two reasons for setting its cells aside.
    status: np.ndarray
    contradicted: np.ndarray
    unexamined: np.ndarray
    open_n2c: int


class _Columns:
    """`table` has a line for each reading. Methods that ask of headers give a mask over those."""

    def __init__(self, readings: list[Reading], rows: int) -> None:
        self.table = np.array([reading.values() for reading in readings]).reshape(-1, rows)
        self._headers = list(map(_subject, readings))
        self.further = self.naming("@further_nodes")
        others = map(header_words("@further_nodes").removed_from, self._headers)
        self.sentinel = np.array(list(map(header_words("@sentinel").occur_in, others)), bool)
        self.dissection = (self.further | self.naming("@dissection")) & ~self.sentinel

    def naming(self, words: str) -> np.ndarray:
        return np.array([header_words(words).occur_in(header) for header in self._headers], bool)

    def say(self, value: float, chosen: np.ndarray | slice = slice(None)) -> np.ndarray:
        """By row, whether any of the chosen columns has this value."""
        return (self.table[chosen] == value).any(axis=0)


def _subject(reading: Reading) -> str:
    """What a column's header says of which nodes it covers, without the answers that it lists."""
    if reading.meaning.plain == "n_category":
        return ""
    return fold_header(_ANSWER_LIST.sub(" ", split_key(reading.column.header)[0]))


def nodal_status(
    findings: list[Reading], examined: list[Reading], editions: list[Reading]
) -> NodalStatus:
    rows = len(findings[0].cells.positions)
    found, counted = _Columns(findings, rows), _Columns(examined, rows)
    micro, macro = found.naming("@micro"), found.naming("@macro")
    # "No macrometastasis" leaves a micrometastasis open.
    whole = ~found.dissection & (micro == macro)
    overall = whole & [reading.meaning.plain in _OVERALL for reading in findings]

    n2c = found.say(N2C)
    positive = found.say(POSITIVE) | (n2c & _eighth_edition(findings, editions))
    negative = found.say(NEGATIVE, whole)
    negative |= found.say(NEGATIVE, micro & ~macro) & found.say(NEGATIVE, macro & ~micro)
    # A dissection mostly follows a positive sentinel node, and mostly finds no other.
    no_biopsy = found.say(NOT_EXAMINED, found.sentinel) | counted.say(0, counted.sentinel)
    if found.sentinel.any() or counted.sentinel.any():
        negative |= found.say(NEGATIVE, found.dissection) & no_biopsy
    else:
        negative |= found.say(NEGATIVE, found.dissection & ~found.further)

    undone = found.say(NOT_EXAMINED, ~overall & ~found.dissection) & ~found.say(NEGATIVE, ~overall)
    none = undone | counted.say(0, ~counted.dissection)
    # A negative sentinel node is why most patients have no dissection.
    undissected = counted.say(0, counted.dissection) | found.say(NOT_EXAMINED, found.dissection)
    none |= undissected & ~found.say(NEGATIVE, overall | found.sentinel)
    unexamined = negative & ~positive & none & ~counted.say(1)
    contradicted = positive & found.say(NEGATIVE, overall)
    status = np.select(
        [contradicted | unexamined, positive, negative & ~n2c], [np.nan, 1, 0], np.nan
    )
    return NodalStatus(status, contradicted, unexamined, int((n2c & np.isnan(status)).sum()))


def _eighth_edition(findings: list[Reading], editions: list[Reading]) -> np.ndarray | bool:
    if editions:
        return editions[0].values() == 8
    return any(value_words("eighth_edition").occur_in(fold(r.column.header)) for r in findings)
