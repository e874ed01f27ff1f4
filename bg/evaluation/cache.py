"""Remembering a look-ahead's answers. Different plays often lead to the same positions."""

import numpy as np

from bg.engine.board import Boards
from bg.evaluation.outcomes import OUTCOMES
from bg.evaluation.valuers import Appraisal, Appraiser, Valuer

_SIZE = 50_000


class Cached:
    def __init__(self, slow: Appraiser) -> None:
        self._slow = slow
        self._known: dict[bytes, bytes] = {}

    def appraise(self, boards: Boards, valuer: Valuer) -> Appraisal:
        if len(self._known) > _SIZE:
            self._known = {}
        known = self._known  # another thread may replace the attribute, but never empties this
        keys = valuer.cache_keys(boards)

        missing = {key: row for row, key in enumerate(keys) if key not in known}
        rows = np.fromiter(missing.values(), np.int64)
        found = np.hstack(self._slow.appraise(boards[rows], valuer.select(rows)))
        for key, answer in zip(missing, found, strict=True):
            known[key] = answer.tobytes()

        joined = np.frombuffer(b"".join(known[key] for key in keys), np.float32)
        answers = joined.reshape(-1, OUTCOMES + valuer.cubes)
        return Appraisal(answers[:, :OUTCOMES].copy(), answers[:, OUTCOMES:].copy())
