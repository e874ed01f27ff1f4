"""Check that other machines have wheels for `make install`: python -m tests.platforms

It needs the package index. pip evaluates markers for the machine that it runs on, so ours are
evaluated here. torch's wheels are looked up but not fetched, since they bring gigabytes of CUDA.
"""

import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip"]
_SYSTEMS = {"manylinux": "linux", "macosx": "darwin", "win": "win32"}
_WINDOWS_MACHINES = {"win_amd64": "AMD64", "win_arm64": "ARM64"}


class Machine(NamedTuple):
    tag: str
    python: str

    @property
    def markers(self):
        system, *version, machine = self.tag.replace("x86_64", "x86-64").split("_")
        darwin = f"Darwin Kernel Version {int(version[0]) + 9}.0.0" if system == "macosx" else ""
        return {
            "sys_platform": _SYSTEMS[system],
            "platform_machine": _WINDOWS_MACHINES.get(self.tag, machine.replace("-", "_")),
            "platform_version": darwin,
            "python_version": self.python,
        }

    @property
    def pip_options(self):
        tags = [self.tag]
        if self.tag.startswith("manylinux"):  # pip works out the older tags only for macOS
            tags += [self.tag.replace("_2_28", older) for older in ("_2_27", "_2_17", "2014")]
        platforms = [f"--platform={tag}" for tag in tags]
        return ["--only-binary=:all:", f"--python-version={self.python}", *platforms]


WINDOWS_ON_ARM = Machine("win_arm64", "3.12")
MACHINES = [
    Machine("manylinux_2_28_x86_64", "3.15"),
    Machine("manylinux_2_28_aarch64", "3.11"),
    Machine("macosx_15_0_arm64", "3.14"),
    Machine("macosx_13_0_arm64", "3.12"),
    Machine("macosx_13_0_arm64", "3.15"),
    Machine("macosx_13_0_x86_64", "3.13"),
    Machine("win_amd64", "3.13"),
    WINDOWS_ON_ARM,
]


def applying(lines, machine):
    """The requirements whose markers hold on the machine, without those markers."""
    for requirement in map(Requirement, lines):
        if not requirement.marker or requirement.marker.evaluate(machine.markers):
            requirement.marker = None
            yield requirement


def requirements(machine, extra=None):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    found = list(applying(project["dependencies"] + extras.get(extra, []), machine))
    for ours in [each for each in found if each.name == project["name"]]:
        found.remove(ours)
        found += applying([line for name in ours.extras for line in extras[name]], machine)
    return found


def constraints(machine):
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    return list(applying([line for line in lines if line[:1].isalpha()], machine))


def fault(machine, folder):
    """Why the install would fail, or None."""
    wanted = requirements(machine, "dev")
    pins = constraints(machine)
    if any(each.name == "torch" for each in wanted):
        look_up = [*PIP, "index", "versions", "torch", *machine.pip_options]
        listed = subprocess.run(look_up, capture_output=True, encoding="utf-8").stdout
        limits = [each.specifier for each in wanted + pins if each.name == "torch"]
        versions = re.findall(r"\d+\.\d+\.\d+", listed)
        if not any(all(version in limit for limit in limits) for version in versions):
            return "torch has no wheel that fits"
    (folder / "pins.txt").write_text("\n".join(map(str, pins)), "utf-8")
    download = [*PIP, "download", "-q", "-d", folder, "-c", folder / "pins.txt"]
    download += [*machine.pip_options, *(str(each) for each in wanted if each.name != "torch")]
    done = subprocess.run(download, capture_output=True, encoding="utf-8")
    return done.stderr if done.returncode else None


def main():
    if sys.argv[1:] == ["requirements"]:  # without training, for tests/arm.sh
        print(*requirements(WINDOWS_ON_ARM), sep="\n")
        return 0
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        for machine in MACHINES:
            trains = any(each.name == "torch" for each in requirements(machine))
            why = fault(machine, Path(folder))
            failed |= bool(why)
            print(*machine, why or ("installs" if trains else "installs without torch"), flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
