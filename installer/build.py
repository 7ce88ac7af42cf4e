"""Build the self-contained app: `python -m installer.build cpu gpu`.

Each flavour becomes a folder, dist/dermdesk-FLAVOUR, that needs no Python and no network.
"""

import argparse
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from installer import bootstrap
from installer.bootstrap import ROOT

HERE = ROOT / "installer"
WORK = ROOT / "build" / "app"
# Apart from .venv, so that neither torch nor the test tools can find their way into the app.
ENVIRONMENT = ROOT / "build" / "environment"


def draw_icons() -> None:
    from PIL import Image
    from PySide6.QtCore import Qt
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(256, 256, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources" / "icons" / "dermdesk.svg")).render(painter)
    image.save(str(WORK / "dermdesk.png"))
    with Image.open(WORK / "dermdesk.png") as drawn:
        drawn.save(WORK / "dermdesk.ico")


def add_cuda(app: Path) -> None:
    """Lay CUDA out as pip does, which is where ONNX Runtime looks for it."""
    packages = Path(sysconfig.get_path("platlib"))
    provider = list(packages.glob("onnxruntime/capi/*providers_cuda.*"))
    libraries = [p for p in (packages / "nvidia").rglob("*") if {".so", ".dll"} & set(p.suffixes)]
    if not (provider and libraries):
        sys.exit("ONNX Runtime has no CUDA build for this platform.")
    for source in provider + libraries:
        target = app / "_internal" / source.relative_to(packages)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target)


def build(flavours: list[str]) -> None:
    from installer.licences import third_party_licences

    WORK.mkdir(parents=True, exist_ok=True)
    draw_icons()
    freeze = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN"]
    subprocess.run(
        [*freeze, "--workpath", WORK, "--distpath", WORK / "frozen", HERE / "dermdesk.spec"],
        check=True,
    )
    for flavour in flavours:
        app = ROOT / "dist" / f"dermdesk-{flavour}"
        if app.exists():
            shutil.rmtree(app)
        shutil.copytree(WORK / "frozen" / "dermdesk", app, symlinks=True)
        if flavour == "gpu":
            add_cuda(app)
        licences = third_party_licences(app, cuda=flavour == "gpu")
        (app / "THIRD-PARTY-LICENCES.txt").write_text(licences, encoding="utf-8")
        if sys.platform == "linux":
            for file in WORK / "dermdesk.png", HERE / "dermdesk.desktop", HERE / "add-to-menu.sh":
                shutil.copy2(file, app)
        bootstrap.say(f"Built {app}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m installer.build", description=__doc__)
    parser.add_argument("flavours", nargs="+", choices=("cpu", "gpu"))
    flavours = parser.parse_args().flavours
    if Path(sys.prefix).resolve() == ENVIRONMENT.resolve():
        build(flavours)
        return 0
    if sys.platform == "linux":
        bootstrap.ensure_qt_libraries()
    bootstrap.install(ENVIRONMENT, {"build", "cuda"} if "gpu" in flavours else {"build"})
    again = [str(bootstrap.program(ENVIRONMENT, "python")), "-m", "installer.build", *sys.argv[1:]]
    return subprocess.run(
        again, cwd=ROOT, env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    ).returncode


if __name__ == "__main__":
    sys.exit(main())
