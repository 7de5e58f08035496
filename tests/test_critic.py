"""The built-in critic, the check command, and training a critic."""

import csv
import json
import string
from pathlib import Path

import pytest
import tokenizers
import torch
import transformers
from toys import question_pairs, small

from otherwords import InputError, ModelError, Rewriter
from otherwords.learning.rewards import find_reward
from otherwords.metrics.ranking import auc
from otherwords.models.critic import CriticModel, CriticSettings, PretrainedCritic
from otherwords.training import train
from otherwords.training.critic import platt_scaling

CASES = Path(__file__).with_name("critic_cases.tsv")


@pytest.fixture(scope="module")
def rewriter():
    return Rewriter.load(threads=1)


def test_it_tells_faults_of_meaning_and_grammar_from_sound_rewrites(rewriter):
    """None of these pairs is among its training data."""
    with CASES.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    confidences = rewriter.check_many((row["source"], row["rewrite"]) for row in rows)
    is_sound = [row["verdict"] == "sound" for row in rows]
    assert auc(confidences, is_sound) > 0.85
    faulty = [p for p, sound in zip(confidences, is_sound, strict=True) if not sound]
    assert sum(p < 0.5 for p in faulty) > 0.8 * len(faulty)


def test_a_near_copy_is_not_safe_and_a_bold_rewrite_is_not_suspect(rewriter):
    source = "Delete all files older than 30 days."
    near, bold = (
        "Delete all files newer than 30 days.",
        "Remove every file that is more than 30 days old.",
    )
    assert rewriter.check(source, near) < 0.5 < rewriter.check(source, bold)
    assert rewriter.check(source, source) < 0.5
    assert rewriter.check(source, " ") == 0


def test_a_confidence_does_not_depend_on_its_batch(rewriter):
    pairs = question_pairs()[:12]
    alone = [rewriter.check(*pair) for pair in pairs]
    assert rewriter.check_many(pairs) == pytest.approx(alone, abs=0.02)


def test_the_command_takes_a_pair_or_a_table(cli, rewriter, tmp_path):
    pair = "I forgot my PIN.", "I can't remember my PIN."
    confidence = rewriter.check(*pair)
    assert cli("check", *pair).out == f"{confidence:.2f}\n"
    (tmp_path / "a.csv").write_text(f"id;Rewrite;Source\n1;{pair[1]};{pair[0]}\n")
    expected = {"source": pair[0], "rewrite": pair[1], "confidence": confidence}
    assert cli("check", "--data", tmp_path / "a.csv", "--json").json == expected
    assert "each in quotes" in cli("check", pair[0]).err
    assert "one sentence at a time" in cli("check", "go on " * 300, "a").err
    with pytest.raises(InputError, match="position 1 is not a pair"):
        rewriter.check_many([pair, "ab"])


def test_auc_counts_a_tie_as_half():
    assert auc([0.9, 0.5, 0.5, 0.1], [True, True, False, False]) == pytest.approx(3.5 / 4)


def test_platt_scaling_recovers_the_true_odds():
    generator = torch.Generator().manual_seed(0)
    odds = 4 * torch.randn(4000, generator=generator)
    is_sound = torch.bernoulli((0.5 * odds - 1).sigmoid(), generator=generator)
    assert platt_scaling(odds, is_sound).tolist() == pytest.approx([0.5, -1], abs=0.1)


@pytest.fixture(scope="module")
def deberta(tmp_path_factory):
    """A tiny entailment model, as transformers saves one."""
    folder = tmp_path_factory.mktemp("deberta")
    words = {f"▁{word}" for pair in question_pairs() for word in " ".join(pair).split()}
    pieces = [
        "[PAD]",
        "[CLS]",
        "[SEP]",
        "[UNK]",
        "▁",
        *string.ascii_letters,
        *sorted(words),
        "▁not",
    ]
    inner = tokenizers.Tokenizer(tokenizers.models.Unigram([(p, -3.0) for p in pieces], 3, False))
    inner.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    inner.save(str(folder / "tokenizer.json"))
    config = transformers.DebertaV2Config(
        vocab_size=len(pieces),
        hidden_size=32,
        pooler_hidden_size=32,
        intermediate_size=48,
        num_hidden_layers=2,
        num_attention_heads=2,
        initializer_range=0.2,
        relative_attention=True,
        position_buckets=16,
        position_biased_input=False,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        norm_rel_ebd="layer_norm",
        id2label=dict(enumerate(["contradiction", "entailment", "neutral"])),
        label2id={"contradiction": 0, "entailment": 1, "neutral": 2},
    )
    torch.manual_seed(0)
    model = transformers.DebertaV2ForSequenceClassification(config).eval()
    model.save_pretrained(folder)
    return folder, model


@torch.no_grad()
def test_the_same_weights_give_the_same_logit_as_transformers(deberta):
    folder, theirs = deberta
    pretrained, size = PretrainedCritic(str(folder)), theirs.config.vocab_size
    ours = CriticModel(CriticSettings(shape=pretrained.shape), size, 0).eval()
    ours.load_state_dict(pretrained.weights(list(range(size))), strict=False)
    tokens = torch.randint(4, size, (2, 60), generator=torch.Generator().manual_seed(0))
    tokens[:, 20], tokens[1, 45:] = 2, 0
    expected = theirs(tokens, attention_mask=tokens != 0).logits[:, 1]
    torch.testing.assert_close(ours(tokens)[0][:, 0] / 0.3, expected, atol=1e-4, rtol=1e-4)


def test_a_user_trains_a_critic_and_checks_and_rewards_with_it(cli, deberta, questions, tmp_path):

    rows = [
        {
            "source": source,
            "rewrite": target.replace(" to ", " to not " * fault or " to "),
            "label": 1 - fault,
        }
        for source, target in question_pairs()[:150]
        for fault in (0, 1)
    ]
    (data := tmp_path / "pairs.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    settings = {"critic.pretrained": str(deberta[0]), "training.steps": 60}
    settings |= {
        "training.learning_rate": 0.003,
        "training.warmup": 5,
        "training.precision": "float32",
    }
    train("critic", data, out := tmp_path / "critic", settings=settings)
    source, target = question_pairs()[-1]
    rewriter, faulty = Rewriter.load(critic=out), target.replace(" to ", " to not ")
    assert rewriter.check(source, faulty) < 0.3 < 0.7 < rewriter.check(source, target)
    reward = find_reward(f"critic:{out}")
    earned = reward([(text, target, source) for text in (target, faulty, source)])
    assert earned[0] > 0.7 > 0.3 > max(earned[1:])
    learning = {"learning.algorithm": "reinforce", "learning.reward": f"critic:{out}"}
    assert (
        train(
            "seq2seq", questions, tmp_path / "model", settings=small("seq2seq", 2) | learning
        ).step
        == 2
    )
    assert cli("export", out, "--out", tmp_path / "shared").status == 0
    assert cli("check", "--critic", tmp_path / "shared", source, target).status == 0
    with pytest.raises(ModelError, match="not a generator"):
        Rewriter.load(out)
