import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from installer import bootstrap

PROJECT = bootstrap.ROOT


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """A checkout on a machine with no GPU, where every command is recorded and succeeds."""
    for name in "constraints.txt", "pyproject.toml", ".python-version":
        (tmp_path / name).write_bytes((PROJECT / name).read_bytes())
    ran = []

    def succeeds(*command):
        ran.append(" ".join(map(str, command)))
        for name in ("python", "pip") if "venv" in command else ():
            path = bootstrap.program(command[-1], name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        return True

    monkeypatch.setattr(bootstrap, "ROOT", tmp_path)
    monkeypatch.setattr(bootstrap, "succeeds", succeeds)
    return ran


def test_a_second_start_installs_nothing(commands, tmp_path):
    bootstrap.install(tmp_path / ".venv", {"train", "test"})
    assert len(commands) == 2
    bootstrap.install(tmp_path / ".venv", set())
    bootstrap.install(tmp_path / ".venv", {"train"})
    assert len(commands) == 2


def test_new_pins_are_installed_with_the_earlier_extras(commands, tmp_path):
    bootstrap.install(tmp_path / ".venv", {"train"})
    (tmp_path / "constraints.txt").write_text("numpy==9\n")
    bootstrap.install(tmp_path / ".venv", set())
    assert len(commands) == 3
    assert commands[-1].endswith("[train]")


def test_another_python_makes_the_environment_again(commands, tmp_path, monkeypatch):
    bootstrap.install(tmp_path / ".venv", {"train"})
    (tmp_path / ".python-version").write_text("3.99\n")
    monkeypatch.setattr(bootstrap.shutil, "which", lambda tool: None)
    with pytest.raises(SystemExit, match=r"needs Python 3\.99"):
        bootstrap.install(tmp_path / ".venv", set())
    monkeypatch.setattr(bootstrap.shutil, "which", lambda tool: tool == "python3.99")
    bootstrap.install(tmp_path / ".venv", set())
    assert commands[-2].startswith("python3.99 -m venv --clear")
    assert commands[-1].endswith("[train]")


def test_a_failed_installation_is_tried_again(commands, tmp_path, monkeypatch):
    works = bootstrap.succeeds
    monkeypatch.setattr(bootstrap, "succeeds", lambda *c: works(*c) and "install" not in c)
    for _ in range(2):
        with pytest.raises(SystemExit, match="installation failed"):
            bootstrap.install(tmp_path / ".venv", set())


@pytest.mark.parametrize(("driver", "ending"), [(None, "[train]"), (580, "[cuda,train]")])
def test_cuda_comes_with_an_nvidia_driver(commands, monkeypatch, driver, ending):
    monkeypatch.setattr(bootstrap, "nvidia_driver", lambda: driver)
    monkeypatch.setattr(bootstrap, "WINDOWS", True)
    monkeypatch.setattr(bootstrap.subprocess, "run", lambda c: type("Done", (), {"returncode": 3}))
    assert bootstrap.main(["train", "--help"]) == 3
    assert commands[-1].endswith(ending)
    assert any(re.search(r"torch==[\d.]+\+cu132", line) for line in commands) == bool(driver)


@pytest.mark.parametrize("user", [0, 1000])
def test_qt_libraries_are_installed_or_their_line_is_printed(commands, monkeypatch, capsys, user):
    monkeypatch.setattr(bootstrap, "loads", lambda library: "cursor" not in library)
    monkeypatch.setattr(bootstrap.shutil, "which", lambda tool: tool == "apt-get")
    monkeypatch.setattr(bootstrap.os, "geteuid", lambda: user, raising=False)
    bootstrap.ensure_qt_libraries()
    line = "apt-get install -y libxcb-cursor0"
    assert (line in commands, line in capsys.readouterr().err) == (user == 0, user != 0)


def test_every_dependency_is_pinned():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    groups = project["dependencies"], *project["optional-dependencies"].values()
    wanted = {canonicalize_name(Requirement(line).name) for group in groups for line in group}
    lines = (PROJECT / "constraints.txt").read_text().splitlines()
    assert wanted <= {line.partition("==")[0] for line in lines}
