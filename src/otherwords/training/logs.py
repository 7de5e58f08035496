"""A run's figures, as JSON Lines and for TensorBoard."""

import json
from pathlib import Path
from typing import Any

from torch.utils.tensorboard import SummaryWriter

from otherwords.files import write_file, writing

FILE = "log.jsonl"
BOARD = "tensorboard"
PLOT = "training.png"


def read_log(folder: Path) -> list[dict[str, Any]]:
    """Returns the records of a run's log."""
    path = folder / FILE
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [json.loads(line) for line in lines if line.endswith("}")]  # a crash can cut the last


class Log:
    """Appends a run's figures to its log and to TensorBoard."""

    def __init__(self, folder: Path, step: int) -> None:
        """Forgets what was logged after `step`, since those steps will run again."""
        kept = [record for record in read_log(folder) if record["step"] <= step]
        write_file(folder / FILE, "".join(json.dumps(record) + "\n" for record in kept))
        self._path = folder / FILE
        self._board = SummaryWriter(str(folder / BOARD), purge_step=step + 1)

    def write(self, step: int, split: str, figures: dict[str, float]) -> None:
        """Records the figures of one update for a split."""
        with writing(self._path), self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"step": step, "split": split} | figures) + "\n")
        for name, value in figures.items():
            self._board.add_scalar(f"{split}/{name}", value, step)

    def close(self) -> None:
        """Flushes what TensorBoard has not written yet."""
        self._board.close()
