"""A player's figures on the page: overall, and by kind of position."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from bg.analysis.decisions import Judged
from bg.analysis.kinds import KINDS
from bg.analysis.page.turns import ReviewedTurn
from bg.analysis.rating import BLUNDER, Tally


@dataclass
class MistakeTally:
    """A tally that also counts the costly decisions."""

    tally: Tally = field(default_factory=Tally)
    errors: int = 0  # without the blunders
    blunders: int = 0

    def add_roll(self, luck: float) -> None:
        self.tally += Tally(rolls=1, luck=luck)

    def add_decision(self, decision: Judged) -> None:
        self.tally += Tally(decisions=1, error=decision.loss)
        if decision.loss >= BLUNDER:
            self.blunders += 1
        elif decision.costly:
            self.errors += 1


class PlayerSums:
    def __init__(self, turns: Iterable[ReviewedTurn]) -> None:
        """`turns` are the player's own."""
        self.overall = MistakeTally()
        self.costly_turns = 0
        kinds = {kind: MistakeTally() for kind in KINDS}
        for turn in turns:
            self.costly_turns += turn.costly
            if turn.play:
                self.overall.add_roll(turn.luck)
                kinds[turn.play.kind].add_roll(turn.luck)
            for decision in turn.decisions:
                if decision.counts:
                    self.overall.add_decision(decision)
                    kinds[decision.kind].add_decision(decision)
        self.by_kind = {kind: sums for kind, sums in kinds.items() if sums.tally != Tally()}
