"""A user's own loss, and the auxiliary outputs that it allows."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn

import bg
from bg.errors import InputError
from bg.train import resume, train
from bg.train.learners.blocks import blocks_of
from bg.train.learners.optimisers import Muon
from bg.train.run.config import Stage
from bg.train.run.config_file import load_config
from bg.train.run.provenance import Provenance
from tests.helpers import ROOT, played_turns
from tests.train.run.tiny import QUIET, SHARDED, assert_same, in_round, needs_cuda, press_ctrl_c

SHORT = load_config(SHARDED, {"stages.1.games": 0, "precision": "float32"})
EXAMPLE = ROOT / "examples" / "own_loss.py"


def seven_outputs(inputs):
    return nn.Sequential(nn.Linear(inputs, 16), nn.ReLU(), nn.Dropout(0.1), nn.Linear(16, 7))


def noisy(logits, targets, boards, usual_loss):
    """It draws at random and changes all that it is given. The run must depend on neither."""
    wanted = 3 + torch.randn(len(boards), device=boards.device) / 10
    targets.zero_()
    boards.zero_()
    return usual_loss + logits.sub_(wanted[:, None])[:, 6].square().mean()


def test_auxiliary_outputs_learn_on_any_workers_stopped_or_not_and_do_not_play(tmp_path):
    own = {"module": seven_outputs, "loss": noisy}
    config = load_config(SHORT, {"shards": 4, "rate": 0.05, "stages.0.games": 20, "round": 10})
    alone = train(config, tmp_path / "alone", **own, **QUIET)
    with in_round(2, press_ctrl_c), pytest.raises(KeyboardInterrupt):
        train(config, tmp_path / "shared", **own, **QUIET)
    with pytest.raises(InputError, match="your loss, noisy: give --loss"):
        resume(tmp_path / "shared", module=seven_outputs)
    assert_same(resume(tmp_path / "shared", **own, workers=3, progress=False), alone)
    assert set(Provenance.read(alone).setups[0].code) == {"module", "loss"}
    first, *_, last = alone.metrics()
    assert last["own_loss"] - last["loss"] < 0.9 * (first["own_loss"] - first["loss"])

    network = bg.load_network(alone, module=seven_outputs)
    opening = played_turns()[0][:5, :, :26]
    outputs = network.model.as_net().module.eval()(torch.from_numpy(bg.encode(opening, "extended")))
    chances = outputs[:, :6].softmax(dim=1).detach()
    np.testing.assert_allclose(network.evaluate(opening), chances, atol=1e-5)


def test_the_usual_loss_is_ours_with_the_stages_settings(tmp_path, caplog):
    def ours(logits, targets, boards, usual_loss):
        return usual_loss

    settings = {"equity_loss": 2, "huber": 0.1, "shards": 2, "autograd": True}
    plain = train(SHORT, tmp_path / "plain", settings=settings, **QUIET)
    assert_same(train(SHORT, tmp_path / "own", settings=settings, loss=ours, **QUIET), plain)
    assert "does nothing" not in caplog.text


def test_a_loss_sees_masked_logits_and_public_boards_and_decides_what_is_learned(tmp_path, caplog):
    seen = []

    def always_a_loss(logits, targets, boards):
        seen.append((logits.detach(), targets, boards))
        return -logits.log_softmax(dim=1)[:, 3].mean()

    settings = {"huber": 0.1, "rate": 0.05, "reuse": 2}
    run = train(SHORT, tmp_path / "run", settings=settings, loss=always_a_loss, **QUIET)
    assert bg.load_network(run).evaluate([bg.Position.start()])[0, 3] > 0.9
    assert "huber does nothing here: your own loss" in caplog.text

    logits, targets, boards = seen[0]
    assert (logits.shape, targets.shape, boards.shape) == ((512, 6), (512, 6), (512, 2, 26))
    assert bg.encode(boards).shape == (512, 198)
    can_win_a_gammon = boards[:, 1, 0] == 0
    assert torch.equal(logits.softmax(dim=1)[:, 1] > 0, can_win_a_gammon)
    assert not can_win_a_gammon.all()


def test_auxiliary_outputs_are_refused_without_a_loss_for_them(tmp_path):
    with pytest.raises(InputError, match=r"has 7 outputs.* give a --loss"):
        train(SHORT, tmp_path / "run", module=seven_outputs, **QUIET)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("heads", [[16], [6, 10]])
def test_auxiliary_outputs_leave_the_last_layers_to_adam(heads):
    module = nn.ModuleList([nn.Linear(20, 32), *(nn.Linear(32, width) for width in heads)])
    blocks = blocks_of(module, Stage(), torch.float32, outputs=16)
    takes_muon = [isinstance(block.optimisers[0], Muon) for block in blocks]
    assert takes_muon == [True] + [False] * len(heads)


@pytest.mark.parametrize(
    ("loss", "message"),
    [
        (lambda logits, targets: 0, "your loss failed with TypeError"),
        (lambda x, t, b: b.nothing, r"your loss failed at test_own_loss.py:\d+ with Attribute"),
        (lambda x, t, b: 1.0, "must return a torch tensor, not float"),
        (lambda x, t, b: F.cross_entropy(x, t, reduction="none"), r"one number.*\(512,\)"),
        (lambda x, t, b: t.mean(), "has no gradient"),
        (lambda x, t, b: t.requires_grad_().mean(), "does not depend on the logits"),
        (lambda x, t, b: x.log().mean(), "your loss is nan"),
        (lambda x, t, b: (x - x).sqrt().mean(), "gradient of your loss holds a NaN"),
        (lambda x, t, b: x.exp().add_(1).mean(), "gradient of your loss failed with Runtime"),
        (nn.Linear(1, 1), "put them in your module"),
    ],
)
def test_a_faulty_loss_is_one_clear_error(tmp_path, loss, message):
    with pytest.raises(InputError, match=message):
        train(SHORT, tmp_path / "run", games=2, loss=loss, **QUIET)


def test_the_command_takes_every_part_and_resumes_with_them(gammon, tmp_path):
    (tmp_path / "mine.py").write_text("td0 = lambda games: games.estimates", encoding="utf-8")
    own = ["--module", f"{EXAMPLE}:Counting", "--loss", f"{EXAMPLE}:with_pips", "--workers", 1]
    own += ["--optimiser", "torch.optim:SGD", "--targets", f"{tmp_path / 'mine.py'}:td0"]
    unwatched = ["--set", "monitor.games=0", "--set", "final_games=0"]
    run = tmp_path / "run"
    assert gammon("train", "classic", "--games", 2, "--out", run, *unwatched, *own).status == 0
    assert "give --targets" in gammon("train", "--resume", run, "--games", 4, *own[:-2]).err
    assert gammon("train", "--resume", run, "--games", 4, *own).status == 0
    assert bg.load_network(run, module=own[1]).model.recipe["games"] == 4


@needs_cuda
def test_a_loss_gets_all_its_tensors_on_the_gpu(tmp_path):
    own = {"module": f"{EXAMPLE}:Counting", "loss": f"{EXAMPLE}:with_pips"}
    rows = train(SHARDED, tmp_path, **own, device="cuda", workers=2, progress=False).metrics()
    assert rows[-1]["own_loss"] < rows[0]["own_loss"]
