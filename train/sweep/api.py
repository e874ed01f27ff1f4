"""Starting and resuming a sweep: a grid of arms, each trained from several seeds."""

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
from bg.train.run.config_file import ConfigSource
from bg.train.run.folder import Run, locked, new_folder
from bg.train.run.ineffective import ineffective_settings
from bg.train.run.plugins import Plugins, load_parts
from bg.train.sweep.arms import RunResult, SettingResult, label
from bg.train.sweep.curve import benchmark_digest
from bg.train.sweep.grid import MAX_RUNS, Arm, Recipe, arms_of, check_distinct, default_folder
from bg.train.sweep.init import fitted, held
from bg.train.sweep.result import PLOT, REPORT, SweepResult
from bg.train.sweep.trial import Trial

_log = logging.getLogger("bg")


def sweep(
    config: ConfigSource | Sequence[ConfigSource],
    vary: Mapping[str, Sequence[Any] | Mapping[str, Any]] | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    seeds: int = 3,
    games: int | None = None,
    minutes: float | None = None,
    cpu_minutes: float | None = None,
    init: str | os.PathLike[str] | None = None,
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
    loss: Any = None,
) -> SweepResult:
    """Train some ideas from several seeds and compare each with the first, as `gammon sweep` does.

    The same call again goes on from wherever it stopped. Runs in `out` that were trained with
    other settings or other code are refused, and left as they are.

    Args:
        config: A preset's name or a TOML file, or a list of them to compare.
        vary: The values to try, for each key that `--set` takes. The keys `module`, `features`,
            `optimiser`, `targets` and `loss` take your own parts, with "default" for ours, in a
            list or in a dict that names them.
        out: The sweep's folder. Default: one in `runs`, named after the first config.
        seeds: Runs for each arm, from the first config's seed up.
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
    sources = [config] if isinstance(config, str | os.PathLike | Config) else list(config)
    if not sources:
        raise InputError("a sweep needs a config, such as quick")
    base = Recipe(
        source=sources[0],
        settings=dict(settings or {}),
        length={"games": games, "minutes": minutes, "cpu_minutes": cpu_minutes},
        parts=load_parts(
            module=module, features=features, optimiser=optimiser, targets=targets, loss=loss
        ),
    )
    workers = checked_workers(workers)
    seeds = checked_count(seeds, "seeds", MAX_RUNS)
    arms = arms_of(base, sources, {} if vary is None else vary, seeds)

    first = base.config()
    if match_games is None:
        match_games = first.monitor.final_games or MonitorSettings().final_games
    match_games = checked_count(match_games, "the match's games", 10**7)
    opponent_name = first.monitor.final_opponent if opponent is None else os.fspath(opponent)
    warnings = _ineffective(arms)

    with contextlib.nullcontext() if init is None else held(init, arms) as start:
        if start:
            arms, more = fitted(arms, start)
            warnings += more
        check_distinct(arms)
        folder = (
            default_folder(base, start.digest if start else "") if out is None else user_path(out)
        )

        # Seed by seed, so that a sweep that is stopped early has something for every arm.
        trials = [
            Trial(
                arm=arm,
                seed=seed,
                folder=folder / arm.folder_name / f"seed-{seed}",
                init=start,
                device=device,
                opponent=opponent_name,
                match_games=match_games,
            )
            for seed in range(first.seed, first.seed + seeds)
            for arm in arms
        ]
        _check_folder(folder)
        _check_trials(trials, opponent_may_be_code=opponent is not None)
        for warning in warnings:
            _log.warning("%s", warning)
        return _complete(folder, arms, trials, workers, progress)


def _complete(
    folder: Path, arms: list[Arm], trials: list[Trial], workers: int, progress: bool
) -> SweepResult:
    with new_folder(folder), locked(folder / ".lock", f"another sweep is running in {folder}"):
        report = _Report(folder, arms, trials)
        waiting = [each for each in trials if not each.is_answered_by(report.runs.get(each.folder))]
        _log.info(
            "Sweeping in %s: %s from %s each, with %s to go.",
            folder,
            plural(len(arms), "arm"),
            plural(len(trials) // len(arms), "seed"),
            plural(len(waiting), "run"),
        )
        if waiting:
            _run_all(waiting, report, workers, progress)
        result = report.result()
        result.save()
    return result


class _Report:
    """The results so far, which begin as those in the folder that still hold."""

    def __init__(self, folder: Path, arms: list[Arm], trials: list[Trial]) -> None:
        self._folder = folder
        self._arms = arms
        self._trials = trials
        self._opponent = trials[0].opponent
        self._match_games = trials[0].match_games
        self._benchmark = benchmark_digest()

        stored = SweepResult.stored_runs(folder, self._opponent, self._match_games, self._benchmark)
        self.runs = {path: run for path, run in stored.items() if Run(path).model_path.exists()}
        if self.runs != stored:  # or a run in a deleted one's place could be given its result
            self.result().save()
        if not _is_built_in(self._opponent):  # its file may have changed since
            self.runs = {path: run.without_match() for path, run in self.runs.items()}

    def add(self, run: RunResult) -> None:
        self.runs[run.folder] = run
        self.result().save()

    def result(self) -> SweepResult:
        settings = {
            arm.folder_name: SettingResult(arm.values, [], rules_named(arm.config.rules))
            for arm in self._arms
        }
        for trial in self._trials:
            if trial.folder in self.runs:
                settings[trial.folder.parent.name].runs.append(self.runs[trial.folder])
        arms = list(settings.values())
        return SweepResult(self._folder, self._opponent, self._match_games, arms, self._benchmark)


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

    one_for_each_monitor = {trial.arm.config.monitor: trial.arm.config for trial in trials}
    for config in one_for_each_monitor.values():
        check_opponents(config)
    for trial in trials:
        trial.check_reusable()

    # Only training can tell whether a part works, and whether a model fits. No arm should find out
    # after the others have trained for hours.
    for trial in trials:
        has_own_part = bool(trial.arm.recipe.parts)
        is_new = trial.seed == first.seed and not Run(trial.folder).model_path.exists()
        if is_new and (has_own_part or trial.init):
            trial.rehearse()


def _ineffective(arms: list[Arm]) -> list[str]:
    """A setting is worth varying if it does something in any of a config's arms."""
    by_config: dict[str, list[list[str]]] = {}
    for arm in arms:
        recipe = arm.recipe
        heading = f"{label({'config': arm.values['config']})}: " if "config" in arm.values else ""
        warnings = ineffective_settings(recipe.source, recipe.settings, arm.config, recipe.parts)
        by_config.setdefault(heading, []).append(warnings)
    return [
        heading + warning
        for heading, by_arm in by_config.items()
        for warning in by_arm[0]
        if all(warning in warnings for warnings in by_arm)
    ]


def _is_built_in(player: str) -> bool:
    from bg.players.names import BUILT_IN

    return player.strip().lower().partition("@")[0] in BUILT_IN


def _run_all(trials: list[Trial], report: _Report, workers: int, progress: bool) -> None:
    from tqdm import tqdm

    try:
        with (
            _running(trials, report.runs, workers) as runs,
            tqdm(runs, total=len(trials), unit="run", disable=not progress, smoothing=0) as bar,
        ):
            for run in bar:
                report.add(run)
    except KeyboardInterrupt:
        _log.warning("Stopped. The same command goes on from here.")
        raise


@contextlib.contextmanager
def _running(
    trials: list[Trial], known: Mapping[Path, RunResult], workers: int
) -> Iterator[Iterator[RunResult]]:
    """A run on each worker wastes no time on sharing. Workers to spare are divided among runs."""
    at_once = min(workers, len(trials))
    calls = [(trial, known.get(trial.folder), workers // at_once) for trial in trials]
    if at_once == 1:
        yield itertools.starmap(Trial.run, calls)
        return
    from bg.parallel.processes import ProcessWorkers

    with ProcessWorkers(at_once) as processes:
        yield processes.map(Trial.run, iter(calls))
