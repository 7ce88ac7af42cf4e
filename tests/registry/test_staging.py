from decimal import ROUND_HALF_UP, Decimal
from math import nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dermdesk.registry.staging import t_category


@pytest.mark.parametrize(
    ("thickness", "plain", "ulcerated", "unknown"),
    [
        (0.01, "T1a", "T1b", "T1"),
        (0.74, "T1a", "T1b", "T1"),
        (0.75, "T1b", "T1b", "T1b"),
        (1.04, "T1b", "T1b", "T1b"),
        (1.05, "T2a", "T2b", "T2"),
        (2.04, "T2a", "T2b", "T2"),
        (2.05, "T3a", "T3b", "T3"),
        (4.04, "T3a", "T3b", "T3"),
        (4.05, "T4a", "T4b", "T4"),
        (nan, "TX", "TX", "TX"),
    ],
)
def test_the_boundaries(thickness, plain, ulcerated, unknown):
    found = [t_category(thickness, ulceration, nan, None) for ulceration in (0, 1, nan)]
    assert [each.name for each in found] == [plain, ulcerated, unknown]
    assert all("ASCO-SSO" in each.guideline for each in found)


@given(st.decimals("0.05", "6", places=2))
def test_only_the_rounded_thickness_counts(thickness):
    rounded = thickness.quantize(Decimal("0.1"), ROUND_HALF_UP)
    assert t_category(float(thickness), 0, 3, None) == t_category(float(rounded), 0, 3, None)


def test_in_situ_and_its_contradictions():
    assert t_category(nan, 0, nan, "in_situ").name == "Tis"
    assert t_category(0, 0, 1, None).name == "Tis"
    assert t_category(0, 0, 4, None).name == "TX"
    thick = t_category(2.5, 1, 1, "in_situ")
    assert thick.name == "T3b"
    assert thick.doubt
