import numpy as np
import pytest

from bg.evaluation.distinct import Distinct
from bg.evaluation.outcomes import BoardEvaluator
from tests.helpers import frozen_model, played_turns


class Counting(BoardEvaluator):
    asked = 0

    def estimate(self, boards):
        self.asked += len(boards)
        return frozen_model().evaluator.estimate(boards)


@pytest.mark.parametrize("count", [0, 1, 3000])
def test_repeated_boards_get_the_same_answers_for_little_more_work_than_one_each(count):
    boards = played_turns()[0][np.random.default_rng(1).integers(300, size=count)]
    counting = Counting()
    assert np.array_equal(
        Distinct(counting).evaluate(boards), frozen_model().evaluator.evaluate(boards)
    )
    assert counting.asked <= min(count, 400)
