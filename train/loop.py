"""The training loop: from games to targets to steps, round after round.

`selfplay.py` plays the games, `targets.py` makes their TD targets, and `loss.py` compares the
network with those. The config fixes every draw and the order of every sum, so the weights do not
depend on the workers.
"""

import numpy as np

from bg.parallel.workers import Workers
from bg.train.actor import Games, joined
from bg.train.run.checkpoint import Checkpoint
from bg.train.run.recorder import Recorder
from bg.train.state import TrainState


def train_stage(
    state: TrainState, workers: Workers, actors: Workers, recorder: Recorder
) -> Checkpoint:
    """Train to the end of a stage. `actors` are the same threads as `workers`, or a cluster."""
    games = Games(state.actor(state.playing), state.next_round(), state.surprises, actors)
    while (done := state.progress.share_of(state.stage)) < 1:
        rng = np.random.default_rng([state.seed, state.progress.games])

        # Take the games that were started a round ago. The pruner learns from them on the side.
        actor = state.actor(state.model)
        turns = games.turns()
        distilling = workers.submit(state.distil, turns, done, rng.spawn(1)[0])

        # Give each position its TD target, from the weights that play: see `examples_from`.
        pieces = [(piece, done) for piece in games.pieces(turns)]
        examples = joined(actors.map(actor.examples, pieces))
        state.progress = state.progress.after_round(len(games.numbers), len(examples.boards))

        # Start the next games, and meanwhile step the network's estimates towards the targets.
        numbers = state.next_round(untimed=len(games.numbers))
        games = Games(actor, numbers, state.find_surprises(rng), actors)
        batches = state.replay.batches(examples, rng)
        losses = state.descent.learn(state.replay.examples, batches, done, workers)
        losses |= distilling.result()

        # Update the weights that play, then log the round and keep its checkpoint.
        state.average_weights(losses)
        state.progress = recorder.note(state.checkpoint(games), losses)
    games.cancel()
    return Checkpoint.between_stages(state.progress.after_stage(state.stage), state.model)
