"""TD-Gammon as Sutton and Barto give it (Reinforcement Learning, 2nd edition, section 16.1).

One network estimates the chance that White wins. It plays both sides, and after every move it is
updated by semi-gradient TD(lambda) with eligibility traces:

    z <- lambda * z + gradient of v(S)
    w <- w + alpha * (R + v(S') - v(S)) * z

R + v(S') is the TD target: a better estimate of S than v(S), since it has seen one more move. The
bracket is the TD error, and the trace z passes it back to the game's earlier positions.

There is no discount. The reward is 1 when White wins and else 0, so gammons count for nothing.

    python examples/td_gammon.py [GAMES]

notebooks/td_from_nothing.ipynb builds the method up step by step, with pictures.
Gammon's trainer learns the same thing in batches. Read on in docs/equations.md, then
train/targets.py for its targets and train/loop.py for its loop.
"""

import sys

import numpy as np

import bg
import bg.rl

ALPHA = 0.1
LAMBDA = 0.7
INPUTS = 198
HIDDEN = 40
WHITE = 0  # its seat
# `bg.encode` puts the side on roll first. This order of its inputs puts the other side first.
OTHER_SIDE_FIRST = np.r_[96:192, 0:96, 195:198, 192:195]


def encode(boards, on_roll):
    """Tesauro's inputs, (n, 198): White's checkers, Black's checkers, and whose turn it is."""
    inputs = bg.encode(boards, "raw")
    return inputs if on_roll == WHITE else inputs[:, OTHER_SIDE_FIRST]


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


class TDGammon(bg.Evaluator):
    """One layer of sigmoid units and a sigmoid output. All the weights are in one vector, `w`."""

    def __init__(self, seed=0):
        self.w = np.random.default_rng(seed).normal(0, 0.1, (INPUTS + 2) * HIDDEN + 1)

    def forward(self, x):
        """The hidden units, the output's weights, and v: the chance that White wins."""
        ends = np.cumsum([INPUTS * HIDDEN, HIDDEN, HIDDEN])  # of the first three parts of w
        first, hidden_bias, second, bias = np.split(self.w, ends)
        hidden = sigmoid(x @ first.reshape(INPUTS, HIDDEN) + hidden_bias)
        return hidden, second, sigmoid(hidden @ second + bias[0])

    def value(self, x):
        return self.forward(x)[-1]

    def gradient(self, x):
        """Of one position's value with respect to `w`, by backpropagation."""
        hidden, second, v = self.forward(x)
        back = second * hidden * (1 - hidden)
        return v * (1 - v) * np.concatenate([np.outer(x, back).ravel(), back, hidden, [1]])

    def estimate(self, boards):
        """What Gammon asks of an evaluator. The side on roll is taken to be White."""
        win = self.value(encode(boards, WHITE))
        return np.outer(win, [1, 0, 0, 0, 0, 0]) + np.outer(1 - win, [0, 0, 0, 1, 0, 0])


def self_play(net, game):
    """One game's moves as (S, R, S'), with None for S' at the end. The dice do the exploring."""
    turn = game.reset()
    over = False
    while not over:
        mover = turn.seats[0]
        state = encode(turn.boards, mover)[0]
        afterstates = encode(turn.afterstates, 1 - mover)
        values = net.value(afterstates)
        play = values.argmax() if mover == WHITE else values.argmin()

        turn, _, ended = game.step([play])
        over = ended[0]
        reward = 1.0 if over and mover == WHITE else 0.0
        next_state = None if over else afterstates[play]
        yield state, reward, next_state


def td_updates(net, moves, lambda_=LAMBDA):
    """The change to the weights that each move of one game asks for."""
    trace = np.zeros_like(net.w)
    for state, reward, next_state in moves:
        next_value = 0 if next_state is None else net.value(next_state)
        target = reward + next_value
        td_error = target - net.value(state)
        trace = lambda_ * trace + net.gradient(state)
        yield ALPHA * td_error * trace


def train(games, seed=0):
    net = TDGammon(seed)
    game = bg.rl.BatchEnv(1, seed=seed)  # a batch of one game, so its arrays have one row
    for _ in range(games):
        for update in td_updates(net, self_play(net, game)):
            net.w += update  # online: the next move is chosen with the new weights
    return net


if __name__ == "__main__":
    games = int(sys.argv[1]) if sys.argv[1:] else 10
    net = train(games)
    for opponent in ("random", "pubeval"):
        result = bg.play_match(net, opponent, games=min(2 * games, 2000), workers=1, luck=False)
        points = "{:+.2f} ({:+.2f} to {:+.2f})".format(result.points_per_game, *result.ci95)
        print(f"After {games:,} games: {points} points a game against {opponent}")
