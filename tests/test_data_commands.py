"""data check, split and fetch. Downloads come from a server that the test runs on loopback."""

import hashlib
import io
import json
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from toys import write_pairs

from otherwords.data import check, public_data
from otherwords.data.reading import read_examples

# 60 groups, each a chain of three pairs whose links differ in case and marks.
CHAINS = [
    (f"Topic {g} wording {i}?", f"topic {g}, wording {i + 1}") for g in range(60) for i in range(3)
]


def test_check_counts_what_would_mislead(cli, tmp_path):
    train = [("a b", "c d"), ("a b", "c d"), ("Same.", "same"), ("e f", "g " * 60), ("alone", "")]
    write_pairs(tmp_path / "train.tsv", [("source", "target"), *train])
    write_pairs(
        tmp_path / "test.tsv", [("a b", "c d"), ("E f!", "x y"), ("y z", "c d"), ("n o", "p q")]
    )
    report = cli("data", "check", tmp_path, "--json").json
    found = report["splits"]["train"]
    assert [found[key] for key in ("rows", "duplicates", "identical", "long")] == [4, 1, 1, 1]
    assert found["skipped"] == {"no reference": 1}
    assert found["reference_words"]["most"] == 60
    assert report["leaks"] == [
        {
            "split": "test",
            "found_in": "train",
            "same_pair": 25,
            "same_source": 50,
            "shared_sentence": 75,
        }
    ]
    ran = cli("data", "check", tmp_path / "train.tsv", tmp_path / "test.tsv")
    assert "75.0%" in ran.out
    assert "25.0% of the test.tsv pairs are in train.tsv" in ran.err


@pytest.fixture
def split(cli, tmp_path):
    file = write_pairs(tmp_path / "all.tsv", CHAINS)

    def run(name, *options):
        ran = cli("data", "split", file, "--out", tmp_path / name, *options)
        assert ran.status == 0, ran.err
        return [read_examples([tmp_path / name / f"{s}.jsonl"]) for s in ("train", "valid", "test")]

    return run


def test_split_by_group_is_seeded_and_has_no_leaks(split, tmp_path):
    parts = split("first", "--test", 30, "--valid", 15)
    assert list(map(len, parts)) == [135, 15, 30]
    assert sorted((e.source, *e.references) for part in parts for e in part) == sorted(CHAINS)
    assert [leak["shared_sentence"] for leak in check(tmp_path / "first")["leaks"]] == [0, 0, 0]
    assert parts == split("again", "--test", 30, "--valid", 15)
    assert parts != split("other", "--test", 30, "--valid", 15, "--seed", 1)


def test_split_by_pair_leaks(split, tmp_path):
    parts = split("pairs", "--by", "pair", "--train", 100, "--test", 31, "--tokenise")
    assert list(map(len, parts)) == [100, 18, 31]
    assert parts[0][0].source.startswith("topic")
    assert parts[0][0].source.endswith(" ?")
    assert check(tmp_path / "pairs")["leaks"][1]["shared_sentence"] > 50


def test_merged_groups_become_one_row(split):
    train, _, test = split("merged", "--merge", 4, "--test", 10, "--valid", 5)
    assert (len(train), len(test)) == (135, 10)
    assert {len(example.references) for example in test} == {4}


def test_split_refuses_to_replace_or_to_leak(cli, split, tmp_path):
    split("taken")
    ran = cli("data", "split", tmp_path / "all.tsv", "--out", tmp_path / "taken")
    assert (ran.status, "already holds train.jsonl" in ran.err) == (2, True)
    star = write_pairs(tmp_path / "star.tsv", [(f"way {i}", "the same") for i in range(30)])
    ran = cli("data", "split", star, "--out", tmp_path / "new")
    assert (ran.status, "--by pair" in ran.err) == (2, True)


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.ranges.append(asked := self.headers.get("Range"))
        start = int(asked[6:-1]) if asked and server.resumes else 0
        self.send_response(206 if start else 200)
        if start:
            self.send_header(
                "Content-Range", f"bytes {start}-{len(server.body) - 1}/{len(server.body)}"
            )
        self.send_header("Content-Length", str(len(server.body) - start))
        self.end_headers()
        self.wfile.write(server.body[start : server.stop])

    def log_message(self, *_):
        pass


@pytest.fixture
def publish(monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Publisher)
    server.ranges, server.resumes, server.stop = [], True, None
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def offer(name, body):
        real, server.body = public_data.PUBLISHED[name], body
        url = f"http://127.0.0.1:{server.server_port}/{real.url.rpartition('/')[2]}"
        local = replace(real, url=url, size=len(body), sha256=hashlib.sha256(body).hexdigest())
        monkeypatch.setitem(public_data.PUBLISHED, name, local)
        return server

    yield offer
    server.shutdown()
    server.server_close()


QUORA = "id\tqid1\tqid2\tquestion1\tquestion2\tis_duplicate\n" + "".join(
    f"{i}\t0\t0\t{a}\t{b}\t{int(i < 150)}\n" for i, (a, b) in enumerate(CHAINS)
)


@pytest.mark.parametrize("resumes", [True, False])
def test_fetch_goes_on_after_a_broken_download(cli, publish, tmp_path, resumes):
    server = publish("quora", QUORA.encode())
    server.stop, server.resumes = 1000, resumes
    ran = cli("data", "fetch", "quora", "--out", tmp_path)
    assert (ran.status, "same command" in ran.err) == (1, True)
    server.stop = None
    ran = cli("data", "fetch", "quora", "--out", tmp_path)
    assert (ran.status, "non-commercial" in ran.err) == (0, True)
    assert server.ranges == [None, "bytes=1000-"]
    report = check(tmp_path)
    assert [part["rows"] for part in report["splits"].values()] == [120, 5, 5]
    assert not any(leak["shared_sentence"] for leak in report["leaks"])


def test_fetch_refuses_an_altered_file(cli, publish, tmp_path):
    publish("quora", QUORA.encode()).body = QUORA.upper().encode()
    ran = cli("data", "fetch", "quora", "--out", tmp_path)
    assert (ran.status, "checksum" in ran.err) == (1, True)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_fetch_mscoco(cli, publish, tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, images in (("train", range(20)), ("val", range(20, 23))):
            notes = [{"image_id": i, "caption": f"{i} view {j}"} for i in images for j in range(6)]
            content = json.dumps({"images": [], "annotations": notes})
            archive.writestr(f"annotations/captions_{name}2017.json", content)
    publish("mscoco", packed.getvalue())
    assert "18 train, 2 valid, 3 test" in cli("data", "fetch", "mscoco", "--out", tmp_path).out
    assert read_examples([tmp_path / "train.jsonl"])[0].mutual
    assert len(read_examples([tmp_path / "test.jsonl"])[0].references) == 4


@pytest.mark.parametrize("name", ["twitter", "gyafc"])
def test_fetch_says_who_to_ask(cli, name):
    ran = cli("data", "fetch", name)
    assert (ran.status, "from its authors on request" in ran.err) == (2, True)
