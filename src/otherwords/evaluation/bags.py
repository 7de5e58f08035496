"""How well a planner predicts the references' words."""

from collections.abc import Sequence

import torch

from otherwords.bundle import Bundle
from otherwords.data.examples import Example
from otherwords.metrics.metric import Metric, ratio
from otherwords.models.bag import PREDICTED
from otherwords.models.loading import load_model
from otherwords.search.job import pad
from otherwords.text.tokenizer import PAD, EncodedText
from otherwords.text.words import content_words, words

_BATCH = 64


@torch.no_grad()
def bag_metrics(
    model: Bundle,
    sources: Sequence[EncodedText],
    examples: Sequence[Example],
    outputs: Sequence[str],
) -> dict[str, Metric]:
    """Returns the bag's precision and recall, and how much of the outputs comes from it."""
    network, names = load_model(model), list(model.words())
    size = min(model.manifest.recipe["model"]["bottleneck"]["size"], len(names))
    predicted: list[set[str]] = [set()] * len(sources)
    top = list(predicted)
    order = sorted(range(len(sources)), key=lambda row: len(sources[row].ids))
    for start in range(0, len(order), _BATCH):
        places = order[start : start + _BATCH]
        batch = torch.from_numpy(pad([sources[row].ids for row in places], PAD))
        for row, scores in zip(places, network.encode(batch).inner["bag_scores"], strict=True):
            predicted[row] = {names[i] for i in (scores > PREDICTED).nonzero()[:, 0].tolist()}
            top[row] = {names[i] for i in scores.topk(size)[1].tolist()}
    true = [set(content_words(" ".join(example.references))) for example in examples]
    used = [[w in bag for w in words(text)] for text, bag in zip(outputs, top, strict=True)]
    how = f"output words in the top {size} / all output words"
    metrics = {"bag_utilisation": ratio([(sum(row), len(row)) for row in used], how)}
    for name, bags, how in (("", predicted, f"score > {PREDICTED}"), ("_top_k", top, f"k:{size}")):
        rows = [(len(a & b), len(a), len(b)) for a, b in zip(bags, true, strict=True)]
        if any(true):
            metrics[f"bag_precision{name}"] = ratio([(hit, n) for hit, n, _ in rows], how)
            metrics[f"bag_recall{name}"] = ratio([(hit, n) for hit, _, n in rows], how)
    return metrics
