"""The built-in model, and the package as users install it."""

import importlib.metadata
import json
import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from toys import write_pairs

from otherwords import Rewriter
from otherwords.bundle import BUILT_IN_SMALL, Bundle, CriticBundle
from otherwords.text.words import wording
from otherwords.training import train
from otherwords.training.recipe_files import read_recipe

ROOT = Path(__file__).parent.parent
QUESTION = "How do I improve my English?"
NO_NETWORK = """
import sys

def refuse(event, _):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit("it used the network")

sys.addaudithook(refuse)
"""


def required(distribution, found):
    """What a plain install of `distribution` brings, as installed here."""
    for requirement in map(Requirement, distribution.requires or []):
        applies = not requirement.marker or requirement.marker.evaluate({"extra": ""})
        if applies and requirement.name not in found:
            found[requirement.name] = importlib.metadata.distribution(requirement.name)
            required(found[requirement.name], found)
    return found


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs the command from a wheel, in an environment with only the wheel's own requirements."""
    folder = tmp_path_factory.mktemp("installed")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    venv.create(folder / "env")
    python, wheel = folder / "env" / "bin" / "python", next(folder.glob("*.whl"))
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        "--no-index",
    ]
    subprocess.run([*install, wheel], check=True, capture_output=True)
    site = next(folder.glob("env/lib/*/site-packages"))
    ours = importlib.metadata.Distribution.at(next(site.glob("otherwords-*.dist-info")))
    for distribution in required(ours, {}).values():
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(distribution.locate_file(top))
    (site / "sitecustomize.py").write_text(NO_NETWORK)

    def run(*arguments):
        command = [python.with_name("otherwords"), *arguments]
        clean = {"PATH": os.defpath, "HOME": str(run.home)}
        return subprocess.run(command, capture_output=True, text=True, cwd=folder, env=clean)

    run.home, run.wheel = folder / "home", wheel
    run.home.mkdir()
    return run


def test_the_wheel_rewrites_without_torch_or_a_network(installed):
    ran = installed("rewrite", "-n", "3", QUESTION)
    assert (ran.returncode, ran.stderr) == (0, "")
    lines = ran.stdout.strip().split("\n")
    assert len({wording(text) for text in (QUESTION, *lines)}) == 4
    assert all("English" in line for line in lines)
    assert list(installed.home.rglob("*")) == []  # such as a telemetry id
    assert installed("data", "check", ROOT / "examples" / "formal.csv").returncode == 0
    ran = installed("train", "seq2seq", "--data", "pairs.csv", "--out", "model")
    assert (ran.returncode, "[train]" in ran.stderr, "Traceback" in ran.stderr) == (1, True, False)


def test_the_wheel_works_with_the_newest_releases_that_its_bounds_allow(installed, tmp_path):
    venv.create(tmp_path)
    python = tmp_path / "bin" / "python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile"]
    subprocess.run([*install, installed.wheel], check=True, capture_output=True)
    command = [
        python.with_name("otherwords"),
        "rewrite",
        "--model",
        "built-in-small",
        "--json",
        QUESTION,
    ]
    printed = subprocess.run(command, check=True, capture_output=True, cwd=tmp_path).stdout
    assert json.loads(printed)["candidates"][0]["confidence"] > 0


def test_the_weights_are_within_their_limits_and_say_where_they_came_from():
    sizes = [path.stat().st_size for path in BUILT_IN_SMALL.rglob("*") if path.is_file()]
    assert (max(sizes) <= 95e6, sum(sizes) <= 220e6) == (True, True)
    assert sum(path.stat().st_size for path in CriticBundle.find(None).folder.iterdir()) <= 45e6
    card = (ROOT / "docs" / "model-card.md").read_text()
    for model in (Bundle.find(None), Bundle.find("built-in-small"), CriticBundle.find(None)):
        assert model.manifest.licence == "CC-BY-SA-4.0"
        credits = [entry.get("credit", entry["name"]) for entry in model.manifest.provenance]
        assert credits
        assert [credit for credit in credits if credit not in card] == []


def test_fine_tuned_on_another_language_it_takes_that_language(tmp_path):
    verbs = ["kommen", "warten", "helfen", "fahren", "schreiben", "bleiben"]
    pairs = [(f"Kannst du heute {verb}?", f"Können Sie heute {verb}?") for verb in verbs]
    data, settings = write_pairs(tmp_path / "pairs.tsv", pairs), {"training.steps": 1}
    train(
        "finetune",
        data,
        tmp_path / "model",
        settings=settings | {"task": "transfer"},
        init_from="built-in-small",
    )
    assert (
        "knows English"
        in Rewriter.load("built-in-small").rewrite("Kannst du bitte mit mir kommen?").notes[0]
    )
    assert Rewriter.load(tmp_path / "model").rewrite("Kannst du bitte mit mir kommen?").candidates


def test_twelve_pairs_fine_tune_it(cli, tmp_path):
    pairs = tmp_path / "pairs.csv"
    pairs.write_text("".join((ROOT / "examples" / "formal.csv").read_text().splitlines(True)[:13]))
    settings = (
        "--set",
        "training.steps=3",
        "--set",
        "task=transfer",
        "--init-from",
        "built-in-small",
    )
    ran = cli("train", "finetune", "--data", pairs, "--out", tmp_path / "model", *settings)
    assert ran.status == 0, ran.err
    manifest = json.loads((tmp_path / "model" / "manifest.json").read_text())
    assert (manifest["task"], manifest["licence"]) == ("transfer", "CC-BY-SA-4.0")
    assert manifest["provenance"][-1] == {"name": "pairs.csv", "pairs": 11}
    result = cli("rewrite", "--json", "--model", tmp_path / "model", "pls pay Ngozi 1,250").json
    assert all(span in result["candidates"][0]["text"] for span in ("Ngozi", "1,250"))


def test_a_stopped_run_keeps_what_it_inherited_from_an_earlier_built_in_model():
    earlier = {"model.backbone.dropout": 0.3, "data.placeholder_rate": 0.5}
    begun = read_recipe("finetune", earlier, "built-in-small")[0].model_dump(mode="json")
    resumed, base = read_recipe("finetune", {}, begun=begun)
    assert (resumed.model_dump(mode="json"), base.name) == (begun, "built-in-small")
