"""One nodal status from a sentinel biopsy, a dissection and the N category."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.sheets import imported, values

_ = None


@pytest.mark.parametrize(
    ("headers", "rows", "wanted"),
    [
        ("SLN status|CLND performed", ["neg|no", "pos|no", "pos|yes"], [0, 1, 1]),
        ("SLN status|Lymphadenectomy performed", ["neg|no", "|no"], [0, _]),
        ("pN|CLND nodes examined", ["N0|0", "N1|12"], [0, 1]),
        ("pN|Dissection result", ["N0|not done", "N1|neg"], [0, 1]),
        (
            "SLN status|CLND status",
            ["neg|not done", "pos|neg", "|neg", "not done|neg"],
            [0, 1, _, 0],
        ),
        ("SLNB|Lymphadenectomy result", ["yes|neg", "yes|pos"], [_, 1]),
        ("Lymphadenectomy performed|Lymphadenectomy positive", ["no|no", "yes|no"], [_, 0]),
        ("Lymphadenectomy performed|Positive nodes", ["no|0", "yes|0"], [_, 0]),
        ("SLNB performed|CLND performed|pN", ["no|no|N0", "yes|no|N0", "no|yes|N0"], [_, 0, 0]),
        ("Non-sentinel nodes positive", ["no", "yes"], [_, 1]),
        ("SLN macrometastasis", ["no", "yes"], [_, 1]),
        ("SLN macrometastasis|SLN micrometastasis", ["no|no", "no|yes", "no|"], [0, 1, _]),
        ("SLN status|Lymph node metastasis at 5 years", ["neg|yes"], [0]),
        ("SLN status (0=negative, 1=micrometastasis)", ["0", "1"], [0, 1]),
        ("SLN status (negative/micrometastasis)", ["negative"], [0]),
        ("Positive nodes SLN + CLND", ["0", "3"], [0, 1]),
        ("SLN performed|pN with CLND", ["yes|N0"], [0]),
        ("SLNB complications|SLN status", ["no|negative"], [0]),
        ("SLN status|Additional positive nodes", ["positive|0", "negative|", "|0"], [1, 0, _]),
        ("pN", ["rpN1", "pN0"], [_, 0]),
    ],
)
def test_a_patient_is_negative_only_on_evidence_and_then_stays_so(headers, rows, wanted):
    grid = [f"ID|Breslow|{headers}", *(f"P{n}|1.5|{row}" for n, row in enumerate(rows))]
    assert values(imported(grid), "node_positive") == wanted


CELLS = {
    "SLNB performed": ["yes", "no", ""],
    "SLN status": ["positive", "negative", "not done", ""],
    "pN": ["pN0", "pN1a", "pNX", ""],
    "CLND performed": ["yes", "no", ""],
    "CLND result": ["positive", "negative", "not done", ""],
}


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.fixed_dictionaries({}, optional={k: st.sampled_from(v) for k, v in CELLS.items()}), st.data()
)
def test_any_mix_of_columns_keeps_to_its_evidence(cells, data):
    headers = data.draw(st.permutations(list(cells)))
    rows = [["ID", "Breslow", *headers], ["P1", "1.5", *map(cells.get, headers)]]
    (status,) = values(imported(rows), "node_positive")
    said = set(cells.values())
    if said & {"positive", "pN1a"}:
        contradicted = "pN0" in said
        assert status == (None if contradicted else 1)
    elif not said & {"negative", "pN0"}:
        assert status is None
    elif cells.get("SLN status") == "negative" and cells.get("SLNB performed") != "no":
        assert status == 0
