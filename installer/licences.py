"""The licences of everything that the self-contained app carries."""

import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|eula", re.IGNORECASE)
# Qt's wheels name their licence and do not include it.
_GNU_TEXTS = Path("/usr/share/common-licenses")
_OPENING = """\
DermDesk includes the software below, each under its own licence. The terms of the trained weights
are in _internal/models/manifest.json.

Qt and PySide6 are used under the GNU Lesser General Public License, version 3
(https://www.gnu.org/licenses/lgpl-3.0.html). They are separate libraries in _internal, which you
may replace. Their source is at https://download.qt.io/official_releases/.
"""


def third_party_licences(app: Path, cuda: bool) -> str:
    sections = {f"Python {sys.version.split()[0]}": _python_licence()}
    for package in dependencies("dermdesk[cuda]" if cuda else "dermdesk"):
        sections[f"{package.name} {package.version}"] = licence_text(package)
    for path in _system_licences(app):
        sections["/".join(path.parts[-2:])] = _read(path)
    rule = "=" * 79
    return _OPENING + "".join(f"\n{rule}\n{n}\n{rule}\n{text}\n" for n, text in sections.items())


def dependencies(root: str) -> list[Distribution]:
    """Every installed package that this requirement brings in, by name."""
    found, seen, waiting = {}, set(), [Requirement(root)]
    while waiting:
        wanted = waiting.pop()
        package = distribution(wanted.name)
        for extra in {"", *wanted.extras}:
            if (package.name, extra) not in seen:
                seen.add((package.name, extra))
                needs = map(Requirement, package.requires or ())
                waiting += [n for n in needs if not n.marker or n.marker.evaluate({"extra": extra})]
        found[package.name.lower()] = package
    del found[Requirement(root).name]
    return [found[name] for name in sorted(found)]


def licence_text(package: Distribution) -> str:
    fields = package.metadata
    named = [
        *(fields.get_all("License-Expression") or fields.get_all("License") or ()),
        *(line for line in fields.get_all("Classifier") or () if line.startswith("License")),
        *(fields.get_all("Project-URL") or fields.get_all("Home-page") or ()),
    ]
    files = [
        Path(str(file.locate()))
        for file in package.files or ()
        if _LICENCE_FILE.search(str(file)) and file.suffix not in (".py", ".pyc", ".pyi", ".so")
    ]
    return "\n".join([*named, "", *map(_read, files)])


def _python_licence() -> str:
    places = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    return next(_read(p / "LICENSE.txt") for p in places if (p / "LICENSE.txt").exists())


def _system_licences(app: Path) -> list[Path]:
    """PyInstaller copies libraries from the build machine. Debian's packages know their terms."""
    if not shutil.which("dpkg-query"):
        return []
    libraries = [
        f"*/{path.name}" for path in (app / "_internal").glob("lib*.so*") if not path.is_symlink()
    ]
    owners = subprocess.run(["dpkg-query", "--search", *libraries], capture_output=True, text=True)
    packages = sorted({line.partition(":")[0] for line in owners.stdout.splitlines()})
    files = [Path("/usr/share/doc", package, "copyright") for package in packages]
    files += [_GNU_TEXTS / name for name in ("GPL-2", "GPL-3", "LGPL-2.1", "LGPL-3")]
    return [file for file in files if file.exists()]


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
