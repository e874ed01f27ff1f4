"""Where the learner runs, and in what precision."""

import contextlib
import os
from collections.abc import Iterator
from typing import NamedTuple

import torch

from bg.errors import InputError, quoted

DEVICES = ("auto", "cpu", "cuda")


class Hardware(NamedTuple):
    device: torch.device
    dtype: torch.dtype  # of the hidden layers' arithmetic; the weights stay float32

    def __str__(self) -> str:
        return f"{self.device} in {str(self.dtype).removeprefix('torch.')}"


def choose_hardware(device: str = "auto", precision: str = "auto") -> Hardware:
    if device not in DEVICES:
        raise InputError(f"the device must be one of {', '.join(DEVICES)}, not {quoted(device)}")
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda: this torch finds no CUDA GPU")
    on_gpu = device != "cpu" and torch.cuda.is_available()
    if precision == "auto":  # a GPU is idle most of the time even in float32
        precision = "bfloat16" if not on_gpu and _cpu_has_bfloat16() else "float32"
    return Hardware(torch.device("cuda" if on_gpu else "cpu"), getattr(torch, precision))


def _cpu_has_bfloat16() -> bool:
    """In hardware it is four times as fast as float32. Emulated, it is far slower."""
    limit = os.environ.get("ONEDNN_MAX_CPU_ISA", "DEFAULT").upper()
    allowed = any(word in limit for word in ("DEFAULT", "ALL", "BF16", "FP16", "AMX", "AVX10"))
    supported = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return allowed and torch.backends.cpu.get_cpu_capability() == "AVX512" and bool(supported())


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Sums round differently on different numbers of threads, so the config fixes the number."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
