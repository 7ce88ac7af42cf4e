"""Set DermDesk up in .venv and start it. Needs nothing but the Python in .python-version.

python installer/bootstrap.py run [ARGS]    runs `dermdesk ARGS`
python installer/bootstrap.py test [ARGS]   adds the training and test tools, runs `pytest ARGS`
python installer/bootstrap.py train [ARGS]  adds a torch for the GPU, runs `dermdesk-train ARGS`
"""

from __future__ import annotations

import ctypes
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WINDOWS = os.name == "nt"

# Each mode's extras, and the program that it runs.
MODES = {
    "run": ((), "dermdesk"),
    "test": (("train", "test"), "pytest"),
    "train": (("train",), "dermdesk-train"),
}

# The usual Windows wheels of torch have no CUDA. PyTorch publishes those that do.
CUDA_TORCH_INDEX = "https://download.pytorch.org/whl/cu132"
CUDA_13_DRIVER = 580

# What Qt's wheels load from the system: library, Debian or Ubuntu package, Arch package.
QT_LIBRARIES = (
    ("libEGL.so.1", "libegl1", "libglvnd"),
    ("libGL.so.1", "libgl1", "libglvnd"),
    ("libX11-xcb.so.1", "libx11-xcb1", "libx11"),
    ("libdbus-1.so.3", "libdbus-1-3", "dbus"),
    ("libfontconfig.so.1", "libfontconfig1", "fontconfig"),
    ("libglib-2.0.so.0", "libglib2.0-0", "glib2"),
    ("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor"),
    ("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm"),
    ("libxcb-image.so.0", "libxcb-image0", "xcb-util-image"),
    ("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms"),
    ("libxcb-randr.so.0", "libxcb-randr0", "libxcb"),
    ("libxcb-render-util.so.0", "libxcb-render-util0", "xcb-util-renderutil"),
    ("libxcb-shape.so.0", "libxcb-shape0", "libxcb"),
    ("libxcb-sync.so.1", "libxcb-sync1", "libxcb"),
    ("libxcb-xfixes.so.0", "libxcb-xfixes0", "libxcb"),
    ("libxcb-xkb.so.1", "libxcb-xkb1", "libxcb"),
    ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11"),
)


def say(message: str) -> None:
    """Standard output belongs to the program that is started."""
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, stdout=sys.stderr, stdin=subprocess.DEVNULL).returncode == 0


def program(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if WINDOWS else environment / "bin" / name


def nvidia_driver() -> int | None:
    """The driver's major version, or None where there is none that works."""
    if not shutil.which("nvidia-smi"):
        return None
    query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True)
    version = re.search(r"(\d{3,})\.\d+", answer.stdout)
    return int(version[1]) if version and answer.returncode == 0 else None


def interpreter(wanted: str) -> list[str]:
    """That very version: ONNX Runtime and SQLCipher have no build for a newer one."""
    if "{}.{}".format(*sys.version_info) == wanted:
        return [sys.executable]
    for command in [f"python{wanted}"], ["py", f"-{wanted}"]:
        if shutil.which(command[0]) and succeeds(*command, "-V"):
            return command
    sys.exit(f"DermDesk needs Python {wanted}. Install it beside this one, and try again.")


def install(environment: Path, extras: set[str]) -> None:
    """Install the project with these extras, unless this very set-up has been done before."""
    constraints = ROOT / "constraints.txt"
    recipe = constraints.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    place = {"root": str(ROOT), "python": (ROOT / ".python-version").read_text().strip()}
    digest = hashlib.sha256(recipe).hexdigest()
    record, python = environment / "dermdesk-install.json", program(environment, "python")
    done = json.loads(record.read_text()) if record.exists() and python.exists() else {}
    # An environment does not survive a move of its folder, or to another Python.
    moved = bool(done) and any(done.get(key) != value for key, value in place.items())
    if done and not moved and done["digest"] == digest and extras <= set(done["extras"]):
        return

    say("Setting DermDesk up. This needs the network once, and takes a few minutes.")
    usable = not moved and python.exists() and program(environment, "pip").exists()
    if not (
        usable or succeeds(*interpreter(place["python"]), "-m", "venv", "--clear", environment)
    ):
        sys.exit("No environment could be made. On Debian or Ubuntu, install python3-venv.")
    extras = extras | set(done.get("extras", ()))
    steps = [["-e", f"{ROOT}[{','.join(sorted(extras))}]" if extras else str(ROOT)]]
    if WINDOWS and {"cuda", "train"} <= extras:
        pins = re.findall(r"^torch(?:vision)?==[\d.]+", constraints.read_text(), re.MULTILINE)
        builds = [f"{pin}+{CUDA_TORCH_INDEX.rpartition('/')[2]}" for pin in pins]
        steps.insert(0, ["--no-deps", "--index-url", CUDA_TORCH_INDEX, *builds])
    for step in steps:
        pip = python, "-m", "pip", "install", "--disable-pip-version-check", "-c", constraints
        if not succeeds(*pip, *step):
            sys.exit("The installation failed: see above. Run the same command to continue it.")
    record.write_text(json.dumps({**place, "digest": digest, "extras": sorted(extras)}))


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def package_commands(missing: list[tuple[str, str, str]]) -> list[list[str]]:
    """What installs these libraries with this system's package manager, if it is a known one."""
    libraries, debian, arch = (sorted(set(names)) for names in zip(*missing, strict=True))
    provided = [f"{library}()(64bit)" for library in libraries]
    known = {
        "apt-get": [["update"], ["install", "-y", *debian]],
        "dnf": [["install", "-y", *provided]],
        "zypper": [["install", "-y", *provided]],
        "pacman": [["-S", "--needed", "--noconfirm", *arch]],
    }
    tool = next(filter(shutil.which, known), None)
    return [[tool, *arguments] for arguments in known[tool]] if tool else []


def ensure_qt_libraries() -> None:
    missing = [entry for entry in QT_LIBRARIES if not loads(entry[0])]
    if not missing:
        return
    commands = package_commands(missing)
    if not commands:
        say(f"The window needs these libraries: {' '.join(entry[0] for entry in missing)}")
        return
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if not sudo or (shutil.which("sudo") and succeeds(*sudo, "true")):
        # One unreachable source fails `apt-get update`, so only the last result counts.
        results = [succeeds(*sudo, *command) for command in commands]
        if results[-1]:
            return
    line = " && ".join(shlex.join(["sudo", *command]) for command in commands)
    say(f"The window needs some system libraries. Install them with:\n{line}")


def main(argv: list[str]) -> int:
    if not argv or argv[0] not in MODES:
        say(__doc__)
        return 0 if argv[:1] in (["-h"], ["--help"]) else 2
    mode, *arguments = argv
    extras, name = MODES[mode]

    driver = nvidia_driver()
    if driver and driver < CUDA_13_DRIVER:
        say(f"To use the GPU, update its driver from {driver} to {CUDA_13_DRIVER} or newer.")
    if sys.platform == "linux" and mode != "train":
        ensure_qt_libraries()
    environment = ROOT / ".venv"
    install(environment, {*extras, "cuda"} if driver else set(extras))

    if mode == "test":
        os.chdir(ROOT)
    command = [str(program(environment, name)), *arguments]
    if not WINDOWS:
        os.execv(command[0], command)
    return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
