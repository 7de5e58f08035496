"""Runs that are killed, stopped, starved of disk or shared among processes."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import killing
import pytest
import torch
from toys import as_options, question_pairs, small, write_pairs

from otherwords import InputError, OtherwordsError
from otherwords.data.encoding import PairEncoder
from otherwords.training import token_cache, train
from otherwords.training.checkpoint import Checkpoint
from otherwords.training.logs import read_log

posix = pytest.mark.skipif(os.name != "posix", reason="it needs fork and signals")


def weights(folder):
    """The last, and the best."""
    tensors = Checkpoint.load(folder).tensors
    return tensors["weights"], tensors["best"]


def step_of(folder):
    return Checkpoint.load(folder).facts["progress"]["step"]


def command(recipe, data, out, settings):
    return [
        "-m",
        "otherwords",
        "train",
        recipe,
        "--data",
        data,
        "--out",
        out,
        "--threads",
        "1",
        *as_options(settings),
    ]


@posix
def test_twenty_kills_end_in_the_same_weights(questions, tmp_path):
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    ran = subprocess.run(
        [sys.executable, killing.__file__, questions, parts, "20"], capture_output=True, text=True
    )
    assert ran.stdout.split() == [str(-signal.SIGKILL)] * 20, ran.stderr
    assert 10 < step_of(parts) < 70
    for folder in (whole, parts):
        train("seq2seq", questions, folder, settings=killing.SETTINGS, resume=True)
    torch.testing.assert_close(weights(parts), weights(whole), rtol=0, atol=0)
    assert [(r["step"], r["loss"]) for r in read_log(parts)] == [
        (r["step"], r["loss"]) for r in read_log(whole)
    ]


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_first_and_a_second_run_is_kept_out(questions, tmp_path, number):
    settings = small("seq2seq", steps=10**6) | {"training.checkpoint_every": 10**6}
    arguments = command("seq2seq", questions, tmp_path, settings)
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True) as run:
        try:
            assert any(line.startswith("1/") for line in run.stderr)
            with pytest.raises(InputError, match="Another run is writing"):
                train("seq2seq", questions, tmp_path, settings=settings, overwrite=True)
            run.send_signal(number)
            assert (run.wait(60), "Add --resume" in run.stderr.read()) == (1, True)
        finally:
            run.kill()
    assert step_of(tmp_path) >= 1


def test_a_full_disk_is_named_and_spares_the_last_checkpoint(questions, tmp_path, monkeypatch):
    settings, write = small("seq2seq") | {"training.checkpoint_every": 2}, Path.write_bytes

    def full(path, content):
        write(path, content[:1000])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def fill(progress):
        if progress.step == 3:
            monkeypatch.setattr(Path, "write_bytes", full)

    with pytest.raises(OtherwordsError, match=r"checkpoint\.safetensors: No space left"):
        train("seq2seq", questions, tmp_path, settings=settings, watch=fill)
    monkeypatch.undo()
    assert (step_of(tmp_path), list(tmp_path.glob(".*.partial"))) == (2, [])
    assert train("seq2seq", questions, tmp_path, settings=settings, resume=True).step == 6


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """Targets of unlike lengths, and a last batch of one row."""
    folder, pairs = tmp_path_factory.mktemp("uneven"), question_pairs()
    write_pairs(
        folder / "train.tsv", [(a, b + " now" * (i % 7)) for i, (a, b) in enumerate(pairs[:33])]
    )
    write_pairs(folder / "valid.tsv", pairs[33:50])
    return folder


# Adam would hide a gradient that is wrong by a factor, and so would clipping.
PLAIN = small("bow-topk") | {
    "training.optimizer": "sgd",
    "training.learning_rate": 0.3,
    "training.clip": 1e6,
}
PLAIN |= {"model.backbone.dropout": 0.0, "training.schedule": "constant", "training.warmup": 0}


@pytest.fixture(scope="module")
def alone(uneven, tmp_path_factory):
    train("bow-topk", uneven, folder := tmp_path_factory.mktemp("alone"), settings=PLAIN)
    return folder


def test_accumulation_gives_the_same_update(uneven, alone, tmp_path):
    train("bow-topk", uneven, tmp_path, settings=PLAIN | {"training.accumulate": 3})
    torch.testing.assert_close(weights(tmp_path), weights(alone), rtol=1e-4, atol=1e-5)


TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
TORCHRUN += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]


@posix
def test_two_processes_give_the_same_update_and_resume(uneven, alone, tmp_path):
    """From a finished model, since that has buffers which only the leader loads."""
    one, two = tmp_path / "one", tmp_path / "two"
    train("bow-topk", uneven, one, settings=PLAIN, init_from=alone)
    for changes in ({"training.steps": 2}, {"training.accumulate": 2}):
        arguments = [*command("bow-topk", uneven, two, PLAIN | changes), "--init-from", alone]
        ran = subprocess.run([*TORCHRUN, *arguments, "--resume"], capture_output=True, text=True)
        assert (ran.returncode, ran.stderr.count("Finished after")) == (0, 1), ran.stderr
    assert ran.stderr.count("3/6") == 1
    torch.testing.assert_close(weights(two)[0], weights(one)[0], rtol=1e-4, atol=1e-5)


def test_bfloat16_follows_float32_closely(uneven, alone, tmp_path):
    train("bow-topk", uneven, tmp_path, settings=PLAIN | {"training.precision": "bfloat16"})
    half, full = (read_log(folder)[-1]["loss"] for folder in (tmp_path, alone))
    assert half != full
    assert half == pytest.approx(full, rel=0.05)


def test_a_resumed_run_takes_its_tokens_from_the_folder(questions, tmp_path, monkeypatch):
    settings = small("t5-bow", 6) | {"data.placeholder_rate": 1.0}
    settings |= {"learning.algorithm": "reinforce"}  # its rewards need the pairs' texts again
    train("t5-bow", questions, tmp_path / "whole", settings=settings)

    def interrupt(progress):
        raise KeyboardInterrupt

    monkeypatch.setattr(token_cache, "LEAST_PAIRS", 1)
    with pytest.raises(KeyboardInterrupt):
        train("t5-bow", questions, tmp_path / "parts", settings=settings, watch=interrupt)
    encoded, encode = [], PairEncoder.encode
    monkeypatch.setattr(PairEncoder, "encode", lambda *a: encoded.append(a) or encode(*a))
    train("t5-bow", questions, tmp_path / "parts", settings=settings, resume=True)
    assert len(encoded) == 20  # the validation pairs
    whole, parts = (tmp_path / name / "weights.safetensors" for name in ("whole", "parts"))
    assert whole.read_bytes() == parts.read_bytes()
    assert not (tmp_path / "parts" / token_cache.FILE).exists()


@posix
def test_two_processes_adapt_the_same_frozen_weights(uneven, trained, tmp_path):
    """An adapter takes its scale from the matrix that it adapts, which only the leader loads."""
    settings = {key: value for key, value in PLAIN.items() if key.startswith("training.")}
    settings |= {"model.backbone.dropout": 0.0, "training.adapter_rank": 4, "training.steps": 2}
    train("finetune", uneven, tmp_path / "one", settings=settings, init_from=trained("t5"))
    arguments = [*command("finetune", uneven, tmp_path / "two", settings), "--init-from"]
    subprocess.run([*TORCHRUN, *arguments, trained("t5")], check=True, capture_output=True)
    one, two = (weights(tmp_path / name)[0] for name in ("one", "two"))
    torch.testing.assert_close(two, one, rtol=1e-4, atol=1e-5)
