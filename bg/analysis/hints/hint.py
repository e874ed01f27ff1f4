"""What a judge thinks of one position: the plays of a roll, or its chances and cube before one."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bg.analysis.hints import text
from bg.analysis.hints.ids import HintIds
from bg.analysis.hints.verdict import CubeVerdict, rolled_decision, rolled_verdict
from bg.analysis.rollout import Rollout
from bg.analysis.terms import position_terms
from bg.analysis.tutor.cube_reasons import right_action
from bg.engine.dice import Dice
from bg.engine.position import Play, Position
from bg.engine.rules import Rules
from bg.engine.stake import Stake
from bg.errors import plural
from bg.evaluation.cube.figures import TakePoint, match_chance, take_point
from bg.evaluation.cube.model import CubeDecision, shipped_cube
from bg.evaluation.outcomes import LOSE
from bg.evaluation.ranked_plays import RankedPlay
from bg.formats.diagram import diagram


@dataclass(frozen=True)
class Hint:
    """What `bg.hint` returns, all for the side on roll. Printing it gives `gammon hint`'s text."""

    position: Position
    dice: Dice | None
    rules: Rules = field(repr=False)
    stake: Stake | None  # None without the cube
    network: str
    # Before the roll, or else after the best play: the chances to win, to win a gammon and to win
    # a backgammon, then the same for a loss. Each includes the larger margins.
    chances: Sequence[float] = field(repr=False)
    equity: float
    plays: Sequence[RankedPlay] = ()  # those to show, the best first
    legal_plays: int = 0
    remarks: dict[Play, str] = field(default_factory=dict, repr=False)  # on the named plays
    cube: CubeDecision | None = None  # before the roll, if the side on roll may double
    rollout: Rollout | None = field(default=None, repr=False)

    @property
    def win(self) -> float:
        """The chance of winning by any margin."""
        return self.chances[0]

    @property
    def cubeless_equity(self) -> float:
        """The points a game that the chances come to."""
        equity = 0.0
        counted = 0  # a chance includes the larger margins, so each adds only its extra points
        for margin, points in enumerate(self.rules.points):
            equity += (points - counted) * (self.chances[margin] - self.chances[LOSE + margin])
            counted = points
        return equity

    @property
    def ids(self) -> HintIds:
        """The position's `gnubg_id` and `xgid`, with its dice, cube and score."""
        return HintIds.of(self.position, self.dice, self.stake)

    @property
    def mwc(self) -> float | None:
        """The match winning chance that `equity` stands for. None for money."""
        return self.mwc_of(self.equity)

    def mwc_of(self, equity: float) -> float | None:
        """The same for any of its equities, such as a play's or `cube.double_take`."""
        return match_chance(shipped_cube(), equity, self.stake)

    @property
    def take_point(self) -> TakePoint | None:
        """The opponent's, if there is a cube decision. Its `margin` agrees with the `verdict`."""
        if self.cube is None or self.stake is None:
            return None
        by_side = np.reshape(self.chances, (2, -1))
        outcomes = -np.diff(by_side, append=0).ravel().astype(np.float32)  # each margin alone
        rolled = rolled_decision(self.rollout, self.cube) if self.rollout else None
        board = self.position.board
        return take_point(shipped_cube(), board, self.stake, outcomes, self.cube, rolled)

    @property
    def games(self) -> int:
        """How far the rollout has come."""
        return self.rollout.games if self.rollout else 0

    @property
    def verdict(self) -> CubeVerdict | None:
        """The one verdict on the cube: the rollout's if there is one, and else the search's."""
        if self.cube is None or self.stake is None:
            return None
        if self.rollout:
            return rolled_verdict(self.rollout, self.cube, self.stake)
        return CubeVerdict(right_action(self.cube, self.stake), self.network)

    def __str__(self) -> str:
        parts = [
            diagram(self.position, dice=self.dice, stake=self.stake),
            text.ids_line(self.position, self.dice, self.stake),
        ]
        parts += self._plays_text() if self.dice else self._position_text()
        if self.rollout:
            parts.append(text.rollout_text(self.rollout))
        if point := self.take_point:
            parts.append(text.take_point_text(point, is_rolled=self.rollout is not None))
        if verdict := self.verdict:
            parts.append(str(verdict))
        return "\n\n".join(parts)

    def _plays_text(self) -> list[str]:
        shown = plural(self.legal_plays, "legal play")
        if len(self.plays) < self.legal_plays:
            shown = f"{len(self.plays)} of {shown}"
            if not self.remarks:
                shown = f"The best {shown}"
        remarks = [textwrap.fill(remark, text.WIDTH) for remark in self.remarks.values()]
        return [f"{shown} {self._judge_text()}", text.plays_table(self.plays, self.stake), *remarks]

    def _position_text(self) -> list[str]:
        heading = f"X before the roll, {self._judge_text()}"
        if self.stake is None:
            return [heading, text.chances_table(self.chances, self.equity)]

        chances = text.chances_table(self.chances, self.equity, self.stake, self.cubeless_equity)
        if self.cube:
            return [heading, chances, text.cube_table(self.cube, self.stake)]
        return [heading, chances, f"X has no double: {text.why_no_double(self.stake)}."]

    def _judge_text(self) -> str:
        lines = [
            f"by {self.network}, {self.rules.name} rules. Chances are in %.",
            textwrap.fill(f"Judged as {position_terms(self.stake)}.", text.WIDTH),
        ]
        if self.stake and self.stake.away:
            mine, theirs = self.stake.away
            lines.append(f"X is {mine}-away and O {theirs}-away. mwc is X's match winning chance.")
            lines.append("Equities are at the score, normalised so that a single win is 1.")
        elif self.stake:
            lines.append("Equities are for each unit of the cube.")
        return "\n".join(lines)
