"""Search on probability tables, where the right answer can be enumerated."""

import itertools
from collections import Counter

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from otherwords.search.beam import Beam
from otherwords.search.edit_reward import EditReward, Spelling
from otherwords.search.job import CoverageBonus, Job
from otherwords.search.logits_processor import LogitsProcessor
from otherwords.search.sampling import Sampling
from otherwords.search.stepper import Stepper
from otherwords.text.tokenizer import END, START

TOKENS = 5
WORDS = (2, 3, 4)


def table(seed):
    """[position, last token, next token]"""
    chances = np.random.default_rng(seed).dirichlet(np.ones(TOKENS), (12, TOKENS))
    return np.log(chances)


class TableStepper(Stepper):
    def __init__(self, *tables):
        self._tables, self._position = np.stack(tables), 0

    def advance(self, parents, tokens, sources, count, asked):
        rows = self._tables[sources.repeat(len(tokens) // len(sources)), self._position, tokens]
        self._position += 1
        best = (-rows).argsort(1)[:, :count]
        return best, np.take_along_axis(rows, best, 1), np.take_along_axis(rows, asked, 1)


def log_prob(chances, tokens):
    path = [START, *tokens, END]
    return sum(chances[t, a, b] for t, (a, b) in enumerate(itertools.pairwise(path)))


def sentences(longest):
    return [s for n in range(longest + 1) for s in itertools.product(WORDS, repeat=n)]


def search(method, chances, longest, no_repeat=0, **job):
    processor = LogitsProcessor([Job(longest, **{"banned": [START]} | job)], no_repeat)
    return method.search(TableStepper(chances), processor)[0]


@pytest.mark.parametrize("power", [0, 1])
@pytest.mark.parametrize("seed", range(10))
def test_a_wide_beam_equals_enumeration(seed, power):
    chances = table(seed)
    expected = sorted(sentences(3), key=lambda s: -log_prob(chances, s) / (len(s) + 1) ** power)
    found = [h for h in search(Beam(128, power), chances, 3) if h.ended]
    assert [h.tokens for h in found] == expected
    assert [h.log_prob for h in found] == pytest.approx([log_prob(chances, s) for s in expected])


@pytest.mark.parametrize("seed", range(20))
def test_width_one_takes_the_likeliest_allowed_token(seed):
    chances, said = table(seed), [START]
    allowed = [END, 2, 4]
    while len(said) <= 10 and said[-1] != END:
        said.append(max(allowed, key=chances[len(said) - 1, said[-1]].__getitem__))
    found = search(Beam(1), chances, 10, banned=[START, 3])
    assert found[0].tokens == tuple(token for token in said[1:] if token != END)


@pytest.mark.parametrize("seed", range(10))
def test_blocking_and_least_length_equal_enumeration(seed):
    chances = table(seed)
    allowed = [
        s for s in sentences(4) if len(s) > 2 and len({*itertools.pairwise(s)}) == len(s) - 1
    ]
    found = search(Beam(128), chances, 4, no_repeat=2, min_length=3)
    assert {h.tokens for h in found if h.ended} == set(allowed)


def test_ordered_tokens_come_only_in_their_order():
    first, second = WORDS[:2]
    ordered = {"ordered": [second, first], "limits": {first: 1, second: 1}}
    found = {h.tokens for h in search(Beam(200, 0), table(0), 3, **ordered) if h.ended}
    in_order = ([], [second], [second, first])
    assert found == {s for s in sentences(3) if [t for t in s if t in (first, second)] in in_order}


def test_a_run_may_come_as_often_as_in_the_source():
    found = search(Beam(400), table(0), 5, no_repeat=2, source=[2, 3, 2, 3, END])
    said = {h.tokens for h in found}
    assert (2, 3, 2, 3) in said
    assert (2, 4, 2, 4) not in said


@pytest.mark.parametrize("wanted", [1, 2, 9])
def test_edits_earn_their_reward_up_to_the_number_wanted(wanted):
    # Token 4 is a mark, which is no word, and so no edit.
    spelling = Spelling(np.array([-1, -1, 2, 3, -1, 5]), np.ones(6, bool))
    chances, jobs = table(1), [Job(4, source=[2, 3, 4, 2, END], banned=[START], edits=wanted)]
    processor = LogitsProcessor(jobs, edits=EditReward(jobs, spelling, 0.7))
    found = [h for h in Beam(400, 0).search(TableStepper(chances), processor)[0] if h.ended]
    assert len(found) == len(sentences(4))
    for hypothesis in found:
        made = Levenshtein.distance([2, 3, 2], [t for t in hypothesis.tokens if t != 4])
        unpaid = 0.7 * max(0, wanted - made)
        assert hypothesis.score == pytest.approx(log_prob(chances, hypothesis.tokens) - unpaid)


@pytest.mark.parametrize("method", [Beam(3), Beam(2, groups=3), Sampling(4, top_k=3)])
def test_batched_equals_single(method):
    tables = [table(seed) for seed in range(5)]
    jobs = [Job(2 + 2 * i, min_length=i, banned=[START], seed=i) for i in range(5)]
    together = method.search(TableStepper(*tables), LogitsProcessor(jobs, 3))
    alone = [
        method.search(TableStepper(t), LogitsProcessor([j], 3))[0]
        for t, j in zip(tables, jobs, strict=True)
    ]
    assert together == alone


def test_diverse_groups_begin_differently():
    found = search(Beam(1, groups=3, diversity=100), table(3), 6, min_length=1)
    assert sorted(h.tokens[0] for h in found) == list(WORDS)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0.1, 0.5, 0.25, 0.15]),
        ({"temperature": 0.5}, np.array([0.1, 0.5, 0.25, 0.15]) ** 2 / 0.345),
        ({"top_k": 2}, [0, 2 / 3, 1 / 3, 0]),
        ({"top_p": 0.8}, [0, 0.5 / 0.9, 0.25 / 0.9, 0.15 / 0.9]),
    ],
)
def test_sample_frequencies_match_the_table(options, expected):
    chances = np.log(np.tile([1e-9, 0.1, 0.5, 0.25, 0.15], (3, TOKENS, 1)))
    firsts = Counter((*h.tokens, END)[0] for h in search(Sampling(5000, **options), chances, 1))
    assert [firsts[token] / 5000 for token in (END, *WORDS)] == pytest.approx(expected, abs=0.02)


