"""Finding the answers to decisions: by search, and by rollouts where the search finds it close."""

from dataclasses import dataclass

import numpy as np

from bg.analysis.rollout import Roller
from bg.arena.luck import judge_search
from bg.arena.statistics import Values
from bg.engine.board import Indices
from bg.engine.dice import Dice
from bg.engine.position import Play, Position
from bg.engine.rules import STANDARD
from bg.engine.stake import Stake
from bg.evaluation.ranking import Filter
from bg.parallel.workers import Workers
from bg.players.search_player import SearchPlayer

# Wider than a player's filters, since the plays that weaker players choose need good labels too.
_SEARCHED = (Filter(16, 0.25), Filter(6, 0.08))  # the plays that go on to 1 ply, and to 2
_ROLLED = Filter(4, 0.02)
_CLOSE_CUBE = 0.05
_TRUNCATION = 5  # turns. Longer games add more noise than they take bias away


@dataclass(frozen=True)
class Labeller:
    """`games` is the length of each rollout, and 0 leaves them out."""

    network: SearchPlayer
    games: int = 0

    def equities(
        self, position: Position, dice: Dice | None, stake: Stake | None, seed: int = 0
    ) -> Values:
        """Of a roll's plays, or without dice of the cube decision."""
        if dice:
            return self._plays(position, dice, stake, seed)
        return self._cube(position, stake or Stake(), seed)

    def _plays(self, position: Position, dice: Dice, stake: Stake | None, seed: int) -> Values:
        """The mover's equity after each of `position.legal_plays(dice)`."""
        plays = position.legal_plays(dice)
        equities = self._searched(plays, stake, plies=0)
        leading = np.arange(len(plays))

        for plies, keep in enumerate(_SEARCHED, start=1):
            leading = keep.passing(equities, leading)
            if len(leading) > 1:
                deeper = self._searched([plays[row] for row in leading], stake, plies)
                _refine(equities, leading, deeper)

        leading = _ROLLED.passing(equities, leading)
        if self.games and len(leading) > 1:
            rolled = self._rolled([plays[row] for row in leading], stake, seed)
            _refine(equities, leading, rolled)
        return equities

    def _cube(self, position: Position, stake: Stake, seed: int) -> Values:
        """The doubler's equities: no double, double and take, double and pass."""
        search = self.network.at_depth(len(_SEARCHED)).search(STANDARD)
        found = search.cube_decisions(position.board[None], stake.repeated(1)).row(0)
        gaps = (found.no_double - found.doubled, found.double_take - found.double_pass)
        if not self.games or min(map(abs, gaps)) > _CLOSE_CUBE:
            return np.array([found.no_double, found.double_take, found.double_pass])

        *_, rollout = self._roller(seed).position(position, stake)
        rolled = rollout.equities
        held = rolled["no_double"].equity
        taken = rolled["double_take"].equity
        return np.array([held, taken, found.double_pass])

    def _searched(self, plays: list[Play], stake: Stake | None, plies: int) -> Values:
        after = np.array([play.after.board for play in plays])
        search = self.network.at_depth(plies).search(STANDARD)
        valuer = search.valuer(stake.repeated(len(plays)) if stake else None)
        return valuer.equities(valuer.appraise_plays_by(after, search)).astype(np.float64)

    def _rolled(self, plays: list[Play], stake: Stake | None, seed: int) -> Values:
        *_, rollout = self._roller(seed).plays(plays, stake)
        equities = {each.play: each.equity for each in rollout.plays}
        return np.array([equities[play] for play in plays])

    def _roller(self, seed: int) -> Roller:
        player = self.network.at_depth(0)
        judge = judge_search(player, STANDARD)
        return Roller(player, judge, self.games, seed, Workers(1), self.games, _TRUNCATION)


def _refine(equities: Values, rows: Indices, better: Values) -> None:
    """The other plays move by as much as these do on average, so none of them takes the lead."""
    equities += np.mean(better - equities[rows])
    equities[rows] = better
