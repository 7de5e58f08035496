"""The entailment filter. Its model is not one of the judges of the good-rewrite rate."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
_THRESHOLD = 0.6
_BATCH = 64


class EntailmentFilter:
    def __init__(self) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(MODEL)
        self._model = AutoModelForSequenceClassification.from_pretrained(MODEL).eval()
        self._label = self._model.config.label2id["entailment"]

    def mutual(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
        """The pairs whose sentences entail each other."""
        # The shorter sentence is the likelier to fail as a premise, so it is tried first.
        kept = self._entailed([(a, b) if len(a) <= len(b) else (b, a) for a, b in pairs])
        kept = self._entailed([(b, a) for a, b in sorted(kept)])
        return [(a, b) for a, b in pairs if (a, b) in kept or (b, a) in kept]

    @torch.inference_mode()
    def _entailed(self, pairs: Sequence[tuple[str, str]]) -> set[tuple[str, str]]:
        ordered = sorted(pairs, key=lambda pair: len(self._tokenizer(*pair)["input_ids"]))
        kept = set()
        for start in range(0, len(ordered), _BATCH):
            batch = ordered[start : start + _BATCH]
            premises, hypotheses = map(list, zip(*batch, strict=True))
            inputs = self._tokenizer(premises, hypotheses, padding=True, return_tensors="pt")
            chances = self._model(**inputs).logits.softmax(-1)[:, self._label].tolist()
            kept |= {pair for pair, p in zip(batch, chances, strict=True) if p > _THRESHOLD}
        return kept
