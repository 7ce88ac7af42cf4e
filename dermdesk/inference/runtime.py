"""ONNX Runtime sessions, on the device that really works."""

import contextlib
import ctypes
import io
import os
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

Arrays = dict[str, NDArray[np.float32]]

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_ONLY_FATAL = 4

onnxruntime.disable_telemetry_events()
onnxruntime.set_default_logger_severity(_ONLY_FATAL)


class NoGpu(Exception):
    """Why the GPU cannot be used, as a sentence."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def prepare_gpu() -> None:
    """Raises `NoGpu`. ONNX Runtime lists CUDA even where there is none, so ask the driver first."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError as error:
        raise NoGpu("No NVIDIA driver was found.") from error
    if _CUDA not in onnxruntime.get_available_providers():
        raise NoGpu("This build of ONNX Runtime has no CUDA support.")
    # It reports what it cannot find on standard output, which belongs to `--json`.
    with contextlib.redirect_stdout(io.StringIO()):
        onnxruntime.preload_dlls()


class Graph:
    """One ONNX file. It may be run from several threads at once."""

    def __init__(self, path: Path, gpu: bool = False, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = _ONLY_FATAL
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # TF32 would round a GPU's results away from the CPU's.
        providers = [(_CUDA, {"use_tf32": "0"}), _CPU] if gpu else [_CPU]
        self._session = onnxruntime.InferenceSession(path, options, providers, enable_fallback=0)
        if gpu and _CUDA not in self._session.get_providers():
            raise NoGpu("CUDA did not start: its libraries are missing or do not fit the driver.")
        self.inputs = [node.name for node in self._session.get_inputs()]
        self._outputs = [node.name for node in self._session.get_outputs()]

    def run(self, inputs: dict[str, np.ndarray]) -> Arrays:
        """One case, with no batch axis: nothing else can then move its result."""
        feed = {name: np.ascontiguousarray(inputs[name][None]) for name in self.inputs}
        values = self._session.run(self._outputs, feed)
        return {name: value[0] for name, value in zip(self._outputs, values, strict=True)}
