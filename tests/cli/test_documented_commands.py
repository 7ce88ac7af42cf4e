"""The commands that the README and the docs show work, page by page and in their order."""

import argparse
import re
import shlex
import shutil
from dataclasses import astuple
from pathlib import Path

import pytest

from dermdesk.cli.app import build_parser, main
from dermdesk.locations import MODELS
from dermdesk.registry.plan import Plan
from installer.bootstrap import ROOT
from main import WINDOW_OPTIONS
from tests.registries import QUICK
from training.cli import _parser as training_parser

SPELLINGS = {
    "python installer/bootstrap.py run": "dermdesk",
    "python main.py": "dermdesk",
    "python installer/bootstrap.py train": "dermdesk-train",
}
# The synthetic file that stands in for an input, by the argument's name.
STAND_INS = {
    "dermoscopic": "lesion.jpg",
    "clinical": "close-up.jpg",
    "list": "photos.csv",
    "file": "registry.csv",
    "registry": "registry.csv",
    "patient": "patient.csv",
    "patients": "patient.csv",
}


def commands_in(page):
    """Each line of a fenced or indented block that starts one of our two programs."""
    found, fenced = [], False
    for line in page.read_text(encoding="utf-8").replace("\\\n", " ").splitlines():
        fenced ^= line.lstrip().startswith("```")
        if fenced or line.startswith("    "):
            line = re.sub(r"^(\$ )?([A-Z_]+=\S+ )*", "", line.strip())
            for long, short in SPELLINGS.items():
                line = line.replace(long, short)
            if re.match(r"dermdesk(-train)?( |$)", line):
                found.append(shlex.split(line, comments=True))
    return found


PAGES = {
    page.name: commands
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    if (commands := commands_in(page))
}


@pytest.fixture
def brief_study(monkeypatch):
    monkeypatch.setattr(Plan.__init__, "__defaults__", astuple(QUICK))


@pytest.mark.usefixtures("examples", "loaded_once", "brief_study")
@pytest.mark.parametrize("page", PAGES)
def test_the_commands_of_a_page_run(page, monkeypatch, capfd):
    monkeypatch.setenv("DERMDESK_PASSPHRASE", "a passphrase for the docs")
    for program, *arguments in PAGES[page]:
        if program == "dermdesk-train":
            # A real run takes hours and the public data sets. The training tests run tiny ones.
            assert training_parser().parse_args(arguments).run
        elif arguments and arguments[0] not in WINDOW_OPTIONS:
            supply_inputs(vars(build_parser().parse_args(arguments)))
            assert main(arguments) == 0, (arguments, capfd.readouterr().err)


def supply_inputs(arguments):
    for name, path in arguments.items():
        if isinstance(path, Path) and not path.exists():
            if name in STAND_INS:
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(STAND_INS[name], path)
            elif name == "models":
                shutil.copytree(MODELS, path)


def test_the_reference_shows_every_command():
    def leaves(parser):
        groups = [a.choices for a in parser._actions if isinstance(a, argparse._SubParsersAction)]
        return (
            [n for child in groups[0].values() for n in leaves(child)] if groups else [parser.prog]
        )

    shown = [" ".join(command) for command in PAGES["commands.md"]]
    assert [n for n in leaves(build_parser()) if not any(s.startswith(n) for s in shown)] == []
