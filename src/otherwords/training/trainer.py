"""The training loop. It knows no model family and no learning algorithm."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn

from otherwords.data.batches import BucketedRows, Ids
from otherwords.errors import OtherwordsError
from otherwords.learning.objective import Objective
from otherwords.models.interface import Tensors
from otherwords.training import optimizer as optim
from otherwords.training.checkpoint import Checkpoint
from otherwords.training.devices import choose_device
from otherwords.training.gradients import Gradients, Means
from otherwords.training.logs import Log
from otherwords.training.process_group import ProcessGroup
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
    # The negative log-likelihood of a token alone. A bag's term can make the whole loss negative.
    nll: float | None = None
    valid_nll: float | None = None

    def figures(self) -> dict[str, float]:
        """Returns what a model's manifest records of its run."""
        return {"updates": self.step, "kept_update": self.best_step, "seconds": round(self.seconds)}


class Trainer:
    """Updates a model, validates it, keeps its best weights and saves checkpoints."""

    def __init__(
        self,
        model: nn.Module,
        objective: Objective[Any],
        train: BucketedRows,
        valid: BucketedRows,
        settings: TrainingSettings,
        processes: ProcessGroup = ProcessGroup(),  # noqa: B008
    ) -> None:
        device = choose_device(settings)
        self._model, self._objective, self._processes = model.to(device), objective, processes
        self._gradients = Gradients(model, objective, settings, device, processes)
        self._train, self._valid, self._settings = train, valid, settings
        self._trained = {name: p for name, p in model.named_parameters() if p.requires_grad}
        self._optimizer = optim.build_optimizer(list(self._trained.values()), settings)
        self._best: Tensors = {}
        self.progress = Progress(settings.steps)

    def restore(self, checkpoint: Checkpoint) -> None:
        """Takes up a run where its checkpoint left it."""
        tensors = checkpoint.tensors
        self._model.load_state_dict(tensors["weights"])
        self._best = tensors.get("best", {})
        optim.restore_optimizer(self._optimizer, tensors.get("optimizer", {}))
        self.progress = Progress(**checkpoint.facts["progress"] | {"steps": self._settings.steps})
        self.progress.finished = self._finished()

    def run(self, folder: Path, facts: dict[str, Any], watch: Callable[[Progress], None]) -> None:
        """Trains to the end, and leaves the model on the CPU with its best weights.

        `facts` go into each checkpoint. `watch` is called between updates; if it raises
        KeyboardInterrupt in any process, the run is saved first.
        """
        settings, progress = self._settings, self.progress
        means, since, batches = Means(), progress.seconds, self._batches()
        with (
            closing(Log(folder, progress.step))
            if self._processes.is_leader
            else nullcontext() as log
        ):
            while not self._finished():
                started = time.perf_counter()
                means = Means([means, self._update(next(batches))])
                progress.seconds += time.perf_counter() - started
                figures = {}
                if self._due(settings.log_every):
                    means = Means(self._processes.gather(means))
                    speed = {"tokens_per_second": means.tokens / (progress.seconds - since)}
                    rate = {"learning_rate": optim.learning_rate(settings, progress.step - 1)}
                    figures["train"] = means.figures() | rate | speed
                    means, since = Means(), progress.seconds
                if self._due(settings.validate_every):
                    figures["valid"] = self._validate()
                for split, split_figures in figures.items():
                    if log:
                        log.write(progress.step, split, split_figures)
                if self._due(settings.checkpoint_every):
                    self._save(folder, facts)
                progress.finished = self._finished()
                if self._processes.totals(self._is_stopped(watch))[0]:
                    self._save(folder, facts)
                    raise KeyboardInterrupt
        self._model.cpu().eval().load_state_dict(self._best, strict=False)

    def _is_stopped(self, watch: Callable[[Progress], None]) -> bool:
        try:
            watch(self.progress)
        except KeyboardInterrupt:
            return True
        return False

    def _finished(self) -> bool:
        patience, progress = self._settings.patience, self.progress
        return progress.step >= progress.steps or 0 < patience <= progress.stale

    def _due(self, every: int) -> bool:
        return self.progress.step % every == 0 or self._finished()

    def _batches(self) -> Iterator[Ids]:
        size, seed = self._settings.batch_size, self._settings.seed
        epoch, done = divmod(self.progress.step, len(self._train.in_order(size)))
        while True:
            yield from self._train.shuffled(size, (seed, epoch))[done:]
            epoch, done = epoch + 1, 0

    def _update(self, rows: Ids) -> Means:
        """Makes one update, and returns this process's figures."""
        self._model.train()
        means = self._gradients.compute(self._train, rows, self.progress.step)
        norm = torch.nn.utils.clip_grad_norm_(self._trained.values(), self._settings.clip)
        tokens, loss, nll = self._processes.totals(
            means.tokens, means.total("loss"), means.total("nll")
        )
        self._require_finite(loss + norm.item())
        for group in self._optimizer.param_groups:
            group["lr"] = optim.learning_rate(self._settings, self.progress.step)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self.progress.step += 1
        self.progress.loss, self.progress.nll = loss / tokens, nll / tokens
        return means

    @torch.no_grad()
    def _validate(self) -> dict[str, float]:
        self._model.eval()
        means, progress, processes = Means(), self.progress, self._processes
        size = math.ceil(self._settings.batch_size / (processes.size * self._settings.accumulate))
        for place, rows in list(enumerate(self._valid.in_order(size)))[
            processes.rank :: processes.size
        ]:
            self._gradients.reseed(0, place)  # the same draws each time
            pairs = self._gradients.on_device(self._valid.batch(rows))
            with self._gradients.precision():
                means.add(self._objective.validate(self._model, pairs))
        figures = Means(processes.gather(means)).figures()
        self._require_finite(figures["loss"])
        progress.valid_loss, badness = figures["loss"], self._objective.badness(figures)
        progress.valid_nll = figures["nll"]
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
        tensors = {
            "weights": dict(self._model.state_dict()),
            "best": self._best,
            "optimizer": optim.optimizer_tensors(self._optimizer),
        }
        checkpoint = Checkpoint(tensors, facts | {"progress": asdict(self.progress)})
        self._processes.from_leader(lambda: checkpoint.save(folder))
