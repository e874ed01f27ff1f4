"""Starting and resuming a sweep: a grid of settings, each trained from several seeds."""

import contextlib
import itertools
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from bg import outputs
from bg.engine.rules import rules_named
from bg.errors import InputError, needs_torch, plural
from bg.files import user_path
from bg.parallel.workers import checked_count, checked_workers
from bg.train.run.config import Config, MonitorSettings
from bg.train.run.config_file import ConfigSource, load_config
from bg.train.run.folder import Run, locked, new_folder
from bg.train.run.ineffective import ineffective_settings
from bg.train.run.plugins import Part, Plugins, load_parts
from bg.train.sweep.grid import MAX_RUNS, GridPoint, check_distinct, combinations, default_folder
from bg.train.sweep.result import PLOT, REPORT, RunResult, SettingResult, SweepResult
from bg.train.sweep.trial import Trial

_log = logging.getLogger("bg")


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
        >>> small = {"monitor.games": 0, "final_opponent": "random", "final_games": 2}
        >>> vary = {"lambda": [0, 1]}
        >>> result = sweep("classic", vary, seeds=1, games=16, settings=small, workers=1)
        >>> [setting.values for setting in result.settings]
        [{'lambda': 0}, {'lambda': 1}]
        >>> result.best in result.settings
        True
    """
    parts = load_parts(module=module, features=features, optimiser=optimiser, targets=targets)
    workers = checked_workers(workers)
    seeds = checked_count(seeds, "seeds", MAX_RUNS)
    settings = dict(settings or {})

    base = load_config(config, settings).scaled(games, minutes)
    grid = [
        GridPoint(values, load_config(config, settings | values).scaled(games, minutes))
        for values in combinations(vary, base, seeds)
    ]
    check_distinct(grid)

    if match_games is None:
        match_games = base.monitor.final_games or MonitorSettings().final_games
    match_games = checked_count(match_games, "the match's games", 10**7)
    opponent_name = base.monitor.final_opponent if opponent is None else os.fspath(opponent)
    folder = default_folder(config, base, parts) if out is None else user_path(out)

    # Seed by seed, so that a sweep that is stopped early has something for every setting.
    trials = [
        Trial(
            point=number,
            folder=folder / point.folder_name / f"seed-{seed}",
            config=load_config(point.config, {"seed": seed}),
            parts=parts,
            device=device,
            opponent=opponent_name,
            match_games=match_games,
        )
        for seed in range(base.seed, base.seed + seeds)
        for number, point in enumerate(grid)
    ]
    _check_folder(folder)
    _check_trials(trials, opponent_may_be_code=opponent is not None)
    _warn_of_ineffective(config, settings, grid, parts)

    with new_folder(folder), locked(folder / ".lock", f"another sweep is running in {folder}"):
        report = _Report(folder, grid, trials)
        waiting = [trial for trial in trials if trial.folder not in report.done]
        _log.info(
            "Sweeping in %s: %s from %s each, with %s to go.",
            folder,
            plural(len(grid), "setting"),
            plural(seeds, "seed"),
            plural(len(waiting), "run"),
        )
        if waiting:
            _run_all(waiting, report, workers, progress)
        result = report.result()
        result.save()
    return result


class _Report:
    """The results so far, which begin as those in the folder that still hold."""

    def __init__(self, folder: Path, grid: list[GridPoint], trials: list[Trial]) -> None:
        self._folder = folder
        self._grid = grid
        self._trials = trials
        self._opponent = trials[0].opponent
        self._match_games = trials[0].match_games

        stored = SweepResult.stored_runs(folder, self._opponent, self._match_games)
        self.done = {path: run for path, run in stored.items() if Run(path).model_path.exists()}
        if self.done != stored:  # or a run in a deleted one's place could be given its result
            self.result().save()
        if not _is_built_in(self._opponent):  # its file may have changed since
            self.done = {}

    def add(self, run: RunResult) -> None:
        self.done[run.folder] = run
        self.result().save()

    def result(self) -> SweepResult:
        settings = [
            SettingResult(point.values, runs=[], rules=rules_named(point.config.rules))
            for point in self._grid
        ]
        for trial in self._trials:
            if trial.folder in self.done:
                settings[trial.point].runs.append(self.done[trial.folder])
        return SweepResult(self._folder, self._opponent, self._match_games, settings)


def _check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a sweep needs a folder")
    if Run(folder).config_path.exists():
        raise InputError(f"{folder} holds a run: choose another --out")
    if folder.exists() and not any(folder.glob("*/seed-*")):  # it may be no sweep's folder
        outputs.checked_output(folder / REPORT, outputs.SWEEP)
        outputs.checked_output(folder / PLOT, outputs.PLOT)


def _check_trials(trials: list[Trial], opponent_may_be_code: bool) -> None:
    """Refuse now what would refuse a run. An opponent may be code unless a config names it."""
    with needs_torch("training"):
        from bg.train.learners.hardware import choose_hardware
    from bg.players.names import load_player
    from bg.train.run.matches import check_opponents, open_opponent

    first = trials[0]
    choose_hardware(first.device, first.config, Plugins())
    load = load_player if opponent_may_be_code else open_opponent
    load(first.opponent).close()

    one_for_each_monitor = {trial.config.monitor: trial.config for trial in trials}
    for config in one_for_each_monitor.values():
        check_opponents(config)
    for trial in trials:
        trial.check_reusable()


def _warn_of_ineffective(
    source: ConfigSource, settings: dict[str, Any], grid: list[GridPoint], parts: dict[str, Part]
) -> None:
    """A setting is worth varying if it does something anywhere in the grid."""
    by_point = [
        ineffective_settings(source, settings | point.values, point.config, parts) for point in grid
    ]
    for warning in by_point[0]:
        if all(warning in warnings for warnings in by_point):
            _log.warning("%s", warning)


def _is_built_in(player: str) -> bool:
    from bg.players.names import BUILT_IN

    return player.strip().lower().partition("@")[0] in BUILT_IN


def _run_all(trials: list[Trial], report: _Report, workers: int, progress: bool) -> None:
    from tqdm import tqdm

    try:
        with (
            _running(trials, workers) as runs,
            tqdm(runs, total=len(trials), unit="run", disable=not progress, smoothing=0) as bar,
        ):
            for run in bar:
                report.add(run)
    except KeyboardInterrupt:
        _log.warning("Stopped. The same command goes on from here.")
        raise


@contextlib.contextmanager
def _running(trials: list[Trial], workers: int) -> Iterator[Iterator[RunResult]]:
    """A run on each worker wastes no time on sharing. Workers to spare are divided among runs."""
    at_once = min(workers, len(trials))
    calls = [(trial, workers // at_once) for trial in trials]
    if at_once == 1:
        yield itertools.starmap(Trial.run, calls)
        return
    from bg.parallel.processes import ProcessWorkers

    with ProcessWorkers(at_once) as processes:
        yield processes.map(Trial.run, iter(calls))
