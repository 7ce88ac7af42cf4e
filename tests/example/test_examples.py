import numpy as np

from dermdesk.example.drawing import draw
from dermdesk.example.lesions import EXAMPLE_LESIONS
from dermdesk.example.registry import synthetic_registry
from dermdesk.imaging.photo import decode_photo
from dermdesk.registry.fields import FIELDS


def test_the_registry_is_seeded_whole_and_plausible():
    registry = synthetic_registry(5000)
    assert registry.frame.equals(synthetic_registry(5000).frame)
    assert registry.known_fields == tuple(FIELDS)
    for key, field in list(FIELDS.items())[1:]:
        known = registry.frame[key].dropna()
        assert (
            known.between(*field.plausible) if field.numeric else known.isin(field.categories)
        ).all()


def test_the_signal_can_be_switched_off():
    def correlation(signal):
        frame = synthetic_registry(5000, signal=signal).frame
        return frame["breslow_mm"].corr(frame["node_positive"])

    assert abs(correlation(0)) < 0.05 < 0.3 < correlation(1)


def test_example_files_are_marked_synthetic():
    for data in EXAMPLE_LESIONS[0].visits[0].files():
        assert decode_photo(data, "example.jpg").synthetic


def test_the_followed_lesion_grows():
    (growing,) = (lesion for lesion in EXAMPLE_LESIONS if len(lesion.visits) > 1)
    before, after = ((np.asarray(draw(v.look)[0])[..., 1] < 110).sum() for v in growing.visits)
    assert after > 1.15 * before
