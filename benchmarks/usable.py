"""The usable rate: the share of sentences whose first candidate a blind reader would use.

    python -m benchmarks.usable sheets FOLDER OUTPUTS...
    python -m benchmarks.usable score FOLDER [--kinds SENTENCES] [--plot FILE]

Each file of OUTPUTS holds what `otherwords rewrite --json` printed, and stands for one system. One
that is named for a style, such as formal.jsonl, is read for that style too. A fresh reader then
marks the shuffled sheets as distillation/guides/reading.md says.
"""

import argparse
import math
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from distillation.pairs import STYLES
from distillation.records import Record, read_records, write_records
from distillation.sheets import read_marks
from otherwords.files import write_file
from otherwords.text.words import words

_LEAST_CHANGE = 0.15
_CONFIDENT = 0.8
_SHEET = 400
_KEY = "key.jsonl"


def write_sheets(folder: Path, outputs: Sequence[Path]) -> None:
    """Numbers each distinct pair once, so that two systems get one mark for the same rewrite."""
    rows = [
        result | {"system": path.stem, "style": path.stem if path.stem in STYLES else ""}
        for path in outputs
        for result in read_records(path)
    ]
    pairs = sorted({(r["style"], r["source"], c["text"]) for r in rows for c in r["candidates"]})
    random.Random(0).shuffle(pairs)
    numbers = {pair: number for number, pair in enumerate(pairs)}
    for row in rows:
        for candidate in row["candidates"]:
            candidate["number"] = numbers[row["style"], row["source"], candidate["text"]]
    write_records(folder / _KEY, rows)
    lines = [
        f"{number}|{f'[{style}] ' * bool(style)}{source}|{text}\n"
        for (style, source, text), number in numbers.items()
    ]
    for sheet, start in enumerate(range(0, len(lines), _SHEET)):
        write_file(folder / "sheets" / f"{sheet:02}.sheet", "".join(lines[start : start + _SHEET]))


def share(flags: Sequence[bool]) -> str:
    """Returns a percentage with its 95% Wilson interval."""
    size, z = len(flags), 1.96
    rate = mean(flags)
    centre = (rate + z * z / (2 * size)) / (1 + z * z / size)
    margin = (
        z * math.sqrt(rate * (1 - rate) / size + z * z / (4 * size * size)) / (1 + z * z / size)
    )
    return f"{rate:.1%} ({100 * (centre - margin):.1f} to {100 * (centre + margin):.1f}) of {size}"


def is_usable(row: Record) -> bool:
    """A row with no candidate is not usable, and a style sets no least change."""
    first = row["candidates"][:1]
    return any(
        c["mark"] == "y" and (c["change"] >= _LEAST_CHANGE or bool(row["style"])) for c in first
    )


def report(name: str, rows: Sequence[Record], kinds: dict[str, str]) -> None:
    firsts = [(row["source"], row["candidates"][0]) for row in rows if row["candidates"]]
    marks = {mark: sum(c["mark"] == mark for _, c in firsts) for mark in "ymgcs"}
    print(f"{name}: usable {share([is_usable(row) for row in rows])}")
    print(
        f"  change {mean(c['change'] for _, c in firsts):.2f}; "
        f"none for {len(rows) - len(firsts)}; {marks}"
    )
    lengths = sum(len(words(c["text"])) for _, c in firsts) / sum(len(words(s)) for s, _ in firsts)
    print(f"  {lengths:.0%} of the sources' words")
    for kind in sorted({kinds[row["source"]] for row in rows if row["source"] in kinds}):
        print(f"  {kind}: {mean(is_usable(r) for r in rows if kinds.get(r['source']) == kind):.0%}")
    if sure := [c["mark"] in "ys" for _, c in firsts if (c.get("confidence") or 0) >= _CONFIDENT]:
        print(f"  {len(sure) / len(rows):.0%} reach {_CONFIDENT}; of those, y for {share(sure)}")
    if "wanted" in rows[0]:
        said = [any(r["wanted"] in words(c["text"]) for c in r["candidates"][:1]) for r in rows]
        well = [is_said and is_usable(row) for is_said, row in zip(said, rows, strict=True)]
        print(f"  the word is said in {share(said)}, and usably in {share(well)}")
    if (n := max(len(row["candidates"]) for row in rows)) > 1:
        whole = [[c["mark"] for c in row["candidates"]] == ["y"] * n for row in rows]
        print(f"  all {n} marked y: {share(whole)}")


def plot_calibration(systems: dict[str, list[Record]], path: Path) -> None:
    """Plots how often first candidates of each confidence were marked `y`."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.8, 4.2), layout="constrained")
    axes = figure.add_subplot(xlabel="Confidence of the first candidate", ylabel="Share marked y")
    axes.plot([0, 1], [0, 1], ":", color="grey", label="Perfect calibration")
    for name, rows in systems.items():
        firsts = (c for row in rows for c in row["candidates"][:1] if c.get("confidence"))
        ranked = sorted((c["confidence"], c["mark"] in "ys") for c in firsts)
        bins = [ranked[len(ranked) * i // 8 : len(ranked) * (i + 1) // 8] for i in range(8)]
        if all(bins):
            axes.plot(
                *zip(*(map(mean, zip(*b, strict=True)) for b in bins), strict=True),
                "o-",
                label=name,
            )
    axes.legend(title="Each point is an eighth of the rows")
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["sheets", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("outputs", type=Path, nargs="*")
    parser.add_argument("--kinds", type=Path, help="JSON Lines with each source's kind.")
    parser.add_argument("--plot", type=Path, help="Where to draw the calibration.")
    arguments = parser.parse_args()
    if arguments.action == "sheets":
        write_sheets(arguments.folder, arguments.outputs)
        return
    marks, systems = read_marks(arguments.folder / "sheets"), defaultdict(list)
    for row in read_records(arguments.folder / _KEY):
        for candidate in row["candidates"]:
            candidate["mark"] = marks[candidate["number"]]
        systems[row["system"]].append(row)
    kinds = {r["source"]: r["kind"] for r in read_records(*filter(None, [arguments.kinds]))}
    for name, rows in systems.items():
        report(name, rows, kinds)
    if arguments.plot:
        plot_calibration(systems, arguments.plot)


if __name__ == "__main__":
    main()
