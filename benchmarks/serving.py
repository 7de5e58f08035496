"""The server under 32 clients on loopback, beside `rewrite_many` on the same sentences."""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import quantiles

from benchmarks.machine import describe
from otherwords import Rewriter
from otherwords.data.reading import read_examples

_CLIENTS = 32
_HEAD = "POST /v1/rewrite HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"


async def _round(port: int, texts: list[str]) -> tuple[Counter[int], list[float]]:
    """Each client sends one sentence at a time. They are bare, since they share the cores."""
    waiting, statuses, seconds = iter(texts), Counter[int](), []

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for text in waiting:
            body, start = json.dumps({"text": text}), time.perf_counter()
            writer.write(f"{_HEAD}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            head = (await reader.readuntil(b"\r\n\r\n")).decode()
            await reader.readexactly(int(re.findall(r"content-length: (\d+)", head)[0]))
            statuses[int(head.split()[1])] += 1
            seconds.append(time.perf_counter() - start)
        writer.close()

    await asyncio.gather(*(client() for _ in range(_CLIENTS)))
    return statuses, seconds


def _megabytes(process: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--model", default="built-in")
    parser.add_argument("--rounds", type=int, default=6)
    args = parser.parse_args()
    texts = [example.source for example in read_examples([args.sentences], unpaired=True)]
    print(describe("fastapi", "uvicorn"))
    rewriter, totals = Rewriter.load(args.model), [0.0, 0.0]
    list(rewriter.rewrite_many(texts[:50]))
    command = [sys.executable, "-m", "otherwords", "serve", "--port", "0", "--model", args.model]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            port = int(re.findall(r":(\d+) ", server.stderr.readline())[0])
            asyncio.run(_round(port, texts[:50]))
            for _ in range(args.rounds):
                start = time.perf_counter()
                list(rewriter.rewrite_many(texts))
                middle = time.perf_counter()
                statuses, seconds = asyncio.run(_round(port, texts))
                took = middle - start, time.perf_counter() - middle
                totals = [total + own for total, own in zip(totals, took, strict=True)]
                waits = quantiles(seconds, n=20)
                print(
                    f"file {len(texts) / took[0]:.0f}/s, server {len(texts) / took[1]:.0f}/s, "
                    f"median {waits[9]:.2f} s, 95% {waits[18]:.2f} s, statuses {dict(statuses)}, "
                    f"{_megabytes(server.pid):.0f} MB"
                )
        finally:
            server.terminate()
    file, served = (args.rounds * len(texts) / total for total in totals)
    print(f"In all: file {file:.1f}/s, server {served:.1f}/s, which is {served / file:.0%}")


if __name__ == "__main__":
    main()
