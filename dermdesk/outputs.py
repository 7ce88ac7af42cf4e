"""Write the files that a user asks for: whole, or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dermdesk.errors import InputError


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a full disk or a read-only folder into a plain message."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror or error}.") from error


def check_output(path: Path, *inputs: Path | None) -> None:
    """Refuse, before any long work, a place that cannot take the file or that holds an input."""
    with writing(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file to write.")
        if not path.parent.is_dir():
            raise InputError(f"{path} could not be written: there is no folder {path.parent}.")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"{path} could not be written: it is read-only.")
    for source in filter(None, inputs if path.exists() else ()):
        # An input that cannot be found is for its reader to report.
        with suppress(OSError, ValueError):
            if path.samefile(source):
                raise InputError(f"{path} is an input and would be overwritten. Name another file.")


def write_output(path: Path, data: bytes) -> None:
    """A failed write leaves the earlier file as it was."""
    check_output(path)
    with writing(path):
        if path.exists() and not path.is_file():
            # A pipe or a terminal cannot be replaced.
            path.write_bytes(data)
            return
        target = path.resolve()
        partial = target.with_name(f".{secrets.token_hex(4)}.partial")
        try:
            with partial.open("xb") as file:
                if target.exists():
                    partial.chmod(target.stat().st_mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
