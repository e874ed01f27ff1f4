"""What a judge thinks of one position: the plays of a roll, or its chances and cube before one."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field

from bg.analysis.hints import text
from bg.analysis.hints.verdict import CubeVerdict, rolled_verdict
from bg.analysis.rollout import Rollout
from bg.analysis.terms import position_terms
from bg.analysis.tutor.cube_reasons import right_action
from bg.engine.dice import Dice
from bg.engine.position import Play, Position
from bg.engine.rules import Rules
from bg.engine.stake import Stake
from bg.errors import plural
from bg.evaluation.cube.model import CubeDecision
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
        return [f"{shown} {self._judge_text()}", text.plays_table(self.plays), *remarks]

    def _position_text(self) -> list[str]:
        heading = f"X before the roll, {self._judge_text()}"
        if self.stake is None:
            return [heading, text.chances_table(self.chances, self.equity)]

        chances = text.chances_table(self.chances, self.equity, cubeless=self.cubeless_equity)
        if self.cube:
            return [heading, chances, text.cube_table(self.cube, self.stake)]
        return [heading, chances, f"X has no double: {text.why_no_double(self.stake)}."]

    def _judge_text(self) -> str:
        lines = [
            f"by {self.network}, {self.rules.name} rules. Chances are in %.",
            f"Judged as {position_terms(self.stake)}.",
        ]
        if self.stake and self.stake.away:
            lines.append("Equities are at the score, normalised so that a single win is 1.")
        elif self.stake:
            lines.append("Equities are for each unit of the cube.")
        return "\n".join(lines)
