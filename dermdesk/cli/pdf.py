"""Save a report from the command line."""

from pathlib import Path
from typing import TYPE_CHECKING

from dermdesk.cli.console import notify
from dermdesk.outputs import write_output

if TYPE_CHECKING:
    from dermdesk.reports.document import Pdf


def save_pdf(pdf: Pdf, path: Path) -> None:
    if pdf.warning:
        notify(pdf.warning)
    write_output(path, pdf.data)
