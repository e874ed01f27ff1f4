"""The share of a training run's CPU time in which it holds the GIL. Needs Linux.

A timer interrupts the run after every few milliseconds of CPU time. The handler is machine code,
so it runs at once, on the thread that was working, and asks whether that thread has the GIL.
"""

import argparse
import ctypes
import signal
import tempfile
from pathlib import Path

import numba
import numpy as np

from bg.train import train

UNWATCHED = {"monitor.games": 0, "monitor.pr_share": 0}
samples = np.zeros(2, np.int64)  # without the GIL, and with it
address = samples.ctypes.data
has_gil = ctypes.CFUNCTYPE(ctypes.c_int)(("PyGILState_Check", ctypes.CDLL(None)))


@numba.extending.intrinsic
def as_pointer(_, number):  # type: ignore[no-untyped-def]
    pointer = numba.types.CPointer(numba.int64)

    def build(context, builder, _, arguments):  # type: ignore[no-untyped-def]
        return builder.inttoptr(arguments[0], context.get_value_type(pointer))

    return pointer(number), build


@numba.cfunc("void(int32)")
def take_sample(_: int) -> None:
    as_pointer(address)[has_gil()] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", nargs="?", default="quick")
    parser.add_argument("--workers", type=int, default=1)
    args = parser.parse_args()
    quiet = {"settings": UNWATCHED, "workers": args.workers, "progress": False}
    with tempfile.TemporaryDirectory() as folder:
        train(args.preset, Path(folder, "warm"), games=100, **quiet)  # loads torch and the kernels
        ctypes.CDLL(None).signal(signal.SIGPROF, ctypes.c_void_p(take_sample.address))
        signal.setitimer(signal.ITIMER_PROF, 0.003, 0.003)
        run = train(args.preset, Path(folder, "run"), **quiet)
        signal.setitimer(signal.ITIMER_PROF, 0)
        seconds = run.metrics()[-1]["seconds"]
    share = samples[1] / samples.sum()
    print(f"the GIL was held in {share:.1%} of {samples.sum():,} samples, over {seconds:.0f} s")


if __name__ == "__main__":
    main()
