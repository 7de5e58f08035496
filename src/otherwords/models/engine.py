"""Search's view of a torch model."""

import numpy as np
import torch
from torch import Tensor

from otherwords.models.interface import Truth
from otherwords.models.seq2seq import Seq2Seq
from otherwords.search.engine import Noise
from otherwords.search.stepper import Floats, Ids, Stepper


class TorchEngine:
    def __init__(self, model: Seq2Seq) -> None:
        self._model = model.eval()
        self.takes_noise = bool(model.bottleneck.noise_shape(1) or model.backbone.noise_width)

    def begin(self, source: Ids, noise: Noise | None = None, truth: Truth | None = None) -> Stepper:
        return _TorchStepper(self._model, source, noise, truth)


class _TorchStepper(Stepper):
    def __init__(
        self, model: Seq2Seq, source: Ids, noise: Noise | None, truth: Truth | None
    ) -> None:
        self._model, self._noise = model, noise
        self._sources = np.arange(len(source))
        shape = model.bottleneck.noise_shape(source.shape[1])
        drawn = self._tensor(noise.for_sources(shape)) if noise and shape else None
        with torch.no_grad():
            self._memory = model.encode(self._tensor(source), drawn, truth).memory
            self._state = model.start(self._memory)

    def _tensor(self, array: Ids | Floats) -> Tensor:
        return torch.as_tensor(array, device=self._model.backbone.embedding.weight.device)

    def advance(self, parents: Ids, tokens: Ids, sources: Ids, count: int) -> tuple[Ids, Floats]:
        if len(sources) < len(self._sources):
            kept = self._tensor(self._sources.searchsorted(sources))
            self._memory = {name: rows[kept] for name, rows in self._memory.items()}
            self._sources = sources
        state = {name: rows[self._tensor(parents)] for name, rows in self._state.items()}
        width, drawn = self._model.backbone.noise_width, None
        if self._noise and width:
            drawn = self._tensor(self._noise.for_step(sources, len(tokens), width))
        with torch.no_grad():
            decoded = self._model.decode(self._memory, state, self._tensor(tokens)[:, None], drawn)
        self._state = decoded.state
        log_probs, best = decoded.log_probs.topk(min(count, decoded.log_probs.shape[1]))
        return best.cpu().numpy(), log_probs.cpu().numpy()
