"""`dermdesk batch`: many lesions, to a table."""

import argparse
import codecs
import os
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dermdesk.checklist.criteria import CRITERION_KEYS
from dermdesk.cli.console import add_models_option, console_progress, load_analyzer, notify
from dermdesk.errors import InputError
from dermdesk.inference.diagnoses import DIAGNOSES
from dermdesk.outputs import check_output, writing
from dermdesk.tables.safe_csv import csv_lines

if TYPE_CHECKING:
    from dermdesk.imaging.photo_list import ListedPhotos
    from dermdesk.inference.analyzer import Analyzer

# The keys of a lesion's JSON, joined with dots. Every table has them all, whatever the model.
COLUMNS = (
    "status",
    "warnings",
    *(
        f"criteria.{k}.{part}"
        for k in CRITERION_KEYS
        for part in ("probability", "present", "source")
    ),
    "classic_score",
    "weighted_score",
    "checklist_probability",
    "melanoma_probability",
    "malignant_probability",
    *(f"diagnoses.{key}" for key in DIAGNOSES),
    "suspicious",
    "reasons",
    *(f"model.{key}" for key in ("name", "version", "sha256", "trial")),
    "device",
)

# Lesions are decoded while others are in the network.
_WORKERS = max(3, min(4, (os.cpu_count() or 1) // 2))


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "batch",
        help="analyse a folder or a table of lesions",
        description="One row of results for each lesion, in order, saved as it finishes.",
    )
    parser.add_argument(
        "list",
        type=Path,
        metavar="LIST",
        help="a folder of dermoscopic photos, or a table with the columns dermoscopic and, "
        "optionally, clinical, whose paths are relative to the table",
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="RESULTS.csv", help="the table to write"
    )
    add_models_option(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from dermdesk.ahead import ahead
    from dermdesk.imaging.photo_list import read_photo_list

    listed = read_photo_list(args.list)
    photos = (path for row in listed.rows for path in (row.dermoscopic, row.clinical))
    check_output(args.out, args.list, *photos)
    analyse = partial(_result, load_analyzer(args))
    header = [f"input.{name}" if name in COLUMNS else name for name in listed.columns]
    texts = (text for row in listed.rows for pair in row.cells.items() for text in pair)
    # Excel needs the byte-order mark to read anything beyond ASCII.
    mark = b"" if all(map(str.isascii, texts)) else codecs.BOM_UTF8

    counts: Counter[str] = Counter()
    with (
        writing(args.out),
        args.out.open("wb") as table,
        closing(ahead(analyse, listed.rows, console_progress(), "Lesion", _WORKERS)) as results,
    ):
        table.write(mark + csv_lines([[*header, *COLUMNS]]))
        table.flush()
        try:
            for row, pending in results:
                result = pending.result()
                cells = [*row.cells.values(), *(_cell(result, column) for column in COLUMNS)]
                table.write(csv_lines([cells]))
                table.flush()
                counts[result["status"]] += 1
        finally:
            tally = ", ".join(f"{count} {status}" for status, count in counts.items())
            if counts:
                notify(f"{args.out} has {counts.total()} of {len(listed.rows)} rows: {tally}.")


def _result(analyzer: Analyzer, row: ListedPhotos) -> dict[str, Any]:
    from dermdesk.imaging.photo import read_photo
    from dermdesk.imaging.preprocess import ANALYSIS_SIDE
    from dermdesk.inference.assessment import assess
    from dermdesk.inference.prediction import Prediction

    try:
        if row.dermoscopic is None:
            raise InputError(f"Row {row.row} names no dermoscopic photo.")
        dermoscopic = read_photo(row.dermoscopic, ANALYSIS_SIDE)
        clinical = read_photo(row.clinical, ANALYSIS_SIDE) if row.clinical else None
    except InputError as error:
        unread = Prediction(analyzer.model, analyzer.device, unsuitable=str(error))
        return assess(unread).to_json() | {"status": "unreadable"}
    return assess(analyzer.analyze(dermoscopic, clinical).prediction).to_json()


def _cell(result: dict[str, Any], column: str) -> object:
    value: Any = result
    for key in column.split("."):
        value = None if value is None else value.get(key)
    if isinstance(value, bool):
        return str(value).lower()
    return " ".join(value) if isinstance(value, list) else value
