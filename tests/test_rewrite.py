"""The rewrite command and Rewriter, on a small model."""

import itertools
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from toys import question_pairs

from otherwords import InputError, Rewriter
from otherwords.text.words import wording

SOURCE, TARGET = "How do I paint my old boat?", "What is a good way to paint a old boat?"


@pytest.fixture
def model(trained):
    return trained("t5-bow")


@pytest.fixture
def rewrite(cli, model):
    return lambda *options, **more: cli("rewrite", "--model", model, *options, **more)


@pytest.mark.parametrize("search", ["beam", "diverse", "sample"])
def test_candidates_are_distinct_best_first_and_never_the_source(model, search):
    rewriter = Rewriter.load(model)
    for source in (SOURCE, TARGET):
        result = rewriter.rewrite(source, 5, search=search)
        wordings = [wording(candidate.text) for candidate in result.candidates]
        assert len({*wordings, wording(source)}) == len(wordings) + 1 > 1
        scores = [candidate.score for candidate in result.candidates]
        assert scores == sorted(scores, reverse=True)
        assert len(scores) == 5 or f"Found {len(scores)} of 5" in result.notes[0]


def test_a_result_does_not_depend_on_its_neighbours(model):
    rewriter, options = Rewriter.load(model), {"search": "sample", "temperature": 2, "seed": 3}
    alone = rewriter.rewrite(SOURCE, 3, **options)
    among = list(rewriter.rewrite_many([TARGET * 2, "", SOURCE], 3, **options))[2]
    assert [c.text for c in alone.candidates] == [c.text for c in among.candidates]
    assert alone != rewriter.rewrite(SOURCE, 3, **options | {"seed": 4})


def test_input_streams(model):
    lines = itertools.chain([SOURCE], itertools.repeat(""))
    assert next(Rewriter.load(model).rewrite_many(lines)).candidates


def test_plain_output_is_line_aligned(rewrite):
    ran = rewrite(stdin=f"{SOURCE}\r\n\r\n🍰\r\n{SOURCE}".encode("utf-16"))
    first, *others = ran.out.split("\n")
    assert (first != SOURCE, others) == (True, ["", "🍰", first, ""])
    assert "1 of 3 lines had no candidate" in ran.err
    assert [
        len(block.split("\n")) for block in rewrite("-n", 2, SOURCE, SOURCE).out.split("\n\n")
    ] == [2, 2, 1]


def test_awkward_lines_give_a_result_with_a_note(rewrite):
    lines = [b"", b"boat " * 10_000, "🍰🍰".encode(), b"my caf\xe9 boat"]
    results = [
        json.loads(line) for line in rewrite("--json", stdin=b"\n".join(lines)).out.splitlines()
    ]
    notes = ["empty", "10,000 words", "no word that the model could change", "Windows-1252"]
    assert [note in r["notes"][0] for note, r in zip(notes, results, strict=True)] == [True] * 4
    assert [result["source"] for result in results] == [
        "",
        "boat " * 10_000,
        "🍰🍰",
        "my café boat",
    ]
    assert not any(result["candidates"] for result in results[:3])


def test_output_goes_to_a_file_but_never_over_the_input(rewrite, tmp_path):
    (tmp_path / "in.txt").write_text(SOURCE)
    (tmp_path / "out.txt").touch(0o600)
    assert rewrite("-i", tmp_path / "in.txt", "-o", tmp_path / "out.txt") == (0, "", "")
    assert (tmp_path / "out.txt").stat().st_mode & 0o777 == 0o600
    assert "add -i" in rewrite(tmp_path / "in.txt").err
    assert (tmp_path / "out.txt").read_text() == rewrite(SOURCE).out
    assert rewrite("-i", tmp_path / "in.txt", "-o", tmp_path / "in.txt").status == 2
    assert (tmp_path / "in.txt").read_text() == SOURCE


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-n", 0], "n is 0"),
        (["--top-k", 5], "only with search set to sample"),
        (["--search", "greedy", "-n", 2], "gives one candidate"),
        (["--search", "latent"], "no latent variable"),
        (["--threads", 0], "from 1 to 1024"),
        (["-i", "missing.txt"], "only one of them"),
    ],
)
def test_bad_options(rewrite, options, message):
    ran = rewrite(SOURCE, *options)
    assert (ran.status, ran.out, message in ran.err) == (2, "", True)


def test_a_closed_pipe_ends_quietly(model, tmp_path):
    (tmp_path / "lines.txt").write_text(f"{SOURCE}\n" * 5000)
    command = [
        sys.executable,
        "-m",
        "otherwords",
        "rewrite",
        "--model",
        model,
        "-i",
        tmp_path / "lines.txt",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout.readline()
        run.stdout.close()
        assert run.stderr.read() == b""


def test_threads_can_share_a_rewriter(model):
    rewriter, texts = Rewriter.load(model, threads=2), [pair[0] for pair in question_pairs()[:96]]
    with ThreadPoolExecutor(6) as pool:
        found = pool.map(lambda i: list(rewriter.rewrite_many(texts[i : i + 16])), range(0, 96, 16))
    firsts = [result.candidates[0].text for part in found for result in part]
    assert firsts == [result.candidates[0].text for result in rewriter.rewrite_many(texts)]


def test_bad_calls(model):
    rewriter = Rewriter.load(model)
    with pytest.raises(InputError, match="call rewrite"):
        rewriter.rewrite_many(SOURCE)
    with pytest.raises(InputError, match="not NoneType"):
        rewriter.rewrite(None)


def newer(path):
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99, "new": 1}))


@pytest.mark.parametrize(
    ("name", "harm", "message"),
    [
        (".", shutil.rmtree, "no model folder"),
        ("manifest.json", lambda path: path.unlink(), "has no manifest.json"),
        ("manifest.json", lambda path: path.write_text("[]"), "damaged"),
        ("manifest.json", newer, "has format 99"),
        ("step.onnx", lambda path: path.unlink(), "lacks step.onnx"),
        ("int8.safetensors", lambda path: path.write_bytes(path.read_bytes()[:-1]), "checksum"),
    ],
)
def test_a_bad_model_folder_gives_a_clear_error(cli, model, tmp_path, name, harm, message):
    folder = shutil.copytree(model, tmp_path / "model")
    harm(folder / name)
    ran = cli("rewrite", "--model", folder, SOURCE)
    assert (ran.status, message in ran.err) == (2, True)


def test_a_hub_id_loads_from_the_hubs_cache_of_links(model, tmp_path, monkeypatch):
    blobs, snapshot = tmp_path / "blobs", tmp_path / "snapshots" / "main"
    blobs.mkdir()
    snapshot.mkdir(parents=True)
    for i, file in enumerate(path for path in model.iterdir() if path.is_file()):
        (snapshot / file.name).symlink_to(shutil.copy(file, blobs / str(i)))
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda name, **_: str(snapshot))
    assert Rewriter.load("someone/model").rewrite(SOURCE) == Rewriter.load(model).rewrite(SOURCE)
