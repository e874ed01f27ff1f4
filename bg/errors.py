"""Errors whose message is one line that a user can act on, and helpers for their wording."""

import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bg.text import escaped_lines

# The extras of pyproject.toml that the product imports. Gammon is on no public index, so an
# install hint names their packages.
EXTRAS = {
    "formats": ["gammonview>=3.1,<4", "sgfmill>=1.1.1"],
    "onnx": ["onnx>=1.17", "onnxruntime>=1.20", "onnxscript>=0.5"],
    "plot": ["matplotlib>=3.8"],
    "ray": ["ray>=2.61,<2.62"],
    "rl": ["gymnasium>=1.1", "pettingzoo>=1.25"],
}


class GammonError(Exception):
    """The command line prints these without a traceback."""

    def __str__(self) -> str:
        return escaped_lines(super().__str__())  # it may name a file from outside


class InputError(GammonError, ValueError):
    """A name, number, file or move that cannot be used."""


class NewerFormatError(InputError):
    """A file that a later version of Gammon wrote."""


class PositionError(InputError):
    """An ID or board that is no backgammon position."""


class MalformedPlayError(InputError):
    """Text that does not read as a play."""


class IllegalPlayError(InputError):
    """A play that the rules forbid. The message names the rule."""


class AmbiguousPlayError(InputError):
    """Text that fits more than one legal play."""


class MissingExtraError(GammonError, ImportError):
    """A library that only some users need is not installed."""


class PlayerError(GammonError, RuntimeError):
    """A player crashed, hung or broke the rules."""


class TrainingError(GammonError, RuntimeError):
    """A training run cannot go on. Its last checkpoint is still good."""


def quoted(text: object, limit: int = 60) -> str:
    """A user's text, made safe and short enough for a one-line message."""
    shown = str(text)
    return repr(shown if len(shown) <= limit else shown[: limit - 3] + "...")


def plural(count: int, noun: str, many: str | None = None) -> str:
    """A count with its noun. `many` is the plural, where adding an "s" does not make it.

    >>> plural(1, "game"), plural(2000, "game"), plural(0, "match", "matches")
    ('1 game', '2,000 games', '0 matches')
    """
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Turn a failed import into one line that says how to install `extra` for `feature`.

    >>> with needs_extra("plot", "a plot"):
    ...     import matplotlib
    """
    try:
        yield
    except ImportError as error:
        packages = " ".join(f'"{package}"' for package in EXTRAS[extra])
        raise MissingExtraError(
            f"{feature} needs the {extra} extra: {_install_command()} {packages}"
        ) from error


def _install_command() -> str:
    """What adds packages to this environment, whichever is on the PATH."""
    environment = Path(sys.prefix)
    if (environment / "pipx_metadata.json").exists():
        return f"pipx inject {environment.name}"
    # Every shell reads double quotes.
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    if importlib.util.find_spec("pip"):
        return f"{python} -m pip install"
    return f"uv pip install --python {python}"  # uv makes environments without pip


@contextmanager
def needs_torch(feature: str) -> Iterator[None]:
    """As `needs_extra`, for PyTorch and TensorBoard. Both are left out where torch has no wheel."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("torch", "tensorboard"):
            raise
        raise MissingExtraError(
            f"{feature} needs PyTorch, which is not installed: see "
            "https://pytorch.org/get-started for the machines that it runs on"
        ) from error
