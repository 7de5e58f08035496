"""The gradient of one batch, whose rows may be divided among processes and passes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from otherwords.data.batches import Batch, BucketedRows, Ids
from otherwords.learning.objective import Loss, Objective, Pairs, Share
from otherwords.text.tokenizer import PAD
from otherwords.training.devices import uses_bfloat16
from otherwords.training.process_group import ProcessGroup
from otherwords.training.recipe import TrainingSettings


class Means:
    """Means of figures, weighted by target tokens."""

    def __init__(self, parts: Iterable["Means"] = ()) -> None:
        self.tokens = 0
        self._sums: dict[str, float] = defaultdict(float)
        self._weights: dict[str, int] = defaultdict(int)  # a pass may lack some figures
        for part in parts:
            self.tokens += part.tokens
            for name, total in part._sums.items():
                self._sums[name] += total
                self._weights[name] += part._weights[name]

    def add(self, loss: Loss) -> None:
        """Adds the figures of one pass."""
        self.tokens += loss.tokens
        for name, value in _on_host(loss.figures).items():
            self._sums[name] += value * loss.tokens
            self._weights[name] += loss.tokens

    def total(self, name: str) -> float:
        """Returns a figure's sum over all the tokens."""
        return self._sums.get(name, 0.0)

    def figures(self) -> dict[str, float]:
        """Returns the mean of each figure."""
        return {name: total / self._weights[name] for name, total in self._sums.items()}


def _on_host(figures: Mapping[str, torch.Tensor | float]) -> dict[str, float]:
    """Reads all the figures in one transfer."""
    tensors = {name: v.float() for name, v in figures.items() if isinstance(v, torch.Tensor)}
    values = torch.stack(list(tensors.values())).tolist() if tensors else []
    read = dict(zip(tensors, values, strict=True))
    return {name: float(read.get(name, value)) for name, value in figures.items()}


class _Pass(nn.Module):
    """DDP wraps one `forward`, and an objective calls several of a model's methods."""

    def __init__(self, model: nn.Module, objective: Objective[Any]) -> None:
        super().__init__()
        self.model, self._objective = model, objective

    def forward(self, pairs: Pairs, step: int) -> Loss:
        return self._objective(self.model, pairs, step)


class Gradients:
    """Runs the forward and backward passes of a batch on one device."""

    def __init__(
        self,
        model: nn.Module,
        objective: Objective[Any],
        settings: TrainingSettings,
        device: torch.device,
        processes: ProcessGroup,
    ) -> None:
        self._settings, self._device, self._processes = settings, device, processes
        self._bfloat16 = uses_bfloat16(settings, device)
        self._pass: nn.Module = _Pass(model, objective)
        if processes.size > 1:
            # It hands the leader's weights to the others, and its buffers too.
            self._pass = DistributedDataParallel(self._pass, find_unused_parameters=True)

    def on_device(self, batch: Batch) -> Pairs:
        """Returns a batch as tensors on the run's device."""

        def moved(part: Ids) -> torch.Tensor:
            return torch.from_numpy(part).to(self._device, non_blocking=True)

        return Pairs(
            moved(batch.source),
            moved(batch.target),
            moved(batch.bag),
            batch.texts,
            rejected=None if batch.rejected is None else moved(batch.rejected),
            places=moved(np.flatnonzero(batch.target != PAD)),
        )

    def precision(self) -> torch.autocast:
        """Returns the context in which forward passes run."""
        return torch.autocast(self._device.type, torch.bfloat16, enabled=self._bfloat16)

    def reseed(self, *place: int) -> None:
        """Random draws follow from their place in the run, so no generator needs saving."""
        seeds = np.random.SeedSequence([self._settings.seed, *place])
        seed = int(seeds.generate_state(1, np.uint64)[0])
        torch.default_generator.manual_seed(seed)
        if self._device.type == "cuda":
            with torch.cuda.device(self._device):
                torch.cuda.manual_seed(seed)

    def compute(self, pairs: BucketedRows, rows: Ids, step: int) -> Means:
        """Leaves the gradient of all `rows` in the model, and returns this process's figures."""
        processes, means = self._processes, Means()
        parts = np.array_split(rows, processes.size * self._settings.accumulate)
        places: Sequence[int] = range(processes.rank, len(parts), processes.size)
        # Each process must make one pass, even if the batch has too few rows to give it any.
        places = [place for place in places if len(parts[place])] or places[:1]
        for place in places:
            part = parts[place]
            # DDP takes the mean over processes, where the shares are to add up.
            tokens = processes.size * pairs.target_tokens(part) / pairs.target_tokens(rows)
            batch = self.on_device(pairs.batch(part if len(part) else rows[:1]))
            batch = batch._replace(share=Share(tokens, processes.size * len(part) / len(rows)))
            self.reseed(step + 1, place)
            waits = isinstance(self._pass, DistributedDataParallel) and place != places[-1]
            with self._pass.no_sync() if waits else nullcontext():  # type: ignore[operator]
                with self.precision():
                    loss = self._pass(batch, step)
                loss.total.backward()
            if len(part):
                means.add(loss)
        return means
