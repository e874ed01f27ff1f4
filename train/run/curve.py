"""The learning curve: the network's PR on the shipped benchmark, as often as there is time for."""

import time

from numba.core import event

from bg.analysis.benchmark.decision_set import shipped_set
from bg.analysis.benchmark.scoring import score
from bg.nn.model import Model
from bg.parallel.workers import Workers
from bg.players.network import NetworkPlayer
from bg.train.run.checkpoint import Progress
from bg.train.run.config import Config
from bg.train.run.folder import Row

_GAMES_A_MEASURE = 600  # sampled games of training take about as long, whatever the network


def is_pr_due(config: Config, progress: Progress, rows: list[Row], is_check: bool) -> bool:
    """Whether the row after these gets a PR. They come evenly, and keep to their share of time."""
    share = config.monitor.pr_share
    if share in (0, 1):
        return share == 1 and is_check

    times = [row["pr_seconds"] for row in rows if "pr_seconds" in row]
    cost = times[-1] if times else _likely_seconds(config, progress)
    allowed = share * progress.seconds
    done = progress.share_of_run(config)
    if done == 1:  # only a run that plays no matches either is held to its share at the end
        return bool(config.monitor.games or times or cost <= allowed)

    is_time = sum(times) + cost / 2 <= allowed
    leaves_room_for_last = (sum(times) + 2 * cost) * done <= allowed
    return bool(is_time and leaves_room_for_last)


def _likely_seconds(config: Config, progress: Progress) -> float:
    work = progress.stage_games * config.stages[progress.stage].cost_of_a_game
    return _GAMES_A_MEASURE * progress.stage_seconds / work


def measure_pr(model: Model, workers: Workers) -> Row:
    """The keys that this adds to a row."""
    compiling: list[float] = []  # only once on a machine, so it must not thin the curve out
    started = time.perf_counter()
    with event.install_timer("numba:compiler_lock", compiling.append):
        _ = model.evaluator  # built now, and not in several jobs at once
        result = score(NetworkPlayer(model), shipped_set(), workers)
    return {
        "pr": result.pr,
        "pr_ci95": list(result.pr_ci95),
        "pr_seconds": time.perf_counter() - started - sum(compiling),
    }
