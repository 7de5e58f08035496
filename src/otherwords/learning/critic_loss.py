"""The critic's batches and its loss."""

from collections.abc import Sequence

import numpy as np
from torch.nn import functional

from otherwords.data.batches import Batch, BucketedRows, Ids
from otherwords.data.judgements import FAULTY, Judgement
from otherwords.learning.objective import Loss, Pairs
from otherwords.models.critic import MARKS, CriticModel
from otherwords.models.interface import MASKED
from otherwords.search.job import pad
from otherwords.text.pair_tokenizer import PAIR_PAD, PairTokenizer

_STYLE_WEIGHT = 0.5
_UNKNOWN = -1


class EncodedJudgements(BucketedRows):
    """Judged pairs, less those over `max_length` tokens.

    A batch's `source` holds the pairs' tokens. Its `target` has a column for each of `MARKS`, 1
    where the verdict allows that mark, and then a column for each style: 1, 0, or -1 if unknown.
    """

    def __init__(
        self,
        judgements: Sequence[Judgement],
        tokenizer: PairTokenizer,
        styles: Sequence[str],
        max_length: int,
    ) -> None:
        encoded = tokenizer.encode([(row.source, row.rewrite) for row in judgements])
        kept = [i for i, tokens in enumerate(encoded) if len(tokens) <= max_length]
        self._tokens = [encoded[i] for i in kept]
        self._targets = np.array([_target(judgements[i], styles) for i in kept], np.int64)
        super().__init__(np.array([len(tokens) for tokens in self._tokens]))

    def batch(self, rows: Ids) -> Batch:
        tokens = pad([self._tokens[row] for row in rows], PAIR_PAD)
        return Batch(tokens, self._targets[rows], tokens[:, :0], [])

    def target_tokens(self, rows: Ids) -> int:
        return len(rows)  # each row has one verdict to predict


def _target(judgement: Judgement, styles: Sequence[str]) -> list[int]:
    allowed = {"s": "y", FAULTY: MARKS[1:]}.get(judgement.mark, judgement.mark)
    in_style = {"y": 1, "s": 0}.get(judgement.mark, _UNKNOWN)
    return [int(mark in allowed) for mark in MARKS] + [
        in_style if style == judgement.style else _UNKNOWN for style in styles
    ]


class CriticLoss:
    """Cross-entropy over the marks that a verdict allows, plus that of the known styles."""

    def __call__(self, model: CriticModel, pairs: Pairs, step: int) -> Loss:
        marks, styles = model(pairs.source)
        allowed, in_style = pairs.target[:, : len(MARKS)], pairs.target[:, len(MARKS) :]
        log_probs = marks.float().log_softmax(1)
        nll = -(log_probs + (1 - allowed) * MASKED).logsumexp(1).mean()
        style_losses = functional.binary_cross_entropy_with_logits(
            styles.float(), in_style.clamp(min=0).float(), reduction="none"
        )
        style_loss = (style_losses * (in_style != _UNKNOWN)).sum() / len(marks)
        total = nll + _STYLE_WEIGHT * style_loss
        share = pairs.share.sources
        return Loss(share * total, {"loss": total.detach(), "nll": nll.detach()}, len(marks))

    def validate(self, model: CriticModel, pairs: Pairs) -> Loss:
        """Returns the same loss as in training."""
        return self(model, pairs, 0)

    def badness(self, figures: dict[str, float]) -> float:
        """Returns the validation figure that the best checkpoint has least of."""
        return figures["loss"]
