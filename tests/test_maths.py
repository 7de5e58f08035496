"""The losses, against torch.distributions, Monte Carlo estimates and sums done on paper."""

import itertools
import math

import pytest
import torch
from torch import distributions as dist
from toys import untrained

from otherwords.learning.algorithms import LearningSettings
from otherwords.learning.objective import Likelihood, Pairs, RollOut
from otherwords.learning.rollout import draw, roll_out, teacher_forced
from otherwords.models.attention import VariationalContext
from otherwords.models.bag import bag_loss
from otherwords.models.gaussian import Gaussian
from otherwords.models.int8 import dequantise, quantise
from otherwords.models.interface import Truth
from otherwords.models.priors import PRIORS, Evidence, PriorSettings
from otherwords.schedules import Schedule
from otherwords.text.tokenizer import END, PAD, START

REAL = torch.tensor([[True, True, True], [True, True, False]])


def normal(gaussian):
    return dist.Normal(gaussian.mean, (gaussian.log_variance / 2).exp())


def prior_and_evidence(name, **settings):
    backbone = untrained("seq2seq")[0].model.backbone
    prior = PRIORS[name](PriorSettings(width=4, components=3, **settings), backbone)
    posterior = Gaussian(torch.randn(2, 3, 4), torch.randn(2, 3, 4) / 2)
    states = torch.randn(2, 3, backbone.width) / 5
    sample = posterior.sample(torch.randn(2, 3, 4))
    return prior, Evidence(
        posterior, sample, states, REAL, lambda e: Gaussian(e[..., :4], e[..., 4:8])
    )


@pytest.mark.parametrize("name", ["normal", "gp"])
def test_diagonal_priors(name):
    prior, evidence = prior_and_evidence(name, variance=2.5)
    p = dist.Normal(prior.mean(evidence.states), 2.5**0.5) if name == "gp" else dist.Normal(0, 1)
    expected = (dist.kl_divergence(normal(evidence.posterior), p).sum(2) * REAL).sum(1)
    torch.testing.assert_close(prior(evidence), expected)


@pytest.mark.parametrize("name", ["mog", "vamp"])
def test_mixture_priors(name):
    prior, evidence = prior_and_evidence(name)
    if name == "mog":
        parts = Gaussian(prior.means, prior.log_variances)
    else:
        parts = evidence.recognise(prior.inputs[:, 0])
    p = dist.MixtureSameFamily(dist.Categorical(torch.ones(3)), dist.Independent(normal(parts), 1))
    each = normal(evidence.posterior).log_prob(evidence.sample).sum(2) - p.log_prob(evidence.sample)
    torch.testing.assert_close(prior(evidence), (each * REAL).sum(1))


def test_kernel_prior():
    prior, evidence = prior_and_evidence("gp-kernel", length_scale=0.2)
    for row, length in enumerate(REAL.sum(1)):
        states = evidence.states[row, :length]
        distances = torch.cdist(states, states) ** 2 / states.shape[1]
        kernel = (-distances / (2 * 0.2**2)).exp() + 0.01 * torch.eye(length)
        assert kernel[0, 1] > 0.1
        mean, log_variance = (part[row, :length].T for part in evidence.posterior)
        q = dist.MultivariateNormal(mean, log_variance.exp().diag_embed())
        expected = dist.kl_divergence(q, dist.MultivariateNormal(prior.mean(states).T, kernel))
        torch.testing.assert_close(prior(evidence)[row], expected.sum(), atol=1e-3, rtol=1e-4)


def test_variational_attention():
    module, (context, prior, noise) = VariationalContext(4, scaled=False), torch.randn(3, 2, 5, 4)
    q = normal(Gaussian(context, module.log_variance(context)))
    sample, kl = module(context, prior, noise)
    torch.testing.assert_close(sample, context + q.scale * noise)
    torch.testing.assert_close(kl, dist.kl_divergence(q, dist.Normal(prior, 1)).sum(2))


@pytest.mark.parametrize("per_token", [True, False])
def test_the_kl_is_shared_among_tokens_or_else_among_sentences(per_token):
    settings = {"learning.kl_weight": 0.3, "learning.kl_per_token": per_token}
    assembly, pairs = untrained("beta-vae", **settings)
    model = assembly.model
    loss = Likelihood(assembly.recipe.learning, 10, 20)(model, pairs, 0)
    kl = model.encode(pairs.source, truth=Truth(pairs.target, pairs.bag)).penalties["kl"]
    parts = (pairs.target != PAD).sum() if per_token else len(kl)
    torch.testing.assert_close(loss.total, loss.figures["nll"] + 0.3 * kl.sum() / parts)


