"""JoeyNMT's own trainer, on the tokens and at the sizes of one of our runs."""

import logging
import time
from pathlib import Path
from typing import Any

import torch
from joeynmt.config import parse_global_args, set_validation_args
from joeynmt.prediction import prepare
from joeynmt.training import TrainManager

from otherwords.bundle import Bundle
from otherwords.data.folders import files_of
from otherwords.data.reading import read_examples
from otherwords.text.tokenizer import UNKNOWN


def _write_tokens(data: Path, ours: Bundle, folder: Path) -> None:
    tokenizer = ours.tokenizer()
    for split in ("train", "valid"):
        pairs = [(s, r) for s, own, _ in read_examples(files_of(data, split)) for r in own]
        for side, suffix in enumerate(("src", "trg")):
            rows = (tokenizer.encode(pair[side]).ids[:-1] for pair in pairs)
            lines = (" ".join(f"t{i if i < tokenizer.size else UNKNOWN}" for i in r) for r in rows)
            (folder / f"{split}.{suffix}").write_text("\n".join(lines) + "\n")


def _config(recipe: dict[str, Any], folder: Path) -> dict[str, Any]:
    backbone, training = recipe["model"]["backbone"], recipe["training"]
    side = {"level": "word", "max_length": recipe["data"]["max_length"] - 1, "voc_min_freq": 1}
    side |= {"voc_limit": recipe["tokenizer"]["size"]}
    part = {"type": "recurrent", "rnn_type": "gru", "num_layers": 1, "dropout": backbone["dropout"]}
    part |= {"embeddings": {"embedding_dim": backbone["embedding_width"]}}
    return {
        "name": "peer",
        "joeynmt_version": "2.3.0",
        "model_dir": str(folder),
        "use_cuda": False,
        "data": {
            "train": str(folder / "train"),
            "dev": str(folder / "valid"),
            "dataset_type": "plain",
            "src": side | {"lang": "src"},
            "trg": side | {"lang": "trg"},
        },
        "testing": {"eval_metrics": ["bleu"]},
        "training": {
            "optimizer": "adam",
            "learning_rate": training["learning_rate"],
            "scheduling": "exponential",
            "clip_grad_norm": training["clip"],
            "batch_size": training["batch_size"],
            "batch_type": "sentence",
            "epochs": 1000,
            "validation_freq": 10**9,
        },
        "model": {
            "encoder": part | {"hidden_size": backbone["width"] // 2, "bidirectional": True},
            "decoder": part | {"hidden_size": backbone["width"], "attention": "luong"},
        },
    }


def train_for(seconds: float, data: Path, ours: Bundle, folder: Path) -> tuple[float, float]:
    """Target tokens a second, and the validation loss for each token when the time is up."""
    logging.disable(logging.INFO)
    _write_tokens(data, ours, folder)
    args = parse_global_args(_config(ours.manifest.recipe, folder), rank=0, mode="train")
    model, train, valid, _ = prepare(args, rank=0, mode="train")
    starts = []

    class Timed(TrainManager):
        def _train_step(self, batch: Any) -> Any:
            starts.append(time.perf_counter())
            if starts[-1] - starts[0] > seconds:
                raise KeyboardInterrupt
            return super()._train_step(batch)

    trainer = Timed(
        model=model,
        model_dir=folder,
        device=args.device,
        n_gpu=0,
        rank=0,
        autocast=args.autocast,
        seed=args.seed,
        train_args=args.train,
        dev_args=set_validation_args(args.test),
    )
    trainer.train_and_validate(train, valid)
    loss = tokens = 0.0
    ends = {"eos_index": model.eos_index, "pad_index": model.pad_index}
    with torch.no_grad():
        for batch in valid.make_iter(batch_size=64, device=args.device, **ends):
            batch.sort_by_src_length()
            loss += model.eval()(return_type="loss", **vars(batch))[0].item()
            tokens += batch.ntokens
    return trainer.stats.total_tokens / (starts[-1] - starts[0]), loss / tokens
