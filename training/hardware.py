"""The device that a run uses, and its place among the processes that `torchrun` started."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import distributed


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    rank: int = 0
    processes: int = 1

    @property
    def precision(self) -> torch.dtype:
        """The narrow float of mixed precision, where the processor has one."""
        if self.device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
            return torch.bfloat16 if native else torch.float16
        return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32

    @property
    def fastest_in_int8(self) -> bool:
        return self.precision == torch.float32 and torch.cpu._is_avx2_supported()

    @property
    def loaders(self) -> int:
        """How many processes prepare photos. With no GPU, the network needs every core itself."""
        return min(12, torch.get_num_threads()) if self.device.type == "cuda" else 0

    def autocast(self) -> torch.autocast:
        mixed = self.precision != torch.float32
        return torch.autocast(self.device.type, self.precision if mixed else None, enabled=mixed)

    def gather(self, part: object) -> list:
        """Every process's `part`, on every process."""
        parts: list = [part] * self.processes
        if self.processes > 1:
            distributed.all_gather_object(parts, part)
        return parts


@contextmanager
def claim_hardware() -> Iterator[Hardware]:
    rank, processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
        torch.set_float32_matmul_precision("high")
    elif rank == 0:
        print("No GPU was found, so this runs on the CPU.", file=sys.stderr)
    if processes > 1:
        nccl = device.type == "cuda" and distributed.is_nccl_available()
        distributed.init_process_group("nccl" if nccl else "gloo")
    try:
        yield Hardware(device, rank, processes)
    finally:
        if processes > 1:
            distributed.destroy_process_group()
