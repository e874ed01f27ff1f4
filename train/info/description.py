"""Gathering what a model's file, and the run around it, say of the model."""

import contextlib
import hashlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import pydantic

from bg.errors import InputError, NewerFormatError, quoted
from bg.files import read_text, user_path
from bg.nn import model as model_format
from bg.nn.model import Model, shipped_model_path
from bg.nn.own_inputs import OWN
from bg.nn.run_folder import RunFolder
from bg.nn.tensor_file import read_about
from bg.players.names import BUILT_IN, split_plies
from bg.train.info.settings import planned_games
from bg.train.run import checkpoint as checkpoint_format
from bg.train.run import provenance as provenance_format
from bg.train.run.config import MAX_GAMES, Config
from bg.train.run.folder import Run
from bg.train.run.provenance import Provenance, RunSetup

_log = logging.getLogger("bg")


class _Totals(pydantic.BaseModel):
    """What a recipe, a checkpoint's progress and a row of metrics have in common."""

    games: Annotated[int, pydantic.Field(ge=0, le=1000 * MAX_GAMES)]
    cpu_seconds: Annotated[float, pydantic.Field(ge=0, le=1e15)] | None = None
    stage: int | None = None


class OwnPart(NamedTuple):
    """A user's class or function. Only a run records its name and the digests of its code."""

    name: str | None = None
    digests: tuple[str, ...] = ()  # several, if it was edited during the run


@dataclass
class Description:
    """Whatever is not recorded is None."""

    name: str
    kind: str  # model, snapshot or run
    model: Model | None = None  # without its code, so it cannot play
    config: Config | None = None
    finished: bool | None = None
    games: int | None = None
    cpu_seconds: float | None = None
    init: str | None = None  # what it started from: random, net or model
    init_games: int | None = None  # all that went into that model
    setup: RunSetup | None = None
    parts: dict[str, OwnPart] = field(default_factory=dict)

    @property
    def needs(self) -> list[str]:
        """The user's parts without which it cannot play."""
        return [part for part in ("module", "features") if part in self.parts]

    @property
    def has_init(self) -> bool:
        if self.model:
            return "init" in self.model.recipe
        return self.init != "random"

    @property
    def digest(self) -> str | None:
        """Equal for equal weights, whatever else the files hold."""
        if not self.model:
            return None
        digest = hashlib.sha256()
        for name, tensor in sorted(self.model.tensors.items()):
            digest.update(f"{name} {tensor.shape}".encode() + tensor.tobytes())
        return digest.hexdigest()[:12]


def describe(name: str) -> Description:
    """Of `net`, a model file or a run folder.

    >>> net = describe("net")
    >>> net.kind, net.model.encoding.size, net.needs
    ('model', 275, [])
    """
    path = _path_named(name)
    if path.is_dir():
        return _describe_folder(name, Run(path))

    about = Description(name, "model")
    _add_model(about, path)
    folder = path.absolute().parent
    if path.absolute() == RunFolder(folder).model_path:
        _add_run(about, Run(path.parent))
    elif run := RunFolder.of_snapshots(folder):
        about.kind = "snapshot"
        _add_provenance(about, run)
    return about


def _path_named(name: str) -> Path:
    """A look-ahead is passed over, so that the names of a match will do here too."""
    base, _ = split_plies(name)
    word = base.strip().lower()
    if word == "net":
        return shipped_model_path()
    if word in BUILT_IN:
        raise InputError(f"{quoted(name)} is not a network: give net, a model file or a run folder")
    if not word or not user_path(base).exists():
        raise InputError(f"there is no model file or run folder at {quoted(base, 200)}")
    return user_path(base)


def _describe_folder(name: str, run: Run) -> Description:
    about = Description(name, "run")
    if run.model_path.exists():
        _add_model(about, run.model_path)
        _add_run(about, run)
        return about

    about.config = run.config  # which refuses a folder that is no run
    if run.init_path.exists():
        _add_init(about, Model.read(run.init_path).recipe)
    else:
        about.init = "random"
    _add_provenance(about, run)
    return about


