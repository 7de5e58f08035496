"""What holds for every model, whatever its parts."""

import pytest
import torch
from safetensors.torch import load_file
from toys import FAMILIES, small, untrained

from otherwords import Rewriter
from otherwords.bundle import Bundle
from otherwords.data.batches import EncodedPairs
from otherwords.data.examples import Example
from otherwords.export.comparison_with_torch import distances
from otherwords.learning.algorithms import ALGORITHMS, LearningSettings
from otherwords.learning.objective import build_objective
from otherwords.learning.rollout import teacher_forced
from otherwords.models.loading import load_model
from otherwords.models.torch_engine import TorchEngine
from otherwords.runtime.onnx_engine import OnnxEngine
from otherwords.search.beam import Beam
from otherwords.search.job import Job
from otherwords.search.logits_processor import LogitsProcessor
from otherwords.text.tokenizer import END, PAD, UNKNOWN
from otherwords.training import train
from otherwords.training.assembly import assemble, encode_split
from otherwords.training.corpus import read_corpus
from otherwords.training.recipe import Recipe

pytestmark = pytest.mark.parametrize("family", FAMILIES)


@pytest.fixture(params=["cpu", *(["cuda"] if torch.cuda.is_available() else [])])
def device(request, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)  # it is too coarse to compare
    return request.param


def scores(model, source, target):
    """[rows, positions]: each target token's log-probability, and 0 at padding."""
    memory, path = model.encode(source).memory, teacher_forced(target)
    found = model.decode(memory, model.start(memory), path.fed, None, path.unpadded, path.scored)
    return found.log_probs.new_zeros(target.shape).masked_scatter(path.unpadded, found.log_probs)


def objective_of(assembly):
    return build_objective(assembly.recipe.learning, 10, 12)


@torch.no_grad()
def test_stepwise_equals_whole_sequence(family, device):
    assembly, pairs = untrained(family, device)
    model, fed = assembly.model, teacher_forced(pairs.target).fed
    memory = model.encode(pairs.source).memory
    width = model.backbone.noise_width
    noise = torch.randn(*fed.shape, width, device=device) if width else None
    whole = model.decode(memory, model.start(memory), fed, noise).log_probs
    state, steps = model.start(memory), []
    for t in range(fed.shape[1]):
        own = noise[:, t : t + 1] if width else None
        log_probs, state, _ = model.decode(memory, state, fed[:, t : t + 1], own)
        steps.append(log_probs)
    torch.testing.assert_close(torch.stack(steps, 1).flatten(0, 1), whole, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(whole.exp().sum(1), torch.ones(len(whole), device=device))


@torch.no_grad()
def test_padding_and_neighbours_change_nothing(family, device):
    assembly, pairs = untrained(family, device)
    together = scores(assembly.model, pairs.source, pairs.target)
    for source, target, expected in zip(pairs.source, pairs.target, together, strict=True):
        alone = scores(assembly.model, source[source != PAD][None], target[target != PAD][None])
        torch.testing.assert_close(alone[0], expected[target != PAD], atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_search_scores_equal_rescoring(family, device):
    assembly, pairs = untrained(family, device)
    stepper = TorchEngine(assembly.model).begin(pairs.source.cpu().numpy())
    found = Beam(3).search(
        stepper, LogitsProcessor([Job(n, banned=[PAD, UNKNOWN]) for n in (2, 5, 3)])
    )
    for source, hypotheses in zip(pairs.source, found, strict=True):
        assert len(hypotheses) == 3
        for hypothesis in hypotheses:
            target = torch.tensor([[*hypothesis.tokens, *[END] * hypothesis.ended]], device=device)
            total = scores(assembly.model, source[None], target).sum().item()
            assert hypothesis.log_prob == pytest.approx(total, abs=1e-3)


def test_every_family_learns_in_bfloat16(family, device):
    assembly, pairs = untrained(family, device)
    with torch.autocast(device, torch.bfloat16):
        loss = objective_of(assembly)(assembly.model.train(), pairs, 5).total
    loss.backward()
    assert loss.isfinite()
    assert all(p.grad.isfinite().all() for p in assembly.model.parameters())


def test_a_step_never_reads_from_its_device_or_strays_from_it(family, monkeypatch):
    """Meta tensors hold no values, so reading one fails, as does mixing it with the CPU's."""
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda *_: False)  # it refuses this device
    assembly, pairs = untrained(family, "meta")
    likelihood = build_objective(LearningSettings(), 10, 12)
    likelihood(assembly.model.train(), pairs, 5).total.backward()
    assert assembly.model.head.output.weight.grad.is_meta


def test_gradients_reach_every_parameter(family, device):
    assembly, pairs = untrained(family, device)
    with torch.no_grad():  # the GP prior starts on its posterior, where its gradient is rightly 0
        for parameter in assembly.model.parameters():
            parameter += 0.01 * torch.randn_like(parameter)
    objective_of(assembly)(assembly.model.train(), pairs, 5).total.backward()
    idle = [n for n, p in assembly.model.named_parameters() if p.grad is None or not p.grad.any()]
    assert not idle


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_gives_a_finite_gradient(family, device, algorithm):
    reward = {"learning.reward": "bleu"} if algorithm.startswith("reinforce") else {}
    assembly, pairs = untrained(family, device, **{"learning.algorithm": algorithm}, **reward)
    objective_of(assembly)(assembly.model.train(), pairs, 5).total.backward()
    assert all(p.grad.isfinite().all() for p in assembly.model.parameters())
    assert assembly.model.head.output.weight.grad.any()


def test_trains_resumes_exports_and_rewrites(family, device, questions, tmp_path):
    name, own = FAMILIES[family]
    settings = small(name, steps=12) | own | {"training.device": device}
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    train(name, questions, whole, settings=settings)

    def interrupt(progress):
        if progress.step == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(name, questions, parts, settings=settings, watch=interrupt)
    steps = []
    train(
        name, questions, parts, settings=settings, resume=True, watch=lambda p: steps.append(p.step)
    )
    assert steps == list(range(6, 13))
    expected, resumed = (load_file(folder / "weights.safetensors") for folder in (whole, parts))
    slack = 0 if device == "cpu" else 0.01  # a GPU adds in no fixed order
    torch.testing.assert_close(resumed, expected, atol=slack, rtol=0)

    # Loaded from disk, at other shapes than the traced ones, with noise and an unknown word.
    bundle = Bundle(whole)
    texts = ["boat", "How do I sell my zither, my old lamp and my very heavy red fence?"] * 3
    examples = [Example(text, (text,)) for text in texts[:5]]
    batch = EncodedPairs(examples, bundle.tokenizer(), bundle.words(), 64).spread(5)
    engine = OnnxEngine.load(bundle, 1)
    recipe = Recipe.model_validate(bundle.manifest.recipe)
    pairs = encode_split(
        read_corpus(questions, recipe),
        assemble(recipe, bundle.tokenizer(), bundle.words()),
        "training",
    )
    common = pairs.common_tokens(recipe.export.shortlist, bundle.tokenizer().size)
    exact = TorchEngine(load_model(bundle), common)
    assert distances(exact, [engine], batch, bundle.tokenizer().size)[0] < 0.05

    rewriter = Rewriter.load(whole, threads=1)
    result = rewriter.rewrite("How do I wash my boat?", 2, guards=False)
    assert result.candidates
    assert all(c.confidence is None and c.change > 0 and c.score < 0 for c in result.candidates)
    if engine.takes_noise:
        drawn = [
            rewriter.rewrite(texts[1], 2, search="latent", seed=1, guards=False) for _ in range(2)
        ]
        assert drawn[0] == drawn[1]
