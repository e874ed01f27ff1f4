"""The time of a gradient on one core: compiled against autograd, at each preset's shape.

How many activations are zero depends on the weights. So each network is first trained for a
moment, on the shipped network's self-play.
"""

import argparse
import time

import numpy as np
import torch

import bg
from bg.nn.encodings import ENCODINGS
from bg.nn.model import Model, shipped_model_path
from bg.nn.torch_net import Net, new_net
from bg.parallel.workers import Workers
from bg.train.learners.descent import Descent, value_descent
from bg.train.learners.hardware import Hardware, cpu_has_bfloat16
from bg.train.learners.learner import Shard
from bg.train.run.config import Stage
from bg.train.run.config_file import load_config, presets
from bg.train.selfplay import self_play
from bg.train.targets import Examples, examples_from

CPU = torch.device("cpu")
LEARNERS = {
    "compiled": Hardware(CPU, torch.float32, compiled=True),
    "autograd in float32": Hardware(CPU, torch.float32, compiled=False),
}
if cpu_has_bfloat16():
    LEARNERS["autograd in bfloat16"] = Hardware(CPU, torch.bfloat16, compiled=False)


def descent(net: Net, stage: Stage, learner: str) -> Descent[Examples]:
    return value_descent(net, stage, bg.STANDARD, LEARNERS[learner], None)


def microseconds(net: Net, stage: Stage, examples: Examples, learner: str) -> float:
    """For a position, in the quickest of many shards."""
    find_gradient = descent(net, stage, learner)._learner.find_gradient
    rng = np.random.default_rng(0)
    size = stage.batch // stage.shards
    times = []
    for _ in range(40):
        shard = Shard(examples.take(rng.integers(len(examples.boards), size=size)), 0, 1.0)
        started = time.perf_counter()
        find_gradient(shard)
        times.append(time.perf_counter() - started)
    return 1e6 * min(times) / size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=presets())
    torch.set_num_threads(1)
    shipped = Model.load(shipped_model_path())
    turns = self_play(shipped, Stage(), bg.STANDARD, 1, range(1000))
    examples = examples_from(turns, shipped, Stage(), bg.STANDARD, 0)
    for preset in parser.parse_args().presets:
        config = load_config(preset)
        network = config.network
        hidden = [network.hidden, *(stage.grow_to for stage in config.stages if stage.grow_to)][-1]
        net = new_net(ENCODINGS[network.inputs], hidden, network.activation, False, seed=1)
        batches = np.random.default_rng(0).integers(len(examples.boards), size=(200, 1024))
        descent(net, Stage(), "compiled").learn(examples, list(batches), 0, Workers(1))
        times = {name: microseconds(net, config.stages[-1], examples, name) for name in LEARNERS}
        print(
            f"{preset}, {'-'.join(map(str, hidden))}:",
            ", ".join(f"{time:.1f} microseconds {name}" for name, time in times.items()),
            flush=True,
        )


if __name__ == "__main__":
    main()