def test_the_gp_priors_mean_keeps_its_scale_however_its_map_grows():
    assembly, _ = untrained("context-gp")
    prior, states = assembly.model.bottleneck.prior, torch.randn(2, 5, 48)
    with torch.no_grad():
        prior.mean.weight *= 100
        torch.testing.assert_close(prior.centre(states).std(2, correction=0), torch.ones(2, 5))


def test_free_bits_cost_nothing():
    assembly, pairs = untrained("variational", **{"learning.free_bits": 1e4})
    objective = Likelihood(assembly.recipe.learning, 10, 20)
    objective(assembly.model, pairs, 0).total.backward()
    assert not assembly.model.bottleneck.log_variance.weight.grad.any()


def test_bag_loss_on_paper():
    scores = torch.tensor([[0.5, 2.0, 0.25], [1.0, 1.0, 1.0]])
    found = bag_loss(scores, torch.tensor([[0, 2], [-1, -1]]))
    assert found.tolist() == pytest.approx([1.5 * math.log(2), 0])


def test_bag_scores_are_expected_counts():
    assembly, pairs = untrained("bow-topk")
    scores = assembly.model.encode(pairs.source).inner["bag_scores"]
    assert scores[2].sum().item() == pytest.approx(3 * 3)  # three heads at "my small boat"


def test_the_gumbel_choice_samples_by_score_without_replacement():
    planner = untrained("bow-gumbel", **{"model.bottleneck.size": 2})[0].model.bottleneck
    scores = torch.tensor([1.5, 0.9, 0.6]).expand(8000, 3)
    _, words = planner.pick(scores, torch.randn(8000, 3))
    assert (words[:, 0].bincount() / 8000).tolist() == pytest.approx([0.5, 0.3, 0.2], abs=0.02)
    assert (words[words[:, 0] == 0, 1] == 1).float().mean() == pytest.approx(0.6, abs=0.03)


@pytest.mark.parametrize(
    ("family", "flows"), [("bow-topk", True), ("bow-gumbel", True), ("bow-hard", False)]
)
def test_only_a_latent_bag_passes_the_decoders_gradient_to_the_planner(family, flows):
    assembly, pairs = untrained(family, **{"learning.bag_weight": 0})
    objective = Likelihood(assembly.recipe.learning, 10, 20)
    objective(assembly.model, pairs, 0).total.backward()
    assert assembly.model.bottleneck.neighbours.weight.grad.any() == flows


@pytest.mark.parametrize("family", ["seq2seq", "coverage", "context-gp", "bow-topk", "t5"])
def test_a_roll_out_on_gold_tokens_equals_likelihood(family):
    assembly, pairs = untrained(family)
    forced = LearningSettings(algorithm="dagger", alpha=1)
    rolled = RollOut(forced, 10, 20)(assembly.model, pairs, 0)
    plain = Likelihood(LearningSettings(), 10, 20)(assembly.model, pairs, 0)
    torch.testing.assert_close(rolled.total, plain.total)


@torch.no_grad()
def test_at_alpha_zero_the_inputs_are_the_models_own():
    assembly, pairs = untrained("seq2seq")
    model, memory = assembly.model, assembly.model.encode(pairs.source).memory
    path = roll_out(model, memory, pairs.target, (0, 1), pairs.target.shape[1], greedy=True)
    best = model.decode(memory, model.start(memory), path.fed).log_probs.argmax(1).view_as(path.fed)
    later = path.unpadded[:, 1:]
    assert torch.equal(path.fed[:, 1:][later], best[:, :-1][later])
    assert not torch.equal(path.fed[path.unpadded], teacher_forced(pairs.target).fed[path.unpadded])
    assert torch.equal(path.unpadded, pairs.target != PAD)
    assert torch.equal(path.scored[path.unpadded], pairs.target[path.unpadded])


