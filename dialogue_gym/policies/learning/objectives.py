"""What the networks minimise in each turn, and a step towards that. `errors` are the weighted losses of the values."""

from collections.abc import Iterable

import torch
from torch import Tensor

LEAST_LOG_P = -30.0  # `exp` is ten times slower where it underflows


def imitation_losses(errors: Tensor, log_ps: Tensor, entropies: Tensor, smoothing: float) -> Tensor:
    """`log_ps` are those of the teacher's actions. `smoothing` keeps the others possible, so that RL can try them."""
    return errors - log_ps - smoothing * entropies


def ppo_losses(errors: Tensor, advantages: Tensor, log_ratios: Tensor, bonuses: Tensor, clip: float | None) -> Tensor:
    """The ratios are of each action's probability now to the one that it was taken with. `bonuses` are for entropy."""
    ratios = log_ratios.exp()
    gains = advantages * ratios
    if clip is not None:
        gains = torch.minimum(gains, advantages * ratios.clamp(1 - clip, 1 + clip))
    return errors - gains - bonuses


def descend(optimiser: torch.optim.Optimizer, losses: Iterable[Tensor], rate: float, longest: float) -> None:
    """One step against the gradient of the sum of `losses`, cut to at most that length."""
    [group] = optimiser.param_groups
    group["lr"] = rate
    optimiser.zero_grad()
    for loss in losses:
        loss.backward()
    torch.nn.utils.clip_grad_norm_(group["params"], longest, foreach=True)
    optimiser.step()
