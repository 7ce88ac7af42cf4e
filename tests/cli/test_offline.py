"""A whole run, from start to PDF, opens no network connection and leaves no telemetry file."""

import os
import shutil
import subprocess
import sys

import pytest

from installer.bootstrap import ROOT

RUN = [
    *("analyze", "lesion.jpg", "--clinical", "close-up.jpg", "--pdf", "lesion.pdf"),
    *("--registry", "registry.csv", "--patient", "patient.csv"),
]
WATCHED = f"""
import os, runpy, sys

def watch(event, arguments):
    if event in ("socket.__new__", "socket.getaddrinfo", "socket.gethostbyname"):
        print("network:", event, file=sys.stderr, flush=True)
        os._exit(9)

sys.addaudithook(watch)
sys.path.insert(0, {str(ROOT)!r})
runpy.run_module("main", run_name="__main__")
"""


@pytest.fixture
def new_user(tmp_path_factory):
    """An empty home, and the environment of someone who has switched nothing off."""
    home = tmp_path_factory.mktemp("home")
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    places = "HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP"
    return home, kept | dict.fromkeys(places, str(home))


def test_a_whole_run_opens_no_socket_and_leaves_only_its_report(examples, new_user):
    home, environment = new_user
    before = set(examples.iterdir())
    subprocess.run([sys.executable, "-c", WATCHED, *RUN], env=environment, check=True)
    assert set(examples.iterdir()) - before == {examples / "lesion.pdf"}
    # NVIDIA's driver keeps its compiled kernels in .nv.
    assert [path for path in home.iterdir() if path.name != ".nv"] == []


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_no_compiled_library_opens_a_network_socket_either(examples, new_user):
    trace = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=%network", "--output=calls"]
    subprocess.run([*trace, sys.executable, ROOT / "main.py", *RUN], env=new_user[1], check=True)
    calls = (examples / "calls").read_text()
    assert "exited with 0" in calls
    assert "AF_INET" not in calls
