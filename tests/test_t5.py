"""Our T5 and its cut vocabulary, against transformers and a tokenizer in T5's layout."""

import string

import pytest
import tokenizers
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from toys import question_pairs

from otherwords import InputError
from otherwords.data.examples import Example
from otherwords.models.pretrained import PretrainedT5
from otherwords.text.tokenizer import END, UNKNOWN
from otherwords.text.vocabulary import cut_tokenizer, subword_tokenizer
from otherwords.training.assembly import assemble_new
from otherwords.training.corpus import Corpus
from otherwords.training.recipe_files import read_recipe

TEXTS = [text for pair in question_pairs() for text in pair]


def save_t5(folder, family="T5", **config):
    pieces = ["<pad>", "</s>", "<unk>", "▁", *string.ascii_letters, *"?.,"]
    pieces += [
        "▁paint",
        "▁boat",
        "▁never",
        "▁good",
        *("▁" * (family == "MT5") + f"<extra_id_{i}>" for i in range(20)),
    ]
    inner = tokenizers.Tokenizer(tokenizers.models.Unigram([(p, -3.0) for p in pieces], 2, False))
    inner.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    inner.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    sizes = {"d_model": 16, "d_kv": 4, "d_ff": 24, "num_layers": 3, "num_heads": 2}
    model = getattr(transformers, f"{family}ForConditionalGeneration")(
        getattr(transformers, f"{family}Config")(vocab_size=len(pieces), **sizes, **config)
    )
    model.eval().save_pretrained(folder)
    return model


@pytest.mark.parametrize(
    "config",
    [{}, {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}, {"family": "MT5"}],
)
@torch.no_grad()
def test_the_same_weights_give_the_same_scores_as_transformers(tmp_path, config):
    theirs = save_t5(tmp_path, **config)
    recipe, _ = read_recipe("t5", {"model.backbone.pretrained": str(tmp_path)})
    ours = assemble_new(recipe, Corpus([Example("a", ("b",))], [], TEXTS, [])).model.eval()
    rows = torch.tensor(cut_tokenizer(tmp_path / "tokenizer.json", TEXTS, 16000)[1])
    source, fed = torch.randint(3, len(rows), (2, 2, 150))  # beyond the positions' reach
    source[1, 40:] = 0
    logits = theirs(rows[source], source != 0, rows[fed]).logits[..., rows]
    memory = ours.encode(source).memory
    found = ours.decode(memory, ours.start(memory), fed).log_probs
    torch.testing.assert_close(found, logits.log_softmax(2).flatten(0, 1), atol=1e-4, rtol=1e-4)


def test_decoder_layers_and_vocabulary_are_cut(tmp_path):
    theirs, changes = save_t5(tmp_path), {"model.backbone.pretrained": str(tmp_path)}
    recipe, _ = read_recipe("t5-bow", changes | {"model.backbone.decoder_layers": [0, 2]})
    kept = PretrainedT5(recipe.pretrained).weights([0])["backbone.decoder.1.own.q.weight"]
    assert torch.equal(kept, theirs.decoder.block[2].layer[0].SelfAttention.q.weight)
    tokenizer, _ = cut_tokenizer(tmp_path / "tokenizer.json", TEXTS, 78)
    assert (tokenizer.size, "▁never" in tokenizer.pieces) == (78, False)
    assert tokenizer.decode(tokenizer.encode("never paint").ids, {}) == "never paint"
    with pytest.raises(InputError, match="has layers 0 to 2"):
        PretrainedT5(read_recipe("t5-bow", changes)[0].pretrained)


SUBWORDS = subword_tokenizer(TEXTS, 100, lowercase=False)


@given(
    st.lists(st.sampled_from(["boat", "</s>", "<unk>", "{x}", "🍰", "Łódź,", "▁", "\ue000", "?"]))
)
def test_subwords_are_lossless_whatever_is_typed(words):
    encoded = SUBWORDS.encode(" ".join(words))
    assert SUBWORDS.decode(encoded.ids, encoded.spans) == " ".join(words)
    assert (encoded.ids.count(END), encoded.ids.count(UNKNOWN)) == (1, 0)
