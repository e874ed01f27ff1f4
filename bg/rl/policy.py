"""A policy that was trained in the environments, as a player."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from bg.engine.board import Boards
from bg.errors import InputError, quoted
from bg.players import referee
from bg.players.arrays import encoding_named
from bg.players.custom import RefereedPlayer
from bg.players.turns import Turns
from bg.rl.partial_turns import Masks, Observations, PartialTurns

Policy: TypeAlias = Callable[[Observations, Masks], Any]


class PolicyPlayer(RefereedPlayer):
    """A player that asks a policy for each action of its turns. With the cube it acts as `normal`.

    Args:
        policy: Takes n observations and their n masks, as the vector environment's `step` and its
            `info["action_mask"]` give them, and returns n actions.
        inputs: The encoding that the policy was trained on: "raw" or "extended".
        name: What results call it.

    >>> def foremost(observations, masks):
    ...     return masks.argmax(axis=1)
    >>> print(bg.rl.PolicyPlayer(foremost).play(bg.Position.start(), (2, 1)))
    6/3
    """

    def __init__(self, policy: Policy, inputs: str = "raw", name: str = "") -> None:
        if not callable(policy):
            wanted = "a function policy(observations, masks) that returns actions"
            raise InputError(f"a PolicyPlayer needs {wanted}, not {quoted(policy)}")
        self.policy = policy
        self.name = name or self.name
        self._encoding = encoding_named(inputs)

    def _choose_as(self, who: object, turns: Turns) -> Boards:
        turns.check()
        count = len(turns.boards)
        partial = PartialTurns(count, turns.rules, self._encoding)
        going = np.ones(count, np.bool_)
        partial.begin(going, turns.boards, turns.rolls)
        actions = np.zeros(count, np.int64)

        while going.any():
            rows = going.nonzero()[0]
            seen = (partial.observations()[rows], partial.masks[rows])
            where = functools.partial(turns.describe, rows[0])
            actions[rows] = referee.ask_actions(who, self.policy, *seen, where)
            finished, illegal = partial.step(going, actions)
            if illegal.any():
                row = int(illegal.argmax())
                reason = partial.refusal(row, actions[row], turns.boards, turns.rolls)
                raise referee.illegal_play(who, turns, row, reason)
            going &= ~finished
        return partial.afterstates()
