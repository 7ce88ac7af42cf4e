import pytest
from hypothesis import given
from hypothesis import strategies as st

from dermdesk import body_map
from dermdesk.checklist.findings import SITES


@pytest.mark.parametrize("view", body_map.VIEWS)
def test_every_point_of_the_figure_has_a_site(view):
    assert all(body_map.region_at(view, x, y).site in SITES for x, y in body_map.outline())


def test_left_is_the_patients_own_left():
    assert body_map.region_at("front", 0.8, 0.42).name == "Left forearm"
    assert body_map.region_at("back", 0.8, 0.42).name == "Right posterior forearm"


def test_the_palm_is_only_on_the_front():
    assert [body_map.region_at(view, 0.89, 0.51).site for view in body_map.VIEWS] == ["palm", "arm"]


@given(st.sampled_from(body_map.outline()))
def test_the_figure_is_its_own_mirror_image(point):
    x, y = point
    assert any(abs(1 - x - a) + abs(y - b) < 1e-9 for a, b in body_map.outline())
