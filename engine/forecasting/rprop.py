"""Many small networks trained at once by resilient backpropagation (Riedmiller and Braun 1993).

The gradients and the update are written out: autograd and `torch.optim` would cost several times the arithmetic
at this size, and the optimiser alone takes seconds to import. The tests hold both to torch's own.
"""

import numpy as np

import engine.forecasting.torch_loading  # noqa: F401

# isort: split
import torch

from engine.arrays import Floats
from engine.forecasting.networks import Networks
from engine.progress import Progress

MAX_EPOCHS = 200
PATIENCE = 20
VALIDATION_SHARE = 0.2
FIRST_STEP, STEP_BOUNDS, GROWTH, SHRINKAGE = 0.01, (1e-6, 50.0), 1.2, 0.5


@torch.inference_mode()
def train(
    start: Networks,
    inputs: Floats,
    targets: Floats,
    progress: Progress,
    epochs: int = MAX_EPOCHS,
    patience: int = PATIENCE,
) -> Networks:
    """Fit inputs (rows, components, inputs) to targets (rows, components), oldest row first.

    The latest rows are held out. Each network keeps the weights that did best on them, and training ends when
    none has improved for `patience` epochs.
    """
    torch.set_num_threads(1)  # Sums split over threads would round differently.
    components, restarts, units, width = start.hidden.shape
    rows = len(inputs)
    learned = rows - max(1, round(VALIDATION_SHARE * rows))
    x = _tensor(np.dstack([inputs, np.ones((rows, components))]).transpose(1, 2, 0))
    x_learned = x[:, :, :learned].transpose(1, 2).contiguous()
    y = _tensor(targets.T)[:, None, :]

    weights = _tensor(np.concatenate([start.hidden.reshape(components, restarts, -1), start.output], axis=2))
    gradient, previous = torch.zeros_like(weights), torch.zeros_like(weights)
    steps = torch.full_like(weights, FIRST_STEP)
    parts = [units * width, units, 1]
    hidden, output, bias = weights.split(parts, dim=2)
    best, least = weights.clone(), torch.full((components, restarts, 1), torch.inf)

    stalled = 0
    for epoch in range(epochs + 1):
        progress.check()
        activity = (
            torch.bmm(hidden.reshape(components, -1, width), x)
            .tanh_()
            .view(components, restarts, units, rows)
        )
        errors = (output[:, :, None] @ activity)[:, :, 0].add_(bias).sub_(y)
        loss = errors[..., learned:].square().sum(-1, keepdim=True)
        # The untrained weights never count as best: they would call no direction at all.
        improved = (loss < least) | (epoch <= 1)
        best, least = torch.where(improved, weights, best), torch.where(improved, loss, least)
        stalled = 0 if improved.any() else stalled + 1
        if stalled >= patience:
            break

        errors, activity = errors[:, :, None, :learned], activity[..., :learned]
        slopes = torch.ops.aten.tanh_backward(errors.expand_as(activity), activity)
        inner = torch.bmm(slopes.view(components, -1, learned), x_learned).view(
            components, restarts, units, width
        )
        pieces = [inner.mul_(output[..., None]).flatten(2), (errors * activity).sum(-1), errors.sum(-1)]
        torch.cat(pieces, dim=2, out=gradient).sign_()

        agreement = gradient * previous
        steps.mul_(torch.where(agreement > 0, GROWTH, torch.where(agreement < 0, SHRINKAGE, 1.0))).clamp_(
            *STEP_BOUNDS
        )
        previous = gradient * (agreement >= 0)
        weights.addcmul_(previous, steps, value=-1)

    found = best.double().numpy()
    return Networks(found[..., : parts[0]].reshape(start.hidden.shape), found[..., parts[0] :])


def _tensor(values: Floats) -> torch.Tensor:
    # A copy into torch's aligned memory: the matrix library's rounding depends on alignment.
    return torch.tensor(np.ascontiguousarray(values), dtype=torch.float32)
