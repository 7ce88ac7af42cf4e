"""The reports' own font, and the system's fonts for the scripts that it lacks."""

import os
from functools import cache
from pathlib import Path

import font_roboto
import uharfbuzz
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

# Roboto covers all of Latin, Greek and Cyrillic.
REGULAR = "Roboto"
BOLD = "RobotoBold"
for _name in REGULAR, BOLD:
    pdfmetrics.registerFont(TTFont(_name, font_roboto.font_files[_name], shapable=False))

COVERED = frozenset(map(chr, pdfmetrics.getFont(REGULAR).face.charToGlyph))

FONT_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "%WINDIR%/Fonts",
    "%LOCALAPPDATA%/Microsoft/Windows/Fonts",
)
_PLAIN = ("sans", "segoeui.", "arial.", "gothic", "msyh.", "malgun.", "nirmala.")
_STYLED = ("bold", "italic", "oblique", "light", "thin", "black", "condensed", "mono", "medium")


@cache
def system_font(character: str) -> uharfbuzz.Font | None:
    """The plainest installed font that has an outline for this character."""
    for path in _font_files():
        font = _open(path)
        if glyph := font.get_nominal_glyph(ord(character)):
            # A colour emoji has a glyph but no outline.
            marks: list[object] = []
            pen = uharfbuzz.DrawFuncs()
            pen.set_move_to_func(lambda x, y, found: found.append(x))
            font.draw_glyph(glyph, pen, marks)
            if marks:
                return font
    return None


@cache
def _font_files() -> list[Path]:
    folders = (Path(os.path.expandvars(folder)) for folder in FONT_FOLDERS)
    files = [
        path
        for folder in map(os.path.expanduser, folders)
        for path in Path(folder).rglob("*.[otOT][tT][fcFC]")
        # macOS's font of last resort draws every character as a box.
        if "lastresort" not in path.name.lower() and os.access(path, os.R_OK)
    ]

    def plainness(path: Path) -> tuple[bool, bool, str]:
        name = path.name.lower()
        return any(w in name for w in _STYLED), not any(w in name for w in _PLAIN), name

    return sorted(files, key=plainness)


@cache
def _open(path: Path) -> uharfbuzz.Font:
    return uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path)))
