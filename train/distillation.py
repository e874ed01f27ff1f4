"""Teaching the pruner to favour what the main network favours (Hinton et al., 2015)."""

import math
from typing import NamedTuple

import numpy as np

from bg.engine.board import Boards, Indices
from bg.engine.dice import uniform
from bg.engine.rules import Rules
from bg.evaluation.outcomes import Floats
from bg.evaluation.ranking import Filter
from bg.nn.model import Model
from bg.nn.pruner import never_pruned
from bg.train.run.config import Stage
from bg.train.selfplay import DISTIL, Trajectories, pruned_search

_MOST_PLAYS = 16
_TURNS_A_STEP = 256  # the fewest
_TURNS_A_SHARD = 64
_RATE_FALLS = 15  # times, over a stage


class Rankings(NamedTuple):
    """The teacher's view of some turns."""

    boards: Boards  # the afterstates of their plays
    equities: Floats  # of those, for the side that played
    sizes: Indices  # how many each turn has

    def take(self, rows: Indices) -> "Rankings":
        """These turns."""
        sizes = self.sizes[rows]
        shifts = np.cumsum(self.sizes)[rows] - np.cumsum(sizes)
        plays = np.arange(sizes.sum()) + shifts.repeat(sizes)
        return Rankings(self.boards.take(plays, axis=0), self.equities[plays], sizes)

    def batches(self, stage: Stage, rng: np.random.Generator) -> list[Indices]:
        """Every turn once."""
        turns = len(self.sizes)
        steps = math.ceil(turns / max(_TURNS_A_STEP, _TURNS_A_SHARD * stage.shards))
        return np.array_split(rng.permutation(turns), steps) if turns else []


def rankings_from(turns: Trajectories, model: Model, stage: Stage, rules: Rules) -> Rankings:
    asked = uniform(turns.keys, DISTIL) < stage.lessons
    asked &= ~never_pruned(turns.boards)
    teacher = pruned_search(model.evaluator, model.pruner, rules, Filter(_MOST_PLAYS, np.inf))
    ranking = teacher.rank(turns.boards[asked], turns.rolls[asked])
    return Rankings(ranking.plays.after, ranking.scores, np.diff(ranking.plays.offsets))


def pruner_settings(stage: Stage, deep: bool) -> Stage:
    """The stage, as the pruner's optimiser takes it. Its steps are too small to share out."""
    return stage.model_copy(
        update={
            "optimiser": "soap" if deep else "muon",
            "rate": stage.pruner_rate,
            "final_rate": stage.pruner_rate / _RATE_FALLS,
            "weight_decay": 0.01,
            "shards": 1,
        }
    )
