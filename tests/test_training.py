"""Recipes, runs and their folders."""

import json
import math

import pytest
import torch
from safetensors import safe_open
from toys import RECIPES, as_options, question_pairs, small, write_pairs

from otherwords import InputError, OtherwordsError, Rewriter
from otherwords.data.batches import EncodedPairs
from otherwords.data.examples import Example
from otherwords.data.tasks import guess_task
from otherwords.learning.objective import Likelihood
from otherwords.text.vocabulary import word_tokenizer
from otherwords.training import train
from otherwords.training.checkpoint import Checkpoint
from otherwords.training.corpus import read_corpus
from otherwords.training.logs import read_log
from otherwords.training.optimizer import learning_rate
from otherwords.training.recipe import TrainingSettings
from otherwords.training.recipe_files import inherit, packaged_recipes, read_recipe


@pytest.fixture
def run(cli, questions, tmp_path):
    def run(*options, data=questions, **changes):
        settings = as_options(small("seq2seq") | changes)
        return cli(
            "train", "seq2seq", "--data", data, "--out", tmp_path / "run", *settings, *options
        )

    return run


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_each_recipe_of_the_papers_has_a_paper_variant_that_reads():
    papers = {name for name in packaged_recipes() if name.startswith("paper/")}
    assert papers >= {f"paper/{name}" for name in RECIPES if not name.startswith("t5")}
    for name in papers - {"paper/finetune"}:
        assert read_recipe(name, {})[0].data.truncate


