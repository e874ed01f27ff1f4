"""Setting a run up, and taking it down however it ends."""

import contextlib
import logging
from collections.abc import Iterator

import torch

from bg.engine.board import START
from bg.errors import GammonError, InputError, TrainingError
from bg.evaluation.endgame import bounds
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
from bg.train.learners.own_loss import check_six_outputs
from bg.train.loop import train_stage
from bg.train.run.checkpoint import Checkpoint, Progress
from bg.train.run.config import Config, NetworkSettings
from bg.train.run.folder import RunWriter
from bg.train.run.monitor import Monitor
from bg.train.run.plugins import Plugins
from bg.train.run.recorder import Recorder
from bg.train.state import TrainState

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
    if checkpoint:
        start = checkpoint.with_code(plugins)
    else:
        start = Checkpoint.between_stages(Progress(), _first_model(run, config, plugins))

    gpus = [hardware.device] if hardware.device.type == "cuda" else []
    with (
        torch.random.fork_rng(devices=gpus),
        torch_threads(config.learner_threads),
        _threads_and_actors(workers, ray, plugins) as (threads, actors),
        _failing_in_one_line(),
        stopping_on_signals(),
    ):
        plan = _plan(config, start.model)
        message = "Training in %s: %s. Workers: %d. Learner: %s."
        _log.info(message, run.folder, plan, actors.count, hardware)
        bounds.tables()  # now, so that making them is not counted as training

        with Monitor(run, config, start.progress, start.model, threads.count, progress) as monitor:
            if not start.progress.games:  # so a model with no checkpoint is never a new run
                start.save(run.folder)
            recorder = Recorder(run, config, start, monitor, actors)
            with _saving_if_stopped(recorder):
                while start.progress.stage < len(config.stages):
                    state = TrainState(start, config, hardware, plugins)
                    if ray is not None and not state.stage.is_empty:
                        list(actors.map(state.actor(state.model).warm_up, [()] * actors.count))
                    recorder.start_stage()
                    start = train_stage(state, threads, actors, recorder)
                    recorder.end_stage(start)


@contextlib.contextmanager
def _threads_and_actors(
    count: int | None, ray: str | None, plugins: Plugins
) -> Iterator[tuple[Workers, Workers]]:
    """The workers that learn, and those that play. Without Ray they are the same."""
    with open_workers(count, ray) as actors:
        if ray is None:
            yield actors, actors
            return
        from bg.parallel.cluster import sending_source_of

        with (
            sending_source_of(code for code in plugins if code),
            Workers(min(actors.count, available_cores())) as threads,
        ):
            yield threads, actors


@contextlib.contextmanager
def _saving_if_stopped(recorder: Recorder) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, Stopped, InputError, SystemExit):  # or a user's code failed
        with uninterrupted("Stopping once the checkpoint is written."):
            recorder.save()
        raise


def _plan(config: Config, model: Model) -> str:
    names = ["-".join(map(str, shape)) for shape in config.shapes(model.hidden)]
    layers = " then ".join(dict.fromkeys(names))  # each once
    network = "your own module" if model.has_module else f"hidden layers {layers}"
    return f"{_length(config)}, {model.encoding.name} inputs, {network}"


def _length(config: Config) -> str:
    """A run that was extended may have stages that count games, and others that are timed."""
    if config.time_limit:
        return str(config.time_limit)
    games = sum(stage.games for stage in config.stages if not stage.time_limit)
    counted = [f"{games:,} games"] if games or not config.games else []
    timed = [str(stage.time_limit) for stage in config.stages if stage.time_limit]
    return " and ".join(counted + timed)


def _first_model(run: RunWriter, config: Config, plugins: Plugins) -> Model:
    """Random weights, or the `--init` model, widened wherever the config asks for more."""
    settings = config.network
    encoding = OwnEncoding.of(plugins.features) if plugins.features else ENCODINGS[settings.inputs]
    hidden = settings.hidden
    activation: Activation = settings.activation
    if activation == "relu2" and len(hidden) > _MOST_SQUARINGS:
        activation = "mixed"

    init = None
    if run.init_path.exists():
        init = Model.load(run.init_path, plugins.module, plugins.features)
        _check_fits(init, settings, plugins)
        encoding = max(encoding, init.encoding, key=lambda encoding: encoding.size)
        hidden = list(map(max, hidden, init.hidden))
        activation = init.activation

    net = new_net(
        encoding,
        hidden,
        activation,
        settings.pruner,
        config.seed,
        plugins.module,
        settings.bearoff,
        settings.deep_pruner,
    )
    if init:
        net.adopt(init.tensors)
    if not plugins.loss:
        check_six_outputs(net.count_outputs())
    model = Model.from_net(net)
    model.network.estimate(START[None].copy())  # a module that cannot answer is refused now
    return model


def _check_fits(init: Model, settings: NetworkSettings, plugins: Plugins) -> None:
    has_features = init.encoding.name not in ENCODINGS
    if init.has_module != bool(plugins.module) or has_features != bool(plugins.features):
        raise InputError("the --init model must have the same module and features as this run")
    if init.has_module:
        return
    activation = "relu2" if init.activation == "mixed" else init.activation
    if len(init.hidden) != len(settings.hidden) or activation != settings.activation:
        raise InputError(
            f"the --init model does not fit this config: add --set network.activation="
            f"{activation} --set network.hidden={','.join(map(str, init.hidden))}"
        )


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
