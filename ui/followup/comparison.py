"""Two visits made ready to show. All of this runs off the window's thread."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QImage

from dermdesk.imaging.overlay import outline_layer
from dermdesk.progress import Progress
from dermdesk.workspace.follow_up import FollowUp, compare_visits
from dermdesk.workspace.records import Visit
from dermdesk.workspace.workspace import Workspace
from ui.photos.loaded import LoadedPhoto, load
from ui.widgets.pictures import to_qimage


@dataclass(frozen=True)
class Comparison:
    """The pictures all lie in the later photo's frame."""

    result: FollowUp
    aligned: QImage | None
    earlier_outline: QImage | None
    later_outline: QImage | None


def compare(
    workspace: Workspace,
    earlier: Visit,
    later: Visit,
    progress: Progress,
    publish: Callable[[list[LoadedPhoto]], None],
) -> Comparison:
    """The two photos are published first, since aligning them takes longer."""
    stored = (photo for visit in (earlier, later) if (photo := visit.dermoscopic))
    photos = [load(photo.name, workspace.photos.original(photo)) for photo in stored]
    publish(photos)
    progress.report(0.5)
    result = compare_visits(workspace, earlier, later)
    size = photos[1].photo.image.size
    outlines = (
        None if mask is None else to_qimage(outline_layer(mask, size))
        for mask in (result.earlier_mask, result.later_mask)
    )
    return Comparison(result, to_qimage(result.overlay) if result.overlay else None, *outlines)