@pytest.mark.parametrize(
    ("recipe", "changes", "reason"),
    [
        ("t5", {"model.head.kind": "pointer"}, "T5 takes no pointer head"),
        ("t5", {"model.bottleneck.kind": "sentence"}, "no first state"),
        ("t5", {"tokenizer.kind": "word"}, 'must be "pretrained"'),
        ("pointer", {"model.backbone.attention": "none"}, "copies by attention"),
        ("pointer", {"model.head.copy_from": ["bag"]}, "needs bottleneck.kind"),
        ("bow-hard", {"model.head.kind": "pointer"}, "hides the source"),
        ("context-gp", {"model.bottleneck.components": 3}, "no use for components"),
        ("seq2seq", {"learning.kl_weight": 0.5}, "does not have"),
        ("seq2seq", {"learning.alpha": 0.5}, "mle fixes alpha"),
        ("seq2seq", {"learning.algorithm": "ppo"}, "reinforce-sio"),
        ("seq2seq", {"training.step": 5}, "did you mean steps"),
        ("seq2seq", {"training.steps": 0}, "greater than 0"),
        ("seq2sek", {}, "one of: beta-vae"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(recipe, changes, reason):
    with pytest.raises(InputError, match=reason):
        read_recipe(recipe, changes)


def test_a_recipe_file_extends_another(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('extends = "pointer"\r\n[training]\r\nsteps = 7\r\nseed = 1', "utf-8-sig")
    recipe, _ = read_recipe(str(path), {"training.seed": 2})
    assert (recipe.model.head.kind, recipe.training.steps, recipe.training.seed) == (
        "pointer",
        7,
        2,
    )


def test_a_run_leaves_logs_and_no_pickle_and_is_never_replaced_unasked(run, tmp_path):
    folder = tmp_path / "run"
    ran = run("--resume")  # with no checkpoint yet, it starts afresh
    assert (ran.status, ran.out, "loss" in ran.err, "left" in ran.err) == (0, "", True, True)
    assert [record["split"] for record in read_log(folder)] == ["train", "valid"]
    assert list((folder / "tensorboard").iterdir())
    assert (folder / "training.png").is_file()
    with safe_open(folder / "checkpoint.safetensors", "pt") as file:
        assert json.loads(file.metadata()["facts"])["progress"]["step"] == 6
    before = contents(folder)
    other = write_pairs(tmp_path / "other.tsv", question_pairs()[:50])
    for ran, reason in (
        (run(), "holds an earlier run"),
        (run("--resume", **{"training.batch_size": 3}), "began with training.batch_size = 16"),
        (run("--resume", data=other), "data differs"),
        (run("--overwrite", data=tmp_path / "missing.tsv"), "Cannot read"),
    ):
        assert (ran.status, reason in ran.err) == (2, True), ran.err
    assert contents(folder) == before
    assert "after 9 updates" in run("--resume", **{"training.steps": 9}).err
    (folder / "checkpoint.safetensors").write_bytes(b"cut short")
    assert "is damaged" in run("--resume").err
    assert run("--overwrite").status == 0


def test_a_loss_that_is_not_finite_stops_the_run_and_spares_the_checkpoint(
    questions, tmp_path, monkeypatch
):
    real = Likelihood.__call__

    def spoiled(self, model, pairs, step):
        loss = real(self, model, pairs, step)
        return loss._replace(total=loss.total * (math.nan if step == 5 else 1))

    monkeypatch.setattr(Likelihood, "__call__", spoiled)
    with pytest.raises(OtherwordsError, match="not finite after update 5"):
        train(
            "seq2seq",
            questions,
            tmp_path,
            settings=small("seq2seq") | {"training.checkpoint_every": 2},
        )
    kept = Checkpoint.load(tmp_path)
    assert kept.facts["progress"]["step"] == 4
    assert all(tensor.isfinite().all() for tensor in kept.tensors["weights"].values())


def test_early_stopping_keeps_the_best_update(tmp_path):
    write_pairs(tmp_path / "train.tsv", [("a b", "c d e f")] * 20)
    write_pairs(tmp_path / "valid.tsv", [("a b", "b a b a")])
    settings = small("seq2seq", 100) | {"training.validate_every": 5, "training.patience": 2}
    state = torch.get_rng_state()
    progress = train("seq2seq", tmp_path, tmp_path / "run", settings=settings)
    losses = {r["step"]: r["loss"] for r in read_log(tmp_path / "run") if r["split"] == "valid"}
    assert progress.step - 10 == progress.best_step == min(losses, key=losses.get) < 50
    assert torch.equal(state, torch.get_rng_state())


def test_train_warns_of_leaks_repeats_copies_and_long_pairs(run, tmp_path):
    pairs = question_pairs()[:20]
    write_pairs(tmp_path / "train.tsv", [*pairs, pairs[0], ("as is", "As is."), ("a " * 99, "b")])
    write_pairs(tmp_path / "test.tsv", [pairs[0], ("new one", "fresh one")])
    warnings = run(data=tmp_path).err
    assert "50.0% of the test pairs are in train" in warnings
    assert "1 of 23 training pairs are repeats" in warnings
    assert "1 of 23 training pairs are identical" in warnings
    assert "pairs that are longer than 64 tokens" in warnings


def test_twelve_pairs_in_another_language_train_with_lossless_subwords(run, tmp_path):
    pairs = [(f"Grüß dich, Gast {i}!", f"Grüße Sie, Gast {i}!") for i in range(12)]
    data = write_pairs(tmp_path / "pairs.tsv", pairs)
    changes = {"tokenizer.kind": "subword", "task": "auto", "training.steps": 80}
    assert run(data=data, **changes).status == 0
    assert json.loads((tmp_path / "run" / "manifest.json").read_text())["task"] == "transfer"
    found = Rewriter.load(tmp_path / "run").rewrite(pairs[3][0]).candidates[0].text
    assert found.startswith("Grüße Sie, Gast ")


def test_the_task_is_told_from_the_pairs():
    one_way = [Example(source, (target,)) for source, target in question_pairs()]
    both_ways = one_way[::2] + [Example(e.references[0], (e.source,)) for e in one_way[1::2]]
    assert (guess_task(one_way), guess_task(both_ways)) == ("transfer", "paraphrase")
    assert guess_task(both_ways + [Example("As is.", ("As is.",))] * 50) == "transfer"


def test_init_from_needs_the_same_shape_and_starts_from_its_weights(run, trained, tmp_path):
    base = trained("seq2seq")
    assert "width = 48" in run("--init-from", base, **{"model.backbone.width": 20}).err
    changes = {"learning.algorithm": "dagger", "training.learning_rate": 1e-5}
    assert run("--init-from", base, **changes).status == 0
    assert read_log(tmp_path / "run")[-1]["nll"] == pytest.approx(
        read_log(base)[-1]["nll"], abs=0.02
    )


def test_batches_hold_like_lengths_and_every_pair_once():
    examples = [Example("a " * (1 + i % 20), ("b " * (1 + i % 20),)) for i in range(400)]
    pairs = EncodedPairs(examples, word_tokenizer(["a b"], 20, 1, False), {}, 64)
    batches = pairs.shuffled(20, (0, 0))
    assert sorted(row for rows in batches for row in rows) == list(range(400))
    assert all(pairs.batch(rows).target.all() for rows in batches)


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [("constant", 1), ("linear", 0.5), ("cosine", 0.5), ("inverse-sqrt", 0.405)],
)
def test_learning_rates(schedule, expected):
    settings = TrainingSettings(steps=110, warmup=10, learning_rate=1, schedule=schedule)
    assert [learning_rate(settings, step) for step in (4, 60)] == pytest.approx(
        [0.5, expected], abs=1e-3
    )


def test_a_sample_stands_for_all_the_data_and_is_not_inherited(tmp_path):
    write_pairs(tmp_path / "train.tsv", [(f"source {i}", f"target {i}") for i in range(200)])
    write_pairs(tmp_path / "valid.tsv", [("another source", "another target")])
    recipe = read_recipe("seq2seq", {"data.sample": 50})[0]
    corpus = read_corpus(tmp_path, recipe)
    assert (len(corpus.train), len(corpus.valid)) == (45, 5)
    assert len({example.source for example in corpus.train + corpus.valid}) == 50
    assert "sample" not in inherit({}, {}, recipe.model_dump())["data"]


def test_rows_per_group_thins_only_the_large_groups(tmp_path):
    chain = [(f"wording {i}", f"wording {i + 1}") for i in range(20)]
    apart = [("a cat", "one cat"), ("a dog", "one dog")]
    write_pairs(tmp_path / "train.tsv", chain + apart)
    write_pairs(tmp_path / "valid.tsv", [("a hen", "one hen"), ("a fox", "one fox")])

    def kept(most):
        corpus = read_corpus(tmp_path, read_recipe("seq2seq", {"data.rows_per_group": most})[0])
        return [(e.source, *e.references) for e in corpus.train]

    assert kept(0) == chain + apart
    assert (len({*kept(3)} & {*chain}), kept(3)[3:]) == (3, apart)
