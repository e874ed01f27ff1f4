"""The IDs that give a hint again when they are pasted."""

from typing import NamedTuple, Self

from bg.engine.dice import Dice
from bg.engine.ids.gnubg import match_id
from bg.engine.ids.xgid import xgid
from bg.engine.position import Position
from bg.engine.stake import NO_CUBE, Stake


class HintIds(NamedTuple):
    gnubg_id: str  # `POSITION:MATCH`, or with no cube the Position ID alone
    xgid: str

    @classmethod
    def of(cls, position: Position, dice: Dice | None, stake: Stake | None) -> Self:
        """A Match ID always states a cube. An XGID can say that there is none."""
        if stake is None:
            return cls(position.id, xgid(position.board, dice, Stake(limit=NO_CUBE)))
        return cls(f"{position.id}:{match_id(dice, stake)}", xgid(position.board, dice, stake))
