"""A training run's memory as it goes on. Target: under 1.5 GB, and flat. Needs Linux."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def megabytes(pid: int, field: str) -> float:
    found = re.search(rf"{field}:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text("ascii"))
    return int(found[1]) / 1000 if found else 0.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other words go to gammon train.")
    _, arguments = parser.parse_known_args()
    samples, peak = [], 0.0
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "bg", "train", "--out", f"{folder}/run", *arguments]
        with subprocess.Popen(command) as trainer:
            while trainer.poll() is None:
                samples.append(megabytes(trainer.pid, "VmRSS"))
                peak = max(peak, megabytes(trainer.pid, "VmHWM"))
                time.sleep(0.5)
    tenths = [samples[len(samples) * n // 10 : len(samples) * (n + 1) // 10 + 1] for n in range(10)]
    print("MB in each tenth of the run:", *(f"{max(tenth):.0f}" for tenth in tenths))
    print(f"peak: {peak:.0f} MB (target 1,500)")


if __name__ == "__main__":
    main()
