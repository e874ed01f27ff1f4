"""How much of a run is done, and how long is left."""

from bg.train.run.checkpoint import Progress
from bg.train.run.config import Config

_SETTLING_SECONDS = 10.0  # of a stage, before its pace says how long is left


def share_done(config: Config, progress: Progress) -> float:
    """Stages count by their likely time. It is exactly 1 after the last round."""
    limit = config.time_limit
    costs: list[float] = [
        getattr(stage, limit.setting) if limit else stage.cost for stage in config.stages
    ]
    left = sum(costs[progress.stage + 1 :])
    if progress.stage < len(costs):
        left += (1 - progress.share_of(config.stages[progress.stage])) * costs[progress.stage]
    return 1 - left / (sum(costs) or 1)


class Pace:
    """The time left, by the present stage's pace. A new stage keeps the last one's at first."""

    def __init__(self) -> None:
        self._stage = -1
        self._seconds_at_start = 0.0
        self._done_at_start = 0.0
        self._whole_run: float | None = None  # in seconds

    def seconds_left(self, progress: Progress, done: float) -> float | None:
        if progress.stage != self._stage:  # the first round is left out: it may have compiled
            self._stage = progress.stage
            self._seconds_at_start = progress.seconds
            self._done_at_start = done

        seconds = progress.seconds - self._seconds_at_start
        share = done - self._done_at_start
        if seconds >= _SETTLING_SECONDS and share > 0:
            self._whole_run = seconds / share
        return None if self._whole_run is None else self._whole_run * (1 - done)
