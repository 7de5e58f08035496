"""Small models learn small tasks, and each part is seen to do its job."""

import random
import re
import runpy
from pathlib import Path
from statistics import mean

import pytest
from toys import as_options, small, write_pairs

from otherwords import Rewriter
from otherwords.models.priors import PRIORS
from otherwords.text.words import change
from otherwords.training import train
from otherwords.training.logs import read_log

ANIMALS = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen"]


def lists(count, seed=0):
    """Distinct lists of words, in random order."""
    rng = random.Random(seed)
    return list(
        dict.fromkeys(" ".join(rng.sample(ANIMALS, rng.randint(2, 4))) for _ in range(count))
    )


def in_order(text):
    return " ".join(sorted(text.split()))


def learn(recipe, pairs, folder, steps, **changes):
    write_pairs(folder / "train.tsv", pairs)
    write_pairs(folder / "valid.tsv", pairs[:30])
    settings = small(recipe, steps) | {"task": "transfer", "training.batch_size": 32} | changes
    train(recipe, folder, folder / "model", settings=settings)
    return Rewriter.load(folder / "model", threads=1)


def firsts(rewriter, texts):
    return [result.candidates[0].text for result in rewriter.rewrite_many(texts)]


@pytest.mark.parametrize(
    ("recipe", "task"),
    [
        ("seq2seq", str),
        ("residual", in_order),
        ("beta-vae", in_order),
        ("variational-attention", in_order),
        ("context-normal", in_order),
        ("context-mog", in_order),
        ("context-vamp", in_order),
        ("context-gp", str),
        ("bow-gumbel", in_order),
        ("bow-hard", in_order),
        ("t5", in_order),
        ("t5-bow", in_order),
    ],
)
def test_copying_and_sorting_through_the_command(cli, tmp_path, recipe, task):
    texts = lists(1500)
    data = write_pairs(tmp_path / "pairs.tsv", [(text, task(text)) for text in texts[-600:]])
    write_pairs(tmp_path / "valid.tsv", [(text, task(text)) for text in texts[-30:]])
    data.rename(tmp_path / "train.tsv")
    settings = small(recipe, 250) | {"task": "transfer", "training.batch_size": 32}
    settings["training.learning_rate"] = 0.005
    ran = cli("train", recipe, "--data", tmp_path, "--out", tmp_path / "m", *as_options(settings))
    assert ran.status == 0, ran.err
    unseen = texts[-640:-600]
    found = cli("rewrite", "--model", tmp_path / "m", *unseen).out.splitlines()
    assert mean(a == task(b) for a, b in zip(found, unseen, strict=True)) >= 0.75


def test_a_pointer_copies_words_that_it_never_saw(tmp_path):
    rng = random.Random(0)
    rows = [(f"Name{i}", rng.choice(ANIMALS)) for i in range(300)]
    pairs = [(f"{name} has a {pet}", f"the {pet} belongs to {name}") for name, pet in rows]
    rewriter = learn("pointer", pairs, tmp_path, 120, **{"tokenizer.least_count": 3})
    assert firsts(rewriter, ["Zoë has a fox"]) == ["the fox belongs to Zoë"]


def test_latent_samples_give_both_right_answers_and_the_mean_gives_one(tmp_path):
    pairs = [(f"a {pet}", f"{word} {pet}") for pet in ANIMALS for word in ("one", "single")] * 8
    rewriter = learn("context-gp", pairs, tmp_path, 150)

    def answers(pet, search):
        n = 4 if search == "latent" else 1
        results = (rewriter.rewrite(f"a {pet}", n, search=search, seed=seed) for seed in range(3))
        return {candidate.text for result in results for candidate in result.candidates}

    assert all(len(answers(pet, "greedy")) == 1 for pet in ANIMALS)
    assert sum({f"one {pet}", f"single {pet}"} <= answers(pet, "latent") for pet in ANIMALS) >= 4


def test_the_log_shows_a_collapse(trained):
    last = read_log(trained("variational"))[-1]
    assert (last["kl"] < 0.1, last["active_units"]) == (True, 0)


@pytest.mark.parametrize(
    "algorithm", ["reinforce", "reinforce-gti", "reinforce-so", "reinforce-sio"]
)
def test_reinforce_moves_towards_a_users_reward(tmp_path, algorithm):
    pairs = [(f"a {pet}", f"{word} {pet}") for pet in ANIMALS for word in ("one", "one", "single")]
    assert firsts(learn("seq2seq", pairs * 4, tmp_path, 60), ["a cat"]) == ["one cat"]
    reward = tmp_path / "reward.py"
    reward.write_text(
        "def f(text, _, source):\n    return text == source.replace('a', 'single', 1)"
    )
    settings = {"learning.algorithm": algorithm, "learning.reward": f"{reward}:f"}
    settings |= {"training.steps": 50, "training.learning_rate": 3e-3, "training.warmup": 0}
    train("finetune", tmp_path, tmp_path / "tuned", init_from=tmp_path / "model", settings=settings)
    assert firsts(Rewriter.load(tmp_path / "tuned"), ["a cat"]) == ["single cat"]


def test_the_examples_in_the_guide_to_extending(questions, tmp_path, monkeypatch):
    guide = (Path(__file__).parent.parent / "docs" / "extending.md").read_text()
    reward, prior = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(PRIORS, "narrow", None)
    Path("brevity.py").write_text(reward)
    Path("narrow.py").write_text(prior)
    runpy.run_path("narrow.py")
    settings = small("context-normal") | {"model.bottleneck.prior": "narrow"}
    settings |= {"learning.algorithm": "reinforce", "learning.reward": "brevity.py:reward"}
    train("context-normal", questions, "model", settings=settings | {"learning.mle_weight": 0.5})
    assert {"kl", "reward"} <= read_log(Path("model"))[-1].keys()
    del PRIORS["narrow"]  # rewriting needs neither
    assert Rewriter.load("model").rewrite("How do I fix my old boat?", guards=False).candidates


def test_variational_attention_copies_long_random_sequences(tmp_path):
    rng, names = random.Random(0), [f"w{number}" for number in range(30)]
    texts = [" ".join(rng.sample(names, rng.randint(10, 14))) for _ in range(3040)]
    pairs, slower = [(text, text) for text in texts[40:]], {"training.learning_rate": 0.007}
    rewriter = learn("variational-attention", pairs, tmp_path, 400, **slower)
    copies = firsts(rewriter, texts[:40])
    assert mean(change(text, copy) for text, copy in zip(texts, copies, strict=False)) < 0.1
