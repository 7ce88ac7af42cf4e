"""What has changed in a lesion between two visits."""

import datetime as dt
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from dermdesk.errors import InputError
from dermdesk.imaging.align import Alignment, Map, Region, align
from dermdesk.imaging.measure import (
    LesionSize,
    colour_against_skin,
    cut_off,
    lesion_region,
    lesion_size,
    visible,
)
from dermdesk.inference.assessment import Assessment, percent
from dermdesk.workspace.records import Visit
from dermdesk.workspace.workspace import Workspace

NOT_ALIGNED = (
    "The two photos could not be aligned, so no change is measured. Compare them side by side, "
    "and check that they show the same lesion."
)
CAUTION = (
    "Pressure, light and the model's outline all move these figures. An unchanged lesion can still "
    "be a melanoma."
)
# Two photos of an unchanged lesion often differ by this much.
AREA_NOISE = 0.2
OUTLINE_NOISE = 0.25
COLOUR_NOISE = 8.0
_WITHIN_NOISE = "within the spread of repeat photos"
_SIDE = 1000


@dataclass(frozen=True)
class Change:
    """One line of the comparison, ready to show."""

    label: str
    before: str
    after: str
    difference: str
    notable: bool


@dataclass(frozen=True, eq=False)
class FollowUp:
    # The earlier photo in the later one's frame, transparent where it shows nothing. When the
    # photos could not be aligned it is None, and there is neither a mask nor a change.
    overlay: Image.Image | None
    # Both cover the later photo.
    earlier_mask: Map | None = None
    later_mask: Map | None = None
    changes: tuple[Change, ...] = ()
    # Why a figure is missing, or how far to trust it.
    notes: tuple[str, ...] = ()
    # Why the changes may be the wrong way round.
    doubt: str = ""


def size_at(workspace: Workspace, visit: Visit) -> LesionSize | None:
    """None until the photo has a scale and the model has outlined the lesion."""
    return _size(visit, _mask(workspace, visit))


def compare_visits(workspace: Workspace, earlier: Visit, later: Visit) -> FollowUp:
    if not (earlier.dermoscopic and later.dermoscopic):
        raise InputError("Both visits need a dermoscopic photo.")
    first, second = (
        workspace.photos.open(photo, _SIDE).image
        for photo in (earlier.dermoscopic, later.dermoscopic)
    )
    masks = _mask(workspace, earlier), _mask(workspace, later)
    alignment = align(first, second, *masks)
    if alignment is None:
        return FollowUp(None, notes=(NOT_ALIGNED,))

    overlay, moved = alignment.picture(first), None
    found: list[Change | str] = []
    if masks[0] is None or masks[1] is None:
        found.append(
            "Outline and colour are compared only when the model has outlined both photos."
        )
    else:
        moved = alignment.map(masks[0], masks[1].shape)
        sizes = _size(earlier, masks[0]), _size(later, masks[1])
        whole = not any(visit.result.prediction.partly_unread for visit in (earlier, later))
        pictures = first, overlay, second
        found += _picture_changes(alignment, pictures, masks[0], masks[1], sizes, whole)
    if (before := earlier.assessment) and (after := later.assessment):
        found += _checklist_changes(before, after)
    return FollowUp(
        overlay,
        moved,
        masks[1],
        tuple(item for item in found if isinstance(item, Change)),
        (*(item for item in found if isinstance(item, str)), CAUTION),
        _doubt_of_order(earlier.dermoscopic.taken, later.dermoscopic.taken),
    )


def _doubt_of_order(earlier: dt.date | None, later: dt.date | None) -> str:
    if not (earlier and later and earlier > later):
        return ""
    return (
        f"By the camera's clock, the earlier visit's photo is from {earlier} and the later one's "
        f"from {later}. If so, every change is reversed: correct the visits' dates."
    )


def _mask(workspace: Workspace, visit: Visit) -> Map | None:
    evidence = visit.analysis and workspace.visits.evidence(visit.analysis)
    mask = evidence.lesion_mask if evidence else None
    return mask if mask is not None and mask.max() >= 0.5 else None


def _size(visit: Visit, mask: Map | None) -> LesionSize | None:
    photo = visit.dermoscopic
    if mask is None or photo is None or photo.mm_per_pixel is None:
        return None
    size = lesion_size(mask, photo.size, photo.mm_per_pixel)
    return replace(size, cut_off=True) if size and visit.result.prediction.partly_unread else size


