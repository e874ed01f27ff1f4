import numpy as np
import torch

from bg.train.learners.optimisers import Soap
from bg.train.run.config import Stage


def plain_soap(weights, gradients, rate, momentum, decay):
    """SOAP in float64, with its momentum in the weights' own coordinates."""
    rows, columns = weights.shape
    left, right = np.zeros((rows, rows)), np.zeros((columns, columns))
    average = squares = np.zeros_like(weights)
    for step, gradient in enumerate(gradients, 1):
        decay_now = 0.97 if step < 32 else 0.97**2 if step % 4 == 0 else 1
        left = decay_now * left + (1 - decay_now) * gradient @ gradient.T
        right = decay_now * right + (1 - decay_now) * gradient.T @ gradient
        if step in (1, 2, 4, 8, 16, 32, 64):
            p, q = np.linalg.eigh(left)[1], np.linalg.eigh(right)[1]
        average = momentum * average + (1 - momentum) * gradient
        squares = 0.97 * squares + 0.03 * (p.T @ gradient @ q) ** 2
        nesterov = momentum * average + (1 - momentum) * gradient
        direction = p @ (p.T @ nesterov @ q / np.sqrt(squares + 1e-30)) @ q.T
        now = rate * min(step / 20, 1)
        weights = weights * (1 - now * decay) - now * 0.2 * direction / np.std(direction, mean=0)
    return weights


def test_soap_takes_the_steps_of_a_plain_reference():
    rng = np.random.default_rng(1)
    start, gradients = rng.normal(size=(4, 4)), rng.normal(size=(70, 4, 4)) * [1, 2, 4, 8]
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


def test_soap_leaves_weights_alone_when_there_is_no_gradient():
    weights = torch.ones(3, 5)
    weights.grad = torch.zeros(3, 5)
    Soap([weights], Stage(weight_decay=0), torch.float32).step()
    assert (weights == 1).all()