@torch.no_grad()
def test_coins_are_tossed_for_each_row_and_step():
    assembly, pairs = untrained("seq2seq")
    assembly.model.head.output.bias[PAD] = 100  # so that its own token is never the gold one
    memory, target = assembly.model.encode(pairs.source[1:2]).memory, pairs.target[1:2, :8]
    path = roll_out(assembly.model, memory, target.expand(2000, -1), (0.3, 0.8), 8)
    fed, scored = (path.fed[:, 1:] == target[:, :-1]).float(), (path.scored == target).float()
    assert fed.mean(0).tolist() == pytest.approx([0.3] * 7, abs=0.04)
    assert scored.mean(0).tolist() == pytest.approx([0.8] * 8, abs=0.04)
    assert (fed[:, 0] * fed[:, 1]).mean() == pytest.approx(0.09, abs=0.03)
    assert (fed[:, 0] * scored[:, 0]).mean() == pytest.approx(0.24, abs=0.03)


def test_the_policy_gradient_equals_an_enumerated_one():
    assembly, pairs = untrained("seq2seq")
    model, tokenizer, allowed = assembly.model, assembly.tokenizer, [END, 3, 4]
    with torch.no_grad():
        model.head.output.bias.fill_(-50)[allowed] = 0
    source, target = pairs.source[2:], torch.tensor([[3, 4, END]])

    def reward(candidate, *_):
        return {tokenizer.decode([3, 4], {}): 1.0, tokenizer.decode([3], {}): 0.4}.get(candidate, 0)

    expected = 0
    for said in [(END,), *itertools.product(allowed[1:], allowed)]:
        memory, fed = model.encode(source).memory, torch.tensor([[START, *said[:-1]]])
        each = model.decode(memory, model.start(memory), fed, scored=torch.tensor([said])).log_probs
        expected = expected + each.sum().exp() * reward(tokenizer.decode(said, {}))
    (exact,) = torch.autograd.grad(expected, model.head.output.bias)

    objective = RollOut(LearningSettings(algorithm="reinforce", rollout_length=2), 10, 20)
    objective._reward, rows = (lambda triples: [reward(*triple) for triple in triples]), 4000
    many = Pairs(
        source.expand(rows, -1), target.expand(rows, -1), pairs.bag, pairs.texts[2:] * rows
    )
    (estimate,) = torch.autograd.grad(objective(model, many, 0).total, model.head.output.bias)
    # The loss is for each of 3 tokens, and a baseline that holds the sample itself keeps 3/4.
    torch.testing.assert_close(-estimate * 3 / 0.75, exact, atol=0.008, rtol=0)
    assert exact.abs().max() > 0.05


def test_draws_match_their_distribution():
    torch.manual_seed(0)
    found = draw(torch.tensor([0.2, 0.0, 0.7, 0.1]).log().expand(8000, 4)).bincount() / 8000
    assert found.tolist() == pytest.approx([0.2, 0, 0.7, 0.1], abs=0.015)


@pytest.mark.parametrize(
    ("schedule", "step", "expected"),
    [
        (0.5, 70, 0.5),
        ({"kind": "exponential", "k": 0.9999}, 5000, 0.9999**5000),
        ({"kind": "inverse-sigmoid", "k": 3000}, 24000, 3000 / (3000 + math.exp(8))),
        ({"kind": "exponential"}, 100, 0.05),
        ({"kind": "inverse-sigmoid"}, 100, 0.05),
        ({"kind": "linear", "start": 0, "end": 2, "over": 0.5}, 25, 1),
    ],
)
def test_schedules(schedule, step, expected):
    assert Schedule.model_validate(schedule).at(step, 100) == pytest.approx(expected)


@torch.no_grad()
def test_balancing_the_head_leaves_its_softmax_alone():
    head = untrained("seq2seq")[0].model.head
    features = torch.randn(30, 48) * torch.rand(48) * 20 + 5
    before = head(features, {})
    for _ in range(2):
        head.balance(features[:10])
        torch.testing.assert_close(head(features, {}), before, atol=1e-3, rtol=1e-4)


def test_rounding_keeps_small_updates_to_weights_that_were_int8():
    torch.manual_seed(0)
    start = dequantise(quantise({"w": torch.randn(200, 200)}))["w"]
    update = 0.004 * torch.randn(200, 200).sign()  # about a tenth of a level
    kept = dequantise(quantise({"w": start + update}))["w"] - start
    assert (kept * update).sum() / update.square().sum() == pytest.approx(1, abs=0.1)
