"""The key to a column's codes, in its header."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.sheets import notes, one_column, values

MEANT = {
    "pN": {"N0": 0, "N1": 1, "N2b": 1, "pN3": 1, "Nx": None},
    "SLN status": {"negative": 0, "positive": 1, "unknown": None},
    "Clark level": {"II": 2, "III": 3, "IV": 4, "V": 5},
}
FIELD = {"pN": "node_positive", "SLN status": "node_positive", "Clark level": "clark_level"}
PAIRS = ["{0}={1}", "{0} = {1}", "{0}: {1}", "{0} - {1}", "{0}->{1}", "{0} {1}", "{1}={0}"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.sampled_from(list(MEANT)),
    st.sampled_from(PAIRS),
    st.sampled_from([", ", ",", "; ", " / "]),
    st.integers(0, 1),
    st.data(),
)
def test_each_code_reads_as_its_key_says(name, pair, separator, first, data):
    key = dict(enumerate(data.draw(st.permutations(list(MEANT[name]))), first))
    header = f"{name} ({separator.join(pair.format(*entry) for entry in key.items())})"
    result = one_column(header, list(map(str, key)))
    assert values(result, FIELD[name]) == [MEANT[name][word] for word in key.values()]


@pytest.mark.parametrize(
    ("header", "wanted"),
    [
        ("Positive nodes (1=0, 2=1-3, 3=>3)", [0, 1, 1]),
        ("Positive nodes (1: none, 2: 1, 3: 2-3)", [0, 1, 1]),
        ("pN 1=N0 2=N1-3 3=Nx", [0, 1, None]),
        ("pN (n=120) (1=>N0, 2=>N1, 3=>N2)", [0, 1, 1]),
    ],
)
def test_a_key_may_hold_numbers(header, wanted):
    assert values(one_column(header, ["1", "2", "3"]), "node_positive") == wanted


@pytest.mark.parametrize(
    ("header", "cells", "cause"),
    [
        ("Breslow (1=≤1.0, 2=1.01-2.0, 3=2.01-4.0, 4=>4.0)", "1232", "numbered groups"),
        ("Breslow (1=thin, 2=intermediate, 3=thick)", "1232", "numbered groups"),
        ("Age (1=under 40, 2=40-60, 3=over 60)", "1232", "numbered groups"),
        ("Age (1: young, 2: 40-60, 3: old)", "1232", "numbered groups"),
        ("Mitoses (0=none, 1=1-5, 2=6-10, 3=many)", "1232", "numbered groups"),
        ("Breslow stage", "1232", "numbered groups"),
        ("Mitotic grade", "1232", "numbered groups"),
        ("Clark IV-V", "0110", "only 0 and 1"),
        ("Clark", ["0.0", "1.0", "1,0"], "only 0 and 1"),
        ("Ulceration (0=no, 1=yes, 0=absent, 1=present)", "01", "could not be read"),
        ("Growth phase", "01", "no key"),
        ("Growth phase (radial/vertical)", "01", "no key"),
        ("pN", "1234", "no key"),
        *(
            (f"Ulceration {key}", "01", "no key")
            for key in ("yes(0) no(1)", "0yes 1no", "0/1 = yes/no", "(0 for yes)")
        ),
        ("LDH", ["0.8", "1.2", "0.7"], "gives no unit"),
    ],
)
def test_a_code_is_not_taken_for_a_value(header, cells, cause):
    result = one_column(header, cells)
    assert result.registry.known_fields == ("id",) and cause in notes(result)


@pytest.mark.parametrize(
    "key", ["(0/1 = no/yes)", "no(0) yes(1)", "yes/no (1/0)", "(1 if present)"]
)
def test_the_usual_codes_need_no_question(key):
    assert values(one_column(f"Ulceration {key}", "01"), "ulceration") == [0, 1]


def test_a_key_may_explain_letters():
    assert values(one_column("Sexo (M=mujer, H=hombre)", "MM"), "sex") == ["female"] * 2
    result = one_column("Ulceration (N=not known, Y=yes, A=absent)", "NYA")
    assert values(result, "ulceration") == [None, 1, 0]


@pytest.mark.parametrize(
    "header", ["Vertical growth phase", "VGP", "Growth phase (0=radial, 1=vertical)"]
)
def test_a_header_that_names_the_phase_needs_no_question(header):
    assert values(one_column(header, "01"), "vgp") == [0, 1]
