"""A model folder is data: what it may not do, and that old ones still open."""

import hashlib
import json
import pickle
import shutil
from pathlib import Path

import onnx
import pytest
from toys import small

from otherwords import ModelError, Rewriter
from otherwords.bundle import Bundle
from otherwords.training import train
from otherwords.training.checkpoint import Checkpoint
from otherwords.training.earlier_recipes import SINCE_FORMAT_1, locate
from otherwords.training.recipe_files import flatten

FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(FORMAT_1 / "model", tmp_path / "model")


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def forge(folder, name, content):
    """With a checksum to match."""
    (folder / name).write_bytes(content)
    edit_manifest(
        folder, lambda own: own["files"].update({name: hashlib.sha256(content).hexdigest()})
    )


def finetune(model, out):
    return train(
        "finetune", FORMAT_1 / "pairs.tsv", out, init_from=model, settings={"training.steps": 1}
    )


def test_a_model_of_format_1_gives_its_output_and_trains_further(model, tmp_path):
    assert (
        Rewriter.load(model).rewrite("paint the red boat").candidates[0].text
        == "the boat is to be red"
    )
    assert finetune(model, tmp_path / "out").step == 1


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    shutil.copy(FORMAT_1 / "checkpoint.safetensors", tmp_path)
    steps = []
    settings = {"training.steps": 302}
    train(
        FORMAT_1 / "recipe.toml",
        FORMAT_1 / "pairs.tsv",
        tmp_path,
        settings=settings,
        resume=True,
        watch=lambda p: steps.append(p.step),
    )
    assert steps == [301, 302]
    assert (
        Rewriter.load(tmp_path).rewrite("paint the red boat").candidates[0].text
        == "the boat is to be red"
    )


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("name", sorted(path.name for path in (FORMAT_1 / "model").iterdir()))
@pytest.mark.parametrize("harm", ["cut", "altered", "pickled"])
def test_a_harmed_file_is_refused_and_runs_nothing(model, tmp_path, name, harm):
    content, mark = (model / name).read_bytes(), tmp_path / "mark"
    harmed = {
        "cut": content[: len(content) // 2],
        "altered": b"\xff" + content[1:],
        "pickled": pickle.dumps(Touches(mark)),
    }[harm]
    if harm == "pickled" and name != "manifest.json":
        forge(model, name, harmed)
    else:
        (model / name).write_bytes(harmed)
    opens = (
        (lambda: finetune(model, tmp_path / "out"))
        if name == "weights.safetensors"
        else (lambda: Rewriter.load(model))
    )
    with pytest.raises(ModelError):
        opens()
    assert not mark.exists()


def test_nothing_outside_the_folder_is_read(model, tmp_path):
    graph = onnx.load(model / "step.onnx", load_external_data=False)
    whole = (model / "step.onnx").read_bytes()
    outside = Path(shutil.copy(model / "int8.safetensors", tmp_path))
    next(own for own in graph.graph.initializer if own.external_data).external_data[
        0
    ].value = f"../{outside.name}"
    forge(model, "step.onnx", graph.SerializeToString())
    with pytest.raises(ModelError, match="not the model's own"):
        Rewriter.load(model)
    forge(model, "step.onnx", whole)
    (model / outside.name).unlink()
    (model / outside.name).symlink_to(outside)
    with pytest.raises(ModelError, match="leads out of the model's folder"):
        Rewriter.load(model)
    edit_manifest(model, lambda own: own["files"].update({"../x": ""}))
    with pytest.raises(ModelError, match="damaged"):
        Rewriter.load(model)


def test_a_reward_that_a_model_names_is_never_imported(model, tmp_path):
    code, mark = tmp_path / "reward.py", tmp_path / "mark"
    code.write_text(f"open({str(mark)!r}, 'w').close()\nreward = lambda *_: 0")
    named = {"algorithm": "reinforce", "reward": f"{code}:reward"}
    edit_manifest(model, lambda own: own["recipe"]["learning"].update(named))
    Rewriter.load(model).rewrite("paint the red boat")
    finetune(model, tmp_path / "out")
    assert not mark.exists()


def without_later_settings(recipe):
    """The recipe as format 1 stored it."""
    for name in SINCE_FORMAT_1:
        table, key = locate(recipe, name)
        table.pop(key, None)


@pytest.mark.parametrize(
    ("recipe", "as_it_was"),
    [
        ("context-gp", {"model.bottleneck.mean_scale": None}),
        (
            "variational-attention",
            {
                "model.backbone.scaled_context": False,
                "model.backbone.feed_summary": True,
                "model.backbone.word_dropout": 0.25,
                "learning.kl_weight.kind": "linear",
            },
        ),
        (
            "beta-vae",
            {
                "model.backbone.summary": "ends",
                "model.backbone.forget_bias": 0,
                "model.backbone.squash_first_cell": True,
                "model.bottleneck.full_width": False,
                "learning.kl_per_token": True,
            },
        ),
    ],
)
def test_a_run_keeps_its_network_when_its_packaged_recipe_has_moved_on(
    recipe, as_it_was, questions, tmp_path
):
    old = tmp_path / "old"
    train(recipe, questions, old, settings=small(recipe, 2) | as_it_was)
    checkpoint = Checkpoint.load(old)
    without_later_settings(checkpoint.facts["recipe"])
    checkpoint.save(old)
    edit_manifest(old, lambda manifest: without_later_settings(manifest["recipe"]))
    further = train(recipe, questions, tmp_path / "new", settings=small(recipe, 1), init_from=old)
    assert further.step == 1
    assert train(recipe, questions, old, settings=small(recipe, 3), resume=True).step == 3
    assert as_it_was.items() <= flatten(Bundle(old).manifest.recipe).items()
