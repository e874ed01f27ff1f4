"""A grid of settings, each trained from several seeds and then measured by a match."""

import contextlib
import itertools
import logging
import os
import re
import zlib
from collections.abc import Generator, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bg import outputs
from bg.engine.rules import rules_named
from bg.errors import InputError, TrainingError, needs_torch, plural, quoted
from bg.files import user_path
from bg.parallel.workers import checked_count, checked_workers
from bg.train.api import resume, train
from bg.train.run.config import Config, MonitorSettings
from bg.train.run.config_file import full_names, load_config, plain
from bg.train.run.folder import Run, locked, new_folder
from bg.train.run.ineffective import ineffective_settings
from bg.train.run.plugins import Part, Plugins, load_parts
from bg.train.run.provenance import Provenance
from bg.train.sweep.result import PLOT, REPORT, RunResult, SettingResult, SweepResult, label

if TYPE_CHECKING:
    from bg.players.network import NetworkPlayer

MAX_RUNS = 1000
_LONGEST_NAME = 80
_log = logging.getLogger("bg")


class _Trial(NamedTuple):
    """One run of the sweep, and the match that measures it."""

    point: int  # of the grid
    folder: Path
    config: Config
    opponent: str
    match_games: int


def sweep(
    config: str | os.PathLike[str] | Config,
    vary: Mapping[str, Sequence[Any]],
    out: str | os.PathLike[str] | None = None,
    *,
    seeds: int = 3,
    games: int | None = None,
    minutes: float | None = None,
    settings: Mapping[str, Any] | None = None,
    opponent: str | os.PathLike[str] | None = None,
    match_games: int | None = None,
    workers: int | None = None,
    device: str = "auto",
    progress: bool = True,
    module: Any = None,
    features: Any = None,
    optimiser: Any = None,
    targets: Any = None,
) -> SweepResult:
    """Train every combination of some settings, as `gammon sweep` does.

    The same call again goes on from wherever it stopped. Runs in `out` that were trained with
    other settings or other code are refused, and left as they are.

    Args:
        config: A preset's name, or a TOML file.
        vary: The values to try, for each key that `--set` takes.
        out: The sweep's folder. Default: one in `runs`, named after the config.
        seeds: Runs for each combination, from the config's seed up.
        opponent, match_games: The match that measures each run. Default: the config's final one.

    The rest are as for `train`, and hold for every run.

    Example:
        >>> result = sweep("sampled", {"lambda": [0, 0.6, 1]}, games=20_000)
        >>> print(result)
        >>> result.best.values, result.best.ci95
    """
    plugins = load_parts(module=module, features=features, optimiser=optimiser, targets=targets)
    workers = checked_workers(workers)
    seeds = checked_count(seeds, "seeds", MAX_RUNS)
    source = config
    settings = dict(settings or {})
    base = load_config(source, settings).scaled(games, minutes)
    grid = _grid(vary, base, seeds)
    configs = [load_config(source, settings | point).scaled(games, minutes) for point in grid]
    _check_distinct(grid, configs)
    is_typed = opponent is not None
    opponent = base.monitor.final_opponent if opponent is None else os.fspath(opponent)
    if match_games is None:
        match_games = base.monitor.final_games or MonitorSettings().final_games
    match_games = checked_count(match_games, "the match's games", 10**7)
    folder = _default_folder(source, base, plugins) if out is None else user_path(out)
    # Seed by seed, so that a sweep that is stopped early has something for every setting.
    trials = [
        _Trial(
            point,
            folder / _folder_name(grid[point]) / f"seed-{base.seed + number}",
            load_config(configs[point], {"seed": base.seed + number}),
            opponent,
            match_games,
        )
        for number in range(seeds)
        for point in range(len(grid))
    ]
    _check_startable(folder, trials, device, is_typed)
    for trial in trials:
        _check_reusable(trial, device, plugins)
    # A setting is worth varying if it does something anywhere in the grid.
    each = [
        ineffective_settings(source, settings | point, config, plugins)
        for point, config in zip(grid, configs, strict=True)
    ]
    for warning in each[0]:
        if all(warning in warnings for warnings in each):
            _log.warning("%s", warning)

    def result(done: Mapping[Path, RunResult]) -> SweepResult:
        runs: list[list[RunResult]] = [[] for _ in grid]
        for trial in trials:
            runs[trial.point] += [done[trial.folder]] if trial.folder in done else []
        points = [
            SettingResult(values, own, rules_named(config.rules))
            for values, own, config in zip(grid, runs, configs, strict=True)
        ]
        return SweepResult(folder, opponent, match_games, points)

    with new_folder(folder), locked(folder / ".lock", f"another sweep is running in {folder}"):
        stored = SweepResult.stored_runs(folder, opponent, match_games)
        done = {path: run for path, run in stored.items() if Run(path).model_path.exists()}
        if done != stored:  # or a run that takes a deleted one's place could be given its result
            result(done).save()
        if not _is_built_in(opponent):  # its file may have changed since
            done = {}
        waiting = [trial for trial in trials if trial.folder not in done]
        _log.info(
            "Sweeping in %s: %s from %s each, with %s to go.",
            folder,
            plural(len(grid), "setting"),
            plural(seeds, "seed"),
            plural(len(waiting), "run"),
        )
        try:
            runs = _run_all(waiting, workers, device, plugins, progress)
            with contextlib.closing(runs):
                for run in runs:
                    done[run.folder] = run
                    result(done).save()
        except KeyboardInterrupt:
            _log.warning("Stopped. The same command goes on from here.")
            raise
        result(done).save()
    return result(done)


