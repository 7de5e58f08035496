"""Learning from rejected rewrites."""

import json
import math

import pytest
import torch
from toys import question_pairs, small, untrained, write_pairs

from otherwords import InputError
from otherwords.data.batches import EncodedPairs
from otherwords.data.examples import Example
from otherwords.learning.algorithms import LearningSettings
from otherwords.learning.objective import Pairs, build_objective
from otherwords.training import train
from otherwords.training.corpus import read_corpus
from otherwords.training.recipe_files import read_recipe

SOURCE, BETTER, WORSE = "How do I paint my old boat?", "paint a old boat", "paint a red lamp?"


@torch.no_grad()
def loss_of(assembly, examples, weight):
    batch = EncodedPairs(examples, assembly.tokenizer, assembly.words, 64).spread(len(examples))
    rejected = None if batch.rejected is None else torch.from_numpy(batch.rejected)
    pairs = Pairs(*map(torch.from_numpy, batch[:3]), batch.texts, rejected=rejected)
    settings = LearningSettings(preference_weight=weight)
    return build_objective(settings, 10, 64)(assembly.model, pairs, 0)


@pytest.mark.parametrize("family", ["t5", "pointer"])
def test_the_loss_is_logistic_in_the_lead_and_skips_rows_with_nothing_rejected(family):
    assembly, _ = untrained(family)
    better, worse = (loss_of(assembly, [Example(SOURCE, (t,))], 0) for t in (BETTER, WORSE))
    lead = float(worse.figures["nll"] * worse.tokens - better.figures["nll"] * better.tokens)
    rows = [Example(SOURCE, (BETTER,), rejected=WORSE), Example("my boat", ("a boat",))]
    plain, preferring = (loss_of(assembly, rows, weight) for weight in (0, 0.5))
    added = (preferring.total - plain.total).item() * plain.tokens
    assert added == pytest.approx(0.5 * 2 * math.log1p(math.exp(-lead / 2)), abs=1e-3)
    assert preferring.figures["preferred"] == (lead > 0)


def write_rejected(path):
    lines = ["source\treference\trejected"]
    lines += [f"{a}\t{b}\t{b.replace('good', 'heavy')}" for a, b in question_pairs()]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def test_training_reads_the_column_and_logs_how_often_the_reference_leads(tmp_path):
    settings = small("seq2seq", 20) | {"learning.preference_weight": 1}
    train("seq2seq", write_rejected(tmp_path / "pairs.tsv"), tmp_path / "run", settings=settings)
    last = json.loads((tmp_path / "run" / "log.jsonl").read_text().splitlines()[-1])
    assert (last["split"], last["preferred"]) == ("valid", 1.0)


def test_the_column_and_the_setting_count_only_together(tmp_path):
    recipe, _ = read_recipe("seq2seq", {})
    corpus = read_corpus(write_rejected(tmp_path / "pairs.tsv"), recipe)
    assert {example.rejected for example in corpus.train} == {""}
    recipe, _ = read_recipe("seq2seq", {"learning.preference_weight": 1})
    with pytest.raises(InputError, match="column named rejected"):
        read_corpus(write_pairs(tmp_path / "plain.tsv", question_pairs()), recipe)


def test_copies_can_stand_in_for_rejected_rewrites_in_both_directions(tmp_path):
    pairs = write_pairs(tmp_path / "pairs.tsv", question_pairs())
    settings = {"data.reject_copies": True, "data.both_directions": True}
    with pytest.raises(InputError, match="does nothing without"):
        read_recipe("seq2seq", settings)
    recipe, _ = read_recipe("seq2seq", settings | {"learning.preference_weight": 0.25})
    corpus = read_corpus(pairs, recipe)
    assert [e.rejected for e in corpus.train] == [e.source for e in corpus.train]
    assert {example.rejected for example in corpus.valid} == {""}
