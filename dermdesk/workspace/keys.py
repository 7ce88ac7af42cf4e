"""The workspace's key, sealed once for each clinician and once for the recovery key."""

import base64
import hashlib
import json
import os
import re
import unicodedata
from dataclasses import asdict, dataclass
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from dermdesk.errors import InputError
from dermdesk.workspace.disk import Damaged, plain_errors, write_durably
from dermdesk.workspace.schema import refuse_newer

KEY_FILE = "workspace.json"
# scrypt's N is 2 to this power. With r = 8 that takes 128 MiB for each guess.
PASSPHRASE_COST = 17
# A random secret cannot be guessed, so stretching it would only waste time.
RANDOM_SECRET_COST = 4
MIN_PASSPHRASE = 8
_NONCE = 12


class WrongPassphrase(InputError):
    pass


def seal(key: bytes, data: bytes) -> bytes:
    nonce = os.urandom(_NONCE)
    return nonce + AESGCM(key).encrypt(nonce, data, None)


def unseal(key: bytes, sealed: bytes) -> bytes | None:
    """None if the key is wrong or a single bit has changed."""
    view = memoryview(sealed)
    try:
        return AESGCM(key).decrypt(view[:_NONCE], view[_NONCE:], None)
    except InvalidTag, ValueError:
        return None


@dataclass(frozen=True)
class Slot:
    salt: str
    cost: int
    sealed: str

    @classmethod
    def holding(cls, key: bytes, secret: str, cost: int) -> Slot:
        salt = os.urandom(16).hex()
        return cls(salt, cost, seal(cls(salt, cost, "").opener(secret), key).hex())

    def opener(self, secret: str) -> bytes:
        # Systems differ in how they encode a typed accent.
        typed = unicodedata.normalize("NFKC", secret).encode(errors="surrogatepass")
        return hashlib.scrypt(
            typed, salt=bytes.fromhex(self.salt), n=2**self.cost, r=8, p=1, maxmem=2**30, dklen=32
        )

    def open(self, opener: bytes) -> bytes | None:
        return unseal(opener, bytes.fromhex(self.sealed))


@dataclass
class KeyFile:
    """The one file that is not encrypted. It names the clinicians and holds no patient data."""

    format: int
    id: str
    clinicians: dict[str, Slot]
    recovery: Slot

    @classmethod
    def read(cls, folder: Path) -> KeyFile:
        with plain_errors(folder):
            if not (folder / KEY_FILE).is_file():
                raise InputError(f"{folder} is not a DermDesk workspace: it has no {KEY_FILE}.")
            data = (folder / KEY_FILE).read_bytes()
        try:
            stored = json.loads(data)
            refuse_newer(stored["format"], folder)
            # Without a checksum, damage would look like a wrong passphrase.
            if stored.pop("checksum") == _checksum(stored):
                clinicians = {name: Slot(**slot) for name, slot in stored["clinicians"].items()}
                return cls(stored["format"], stored["id"], clinicians, Slot(**stored["recovery"]))
        except ValueError, KeyError, TypeError:
            pass
        raise Damaged(str(folder / KEY_FILE))

    def write(self, folder: Path) -> None:
        stored = asdict(self)
        text = json.dumps(stored | {"checksum": _checksum(stored)}, indent=1)
        with plain_errors(folder):
            write_durably(folder / KEY_FILE, text.encode() + b"\n")

    def find(self, name: str) -> str | None:
        """A clinician's name as it is stored, whatever the case it was typed in."""
        return next((n for n in self.clinicians if n.casefold() == name.strip().casefold()), None)

    def unlock(self, name: str | None, passphrase: str) -> tuple[str, bytes]:
        """The clinician and the workspace's key. With no name, every clinician's slot is tried."""
        for candidate, slot in self.clinicians.items():
            named = name is None or candidate == self.find(name)
            if named and (key := slot.open(slot.opener(passphrase))):
                return candidate, key
        wrong = "passphrase" if name is None else "name or the passphrase"
        raise WrongPassphrase(f"The {wrong} is wrong. The workspace stays locked.")

    def recover(self, recovery_key: str) -> bytes:
        if key := self.recovery.open(self.recovery.opener(_recovery_secret(recovery_key))):
            return key
        raise WrongPassphrase("This is not the workspace's recovery key.")


def passphrase_slot(key: bytes, passphrase: str, cost: int = PASSPHRASE_COST) -> Slot:
    if len(passphrase) < MIN_PASSPHRASE:
        raise InputError(
            f"A passphrase needs at least {MIN_PASSPHRASE} characters. "
            "Four unrelated words make a good one."
        )
    return Slot.holding(key, passphrase, cost)


def recovery_slot(key: bytes) -> tuple[Slot, str]:
    """A new slot, and the recovery key that opens it, in groups for printing."""
    secret = base64.b32encode(os.urandom(20)).decode()
    return Slot.holding(key, secret, RANDOM_SECRET_COST), "-".join(re.findall("....", secret))


def _recovery_secret(typed: str) -> str:
    # Base 32 has no 0, 1 or 8, so these can only be misread letters.
    return re.sub(r"[\W_]", "", typed).upper().translate(str.maketrans("018", "OIB"))


def _checksum(stored: dict[str, object]) -> str:
    return hashlib.sha256(json.dumps(stored, sort_keys=True).encode()).hexdigest()
