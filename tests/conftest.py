import io
import json
import sys
from typing import NamedTuple

import pytest
import torch
from hypothesis import settings
from toys import question_pairs, small, write_pairs

from otherwords.cli import main
from otherwords.training import train

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command in this process. An exception that would be a traceback fails the test."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Ran(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def questions(tmp_path_factory):
    """A folder of splits."""
    folder, pairs = tmp_path_factory.mktemp("questions"), question_pairs()
    for name, part in (("train", pairs[40:]), ("valid", pairs[20:40]), ("test", pairs[:20])):
        write_pairs(folder / f"{name}.tsv", part)
    return folder


@pytest.fixture(scope="session")
def trained(tmp_path_factory, questions):
    """The folder of a small model that has learned `questions`, by its recipe's name."""
    folders = {}

    def folder(recipe):
        if recipe not in folders:
            folders[recipe] = tmp_path_factory.mktemp(recipe)
            train(recipe, questions, folders[recipe], settings=small(recipe, steps=150))
        return folders[recipe]

    return folder
