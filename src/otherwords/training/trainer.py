"""The training loop. It knows no model family and no learning algorithm."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from otherwords.data.batches import Batch, EncodedPairs
from otherwords.errors import OtherwordsError
from otherwords.learning.objective import Likelihood, Loss, Pairs
from otherwords.models.interface import Tensors
from otherwords.models.seq2seq import Seq2Seq
from otherwords.training import optimizer as optim
from otherwords.training.checkpoint import Checkpoint
from otherwords.training.logs import Log
from otherwords.training.recipe import TrainingSettings


@dataclass
class Progress:
    """Where a run stands. The data position and every schedule follow from `step`."""

    steps: int
    step: int = 0
    loss: float | None = None
    valid_loss: float | None = None
    best_loss: float | None = None  # or the reward, negated, where that picks the best
    best_step: int = 0
    stale: int = 0  # validations since the best
    seconds: float = 0.0
    finished: bool = False


class _Means:
    """Means of figures, weighted by target tokens."""

    def __init__(self) -> None:
        self.tokens = 0
        self._sums: dict[str, float] = defaultdict(float)

    def add(self, loss: Loss) -> None:
        self.tokens += loss.tokens
        for name, value in (loss.figures | {"loss": loss.total.item()}).items():
            self._sums[name] += value * loss.tokens

    def figures(self) -> dict[str, float]:
        return {name: total / self.tokens for name, total in self._sums.items()}


class Trainer:
    def __init__(
        self,
        model: Seq2Seq,
        objective: Likelihood,
        train: EncodedPairs,
        valid: EncodedPairs,
        settings: TrainingSettings,
    ) -> None:
        self._device = optim.choose_device(settings)
        self._bfloat16 = optim.uses_bfloat16(settings, self._device)
        self._model, self._objective = model.to(self._device), objective
        self._train, self._valid, self._settings = train, valid, settings
        self._trained = {name: p for name, p in model.named_parameters() if p.requires_grad}
        self._optimizer = optim.build_optimizer(list(self._trained.values()), settings)
        self._best: Tensors = {}
        self.progress = Progress(settings.steps)

    def restore(self, checkpoint: Checkpoint) -> None:
        tensors = checkpoint.tensors
        self._model.load_state_dict(tensors["weights"])
        self._best = tensors.get("best", {})
        optim.restore_optimizer(self._optimizer, tensors.get("optimizer", {}))
        torch.set_rng_state(tensors["generators"]["cpu"])
        if self._device.type == "cuda" and "cuda" in tensors["generators"]:
            torch.cuda.set_rng_state(tensors["generators"]["cuda"], self._device)
        self.progress = Progress(**checkpoint.facts["progress"] | {"steps": self._settings.steps})
        self.progress.finished = self._finished()

    def run(self, folder: Path, facts: dict[str, Any], watch: Callable[[Progress], None]) -> None:
        """Trains to the end, and leaves the model on the CPU with its best weights.

        `facts` go into each checkpoint. `watch` is called between updates; if it raises
        KeyboardInterrupt, the run is saved first.
        """
        settings, progress = self._settings, self.progress
        log, means, since = Log(folder, progress.step), _Means(), progress.seconds
        batches = self._batches()
        try:
            while not self._finished():
                started = time.perf_counter()
                means.add(self._update(next(batches)))
                progress.seconds += time.perf_counter() - started
                if self._due(settings.log_every):
                    speed = {"tokens_per_second": means.tokens / (progress.seconds - since)}
                    rate = {"learning_rate": optim.learning_rate(settings, progress.step - 1)}
                    log.write(progress.step, "train", means.figures() | rate | speed)
                    means, since = _Means(), progress.seconds
                if self._due(settings.validate_every):
                    log.write(progress.step, "valid", self._validate())
                if self._due(settings.checkpoint_every):
                    self._save(folder, facts)
                progress.finished = self._finished()
                try:
                    watch(progress)
                except KeyboardInterrupt:
                    self._save(folder, facts)
                    raise
        finally:
            log.close()
        self._model.cpu().eval().load_state_dict(self._best, strict=False)

    def _finished(self) -> bool:
        patience, progress = self._settings.patience, self.progress
        return progress.step >= progress.steps or 0 < patience <= progress.stale

    def _due(self, every: int) -> bool:
        return self.progress.step % every == 0 or self._finished()

    def _batches(self) -> Iterator[Batch]:
        size, seed = self._settings.batch_size, self._settings.seed
        epoch, done = divmod(self.progress.step, len(self._train.in_order(size)))
        while True:
            yield from map(self._train.batch, self._train.shuffled(size, (seed, epoch))[done:])
            epoch, done = epoch + 1, 0

    def _pairs(self, batch: Batch) -> Pairs:
        source, target, bag = (torch.from_numpy(part).to(self._device) for part in batch[:3])
        return Pairs(source, target, bag, batch.texts)

    def _precision(self) -> torch.autocast:
        return torch.autocast(self._device.type, torch.bfloat16, enabled=self._bfloat16)

    def _update(self, batch: Batch) -> Loss:
        self._model.train()
        with self._precision():
            loss = self._objective(self._model, self._pairs(batch), self.progress.step)
        loss.total.backward()  # type: ignore[no-untyped-call]
        norm = torch.nn.utils.clip_grad_norm_(self._trained.values(), self._settings.clip)
        self._require_finite(loss.total.item() + norm.item())
        for group in self._optimizer.param_groups:
            group["lr"] = optim.learning_rate(self._settings, self.progress.step)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self.progress.step += 1
        self.progress.loss = loss.total.item()
        return loss

    @torch.no_grad()
    def _validate(self) -> dict[str, float]:
        self._model.eval()
        means, progress = _Means(), self.progress
        # Its own generator: the same draws each time, and none taken from training.
        with (
            torch.random.fork_rng([self._device] * (self._device.type == "cuda")),
            self._precision(),
        ):
            torch.manual_seed(self._settings.seed)
            for rows in self._valid.in_order(self._settings.batch_size):
                means.add(
                    self._objective.validate(self._model, self._pairs(self._valid.batch(rows)))
                )
        figures = means.figures()
        self._require_finite(figures["loss"])
        progress.valid_loss, badness = figures["loss"], self._objective.badness(figures)
        progress.stale += 1
        if progress.best_loss is None or badness < progress.best_loss:
            progress.best_loss, progress.best_step, progress.stale = badness, progress.step, 0
            frozen = dict(self._model.named_parameters()).keys() - self._trained.keys()
            weights = self._model.state_dict().items()
            self._best = {k: v.to("cpu", copy=True) for k, v in weights if k not in frozen}
        return figures

    def _require_finite(self, value: float) -> None:
        if not math.isfinite(value):
            raise OtherwordsError(
                f"The loss or its gradient is not finite after update {self.progress.step}. The "
                "last checkpoint is untouched. Lower training.learning_rate and resume."
            )

    def _save(self, folder: Path, facts: dict[str, Any]) -> None:
        self._require_finite(sum(p.detach().sum().item() for p in self._trained.values()))
        generators = {"cpu": torch.get_rng_state()}
        if self._device.type == "cuda":
            generators["cuda"] = torch.cuda.get_rng_state(self._device)
        tensors = {
            "weights": dict(self._model.state_dict()),
            "best": self._best,
            "optimizer": optim.optimizer_tensors(self._optimizer),
            "generators": generators,
        }
        Checkpoint(tensors, facts | {"progress": asdict(self.progress)}).save(folder)
