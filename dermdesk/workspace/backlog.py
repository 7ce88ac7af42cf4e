"""Analyse the visits that came in without an analysis."""

from typing import TYPE_CHECKING

from dermdesk.ahead import ahead
from dermdesk.imaging.preprocess import ANALYSIS_SIDE
from dermdesk.progress import Progress
from dermdesk.workspace.disk import skipping_bad_records
from dermdesk.workspace.workspace import Workspace

if TYPE_CHECKING:
    from dermdesk.inference.analyzer import Analyzer


def analyse_waiting(workspace: Workspace, analyzer: Analyzer, progress: Progress) -> int:
    """Returns how many were analysed. What cannot be read stays on the worklist."""

    def analyse(lesion_id: int) -> int:
        visits = workspace.lesions.history(lesion_id).visits
        waiting = [visit for visit in visits if visit.dermoscopic and not visit.analyses]
        for visit in waiting:
            stored = filter(None, (visit.dermoscopic, visit.clinical))
            photos = [workspace.photos.open(photo, ANALYSIS_SIDE) for photo in stored]
            workspace.visits.add_analysis(visit, analyzer.analyze(*photos))
        return len(waiting)

    lesions = [entry.lesion_id for entry in workspace.worklists.entries("unanalysed")]
    analysed = 0
    for _, result in ahead(analyse, lesions[::-1], progress, "Analysing lesion"):
        with skipping_bad_records():
            analysed += result.result()
    return analysed
