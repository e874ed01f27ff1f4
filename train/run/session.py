"""Setting a run up, and taking it down however it ends."""

import contextlib
import logging
import time
from collections.abc import Iterator

import torch

from bg.engine.board import START
from bg.errors import GammonError, InputError, TrainingError
from bg.nn.encodings import ENCODINGS
from bg.nn.model import Model
from bg.nn.network import Activation
from bg.nn.own_inputs import OwnEncoding
from bg.nn.torch_net import new_net
from bg.parallel.backends import open_workers
from bg.parallel.signals import stopping_on_signals, uninterrupted
from bg.parallel.stopping import Stopped
from bg.parallel.workers import Workers, available_cores
from bg.train.learners.hardware import Hardware, torch_threads
from bg.train.loop import train_stage
from bg.train.run.checkpoint import Checkpoint, Progress
from bg.train.run.config import Config
from bg.train.run.folder import RunWriter
from bg.train.run.monitor import Monitor
from bg.train.run.plugins import Plugins
from bg.train.run.recorder import Recorder
from bg.train.run.state import TrainState

_MOST_SQUARINGS = 4  # each doubles the network's degree as a polynomial, and more overflow
_log = logging.getLogger("bg")


def run_training(
    run: RunWriter,
    checkpoint: Checkpoint | None,
    *,
    workers: int | None,
    hardware: Hardware,
    ray: str | None,
    progress: bool,
    plugins: Plugins,
) -> None:
    """Train to the end of the run's config, from a checkpoint or from the start."""
    config = run.config
    start = checkpoint.with_code(plugins) if checkpoint else _first_state(run, config, plugins)
    with contextlib.ExitStack() as stack:
        stack.enter_context(torch.random.fork_rng(devices=[]))
        stack.enter_context(torch_threads(config.learner_threads))
        actors = threads = stack.enter_context(open_workers(workers, ray))
        if ray is not None:
            from bg.parallel.cluster import sending_source_of

            stack.enter_context(sending_source_of(code for code in plugins if code))
            threads = stack.enter_context(Workers(min(actors.count, available_cores())))
        stack.enter_context(_failing_in_one_line())
        stack.enter_context(stopping_on_signals())
        plan = _plan(config, start.model)
        _log.info(
            "Training in %s: %s. Workers: %d. Learner: %s.",
            run.folder,
            plan,
            actors.count,
            hardware,
        )
        monitor = Monitor(run, config, start.progress, start.model, threads, progress)
        stack.enter_context(monitor)
        if not start.progress.games:  # so a model with no checkpoint is never a new run
            start.save(run.folder)
        recorder = Recorder(
            run, config, start, monitor, lambda: time.process_time() + actors.remote_cpu_seconds
        )
        try:
            while start.progress.stage < len(config.stages):
                state = TrainState(start, config, hardware, plugins)
                start = train_stage(state, threads, actors, recorder)
                recorder.end_stage(start)
        except (KeyboardInterrupt, Stopped, InputError, SystemExit):  # or a user's code failed
            with uninterrupted("Stopping once the checkpoint is written."):
                recorder.save()
            raise


def _plan(config: Config, model: Model) -> str:
    shapes = [model.hidden]
    for stage in config.stages:
        if stage.grow_to and not stage.is_empty:
            shapes.append(list(map(max, shapes[-1], stage.grow_to)))
    layers = " then ".join(dict.fromkeys("-".join(map(str, shape)) for shape in shapes))
    network = "your own module" if model.has_module else f"hidden layers {layers}"
    length = f"{config.minutes:g} minutes" if config.minutes else f"{config.games:,} games"
    return f"{length}, {model.encoding.name} inputs, {network}"


def _first_state(run: RunWriter, config: Config, plugins: Plugins) -> Checkpoint:
    """Random weights, or the `--init` model, widened wherever the config asks for more."""
    settings = config.network
    module = plugins.module
    features = plugins.features
    encoding = OwnEncoding.of(features) if features else ENCODINGS[settings.inputs]
    hidden = settings.hidden
    activation: Activation = settings.activation
    if activation == "relu2" and len(hidden) > _MOST_SQUARINGS:
        activation = "mixed"
    init = Model.load(run.init_path, module, features) if run.init_path.exists() else None
    if init:
        if bool(module) != init.has_module or bool(features) == (init.encoding.name in ENCODINGS):
            raise InputError("the --init model must have the same module and features as this run")
        named = "relu2" if init.activation == "mixed" else init.activation
        if not module and (len(init.hidden) != len(hidden) or named != settings.activation):
            raise InputError(
                f"the --init model does not fit this config: add --set network.activation="
                f"{named} --set network.hidden={','.join(map(str, init.hidden))}"
            )
        encoding = max(encoding, init.encoding, key=lambda encoding: encoding.size)
        hidden = list(map(max, hidden, init.hidden))
        activation = init.activation
    net = new_net(
        encoding, hidden, activation, settings.pruner, config.seed, module, settings.bearoff
    )
    if init:
        net.adopt(init)
    model = net.export()
    model.network.estimate(START[None].copy())  # a module that cannot answer is refused now
    return Checkpoint.between_stages(Progress(), model)


@contextlib.contextmanager
def _failing_in_one_line() -> Iterator[None]:
    try:
        yield
    except GammonError:
        raise
    except Exception as error:  # a full disk, or no memory
        cause = " ".join(f"{type(error).__name__} {error}".split())[:300]
        raise TrainingError(
            f"training stopped ({cause}). The last checkpoint is intact: use --resume"
        ) from error
