import io
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from PIL import Image

from dermdesk.example.drawing import Look, draw
from dermdesk.imaging.align import align
from dermdesk.imaging.measure import lesion_size
from dermdesk.inference.assessment import PARTLY_UNREAD
from dermdesk.inference.prediction import Analysis, Evidence
from dermdesk.workspace.follow_up import NOT_ALIGNED, compare_visits
from dermdesk.workspace.incoming import receive_bytes
from tests.predictions import prediction
from tests.workspaces import DAY, add_case

FIRST = Look(seed=5, radius=150)


@cache
def picture(look):
    return draw(look)[0]


def disc(radius, size):
    y, x = np.indices(size[::-1])
    return (np.hypot(x - size[0] / 2, y - size[1] / 2) < radius).astype(np.float32)


@pytest.fixture
def visit(workspace):
    """Files a picture, whose lesion is outlined as a disc."""
    _, lesion, _ = add_case(workspace)

    def add(image, radius=150, **found):
        image.save(file := io.BytesIO(), "JPEG", quality=92)
        result = Analysis(
            replace(prediction(), **found), Evidence({}, disc(radius, image.size), None)
        )
        return workspace.visits.add(
            lesion.id, DAY, receive_bytes(file.getvalue(), "a.jpg"), None, result
        )

    return add


def closer(image, zoom):
    x, y = (side * (1 - 1 / zoom) / 2 for side in image.size)
    return image.resize(image.size, box=(x, y, image.width - x, image.height - y))


@pytest.mark.parametrize(("turn", "zoom"), [(0, 1.3), (25, 1.15), (180, 1.0)])
def test_alignment_finds_the_turn_and_the_zoom(turn, zoom):
    later = closer(picture(FIRST).rotate(turn, Image.Resampling.BICUBIC), zoom)
    found = complex(*align(picture(FIRST), later).matrix[0, :2])
    assert found == pytest.approx(zoom * np.exp(1j * np.radians(turn)), abs=0.01)


def test_a_closer_darker_photo_is_no_change(workspace, visit):
    later = closer(picture(FIRST), 1.25).point(lambda value: 0.85 * value)
    changes = compare_visits(workspace, visit(picture(FIRST)), visit(later, 150 * 1.25)).changes
    assert {"Area", "Outline", "Colour, against the skin"} <= {c.label for c in changes}
    assert not any(change.notable or " mm" in change.after for change in changes)


def test_growth_is_measured_against_the_skin(workspace, visit):
    later = visit(picture(replace(FIRST, radius=180)), 180)
    changes = compare_visits(workspace, visit(picture(FIRST)), later).changes
    (area,) = [change for change in changes if change.label == "Area"]
    assert area.notable and int(area.difference[:-1]) == pytest.approx(44, abs=4)


def test_an_outline_that_the_model_saw_only_in_part_is_not_compared(workspace, visit):
    later = visit(picture(FIRST), partly_unread=True)
    result = compare_visits(workspace, visit(picture(FIRST)), later)
    assert PARTLY_UNREAD in later.assessment.warnings
    assert not {"Area", "Outline"} & {change.label for change in result.changes}


def test_another_lesion_gives_no_figure(workspace, visit):
    other = visit(picture(replace(FIRST, seed=6)))
    result = compare_visits(workspace, visit(picture(FIRST)), other)
    assert (result.overlay, result.changes, result.notes) == (None, (), (NOT_ALIGNED,))


def test_a_disc_measures_its_diameter():
    size = lesion_size(disc(100, (400, 300)), (4000, 3000), 0.004)
    assert (size.length_mm, size.width_mm) == pytest.approx((8, 8), abs=0.1)
    assert size.area_mm2 == pytest.approx(16 * np.pi, rel=0.02)
    assert lesion_size(disc(160, (400, 300)), (4000, 3000), 0.004).describe().startswith("at least")
