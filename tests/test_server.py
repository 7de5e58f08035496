"""The HTTP API, over real connections."""

import base64
import json
import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from serving import served

from otherwords import Result, Rewriter
from otherwords.rewriting.options import Options
from otherwords.server import create_app
from otherwords.server.batching import Batcher, Busy

TEXT = "I want to buy a cheap car for Ngozi."
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def rewriter():
    return Rewriter.load("built-in-small", threads=1)


@pytest.fixture(scope="module")
def client(rewriter):
    with (
        served(create_app(rewriter, workers=2)) as address,
        httpx.Client(base_url=address, timeout=60, trust_env=False) as client,
    ):
        yield client


def test_it_answers_as_the_library_does(client, rewriter):
    options = {"n": 2, "avoid": ["buy"], "strength": 0.7}
    expected = [rewriter.rewrite(text, **options).to_dict() for text in (TEXT, "")]
    one = client.post("/v1/rewrite", json={"text": TEXT} | options).json()
    assert one == {"results": expected[:1]}
    assert (
        client.post("/v1/rewrite", json={"texts": [TEXT, ""]} | options).json()["results"]
        == expected
    )
    assert client.post("/v1/rewrite", json={"texts": []}).json() == {"results": []}
    assert (
        client.post("/v1/explain", json={"text": TEXT}).json() == rewriter.explain(TEXT).to_dict()
    )
    assert client.get("/health").json() == {"status": "ok"}


def test_documents_checks_and_the_models_facts(client, rewriter):
    text = f"# Title\n\n{TEXT}\n"
    answer = client.post("/v1/document", json={"text": text, "n": 2}).json()
    assert answer == rewriter.rewrite_document(text, 2).to_dict()
    assert (answer["sentences"][0]["start"], len(answer["sentences"][0]["candidates"])) == (9, 2)
    file = {"content": base64.b64encode(text.encode("utf-16")).decode(), "format": "markdown"}
    saved = base64.b64decode(client.post("/v1/document", json=file).json()["content"])
    assert saved.decode("utf-16") == rewriter.rewrite_document(text).text
    pair = {"source": "Sign in.", "rewrite": "Sign up."}
    expected = {"results": [pair | {"confidence": rewriter.check(*pair.values())}]}
    assert [client.post("/v1/check", json=b).json() for b in (pair, {"pairs": [pair]})] == [
        expected
    ] * 2
    assert client.post("/v1/check", json={"source": "a"}).status_code == 422
    facts = client.get("/v1/model").json()
    assert (facts["name"], facts["styles"], facts["limits"]["tokens"]) == ("built-in-small", [], 96)


def test_foreign_hosts_and_origins_are_let_in_only_on_purpose(rewriter):
    app = create_app(rewriter, allow_hosts=["tools.example"], cors=["https://app.example"])
    with served(app) as address, httpx.Client(base_url=address, trust_env=False) as client:
        hosts = (
            "localhost:80",
            "[::1]:80",
            "Tools.example",
            "other.example",
            "127.0.0.1.other.example",
        )
        statuses = [client.get("/health", headers={"Host": host}).status_code for host in hosts]
        assert statuses == [200, 200, 200, 421, 421]
        asking = {"Access-Control-Request-Method": "POST"}
        answers = [
            client.options("/v1/rewrite", headers=asking | {"Origin": f"https://{name}.example"})
            for name in ("app", "other")
        ]
        allowed = [answer.headers.get("access-control-allow-origin") for answer in answers]
        assert allowed == ["https://app.example", None]


def raw_request(address, body, length=None):
    line = socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])))
    head = "POST /v1/rewrite HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    line.sendall(f"{head}Content-Length: {length or len(body)}\r\n\r\n{body}".encode())
    return line


def test_a_body_that_stalls_times_out(client, monkeypatch):
    monkeypatch.setattr("otherwords.server.gate.BODY_SECONDS", 0.1)
    with raw_request(str(client.base_url), '{"text', length=50) as line:
        assert b" 408 " in line.recv(100)


def test_work_for_a_client_that_has_gone_is_dropped_and_health_still_answers(monkeypatch):
    work, queued, withdrawn = Held(), threading.Semaphore(0), threading.Event()
    submit, withdraw = Batcher.submit, Batcher.withdraw
    monkeypatch.setattr(Batcher, "submit", lambda *given: (submit(*given), queued.release())[0])
    monkeypatch.setattr(Batcher, "withdraw", lambda *given: (withdraw(*given), withdrawn.set()))
    with served(create_app(work)) as address, raw_request(address, '{"text": "first"}') as first:
        assert work.begun.wait(30)
        with raw_request(address, '{"text": "gone"}'):
            assert all(queued.acquire(timeout=30) for _ in range(2))
        assert withdrawn.wait(30)
        assert httpx.get(f"{address}/health", trust_env=False).status_code == 200
        work.free.set()
        assert b" 200 " in first.recv(100)
    assert work.batches == [["first"]]


