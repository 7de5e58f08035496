"""An evaluation report, for people to read."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from otherwords.text.table_formatting import score_cell, table

_SIGNIFICANT = 0.05
_PAPERS = ("du3_", "du4_", "fu_")
_TESTED = ("good_rewrite_rate", "bleu", "ibleu", "du3_precision_2", "du4_bleu_2", "fu_bleu_2")


def render(report: dict[str, Any], papers: bool, markdown: bool) -> str:
    """Returns the report as text for a terminal, or as Markdown."""
    shown = [name for name in report["signatures"] if papers or not name.startswith(_PAPERS)]
    blocks = [_verdict(report), *(_example(row, markdown) for row in report["examples"])]
    blocks.append(f"Scores of {report['rows']:,} rows, from 0 to 100, with 95% intervals.")
    blocks += _tables(report, shown, markdown)
    if "unleaked" in report:
        rows = report["unleaked"]["rows"]
        blocks.append(f"{rows:,} of these rows share no sentence with the training data.")
        if 0 < rows < report["rows"]:
            blocks += _tables(report["unleaked"], shown, markdown)
    alike = defaultdict(list)
    for name in shown:
        alike[report["signatures"][name]].append(name)
    lines = [f"{', '.join(names)}: {signature}" for signature, names in alike.items()]
    settings = {key: value for key, value in report["settings"].items() if value or key == "seed"}
    lines.append("|".join(f"{key}:{value}" for key, value in settings.items()))
    return "\n\n".join([*blocks, "\n".join(["```", *lines, "```"] if markdown else lines)])


def _verdict(report: dict[str, Any]) -> str:
    """Says in one line how the first system stands against copying the source."""
    system = report["system"]
    copies = f"{system['copy_rate']:.0f}% of its outputs are copies"
    for test in report["tests"]:
        if (test["first"], test["second"], test["metric"]) == ("system", "copy", "ibleu"):
            standing = "beats" if test["difference"] > 0 else "falls below"
            if test["p"] >= _SIGNIFICANT:
                standing = "cannot be told from"
            figures = f"iBLEU {system['ibleu']:.1f} against {report['copy']['ibleu']:.1f}"
            return f"{system['name']} {standing} copying the source ({figures}), and {copies}."
    return f"{system['name']} has no references to be scored against, and {copies}."


def _example(row: dict[str, Any], markdown: bool) -> str:
    outputs = ["(no candidate)" if text is None else text for text in row["outputs"]]
    lines = [f"Source: {row['source']}", *(f"Output: {text}" for text in outputs)]
    return "\n".join("    " * markdown + line for line in lines)


def _tables(part: dict[str, Any], shown: list[str], markdown: bool) -> Iterator[str]:
    systems = [value for value in part.values() if isinstance(value, dict) and "name" in value]
    rows = [["", *(system["name"] for system in systems)]]
    for name in (*shown, "dist_1", "dist_2"):
        rows.append([name, *(score_cell(system, name) for system in systems)])
    if any(system["no_candidate"] for system in systems):
        rows.append(["rows with no candidate", *(str(s["no_candidate"]) for s in systems)])
    yield table(rows, markdown)
    tests = [
        [
            f"{part[test['first']]['name']} - {part[test['second']]['name']}",
            test["metric"],
            "{:+.2f} ({:+.1f} to {:+.1f})".format(test["difference"], *test["interval"]),
            f"{test['p']:.3f}",
        ]
        for test in part["tests"]
        if test["metric"] in _TESTED and test["metric"] in shown
    ]
    if tests:
        yield table([["Paired bootstrap", "score", "difference", "p"], *tests], markdown)
