"""Scoring only the tokens that a source may need."""

import numpy as np
import pytest
import torch
from toys import untrained

from otherwords.data.batches import EncodedPairs
from otherwords.data.examples import Example
from otherwords.models.torch_engine import TorchEngine
from otherwords.text.tokenizer import END, PAD, START


def test_a_shortlist_is_the_whole_distribution_limited_to_a_sources_tokens():
    assembly, pairs = untrained("t5-bow")
    source, size, common = pairs.source.numpy(), assembly.tokenizer.size, [END, 30, 31, 40]
    rows, extra = np.arange(len(source)), np.array([[50, 30], [51, PAD], [52, 52]])
    asking = rows, np.full(len(rows), START), rows, 1, np.tile(np.arange(size), (len(rows), 1))
    whole = TorchEngine(assembly.model).begin(source).advance(*asking).asked_log_probs
    stepper = TorchEngine(assembly.model, common).begin(source, extra=extra)
    best, _, short = stepper.advance(*asking)
    for row, plan in enumerate(stepper.plans):
        planned = {*plan.bag, *plan.neighbours[:, :3].flat}
        listed = sorted({*common, *source[row], *extra[row], *planned} - {PAD})
        assert np.flatnonzero(short[row] > -1e8).tolist() == listed
        expected = torch.from_numpy(whole[row, listed]).log_softmax(0)
        assert short[row, listed] == pytest.approx(expected.numpy(), abs=1e-4)
        assert best[row, 0] == short[row].argmax()


def test_common_tokens_are_those_that_targets_add():
    tokenizer = untrained("seq2seq")[0].tokenizer
    examples = [Example("my boat boat", ("a boat boat",)), Example("my lamp", ("a good lamp",))]
    common = EncodedPairs(examples, tokenizer, {}, 64).common_tokens(3, tokenizer.size)
    assert common == sorted(tokenizer.encode("a good").ids)
