"""A study as a PDF. It names no patient."""

from collections.abc import Iterator
from itertools import groupby

from reportlab.lib.units import mm
from reportlab.platypus import CondPageBreak, Flowable

from dermdesk.reports import blocks
from dermdesk.reports.chart import Chart
from dermdesk.reports.chart_pdf import chart_figure, chart_rows
from dermdesk.reports.document import Pdf, render
from dermdesk.reports.study.contents import Contents
from dermdesk.reports.study.section import TEXT, Passage, Section, Table
from dermdesk.reports.text import CAPTION, HEADING, STRONG, SUBHEADING, TITLE, Text
from dermdesk.reports.wording import SYNTHETIC

_ROOMY_CHARACTERS = 115


def study_pdf(contents: Contents) -> Pdf:
    story = [
        Text(contents.title, TITLE),
        blocks.notice(Text(contents.headline, STRONG), strong=True),
    ]
    for section in contents.sections:
        story += [CondPageBreak(60 * mm), Text(section.title, HEADING), *_section(section)]
    return render(contents.title, story, contents.registry, [SYNTHETIC] * contents.synthetic)


def _section(section: Section) -> Iterator[Flowable]:
    for _, run in groupby(section.blocks, type):
        alike = list(run)
        charts = [block for block in alike if isinstance(block, Chart)]
        if len(charts) == 1:
            rows = 0 if charts[0].y.grid else len(charts[0].y.ticks)
            yield chart_figure(charts[0], height=(14 + 6 * rows if rows else 100) * mm)
        else:
            yield from chart_rows(charts)
        for block in alike:
            if isinstance(block, Passage):
                yield from (Text(block.title, SUBHEADING), *map(Text, block.paragraphs))
            elif isinstance(block, Table):
                yield from (Text(block.title, SUBHEADING), Text(block.note, CAPTION), _table(block))


def _table(table: Table) -> Flowable:
    rows, styles = table.written(), list(table.columns.values())
    # A heading may wrap between words, and so may a long label.
    needs = [
        3 + min(30, max(*map(len, heading.split()), *map(len, cells)))
        for heading, *cells in zip(table.columns, *rows, strict=True)
    ]
    right = [column for column, style in enumerate(styles) if style != TEXT]
    crowded = sum(needs) > _ROOMY_CHARACTERS
    width = blocks.WIDTH * min(1, max(0.6, sum(needs) / 80))
    return blocks.table(
        list(table.columns), rows, needs, right, width, size=6.8 if crowded else 7.8
    )
