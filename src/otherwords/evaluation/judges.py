"""The good-rewrite rate: changed, faithful and fluent, by two models that we never train with."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer

from otherwords.errors import OtherwordsError
from otherwords.metrics.metric import Metric, mean
from otherwords.text.words import change

ENTAILMENT_MODEL = "facebook/bart-large-mnli"
FLUENCY_MODEL = "openai-community/gpt2"

_LEAST_CHANGE = 0.2
_LEAST_ENTAILMENT = 0.5
_MOST_EXTRA_LOSS = 0.75
_DEVICE, _BATCH = ("cuda", 64) if torch.cuda.is_available() else ("cpu", 8)


def _load(kind: Any, name: str) -> tuple[Any, Any]:
    try:
        model = kind.from_pretrained(name).to(_DEVICE, torch.float32).eval()
        return AutoTokenizer.from_pretrained(name), model
    except OSError as error:
        raise OtherwordsError(
            f"Cannot get the judge {name} from the Hugging Face Hub. Check the network."
        ) from error


def _batches(rows: Sequence[Sequence[int]], filler: int) -> Iterator[tuple[list[int], Any, Any]]:
    """The indices, padded ids and masks of rows of like length."""
    order = sorted(range(len(rows)), key=lambda i: len(rows[i]))
    for chosen in (order[start : start + _BATCH] for start in range(0, len(order), _BATCH)):
        lengths = torch.tensor([len(rows[i]) for i in chosen])
        ids = [torch.tensor(rows[i]) for i in chosen]
        padded = torch.nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=filler)
        unpadded = torch.arange(padded.shape[1]) < lengths[:, None]
        yield chosen, padded.to(_DEVICE), unpadded.to(_DEVICE)


class Judges:
    """An entailment model and a language model, which together judge rewrites."""

    def __init__(self, entailment: str = ENTAILMENT_MODEL, fluency: str = FLUENCY_MODEL) -> None:
        self._names = entailment, fluency
        self._entailment = _load(AutoModelForSequenceClassification, entailment)
        self._fluency = _load(AutoModelForCausalLM, fluency)

    @torch.inference_mode()
    def entailments(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The chance that each pair's first text entails its second; 0 if too long to read."""
        tokenizer, model = self._entailment
        # BART cannot batch texts that hold different numbers of its own end token.
        options = {"split_special_tokens": True, "verbose": False}
        rows = [tokenizer(*pair, **options)["input_ids"] for pair in pairs]
        fitting = [i for i, row in enumerate(rows) if len(row) <= tokenizer.model_max_length]
        entailments, label = [0.0] * len(pairs), model.config.label2id["entailment"]
        for chosen, ids, unpadded in _batches([rows[i] for i in fitting], tokenizer.pad_token_id):
            probabilities = (
                model(input_ids=ids, attention_mask=unpadded.long())
                .logits.float()
                .softmax(1)[:, label]
            )
            for i, chance in zip(chosen, probabilities.tolist(), strict=True):
                entailments[fitting[i]] = chance
        return entailments

    @torch.inference_mode()
    def losses(self, texts: Sequence[str]) -> list[float]:
        """The mean loss of each text's tokens, after the start token."""
        tokenizer, model = self._fluency
        start, limit = tokenizer.bos_token_id, model.config.n_positions
        rows = [[start, *tokenizer(text, verbose=False)["input_ids"]][:limit] for text in texts]
        losses = [0.0] * len(texts)
        for chosen, ids, unpadded in _batches(rows, start):
            logits = model(input_ids=ids, attention_mask=unpadded.long()).logits[:, :-1].float()
            each = -logits.log_softmax(2).gather(2, ids[:, 1:, None])[:, :, 0] * unpadded[:, 1:]
            for i, loss in zip(
                chosen, (each.sum(1) / unpadded[:, 1:].sum(1)).tolist(), strict=True
            ):
                losses[i] = loss
        return losses

    def metrics(self, sources: Sequence[str], outputs: Sequence[str | None]) -> dict[str, Metric]:
        """An output of None is no candidate, and fails every test. A copy fails only the first."""
        rows = list(zip(sources, outputs, strict=True))
        pairs = list(dict.fromkeys((s, o) for s, o in rows if o and o != s))
        back = self._entailed([(output, source) for source, output in self._entailed(pairs)])
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        loss = dict(zip(texts, self.losses(texts), strict=True))
        changed = [bool(o and change(s, o) >= _LEAST_CHANGE) for s, o in rows]
        faithful = [s == o or (o, s) in back for s, o in rows]
        fluent = [s == o or bool(o and loss[o] <= loss[s] + _MOST_EXTRA_LOSS) for s, o in rows]
        good = list(map(all, zip(changed, faithful, fluent, strict=True)))
        return {
            "good_rewrite_rate": mean(good, "changed, faithful and fluent"),
            "changed": mean(changed, f"change >= {_LEAST_CHANGE}"),
            "faithful": mean(faithful, f"{self._names[0]}|both ways > {_LEAST_ENTAILMENT}"),
            "fluent": mean(fluent, f"{self._names[1]}|loss <= source's + {_MOST_EXTRA_LOSS}"),
        }

    def _entailed(self, pairs: Sequence[tuple[str, str]]) -> dict[tuple[str, str], float]:
        scored = zip(pairs, self.entailments(pairs), strict=True)
        return {pair: chance for pair, chance in scored if chance > _LEAST_ENTAILMENT}
