"""Which learner a run takes, where it runs, and in what precision."""

import contextlib
import logging
import os
from collections.abc import Iterator
from typing import NamedTuple

import torch

from bg.errors import InputError, quoted
from bg.train.run.config import Config
from bg.train.run.plugins import Plugins
from bg.train.run.provenance import RunSetup

DEVICES = ("auto", "cpu", "cuda")
_log = logging.getLogger("bg")


class Hardware(NamedTuple):
    device: torch.device
    dtype: torch.dtype  # of the hidden layers' arithmetic; the weights stay float32
    compiled: bool  # whether the compiled learner finds the gradient, and not autograd

    @property
    def precision(self) -> str:
        return str(self.dtype).removeprefix("torch.")

    def __str__(self) -> str:
        return f"{'compiled' if self.compiled else 'autograd'}, {self.device} in {self.precision}"


def choose_hardware(
    device: str, config: Config, plugins: Plugins, before: RunSetup | None = None
) -> Hardware:
    """`auto` follows a fixed rule, and never a timing, since the choice changes a run's bits.

    Our own layers, inputs and loss take the compiled learner. For a user's, a run keeps to what it
    had `before`, and a new one takes a GPU for a module, or else bfloat16 where the CPU has it.
    """
    if device not in DEVICES:
        raise InputError(f"the device must be one of {', '.join(DEVICES)}, not {quoted(device)}")
    wants_gpu = before.device == "cuda" if before else plugins.module is not None
    if device != "auto":
        wants_gpu = device == "cuda"
    on_gpu = wants_gpu and _has_gpu(device)
    needs_autograd = config.autograd or plugins.module or plugins.features or plugins.loss
    can_compile = not (on_gpu or needs_autograd)

    precision: str = config.precision
    if precision == "auto":
        precision = "float32" if can_compile else _autograd_precision(on_gpu, before)
    return Hardware(
        device=torch.device("cuda" if on_gpu else "cpu"),
        dtype=getattr(torch, precision),
        compiled=can_compile and precision == "float32",
    )


def _autograd_precision(on_gpu: bool, before: RunSetup | None) -> str:
    if not before:  # a GPU is idle most of the time even in float32
        return "bfloat16" if not on_gpu and cpu_has_bfloat16() else "float32"
    if before.precision == "bfloat16" and not on_gpu and not cpu_has_bfloat16():
        _log.warning(
            "The run keeps to bfloat16, which is slow on this CPU."
            ' To change it, set precision = "float32" in its config.'
        )
    return before.precision


def _has_gpu(device: str) -> bool:
    """Going without one is an error if `device` asks for it by name."""
    if not torch.cuda.is_available():
        if device == "cuda":
            raise InputError("--device cuda: this torch finds no CUDA GPU")
        return False
    fault = _gpu_fault()
    if fault and device == "cuda":
        raise InputError(f"--device cuda: this torch cannot use the GPU ({fault})")
    if fault:
        _log.warning("This torch cannot use the GPU (%s), so the learner runs on the CPU.", fault)
    return not fault


def _gpu_fault() -> str | None:
    """torch also sees a GPU that is full, is reserved, or is too old or new for its kernels."""
    try:
        ones = torch.ones(8, 8, device="cuda")
        (ones @ ones).sum().item()
    except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError) as error:
        return str(error).strip().partition("\n")[0][:200] or type(error).__name__
    return None


def cpu_has_bfloat16() -> bool:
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