def test_the_seed_decides_the_samples():
    first, again, other = (search(Sampling(8), table(0), 8, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("method", [Beam(2), Sampling(2)])
def test_banning_everything_finds_nothing(method):
    assert search(method, table(0), 4, banned=range(TOKENS)) == []


def holds(sentence, run):
    return any(sentence[i : i + len(run)] == run for i in range(len(sentence)))


@pytest.mark.parametrize("seed", range(10))
def test_a_wide_beam_equals_enumeration_under_runs_limits_and_coverage(seed):
    chances, bonuses = (
        table(seed),
        [CoverageBonus([2], 3.0), CoverageBonus([2, 4], 0.5), CoverageBonus([3], 1.0)],
    )
    processor = {
        "required": [(3, 3), (4,)],
        "avoided": [(2, 3)],
        "limits": {4: 1},
        "bonuses": bonuses,
    }

    def score(sentence):
        unpaid = sum(bonus.value for bonus in bonuses if not {*bonus.tokens} & {*sentence})
        return (log_prob(chances, sentence) - unpaid) / (len(sentence) + 1)

    fitting = [s for s in sentences(4) if holds(s, (3, 3)) and s.count(4) == 1]
    expected = sorted((s for s in fitting if not holds(s, (2, 3))), key=score, reverse=True)
    found = [h for h in search(Beam(128), chances, 4, **processor) if h.ended]
    assert [h.tokens for h in found] == expected
    assert [h.score for h in found] == pytest.approx(list(map(score, expected)))


@pytest.mark.parametrize("seed", range(10))
def test_a_narrow_beam_still_says_a_run_that_the_model_shuns(seed):
    chances = table(seed)
    chances[:, :, 4] -= 30
    found = search(Beam(3), chances, 8, required=[(4, 2, 4)])
    assert found[0].ended
    assert all(holds(h.tokens, (4, 2, 4)) for h in found if h.ended)


def test_a_debt_lifts_a_token_from_beyond_the_list():
    chances = np.log(np.full((12, TOKENS, TOKENS), [0.01, 0.5, 0.3, 0.189, 0.001]))
    assert search(Beam(1), chances, 3)[0].tokens == ()
    assert search(Beam(1), chances, 3, bonuses=[CoverageBonus([4], 10)])[0].tokens == (4,)
