"""Evaluating each board of a batch once, however often it stands there."""

import numpy as np
from numpy.typing import NDArray

from bg.compiled.jit import kernel
from bg.engine.board import BOARD_SIZE, Boards, Indices
from bg.evaluation.outcomes import BoardEvaluator, Outcomes

_WORDS = BOARD_SIZE // 8
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing


class Distinct(BoardEvaluator):
    """A sixth of a look-ahead's boards are transpositions, such as one checker's 6-1 and 5-2."""

    def __init__(self, evaluator: BoardEvaluator) -> None:
        self._evaluator = evaluator
        self.knows_endings = evaluator.knows_endings

    def estimate(self, boards: Boards) -> Outcomes:
        words = np.ascontiguousarray(boards).reshape(-1, BOARD_SIZE).view(np.uint64)
        bits = (4 * len(boards) + 1).bit_length()
        firsts, places = np.empty((2, len(boards)), np.int64)
        count = _find_distinct(words, np.full(1 << bits, -1, np.int32), 64 - bits, firsts, places)
        return self._evaluator.estimate(boards.take(firsts[:count], axis=0)).take(places, axis=0)


@kernel
def _find_distinct(
    words: NDArray[np.uint64],
    table: NDArray[np.int32],
    shift: int,
    firsts: Indices,
    places: Indices,
) -> int:
    """List the first row of each board, in order, and give every row its board's place there."""
    count = 0
    for row in range(len(words)):
        key = np.uint64(0)
        for word in range(_WORDS):
            key = (key ^ key >> np.uint64(29) ^ words[row, word]) * _MIXER
        slot = np.int64(key >> np.uint64(shift))
        earlier = table[slot]
        differs = np.uint64(earlier < 0)
        for word in range(_WORDS):
            differs |= words[row, word] ^ words[max(earlier, 0), word]
        if differs:  # after a collision, a board is merely evaluated again
            table[slot] = row
            firsts[count] = row
            places[row] = count
            count += 1
        else:
            places[row] = places[earlier]
    return count
