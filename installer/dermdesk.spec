# PyInstaller's recipe, run by installer/build.py. It freezes the CPU flavour.
import _ssl
import re
import sys
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, copy_metadata

ROOT = Path(SPECPATH).parent
# build.py adds these to the GPU flavour, from their wheels and never from the build machine.
GPU_ONLY = re.compile(
    r"providers_(cuda|tensorrt)|^nvidia|^(lib)?(cublas|cudart|cudnn|cufft|curand|nvrtc|nvJitLink)"
)

analysis = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    datas=[
        (str(ROOT / "resources"), "resources"),
        (str(ROOT / "models"), "models"),
        *collect_data_files("font_roboto"),
        # `doctor` reads the versions, and keyring finds its back ends, in the metadata.
        *copy_metadata("dermdesk", recursive=True),
    ],
    # pydicom loads its decoders by name.
    hiddenimports=[
        f"pydicom.pixels.{kind}.{name}"
        for kind, names in (
            ("decoders", ("gdcm", "pillow", "pyjpegls", "pylibjpeg", "rle")),
            ("encoders", ("gdcm", "native", "pyjpegls", "pylibjpeg")),
        )
        for name in names
    ],
    excludes=["tkinter", "training", "torch", "readline"],
)
analysis.binaries = [entry for entry in analysis.binaries if not GPU_ONLY.search(entry[0])]
# Python may bring a newer OpenSSL than the system's. With the older one, hashlib has no scrypt.
openssl = dict(get_imports(_ssl.__file__)) if hasattr(_ssl, "__file__") else {}
analysis.binaries = [
    (name, openssl.get(name) or path, kind) for name, path, kind in analysis.binaries
]
analysis.datas = [entry for entry in analysis.datas if not GPU_ONLY.search(entry[0])]

# On Windows a program has a console or has none, so the window gets a program of its own.
consoles = {"dermdesk": True}
if sys.platform == "win32":
    consoles["dermdesk-window"] = False
archive = PYZ(analysis.pure)
programs = [
    EXE(
        archive,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=str(ROOT / "build" / "app" / "dermdesk.ico") if sys.platform == "win32" else None,
    )
    for name, console in consoles.items()
]
COLLECT(*programs, analysis.binaries, analysis.datas, name="dermdesk")