def _grid(vary: Mapping[str, Sequence[Any]], base: Config, seeds: int) -> list[dict[str, Any]]:
    if not vary:
        raise InputError("a sweep needs a setting to vary, such as --vary lambda=0,0.6,1")
    runs = seeds
    columns = {}
    for key, values in vary.items():
        if full_names(key, base) == ["seed"]:
            raise InputError("use --seeds to vary the seed")
        if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise InputError(f"{quoted(key)} needs a list of values to try, not {quoted(values)}")
        if (runs := runs * len(values)) > MAX_RUNS:
            raise InputError(f"a sweep has at most {MAX_RUNS:,} runs, seeds included")
        columns[key] = [plain(value) for value in values]
    return [dict(zip(vary, point, strict=True)) for point in itertools.product(*columns.values())]


def _check_distinct(grid: list[dict[str, Any]], configs: list[Config]) -> None:
    seen: dict[str, str] = {}
    for point, config in zip(grid, configs, strict=True):
        if (text := config.model_dump_json()) in seen:
            raise InputError(f"{seen[text]} and {label(point)} would be the same run")
        seen[text] = label(point)


def _check_startable(folder: Path, trials: list[_Trial], device: str, is_typed: bool) -> None:
    """Refuse now what would refuse every run. An opponent may be code only if it `is_typed`."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a sweep needs a folder")
    if Run(folder).config_path.exists():
        raise InputError(f"{folder} holds a run: choose another --out")
    if folder.exists() and not any(folder.glob("*/seed-*")):  # it may be no sweep's folder
        outputs.checked_output(folder / REPORT, outputs.SWEEP)
        outputs.checked_output(folder / PLOT, outputs.PLOT)
    with needs_torch("training"):
        from bg.train.learners.hardware import choose_hardware
    from bg.players.names import load_player
    from bg.train.run.matches import check_opponents, open_opponent

    choose_hardware(device, trials[0].config, Plugins())
    (load_player if is_typed else open_opponent)(trials[0].opponent).close()
    for config in {trial.config.monitor: trial.config for trial in trials}.values():
        check_opponents(config)


def _check_reusable(trial: _Trial, device: str, plugins: dict[str, Part]) -> None:
    """Refuse a run in the trial's folder that is not the one that this sweep would train."""
    run = Run(trial.folder)
    if run.config_path.exists() and (other := _difference(run, trial.config, device, plugins)):
        raise InputError(
            f"{run.folder} was trained with {other}: choose another --out, or move that run away"
        )
    if run.model_path.exists() and plugins.keys() & {"module", "features"}:
        _load_network(run, plugins)  # its probes also see what a digest cannot, such as a data file


