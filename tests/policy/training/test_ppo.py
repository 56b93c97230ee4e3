import pytest
import torch

from policy.training.ppo import clipped_surrogate, discounted_returns, explained_variance


def test_only_moves_that_overshoot_in_the_rewarded_direction_lose_their_gradient():
    log_probs = torch.tensor([1.5, 1.5, 0.5, 0.5, 1.0]).log().requires_grad_()
    surrogate = clipped_surrogate(log_probs, torch.zeros(5), torch.tensor([1.0, -1, 1, -1, 1]), clip=0.2)
    surrogate.loss.backward()
    assert log_probs.grad.tolist() == pytest.approx([0, 0.3, -0.1, 0, -0.2])
    assert surrogate.clip_fraction == pytest.approx(0.8)
    assert surrogate.kl == pytest.approx(0.1151, abs=1e-4)


def test_returns_are_discounted_from_each_step():
    assert discounted_returns([1, 0, 4], 0.5) == [2, 2, 4]
    assert discounted_returns([], 0.5) == []


def test_explained_variance_runs_from_a_constant_to_a_perfect_guess():
    returns = torch.tensor([0.0, 1, 2])
    assert explained_variance(returns, returns) == 1
    assert explained_variance(torch.ones(3), returns) == 0
    assert explained_variance(returns, torch.ones(3)) == 0
