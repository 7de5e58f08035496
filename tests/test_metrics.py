"""Our scores against sacreBLEU, NLTK and rouge-score."""

from statistics import mean

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate import bleu_score
from rouge_score.rouge_scorer import RougeScorer

from otherwords.metrics import metric
from otherwords.metrics.papers import paper_metrics
from otherwords.metrics.script import Script
from otherwords.metrics.standard import distinct, pairwise_bleu, standard_metrics

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # NLTK's, on scores of zero

TOKENISED = Script(tokenised=True, unspaced=False, foreign=False)
WORDS = ["The", "the", "skies", "sky", "running", "runs", "3.5", "it's", "?"]
SENTENCE = st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(" ".join)


@st.composite
def corpora(draw, most_references=3):
    """Outputs, sources and references. Outputs resemble a reference, so long n-grams match."""
    references = st.lists(SENTENCE, min_size=1, max_size=most_references)
    rows = draw(
        st.lists(st.tuples(SENTENCE, references, st.integers(0, 8)), min_size=1, max_size=6)
    )
    outputs = [" ".join([*own[-1].split()[:kept], *s.split()[:3]]) for s, own, kept in rows]
    return outputs, [row[0] for row in rows], [row[1] for row in rows]


def close(expected):
    return pytest.approx(expected, abs=0.01)


@given(corpora())
def test_bleu_agrees_with_sacrebleu(corpus):
    outputs, sources, references = corpus
    streams = [[own[i] if i < len(own) else None for own in references] for i in range(3)]
    bleu, own = (
        sacrebleu.corpus_bleu(outputs, r, lowercase=True).score for r in (streams, [sources])
    )
    ours = standard_metrics(outputs, sources, references, TOKENISED)
    assert ours["bleu"].value() == close(bleu)
    assert ours["self_bleu"].value() == close(own)
    assert ours["ibleu"].value() == close(0.8 * bleu - 0.2 * own)


@given(corpora())
def test_the_papers_bleus_agree_with_nltk(corpus):
    ours = paper_metrics(corpus[0], corpus[2], TOKENISED)
    outputs = [text.lower().split() for text in corpus[0]]
    references = [[text.lower().split() for text in own] for own in corpus[2]]
    each = (
        bleu_score.sentence_bleu(r, o, (0.5, 0.5)) for r, o in zip(references, outputs, strict=True)
    )
    assert ours["du4_bleu_2"].value() == close(100 * mean(each))
    for n in range(1, 5):
        expected = bleu_score.corpus_bleu(references, outputs, [1 / n] * n)
        assert ours[f"fu_bleu_{n}"].value() == close(100 * expected)


@given(corpora())
def test_precisions_agree_with_sacrebleu(corpus):
    outputs, _, references = corpus
    streams = [[own[i] if i < len(own) else None for own in references] for i in range(3)]
    scorer = sacrebleu.BLEU(lowercase=True, tokenize="none", smooth_method="none")
    ours = paper_metrics(outputs, references, TOKENISED)
    found = [ours[f"du3_precision_{n}"].value() for n in (1, 2)]
    assert found == close(scorer.corpus_score(outputs, streams).precisions[:2])


@given(corpora())
def test_rouge_agrees_with_rouge_score(corpus):
    outputs, _, references = corpus
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    for prefix, kinds, given_ in (
        ("du4", "12", references),
        ("fu", "12L", [r[:1] for r in references]),
    ):
        ours = paper_metrics(outputs, given_, TOKENISED)
        for kind in kinds:
            each = (s[f"rouge{kind}"].fmeasure for s in map(scorer.score_multi, given_, outputs))
            assert ours[f"{prefix}_rouge_{kind.lower()}"].value() == close(100 * mean(each))


def test_pooled_rouge_on_paper():
    found = paper_metrics(["a b c"], [["a b", "c d e f"]], TOKENISED)
    assert found["fu_rouge_1"].value() == close(100 * 2 * (2 + 1) / (3 + 3 + 2 + 4))
    assert found["du4_rouge_1"].value() == close(80)


@pytest.mark.parametrize(
    "text",
    [
        "Сегодня утром шёл сильный дождь.",
        "今日は朝から雨が降っています。",
        "आज सुबह बहुत बारिश हुई थी।",
        "วันนี้ฝนตกหนัก",
    ],
)
def test_any_script_scores_100_against_itself_and_less_against_another(text):
    script = Script.of([text])
    for output, perfect in ((text, True), (text[: len(text) // 2], False)):
        found = paper_metrics([output], [[text]], script)
        found["bleu"] = standard_metrics([output], [text], [[text]], script)["bleu"]
        scores = [found[name].value() for name in found if "precision" not in name]
        assert [score == close(100) for score in scores] == [perfect] * len(scores)


@pytest.mark.parametrize(
    ("source", "output", "change"),
    [("मेरा लड़का घर पर है", "मेरी लड़की घर पर है", 40), ("いい天気ね。", "いい天気よ。", 20)],
)
def test_change_sees_vowel_marks_and_single_characters(source, output, change):
    found = standard_metrics([output], [source], [], Script.of([source]))
    assert (found["copy_rate"].value(), found["change"].value()) == close((0, change))


def test_stray_foreign_words_leave_english_scored_as_usual():
    script = Script.of(["What does 你好 mean?", *["Plain English, as usual."] * 99])
    assert script == Script(tokenised=False, unspaced=False, foreign=False)
    assert script.tokens("It's 3.5, isn't it?") == ["it", "'s", "3.5", ",", "is", "n't", "it", "?"]


def test_change_and_variety_on_paper():
    found = standard_metrics(["a, B c d", "a b x d"], ["A b c d!", "a b c d"], [], TOKENISED)
    assert (found["copy_rate"].value(), found["change"].value()) == (50, 12.5)
    assert distinct([["a", "b", "a"], ["a", "b"]], 1) == 40
    assert distinct([["a", "b", "a"], ["a", "b"]], 2) == close(200 / 3)
    assert pairwise_bleu([["a b c d"] * 2, ["alone"]], TOKENISED).value() == close(100)
    assert pairwise_bleu([["a b c d", "e f g h"]], TOKENISED).value() == 0


def test_intervals_and_paired_tests_agree_with_normal_theory():
    rng = np.random.default_rng(0)
    first, noise = rng.random(400), rng.normal(0, 0.02, 400)
    noise = (noise - noise.mean()) / noise.std() * 0.02
    scores = {"first": first, "second": first + noise + 1.96 * 0.02 / 20}
    metrics = {key: metric.mean(values, "") for key, values in scores.items()}
    draws = metric.resample(metrics, 0)
    low, high = metric.interval(draws["first"])
    assert high - low == pytest.approx(100 * 2 * 1.96 * first.std() / 20, rel=0.1)
    difference = metrics["second"].value() - metrics["first"].value()
    assert metric.p_value(difference, draws["second"] - draws["first"]) == pytest.approx(
        0.05, abs=0.02
    )
    assert metric.p_value(0, draws["first"] - draws["first"]) == 1