def _difference(run: Run, config: Config, device: str, plugins: dict[str, Part]) -> str | None:
    if run.config != config:
        return "other settings"
    if run.init_path.exists():
        return "--init"
    provenance = Provenance.read(run)
    if not provenance.setups and not run.model_path.exists():
        return None  # it was stopped before it began
    if part := provenance.other_part(plugins):
        return f"other code for the {part}"
    if device != "auto" and any(setup.device != device for setup in provenance.setups):
        return "another device"
    return None


def _is_built_in(player: str) -> bool:
    from bg.players.names import BUILT_IN

    return player.strip().lower().partition("@")[0] in BUILT_IN


def _default_folder(
    source: str | os.PathLike[str] | Config, base: Config, plugins: dict[str, Part]
) -> Path:
    """The same for the same runs, so that repeating a command resumes it."""
    name = "run" if isinstance(source, Config) else Path(source).stem
    settings = base.model_dump_json(exclude_defaults=True)
    code = "".join(f"{key}={part.digest}" for key, part in plugins.items())
    return Path("runs", f"sweep-{name}-{_digest(settings + code)}")


def _folder_name(point: dict[str, Any]) -> str:
    """The values, in characters that every file system keeps apart."""
    text = label(point).replace(" ", ",")
    name = re.sub(r"[^a-z0-9_.,=+-]", "_", text)[:_LONGEST_NAME]
    return name if name == text else f"{name}-{_digest(text)}"


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def _run_all(
    trials: list[_Trial], workers: int, device: str, plugins: dict[str, Part], progress: bool
) -> Generator[RunResult, None, None]:
    """A run on each worker wastes no time on sharing. Workers to spare are divided among runs."""
    from tqdm import tqdm

    if not trials:
        return
    at_once = min(workers, len(trials))
    calls = [(trial, workers // at_once, device, plugins) for trial in trials]
    with contextlib.ExitStack() as stack:
        runs: Iterator[RunResult] = itertools.starmap(_run_one, calls)
        if at_once > 1:
            from bg.parallel.processes import ProcessWorkers

            runs = stack.enter_context(ProcessWorkers(at_once)).map(_run_one, calls)
        yield from stack.enter_context(
            tqdm(runs, total=len(trials), unit="run", disable=not progress, smoothing=0)
        )


def _run_one(trial: _Trial, workers: int, device: str, plugins: dict[str, Part]) -> RunResult:
    from bg.arena.match import play_match

    run = Run(trial.folder)
    config = trial.config
    how: dict[str, Any] = {"workers": workers, "device": device, "progress": False, **plugins}
    try:
        with _quietly():
            if run.config_path.exists():
                resume(run, **how)
            else:
                train(config, run, **how)
    except TrainingError as error:  # a rate that is too high is a result, and spoils no other run
        return RunResult(folder=run.folder, seed=config.seed, error=str(error))
    player = _load_network(run, plugins)
    match = play_match(
        player, trial.opponent, trial.match_games, config.seed, config.rules, workers
    )
    last = run.metrics()[-1]
    return RunResult(
        folder=run.folder,
        seed=config.seed,
        points_per_game=match.points_per_game,
        ci95=match.ci95,
        games=last["games"],
        cpu_seconds=last["cpu_seconds"],
    )


def _load_network(run: Run, plugins: dict[str, Part]) -> "NetworkPlayer":
    from bg.players.names import load_model

    code = {name: part.code for name, part in plugins.items()}
    return load_model(run.model_path, code.get("module"), code.get("features"))


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The sweep has said once what each run would say."""
    level = _log.level
    _log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        _log.setLevel(level)
