import pytest
import torch
from torch import nn

from otherwords.models.dropout import Dropout
from otherwords.models.token_scores import token_scores


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_dropout_drops_its_share_everywhere_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    out = Dropout(rate)(torch.ones(20_001, 3, 4))
    assert ((out == 0).float().mean(0) - rate).abs().max() < 0.015
    assert out.max().item() == pytest.approx(1 / (1 - rate), rel=1e-3)
    neighbours = (out.flatten()[1:] == 0) & (out.flatten()[:-1] == 0)
    assert neighbours.float().mean().item() == pytest.approx(rate**2, abs=0.005)


def test_dropout_rests_outside_training():
    states = torch.randn(5, 7)
    assert torch.equal(Dropout(0.5).eval()(states), states)


@pytest.mark.parametrize(("rows", "bfloat16"), [(0, False), (5, False), (64, False), (70, True)])
def test_token_scores_and_their_gradients_are_autograds(rows, bfloat16):
    torch.manual_seed(0)
    output, features = nn.Linear(8, 30), torch.randn(rows, 8, requires_grad=True)
    tokens, weights = torch.randint(30, (rows,)), torch.randn(rows)
    inputs = features, output.weight, output.bias
    plain = output(features).log_softmax(1).gather(1, tokens[:, None])[:, 0]
    with torch.autocast("cpu", enabled=bfloat16):
        quick = token_scores(features, output, tokens)
    found, wanted = ([s, *torch.autograd.grad(s @ weights, inputs)] for s in (quick, plain))
    torch.testing.assert_close(found, wanted, rtol=0, atol=0.06 if bfloat16 else 1e-5)


def test_a_token_of_no_chance_is_still_learnt():
    output = nn.Linear(1, 2)
    output.bias.data = torch.tensor([0.0, -500.0])
    score = token_scores(torch.zeros(1, 1), output, torch.tensor([1]))
    score.sum().backward()
    assert score.isfinite().all()
    assert output.bias.grad.tolist() == [-1, 1]
