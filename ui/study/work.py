"""The study page's tasks. They run off the window's thread, and load their libraries there."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dermdesk.outputs import write_output
from dermdesk.progress import Progress

if TYPE_CHECKING:
    from dermdesk.registry.plan import Plan
    from dermdesk.registry.registry import Registry
    from dermdesk.registry.study.saved import SavedStudy
    from dermdesk.reports.document import Pdf
    from dermdesk.reports.study.contents import Contents


@dataclass(frozen=True)
class Finished:
    contents: Contents
    fitted: SavedStudy | None = None


def study(
    registry: Registry, plan: Plan, progress: Progress, publish: Callable[[Contents], None]
) -> Finished:
    from dermdesk.registry.study.run import run_study
    from dermdesk.reports.study.contents import study_contents

    found = run_study(registry, plan, progress, lambda part: publish(study_contents(part)))
    return Finished(study_contents(found), found.fitted)


def validation(path: Path, registry: Registry, plan: Plan) -> Finished:
    from dermdesk.registry.study.external import validate
    from dermdesk.registry.study.saved import read_saved_study
    from dermdesk.reports.study.contents import validation_contents

    return Finished(validation_contents(validate(read_saved_study(path), registry, plan)))


def pdf(contents: Contents) -> Pdf:
    from dermdesk.reports.study.pdf import study_pdf

    return study_pdf(contents)


def save_workbook(contents: Contents, path: Path) -> None:
    from dermdesk.reports.study.workbook import study_workbook

    write_output(path, study_workbook(contents))