def _picture_changes(
    alignment: Alignment,
    pictures: tuple[Image.Image, Image.Image, Image.Image],
    earlier_mask: Map,
    later_mask: Map,
    sizes: tuple[LesionSize | None, LesionSize | None],
    read_whole: bool,
) -> list[Change | str]:
    first, overlay, second = pictures
    own, after = lesion_region(earlier_mask, first.size), lesion_region(later_mask, second.size)
    before = alignment.map(own.astype(np.float32), after.shape) >= 0.5
    seen_before = alignment.map(visible(first, own.shape).astype(np.float32), after.shape) > 0.99
    field = seen_before & visible(second, after.shape)

    found: list[Change | str] = []
    if not (read_whole and before.any() and after.any()) or cut_off(before | after, field):
        found.append("The lesion is not wholly in both views, so its outline is not compared.")
    else:
        found += _outline_changes(before, after, alignment.anchored, *sizes)
    if colours := colour_against_skin(overlay, second, (before, after), field):
        found.append(_colour_change(*colours))
    else:
        found.append("Too little skin shows around the lesion to compare its colour.")
    return found


def _outline_changes(
    before: Region, after: Region, anchored: bool, was: LesionSize | None, now: LesionSize | None
) -> list[Change | str]:
    found: list[Change | str] = []
    growth = float(after.sum() / before.sum() - 1) if anchored else None
    areas = "", ""
    if was and now:
        by_scale = now.area_mm2 / was.area_mm2 - 1
        if growth is not None and abs((1 + by_scale) / (1 + growth) - 1) > AREA_NOISE:
            found.append(
                "The two photos' scales disagree with the skin around the lesion, so no "
                "millimetres are shown. Set the scales again."
            )
        else:
            growth = by_scale if growth is None else growth
            areas = f"{was.area_mm2:.1f} mm²", f"{now.area_mm2:.1f} mm²"
            longer = f"{now.length_mm - was.length_mm:+.1f} mm"
            notable = abs(now.length_mm / was.length_mm - 1) > AREA_NOISE / 2
            found.append(Change("Size", was.describe(), now.describe(), longer, notable))
    if growth is None:
        found.append(
            "Too little of the surrounding skin matched to tell growth from a closer camera. "
            "Set a scale for both photos to compare their size."
        )
    else:
        found.append(_measured("Area", f"{growth:+.0%}", abs(growth) > AREA_NOISE, *areas))
    apart = float((before ^ after).sum() / (before | after).sum())
    label = "Outline" if anchored else "Shape, apart from size"
    return [*found, _measured(label, f"{1 - apart:.0%} overlap", apart > OUTLINE_NOISE)]


def _colour_change(before: Map, after: Map) -> Change:
    lightness, redness, yellowness = shift = after - before
    distance = float(np.linalg.norm(shift))
    directions = {
        "darker": -lightness,
        "lighter": lightness,
        "redder": redness,
        "less red": -redness,
        "bluer or greyer": -yellowness,
        "yellower or browner": yellowness,
    }
    text, notable = f"ΔE {distance:.0f}", distance > COLOUR_NOISE
    if notable:
        text = f"{max(directions, key=directions.__getitem__)} ({text})"
    return _measured("Colour, against the skin", text, notable)


def _measured(label: str, figure: str, notable: bool, before: str = "", after: str = "") -> Change:
    return Change(
        label, before, after, figure if notable else f"{figure}, {_WITHIN_NOISE}", notable
    )


def _checklist_changes(before: Assessment, after: Assessment) -> list[Change | str]:
    found: list[Change | str] = []
    for was, now in zip(before.lines, after.lines, strict=True):
        if None not in (was.present, now.present) and was.present != now.present:
            states = [
                f"{'present' if line.present else 'absent'} ({line.source})" for line in (was, now)
            ]
            verdict = "new" if now.present else "gone"
            found.append(Change(was.criterion.name, states[0], states[1], verdict, True))
    if before.classic_score is not None and after.classic_score is not None:
        points = after.classic_score - before.classic_score
        scores = str(before.classic_score), str(after.classic_score)
        found.append(
            Change("Classic score", *scores, f"{points:+}" if points else "the same", points != 0)
        )
    if before.prediction.model.sha256 != after.prediction.model.sha256:
        return [
            *found,
            "Different models analysed the two visits, which alone can change the outline and the "
            "criteria. Their estimates are not compared.",
        ]
    if before.weighted_score is not None and after.weighted_score is not None:
        step = after.weighted_score - before.weighted_score
        scores = f"{before.weighted_score:.1f}", f"{after.weighted_score:.1f}"
        found.append(Change("Weighted score", *scores, f"{step:+.1f}", abs(step) >= 1))
    then, since = (a.prediction.melanoma_probability for a in (before, after))
    if then is not None and since is not None:
        step = round(100 * (since - then))
        estimates = percent(then), percent(since)
        moved = f"{step:+} point{'s' * (abs(step) > 1)}" if step else "the same"
        found.append(Change("Melanoma estimate", *estimates, moved, abs(step) >= 10))
    return found