def test_concurrent_requests_each_get_their_own_result(client):
    def ask(number):
        body = {"text": f"Please cancel order {number} now.", "n": 1 + number % 2, "guards": False}
        return client.post("/v1/rewrite", json=body).json()["results"][0]

    with ThreadPoolExecutor(12) as pool:
        for number, result in enumerate(pool.map(ask, range(100, 124)), 100):
            assert f"{number}" in result["source"]
            assert f"{number}" in result["candidates"][0]["text"]


def test_the_docs_and_the_page_load_nothing_from_outside(client):
    schema = client.get("/openapi.json").json()
    assert {*schema["paths"]} == {
        "/health",
        *(f"/v1/{name}" for name in ("rewrite", "explain", "document", "check", "model")),
    }
    assert {*schema["components"]["schemas"]["RewriteRequest"]["properties"]} == {
        "text",
        "texts",
        *Options.model_fields,
    }
    for page in ("/docs", "/"):
        links = re.findall(r'(?:src|href)="([^"]+)"', client.get(page).text)
        assert len(links) > 2
        assert all("//" not in link and client.get(link).status_code == 200 for link in links)


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ({}, 422, "either text or texts"),
        ({"text": "a", "texts": ["b"]}, 422, "either text or texts"),
        ({"text": "a" * 2001}, 422, "at most 2000"),
        ({"texts": ["a"] * 65}, 422, "at most 64"),
        ({"text": "a", "n": 17}, 422, "n: "),
        ({"text": "a", "beam": 33}, 422, "beam: "),
        ({"text": "a", "keep_regex": ["a+"]}, 422, "runs no client's patterns"),
        ({"text": "a", "style": "pirate"}, 422, "no style 'pirate'"),
        ({"text": "a", "kep": ["a"]}, 422, "kep: not an option"),
        ({"text": "a", "keep": ["a"], "avoid": ["a"]}, 422, "is avoided"),
        ({"text": "a", "\ud800": 1}, 422, ""),
        (b'{"text": "a", "strength": NaN}', 422, "strength"),
        (b'{"text": ', 422, "JSON"),
        (b"[" * 100000, 400, "body"),
        (b"\xff\xfe\xfd", 400, "body"),
        (b" " * 300000, 413, "bytes"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_requests_are_refused_with_the_reason(client, body, status, message):
    content = body if isinstance(body, bytes) else json.dumps(body)
    answer = client.post("/v1/rewrite", content=content, headers=JSON)
    assert (answer.status_code, message in answer.json()["detail"]) == (status, True)


def test_a_body_of_no_stated_length_or_type_is_refused(client):
    assert (
        client.post("/v1/rewrite", content=iter([b" " * 150000] * 2), headers=JSON).status_code
        == 413
    )
    assert client.post("/v1/rewrite", data={"text": TEXT}).status_code == 415


_ANY_FLOAT = st.floats(allow_subnormal=False)  # a train command in this process flushes those
_ANY_TEXT = st.text(st.characters(), max_size=8)
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | _ANY_FLOAT | _ANY_TEXT, st.lists, max_leaves=3
)


@given(_ANY_TEXT, st.dictionaries(st.sampled_from([*Options.model_fields]), _VALUES, max_size=1))
def test_no_input_gives_a_500(client, text, options):
    for route in ("/v1/rewrite", "/v1/explain", "/v1/document", "/page/split"):
        body = json.dumps({"text": f"I like {text} now.", "guards": False} | options)
        assert client.post(route, content=body, headers=JSON).status_code in (200, 422)


def test_a_key_guards_the_work_but_not_the_health_check(rewriter):
    with (
        served(create_app(rewriter, api_key="open-up")) as address,
        httpx.Client(base_url=address, trust_env=False) as client,
    ):

        def status(headers):
            return client.post("/v1/rewrite", json={"text": ""}, headers=headers).status_code

        assert [
            status({}),
            status({"Authorization": "Bearer no"}),
            status({"X-API-Key": b"\xe9"}),
        ] == [401] * 3
        assert [status({"Authorization": "Bearer open-up"}), status({"X-API-Key": "open-up"})] == [
            200
        ] * 2
        assert client.get("/health").status_code == 200


