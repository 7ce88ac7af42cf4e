"""Choose the fastest way of running a bundle that gives the right answer on this machine."""

from dataclasses import dataclass

import numpy as np

from dermdesk.errors import InputError
from dermdesk.inference.bundle import ENCODER, QUANTISED_ENCODER, Bundle
from dermdesk.inference.engine import Engine, Pixels
from dermdesk.inference.readout import Readout
from dermdesk.inference.runtime import NoGpu, prepare_gpu


@dataclass(frozen=True)
class Choice:
    engine: Engine
    device: str
    precision: str
    # Why this is not the GPU, or not the quantised graph.
    note: str


def known_photo(size: tuple[int, int]) -> Pixels:
    """A textured dark spot on skin colour, from integers alone so that it never changes."""
    y, x = np.indices(size[::-1])
    spot = np.clip(
        ((x - size[0] // 2) ** 2 + (y - size[1] // 2) ** 2) * 1600 // size[1] ** 2, 70, 200
    )
    texture = (x * x // 7 + y * y // 5 + x * y // 11) % 23
    return np.stack([spot + 25 + texture, spot * 3 // 4 + texture, spot * 2 // 3], -1).astype(
        np.uint8
    )


def answer_error(engine: Engine, size: tuple[int, int], known: np.ndarray) -> float:
    """The relative error of the encoder's summary of the known photo."""
    return float(
        np.linalg.norm(engine.summarise(known_photo(size)) - known) / np.linalg.norm(known)
    )


def choose_engine(bundle: Bundle, readout: Readout, quantised: bool = True) -> Choice:
    manifest = bundle.manifest

    def start(encoder: str, gpu: bool = False) -> Engine | None:
        engine = Engine(bundle.folder, frozenset(manifest.files), encoder, manifest.views, gpu)
        error = answer_error(engine, manifest.size, readout.known_answer)
        return engine if error <= readout.tolerance else None

    try:
        prepare_gpu()
        if engine := start(ENCODER, gpu=True):
            return Choice(engine, "cuda", "float", "")
        note = "The GPU failed the model's self-test."
    except NoGpu as reason:
        note = str(reason)
    except Exception as error:  # ONNX Runtime's exceptions share no other base class.
        note = f"CUDA failed: {str(error).strip().splitlines()[0][:200]}"

    if quantised and QUANTISED_ENCODER in manifest.files:
        if engine := start(QUANTISED_ENCODER):
            return Choice(engine, "cpu", "int8", note)
        note += " This processor failed the int8 self-test, so the slower float graph is used."
    if engine := start(ENCODER):
        return Choice(engine, "cpu", "float", note)
    raise InputError(f"The model in {bundle.folder} fails its self-test on this computer.")
