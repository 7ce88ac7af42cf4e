import shutil

import pytest

from dermdesk.cli.app import main
from dermdesk.inference.analyzer import Analyzer
from dermdesk.workspace.installed_models import InstalledModels
from installer.smoke_test import write_examples


@pytest.fixture(scope="session")
def drawn_examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    write_examples(folder)
    return folder


@pytest.fixture
def examples(drawn_examples, tmp_path, monkeypatch):
    """The working folder, with a drawn lesion, a photo list and a synthetic registry in it."""
    shutil.copytree(drawn_examples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def dermdesk(capfd):
    """Runs a command line, and gives its exit status, standard output and standard error."""
    return lambda line: (main(line.split()), *capfd.readouterr())


@pytest.fixture
def loaded_once(shipped_model, monkeypatch):
    """Commands share one copy of the shipped model, which saves loading it for each."""
    monkeypatch.setattr(InstalledModels, "active", lambda _: None)
    load = Analyzer.__init__

    def share(analyzer, models):
        return load(analyzer, models) if models else vars(analyzer).update(vars(shipped_model))

    monkeypatch.setattr(Analyzer, "__init__", share)