class Held:
    """Work that waits to be let go, and records its batches."""

    def __init__(self):
        self.batches, self.begun, self.free = [], threading.Event(), threading.Event()

    def __call__(self, texts):
        self.batches.append(list(texts))
        self.begun.set()
        assert self.free.wait(30)
        if "bad" in texts:
            raise ValueError(f"cannot take {texts}")
        return [text.upper() for text in texts]

    def rewrite_many(self, texts, **options):
        return [*map(Result, self(texts))]


def test_waiting_jobs_of_one_kind_share_a_batch_and_not_a_fault():
    batcher, work = Batcher(workers=1, room=5), Held()
    first = batcher.submit(1, work, ["a"])
    work.begun.wait()
    jobs = [
        batcher.submit(*job)
        for job in ((1, work, ["b", "c"]), (2, work, ["d"]), (1, work, ["e"]), (2, work, ["bad"]))
    ]
    with pytest.raises(Busy):
        batcher.submit(1, work, ["f"])
    work.free.set()
    batcher.close()
    assert [job.result() for job in (first, *jobs[:3])] == [["A"], ["B", "C"], ["D"], ["E"]]
    assert isinstance(jobs[3].exception(), ValueError)
    assert work.batches[:3] == [["a"], ["b", "c", "e"], ["d", "bad"]]


def test_a_worker_takes_only_its_share_of_the_load():
    batcher, slow, quick = Batcher(workers=2, room=20), Held(), Held()
    with batcher._changed:  # so that all come at once
        jobs = [batcher.submit(1, slow if i < 4 else quick, [str(i)]) for i in range(8)]
    assert slow.begun.wait(10)
    assert quick.begun.wait(10)
    slow.free.set()
    quick.free.set()
    batcher.close()
    assert [job.result() for job in jobs] == [[str(i)] for i in range(8)]
    assert (slow.batches, quick.batches) == ([[*"0123"]], [[*"4567"]])


def test_a_full_queue_answers_503_and_a_fault_logs_no_text(caplog):
    work = Held()
    with served(create_app(work, queue=1)) as address, ThreadPoolExecutor() as pool:

        def ask(text):
            return httpx.post(
                f"{address}/v1/rewrite", json={"text": text}, timeout=30, trust_env=False
            )

        running = pool.submit(ask, "bad")
        work.begun.wait()
        others = [pool.submit(ask, "fine") for _ in range(2)]
        for own in others:
            own.add_done_callback(lambda _: work.free.set())
        answers = {own.result().status_code: own.result() for own in others}
    assert ({*answers}, answers[503].headers["Retry-After"]) == ({200, 503}, "1")
    assert running.result().status_code == 500
    assert "ValueError" in caplog.text
    assert "'bad'" not in caplog.text + running.result().text


def test_the_command_drains_on_sigterm_without_torch_or_a_word_of_the_text():
    code = "import sys; sys.modules['torch'] = None; from otherwords.cli import main; main()"
    command = [sys.executable, "-c", code, "serve", "--port", "0", "--threads", "1"]
    command += ["--model", "built-in-small"]
    with subprocess.Popen(
        command, stderr=subprocess.STDOUT, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            port = int(re.search(r"http://127\.0\.0\.1:(\d+)", server.stdout.readline())[1])
            body = json.dumps({"texts": [TEXT] * 8}).encode()
            head = "POST /v1/rewrite?Ngozi HTTP/1.1\r\nHost: localhost\r\n"
            head += "Content-Type: application/json\r\n"
            with (
                socket.create_connection(("127.0.0.1", port)) as line,
                line.makefile("rb") as answer,
            ):
                line.sendall(
                    f"{head}Expect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n".encode()
                )
                assert b"100" in answer.readline()  # so the request has been taken
                server.send_signal(signal.SIGTERM)
                line.sendall(body)
                assert len(json.loads(answer.read().rpartition(b"\r\n\r\n")[2])["results"]) == 8
            assert (server.wait(60), server.stdout.read()) == (0, "")
        finally:
            server.kill()


def test_it_warns_beyond_loopback_and_names_a_port_in_use(cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("serve", "--port", taken.getsockname()[1])
    assert (ran.status, "already in use" in ran.err) == (2, True)

    # It is bound but never listens, and the missing model then ends it.
    def bound(address, **_):
        own = socket.socket()
        own.bind(address)
        return own

    monkeypatch.setattr(socket, "create_server", bound)
    options = "serve", "--host", "0.0.0.0", "--port", 0, "--model", "./none"
    assert "Set --api-key" in cli(*options).err
    assert "Set --api-key" not in cli(*options, "--api-key", "k").err
