import numpy as np
import pytest
import torch

from bg.train.learners.optimisers import SGD, AdamW, Soap
from bg.train.run.config import Stage


def plain_soap(weights, gradients, rate, momentum, decay):
    """SOAP in float64, with its momentum in the weights' own coordinates."""
    rows, columns = weights.shape
    left = np.zeros((rows, rows))
    right = np.zeros((columns, columns))
    average = squares = np.zeros_like(weights)
    for step, gradient in enumerate(gradients, 1):
        decay_now = 0.97 if step < 32 else 0.97**2 if step % 4 == 0 else 1
        left = decay_now * left + (1 - decay_now) * gradient @ gradient.T
        right = decay_now * right + (1 - decay_now) * gradient.T @ gradient
        if step in (1, 2, 4, 8, 16, 32, 64):
            p = np.linalg.eigh(left)[1]
            q = np.linalg.eigh(right)[1]
        average = momentum * average + (1 - momentum) * gradient
        squares = 0.97 * squares + 0.03 * (p.T @ gradient @ q) ** 2
        nesterov = momentum * average + (1 - momentum) * gradient
        direction = p @ (p.T @ nesterov @ q / np.sqrt(squares + 1e-30)) @ q.T
        now = rate * min(step / 20, 1)
        weights = weights * (1 - now * decay) - now * 0.2 * direction / np.std(direction, mean=0)
    return weights


def test_soap_takes_the_steps_of_a_plain_reference():
    rng = np.random.default_rng(1)
    start = rng.normal(size=(4, 4))
    gradients = rng.normal(size=(70, 4, 4)) * [1, 2, 4, 8]
    # In the first gradient's own eigenvectors it is diagonal, and Adam would amplify the rounding.
    gradients[0] = np.diag([1, 2, 3, 4])
    weights = torch.tensor(start, dtype=torch.float32)
    soap = Soap([weights], Stage(rate=0.1, weight_decay=0.1), torch.float32)
    for gradient in gradients:
        weights.grad = torch.tensor(gradient, dtype=torch.float32)
        soap.step()
    expected = plain_soap(start, gradients, 0.1, 0.9, 0.1)
    np.testing.assert_allclose(weights.numpy(), expected, atol=1e-4)
    assert np.abs(expected - start).max() > 0.2


@pytest.mark.parametrize(
    ("ours", "torchs"),
    [
        (SGD, lambda weights: torch.optim.SGD(weights, 0.1, momentum=0.8)),
        (AdamW, lambda weights: torch.optim.AdamW(weights, 0.1, (0.8, 0.99), weight_decay=0.3)),
    ],
)
def test_sgd_and_adam_go_on_from_torchs_state_with_torchs_steps(ours, torchs):
    gradients = torch.randn(20, 3, 5, generator=torch.Generator().manual_seed(1))
    expected = torch.ones(3, 5)
    reference = torchs([expected])
    for step, gradient in enumerate(gradients):
        if step in (0, 10):
            weights = expected.clone()
            optimiser = ours([weights], Stage(rate=0.1, momentum=0.8, weight_decay=0.3), None)
            optimiser.load_state_dict(reference.state_dict())
        weights.grad = expected.grad = gradient
        optimiser.step()
        reference.step()
        torch.testing.assert_close(weights, expected)


def test_soap_leaves_weights_alone_when_there_is_no_gradient():
    weights = torch.ones(3, 5)
    weights.grad = torch.zeros(3, 5)
    Soap([weights], Stage(weight_decay=0), torch.float32).step()
    assert (weights == 1).all()
