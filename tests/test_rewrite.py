"""The rewrite command and Rewriter, on a small model."""

import hashlib
import itertools
import json
import pickle
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pandas
import pytest
from toys import question_pairs

from otherwords import InputError, Rewriter
from otherwords.rewriting.options import Options
from otherwords.text.words import wording

SOURCE, TARGET = "How do I paint my old boat?", "What is a good way to paint a old boat?"


@pytest.fixture
def model(trained):
    return trained("t5-bow")


@pytest.fixture
def rewrite(cli, model):
    return lambda *options, **more: cli(
        "rewrite", "--model", model, "--no-guards", *options, **more
    )


@pytest.mark.parametrize("search", ["beam", "diverse", "sample"])
def test_candidates_are_distinct_best_first_and_never_the_source(model, search):
    rewriter = Rewriter.load(model)
    for source in (SOURCE, TARGET):
        result = rewriter.rewrite(source, 5, search=search, guards=False)
        wordings = [wording(candidate.text) for candidate in result.candidates]
        assert len({*wordings, wording(source)}) == len(wordings) + 1 > 1
        scores = [candidate.score for candidate in result.candidates]
        assert scores == sorted(scores, reverse=True)
        assert len(scores) == 5 or f"Found {len(scores)} of 5" in result.notes[0]


def test_a_result_does_not_depend_on_its_neighbours(model):
    rewriter, options = Rewriter.load(model), {"search": "sample", "temperature": 2, "seed": 3}
    options["guards"] = False
    alone = rewriter.rewrite(SOURCE, 3, **options)
    among = list(rewriter.rewrite_many([TARGET * 2, "", SOURCE], 3, **options))[2]
    assert [c.text for c in alone.candidates] == [c.text for c in among.candidates]
    assert alone != rewriter.rewrite(SOURCE, 3, **options | {"seed": 4})


def test_input_streams(model):
    lines = itertools.chain([SOURCE], itertools.repeat(""))
    assert next(Rewriter.load(model).rewrite_many(lines, guards=False)).candidates


def test_plain_output_is_line_aligned(rewrite):
    ran = rewrite(stdin=f"{SOURCE}\r\n\r\n🍰\r\n{SOURCE}".encode("utf-16"))
    first, *others = ran.out.split("\n")
    assert (first != SOURCE, others) == (True, ["", "🍰", first, ""])
    assert "1 of 3 lines had no candidate" in ran.err
    assert [
        len(block.split("\n")) for block in rewrite("-n", 2, SOURCE, SOURCE).out.split("\n\n")
    ] == [2, 2, 1]


def test_awkward_lines_give_a_result_with_a_note(rewrite):
    lines = ["", "boat " * 10_000, "🍰🍰"]
    printed = rewrite("--json", stdin="\n".join(lines).encode()).out
    results = [json.loads(line) for line in printed.splitlines()]
    notes = ["empty", "10,000 words", "no word that the model could change"]
    assert [note in r["notes"][0] for note, r in zip(notes, results, strict=True)] == [True] * 3
    assert [(result["source"], result["candidates"]) for result in results] == [
        (t, []) for t in lines
    ]
    ran = rewrite("--json", stdin=b"my caf\xe9 boat")
    assert (ran.json["source"], "read as Windows-1252" in ran.err) == ("my café boat", True)


def test_a_line_of_a_pipe_is_answered_before_the_next_comes(model):
    command = [sys.executable, "-m", "otherwords", "rewrite", "--fast", "--model", model]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        print(SOURCE, file=run.stdin, flush=True)
        assert "good way" in run.stdout.readline()
        run.stdin.close()
    assert run.returncode == 0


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
        (["--style", "formal"], "no style 'formal'. It has none."),
        (["--min-confidence", 0.5], "needs the critic"),
        (["--keep-regex", "("], "should be a regular expression"),
        (["--fast", "--beam", 3], "takes no beam"),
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
        "--no-guards",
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
        found = pool.map(
            lambda i: list(rewriter.rewrite_many(texts[i : i + 16], guards=False)), range(0, 96, 16)
        )
    firsts = [result.candidates[0].text for part in found for result in part]
    assert firsts == [
        result.candidates[0].text for result in rewriter.rewrite_many(texts, guards=False)
    ]


