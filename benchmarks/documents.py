"""How the time for a document grows with its paragraphs, and with a long run of one mark."""

import argparse
import time

from benchmarks.machine import describe
from otherwords import Rewriter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    rewriter = Rewriter.load(threads=parser.parse_args().threads)
    print(describe("markdown-it-py", "sentencex"))

    def seconds(text: str) -> float:
        start = time.perf_counter()
        rewriter.rewrite_document(text, format="markdown", fast=True)
        return time.perf_counter() - start

    paragraphs = [
        f"We need to send **order {number}** to the shop today.\n\n" for number in range(2000)
    ]
    seconds("".join(paragraphs[:40]))
    few, many = seconds("".join(paragraphs[:200])), seconds("".join(paragraphs))
    print(f"200 paragraphs {few:.1f} s, 2,000 {many:.1f} s: {many / few:.1f} times as long")
    for mark in "{`.[(<*":
        short, long = (seconds("We saw " + mark * count) for count in (8000, 32_000))
        print(f"{mark} 8,000 times {short:.2f} s, 32,000 times {long:.2f} s")


if __name__ == "__main__":
    main()
