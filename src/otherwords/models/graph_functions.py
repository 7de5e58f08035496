"""A model as search calls it: two functions of named tensors. Export traces just these.

docs/formats.md lists the names.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from otherwords.models.bag import BagPlanner
from otherwords.models.interface import MASKED, Tensors, Truth
from otherwords.models.seq2seq import Seq2Seq
from otherwords.models.shortlist import Shortlist
from otherwords.search.engine import Axes

_LISTED = 3  # neighbours of each source token that join its shortlist


def within(tensors: Tensors, prefix: str) -> Tensors:
    """Returns the tensors whose names have the prefix, without it."""
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}


def prefixed(tensors: Tensors, prefix: str) -> Tensors:
    """Returns the tensors with a prefix before each name."""
    return {prefix + name: tensor for name, tensor in tensors.items()}


class GraphFunctions(nn.Module):
    """With `common` tokens, it scores a shortlist and not the whole vocabulary."""

    def __init__(self, model: Seq2Seq, common: Sequence[int] = ()) -> None:
        super().__init__()
        self.model = model.eval()
        self.shortlist = Shortlist(common, model.head.output.out_features) if common else None

    def encode_inputs(self) -> dict[str, Axes]:
        """Returns the names and shapes of what `encode` takes."""
        inputs: dict[str, Axes] = {"source": (None, None)}
        bottleneck = self.model.bottleneck
        if shape := bottleneck.noise_shape(1):
            longer = zip(shape, bottleneck.noise_shape(2) or (), strict=True)
            inputs["noise"] = (None, *(size if size == other else None for size, other in longer))
        if isinstance(bottleneck, BagPlanner):
            inputs |= dict.fromkeys(("bag_share", "bag_floor"), (None, len(bottleneck.word_tokens)))
        return inputs | ({"extra": (None, None)} if self.shortlist else {})

    def step_inputs(self) -> dict[str, Axes]:
        """Besides memory and state."""
        inputs: dict[str, Axes] = {"parents": (None,), "tokens": (None,), "count": ()}
        inputs["asked"] = None, None
        width = self.model.backbone.noise_width
        return inputs | ({"noise": (None, 1, width)} if width else {})

    def encode(self, given: Tensors, truth: Truth | None = None) -> Tensors:
        """Returns the memory, the first state, and any plan and shortlist."""
        steering = {name: tensor for name, tensor in given.items() if name.startswith("bag_")}
        encoded = self.model.encode(given["source"], given.get("noise"), truth, steering)
        results = prefixed(encoded.memory, "memory.")
        results |= prefixed(self.model.start(encoded.memory), "state.")
        planned: list[Tensor] = []
        if isinstance(planner := self.model.bottleneck, BagPlanner):
            plan = planner.describe(encoded.inner)
            results |= prefixed(plan, "plan.")
            planned = [plan["bag"], plan["neighbours"][:, :, :_LISTED].flatten(1)]
        if self.shortlist:
            source_tokens = torch.cat([given["source"], given["extra"], *planned], 1)
            results |= prefixed(
                self.shortlist.prepare(self.model.head, source_tokens), "shortlist."
            )
        return results

    def step(self, given: Tensors) -> Tensors:
        """Extends each row by one token, and returns its likeliest next ones and its state."""
        state = {name: rows[given["parents"]] for name, rows in within(given, "state.").items()}
        reading = within(given, "memory."), state, given["tokens"][:, None], given.get("noise")
        shortlist, asked = within(given, "shortlist."), given["asked"]
        if self.shortlist:
            tokens = self.model.known(reading[2])
            hidden = self.model.backbone.decode(reading[0], state, tokens, reading[3])
            log_probs = self.shortlist(self.model.head, hidden.features.flatten(0, 1), shortlist)
            after, asked = hidden.state, self.shortlist.columns(asked, shortlist)
        else:
            log_probs, after, _ = self.model.decode(*reading)
        width = torch.zeros_like(given["count"]) + log_probs.shape[1]
        best, columns = log_probs.topk(torch.minimum(given["count"], width))
        answers = log_probs.gather(1, torch.minimum(asked, width - 1))
        return {
            "best_tokens": self.shortlist.tokens(columns, shortlist) if self.shortlist else columns,
            "best_log_probs": best,
            "asked_log_probs": torch.where(asked < width, answers, MASKED),
        } | {f"next.{name}": after[name] for name in state}