def test_bad_calls(model):
    rewriter = Rewriter.load(model)
    with pytest.raises(InputError, match="call rewrite"):
        rewriter.rewrite_many(SOURCE)
    with pytest.raises(InputError, match="not NoneType"):
        rewriter.rewrite(None)
    with pytest.raises(InputError, match=r"position 1 must be a str, not float\. Drop or fill"):
        list(rewriter.rewrite_many(pandas.Series([SOURCE, float("nan")], dtype=object)))
    with pytest.raises(InputError, match="A DataFrame is not a list of texts"):
        rewriter.rewrite_many(pandas.DataFrame({"text": [SOURCE]}))
    with pytest.raises(InputError, match="not valid Unicode at character 3"):
        rewriter.rewrite("caf\udce9")


def test_a_rewriter_pickles_small_and_explains_its_options(model):
    rewriter = Rewriter.load(model)
    result, pickled = rewriter.rewrite(SOURCE, guards=False), pickle.dumps(rewriter)
    assert pickle.loads(pickled).rewrite(SOURCE, guards=False) == result
    assert len(pickled) < 20_000
    assert (result.text, rewriter.rewrite("🍰").text) == (result.candidates[0].text, "🍰")
    assert all(f" {name} (default " in Rewriter.rewrite.__doc__ for name in Options.model_fields)


def test_no_seed_draws_afresh(model):
    options = {"search": "sample", "temperature": 3, "seed": None, "guards": False}
    rewriter = Rewriter.load(model)
    assert len({repr(rewriter.rewrite(SOURCE, 8, **options)) for _ in range(4)}) > 1


FORKING = """
import os, sys
from otherwords import Rewriter

rewriter = Rewriter.load(sys.argv[1], threads=2)
expected = rewriter.rewrite(sys.argv[2], guards=False)
for works in (False, True):
    if not (child := os.fork()):
        sys.exit(works and rewriter.rewrite(sys.argv[2], guards=False) != expected)
    assert os.waitpid(child, 0)[1] == 0
"""


def test_a_child_that_is_forked_after_loading_works_and_exits(model):
    subprocess.run([sys.executable, "-c", FORKING, model, SOURCE], check=True, timeout=120)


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


class HubMock(BaseHTTPRequestHandler):
    """Answers as the Hugging Face Hub does, for one repository whose files are in `folder`."""

    folder, commit = None, "1" * 40

    def do_GET(self, with_body=True):
        path = self.path.partition("?")[0]
        files = {p.name: p.read_bytes() for p in self.folder.iterdir() if p.is_file()}
        headers = {"X-Repo-Commit": self.commit}
        if "/resolve/" in path:
            body = files[path.rpartition("/")[2]]
            headers["ETag"] = f'"{hashlib.sha256(body).hexdigest()}"'
        elif "/tree/" in path:
            listed = (
                {"type": "file", "path": k, "size": len(v), "oid": hashlib.sha1(v).hexdigest()}
                for k, v in files.items()
            )
            body = json.dumps(list(listed)).encode()
        else:
            self.server.asked.append(path)
            siblings = [{"rfilename": name} for name in files]
            body = json.dumps(
                {"id": "someone/model", "sha": self.commit, "siblings": siblings}
            ).encode()
        self.send_response(200)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body if with_body else b"")

    def do_HEAD(self):
        self.do_GET(with_body=False)

    def log_message(self, *_):
        pass


def test_a_hub_id_loads_from_the_cache_that_the_hubs_client_makes(model, tmp_path, monkeypatch):
    monkeypatch.setattr(HubMock, "folder", model)
    with ThreadingHTTPServer(("127.0.0.1", 0), HubMock) as hub:
        hub.asked = []
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        local = {"endpoint": f"http://127.0.0.1:{hub.server_port}", "cache_dir": tmp_path}
        monkeypatch.setattr(
            "huggingface_hub.snapshot_download", partial(huggingface_hub.snapshot_download, **local)
        )
        loaded = Rewriter.load("someone/model@v2")
        hub.shutdown()
    expected = Rewriter.load(model).rewrite(SOURCE, guards=False)
    assert loaded.rewrite(SOURCE, guards=False) == expected
    assert any(path.endswith("/revision/v2") for path in hub.asked)
    # The client keeps large files among blobs that all repositories share.
    weights = loaded._bundle.folder / "int8.safetensors"
    (shared := tmp_path / "blobs" / "ab").mkdir(parents=True, exist_ok=True)
    (blob := weights.resolve()).rename(shared / "abcd")
    blob.symlink_to(shared / "abcd")
    assert Rewriter.load(loaded._bundle.folder).rewrite(SOURCE, guards=False) == expected