def _add_model(about: Description, path: Path) -> None:
    model = Model.read(path)
    about.model = model
    if model.has_module:
        about.parts["module"] = OwnPart()
    if model.encoding.name == OWN:
        about.parts["features"] = OwnPart()

    recipe = model.recipe
    if "config" in recipe:
        with _passing_over(f"the settings in {path}"):
            about.config = Config.model_validate(recipe["config"])
    if not (totals := _totals(recipe)):
        return
    about.games = totals.games
    about.cpu_seconds = totals.cpu_seconds

    if "init" not in recipe:
        about.init = "random"
    elif recipe == _shipped_recipe():  # its CPU time is that of all its runs, so its games are too
        about.init = "random"
        about.games = _games_in_all(recipe)
    else:
        _add_init(about, recipe["init"])


def _add_init(about: Description, recipe: Any) -> None:
    about.init = "net" if recipe == _shipped_recipe() else "model"
    about.init_games = _games_in_all(recipe)


def _shipped_recipe() -> Any:
    return read_about(shipped_model_path(), "model", model_format.FORMAT_VERSION)["recipe"]


def _games_in_all(recipe: Any) -> int | None:
    """Of its run, of the run that its `--init` came from, and so on back."""
    games = 0
    while totals := _totals(recipe):
        games += totals.games
        if "init" not in recipe:
            return games
        recipe = recipe["init"]
    return None


def _totals(table: Any) -> _Totals | None:
    try:
        return _Totals.model_validate(table)
    except pydantic.ValidationError:
        return None


def _add_run(about: Description, run: Run) -> None:
    """What a run knows of its latest model. That file has no times, so that equal runs match."""
    if not run.config_path.exists():
        about.kind = "model"  # a folder with only a model in it plays too
        return
    _add_provenance(about, run)

    planned = about.config
    with _passing_over(run.config_path):
        planned = run.config  # it may have been extended since the model was saved

    progress = _progress(run, about.games)
    if progress:
        about.cpu_seconds = progress.cpu_seconds
    if not planned:
        return
    if progress and progress.stage is not None:
        about.finished = progress.stage >= len(planned.stages)
    elif about.games is not None and (games := planned_games(planned)):
        about.finished = about.games >= games


def _progress(run: Run, games: int | None) -> _Totals | None:
    """The run's totals as of this many games: from its checkpoint, or failing that its log."""
    path = run.checkpoint_path
    if path.exists():
        with _passing_over(path):
            header = read_about(path, "checkpoint", checkpoint_format.FORMAT_VERSION)
            totals = _Totals.model_validate(header.get("progress"))
            if totals.games == games:
                return totals

    if run.metrics_path.exists():
        with _passing_over(run.metrics_path):
            for row in run.metrics():
                if row["games"] == games:  # its stage does not tell whether the run has ended
                    return _Totals.model_validate(row | {"stage": None})
    return None


def _add_provenance(about: Description, run: RunFolder) -> None:
    path = run.provenance_path
    if not path.exists():
        return
    with _passing_over(path):
        record = Provenance.model_validate_json(read_text(path, provenance_format.MAX_BYTES))
        if record.version > provenance_format.FORMAT_VERSION:
            raise NewerFormatError(f"{path} is from a newer Gammon")

        # A setup takes over after its count of games, so later ones had no part in a snapshot.
        setups = [each for each in record.setups if not about.games or each.games < about.games]
        about.setup = setups[-1] if setups else None
        for part, name in record.plugins.items():
            digests = [setup.code[part] for setup in setups if part in setup.code]
            about.parts[part] = OwnPart(name, tuple(dict.fromkeys(digests)))


@contextlib.contextmanager
def _passing_over(what: object) -> Iterator[None]:
    """The model is whole, so a fault in a record beside it costs only what that record says."""
    try:
        yield
    except (ValueError, OSError):  # ours and pydantic's are ValueErrors
        _log.warning("Left out %s: damaged, or from a newer Gammon.", what)
