"""Cells of words and codes whose meaning depends on the rest of their column."""

from collections.abc import Mapping

from dermdesk.registry.fields import Kind
from dermdesk.registry.reading import nodes
from dermdesk.registry.reading.cells import DASHES, Unreadable, is_dash, is_date, whole_number
from dermdesk.registry.reading.findings import Ask
from dermdesk.registry.reading.meanings import Meaning
from dermdesk.registry.reading.parsers import COUNTS, parse
from dermdesk.registry.reading.vocabulary import fold, header_words, value_words

# What takes a cell's place: another text to read, or the reason to read none.
Settled = dict[str, str | Unreadable]


def settle(counts: Mapping[str, int], meaning: Meaning, habits: set[str]) -> Settled:
    """`counts` has the column's cells that no key explains. `habits` is from `habits_of`."""
    assert meaning.field
    if meaning.field.kind is Kind.BINARY:
        settled = _marks(counts, meaning, habits) | _codes(counts, meaning, habits)
        return (
            settled | _node_cells(counts, meaning) if meaning.target == "node_positive" else settled
        )
    if meaning.key == "clark_level":
        codes = _whole_numbers(counts)
        if set(codes.values()) == {0, 1}:
            return dict.fromkeys(codes, Ask("holds only 0 and 1, with no key"))
    if meaning.field.kind is not Kind.CATEGORY or meaning.key in ("stage", "t_category"):
        return {}
    numbers = [text for text in counts if whole_number(text) in range(100)]
    settled = dict.fromkeys(numbers, Ask("is coded as numbers, with no key"))
    return settled | _letter_m(counts) if meaning.key == "sex" else settled


def habits_of(texts: set[str]) -> set[str]:
    """How a yes-or-no column is written, which speaks for the sheet's other such columns."""
    numbers = set(map(whole_number, texts))
    habits = {"plus": "+" in texts, "one_two": 2 in numbers and 0 not in numbers}
    return {habit for habit, shown in habits.items() if shown}


def _whole_numbers(counts: Mapping[str, int]) -> dict[str, int]:
    return {text: n for text in counts if (n := whole_number(text)) is not None}


def _codes(counts: Mapping[str, int], meaning: Meaning, habits: set[str]) -> Settled:
    numbers = _whole_numbers(counts)
    used = set(numbers.values())
    if meaning.key in (*COUNTS, "n_category"):
        unclear = used - {9, 99} == {1, 2} and meaning.key != "nodes_examined"
        # N0 to N3 may have been numbered from 1.
        unclear |= meaning.key == "n_category" and used >= {1, 2} and 0 not in used
    else:
        # A rare 2 among noughts and ones is a slip, and costs only its own cell.
        twos = sum(counts[text] for text, n in numbers.items() if n in range(2, 8))
        unclear = twos > (0 in used) * max(1, 0.05 * sum(map(counts.__getitem__, numbers)))
        unclear |= (used == {1} and "one_two" in habits) or (-1 in used and 1 not in used)
        unclear |= -1 in used and 0 not in used
    if unclear or ("odd_key" in habits and used):
        return dict.fromkeys(numbers, Ask("is coded as numbers, with no key"))
    return {}


def _marks(counts: Mapping[str, int], meaning: Meaning, habits: set[str]) -> Settled:
    """A dash, "none" and an x can each stand for an answer, or for the lack of one."""
    dashes = [text for text in counts if is_dash(text)]
    folded = {text: fold(text) for text in counts}
    nones = [text for text in counts if text == "None"]
    answers = {_read(text, meaning) for text in counts if text not in dashes + nones}
    settled: Settled = {}
    if any(text.strip("()") in ("+", "++", "+++") for text in counts) or (
        "plus" in habits and answers <= {None}
    ):
        settled |= dict.fromkeys(dashes, "negative")
    elif 0.0 in answers:
        settled |= dict.fromkeys(dashes, Unreadable("a dash beside other words for no: unknown"))
    else:
        settled |= dict.fromkeys(dashes, Ask("has dashes, which may mean no or unknown"))
    if 0.0 in answers and meaning.key != "comorbidity":
        settled |= dict.fromkeys(nones, Unreadable("may mean no or unknown"))
    letters = set(folded.values())
    for text, letter in folded.items():
        if letter == "x" and meaning.key != "n_category":
            settled[text] = Ask("has x, which may mean yes or unknown")
        elif letter in ("o", "d", "p", "v", "w") and letters & {"n", "f", "a"}:
            settled[text] = "positive" if letter == "p" else "yes"
        elif letter == "u" and meaning.key == "ulceration" and 1.0 not in answers:
            settled[text] = Ask("has U, which may mean ulcerated or unknown")
        elif letter == "a" and "p" in letters:
            settled[text] = "no"
    return settled


def _read(text: str, meaning: Meaning) -> object:
    try:
        return parse(text, meaning)
    except Unreadable:
        return None


def _node_cells(counts: Mapping[str, int], meaning: Meaning) -> Settled:
    settled: Settled = {}
    if meaning.key == "node_column":
        question = Ask("may say that a biopsy was done, or that it was positive")
        settled = {
            text: question
            for text in counts
            if _read(text, meaning) in (0.0, 1.0) and not _states_a_result(text)
        }
    # Beside "present", "not identified" is said of the metastasis.
    elif not any(fold(text) in value_words("present") for text in counts):
        question = Ask("has cells that may say that no node was found, or no metastasis")
        settled = {text: question for text in counts if _nothing_found(text, meaning)}
    # A spreadsheet turns "2/14" into a date. It cannot do that to "0/14": no month or day is 0.
    if any(text.startswith("0/") and nodes.is_ratio(text) for text in counts):
        settled |= dict.fromkeys(filter(is_date, counts), "positive")
    return settled


def _nothing_found(text: str, meaning: Meaning) -> bool:
    folded = fold(text)
    if _states_a_result(text) or "tumo" in folded or "melanom" in folded:
        return False
    if meaning.key == "sentinel_result":
        sought = value_words("found").occur_in(folded) or header_words("@node").occur_in(folded)
    else:
        sought = meaning.key == "node_positive" and header_words("@sentinel").occur_in(folded)
    return sought and _read(text, meaning) == 0


def _states_a_result(text: str) -> bool:
    folded = fold(text)
    return (
        nodes.is_n_category(text)
        or nodes.is_ratio(text)
        or any(value_words(kind).occur_in(folded) for kind in ("positive", "negative"))
        or "plus" in folded
        or text.rstrip(") ").endswith(tuple(DASHES))
        or "metasta" in folded
    )


def _letter_m(counts: Mapping[str, int]) -> Settled:
    """M is also for mujer and mulher, beside H for hombre and homem, or V for varón."""
    letters = set(map(fold, counts))
    if not letters & {"h", "v"}:
        return {}
    mixed = letters & {"f", "w"}
    reading = Ask("has M, which may mean male or mujer") if mixed else "female"
    return {text: reading for text in counts if fold(text) == "m"}
