"""Writes every study's page from its finished rows, and their tables into docs/results.md.

python -m studies.publish
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from otherwords.comparison import compare
from otherwords.comparison.markdown import paper_cell, systems
from otherwords.comparison.records import Record, read_records
from otherwords.comparison.study import Run, Study, read_study
from otherwords.text.table_formatting import score_cell, table

STUDIES = Path(__file__).parent
PAGE = STUDIES.parent / "docs" / "results.md"

_BLOCK = re.compile(r"(<!-- table of (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
_STANDARD = {"bleu": "BLEU", "self_bleu": "self-BLEU", "ibleu": "iBLEU", "copy_rate": "copy rate"}


def filled(page: str) -> str:
    """The page, with each marked block made anew."""
    return _BLOCK.sub(lambda m: m[1] + "\n\n".join(_blocks(m[2])) + "\n" + m[3], page)


def _blocks(name: str) -> Iterator[str]:
    study = read_study(STUDIES / f"{name}.toml")
    records = read_records(STUDIES / "results" / name, study)
    yield f"### {study.title}"
    if not records:
        yield f"Not run: `studies/{name}.toml`."
        return
    yield study.about.strip()
    yield table(list(_rows(study, records)), markdown=True)
    yield "\n".join(_notes(name, study, records))


def _rows(study: Study, records: Mapping[Run, Record]) -> Iterator[list[str]]:
    quoted = list(dict.fromkeys(score for row in study.rows.values() for score in row.paper))
    papers = {run.name: study.rows[run.row].paper for run in records}
    unconverged = {run.name for run, r in records.items() if r["training"]["still_learning"]}
    clean_scores = study.tested if study.scoring.leaks else ()
    clean: dict[str, Any] = systems(records, unleaked=True) if clean_scores else {}
    clean_names = (f"unleaked {_STANDARD.get(score, score)}" for score in clean_scores)
    yield ["", *_STANDARD.values(), *quoted, *clean_names]
    for name, system in systems(records, unleaked=False).items():
        yield [
            name + " †" * (name in unconverged),
            *(score_cell(system, score) for score in _STANDARD),
            *(paper_cell(system, score, papers.get(name, {})) for score in quoted),
            *(score_cell(clean[name], score) for score in clean_scores),
        ]


def _notes(name: str, study: Study, records: Mapping[Run, Record]) -> Iterator[str]:
    scores = next(iter(records.values()))["scores"]
    rows = "A fixed sample of" if scores["settings"]["sample"] == scores["rows"] else "All"
    clean = f", {scores['unleaked']['rows']:,} of them unleaked," if study.scoring.leaks else ""
    updates = dict.fromkeys(f"{r['training']['updates']:,.0f}" for r in records.values())
    yield f"{rows} {scores['rows']:,} test rows{clean} at beam {study.scoring.beam}."
    if len(updates) <= 2:  # the linked page lists them for each row
        yield f"Updates: {', then '.join(updates)}."
    if any(row.paper for row in study.rows.values()):
        yield f"Single figures in brackets are from {study.paper}."
    if waiting := [run.name for run in study.runs() if run not in records]:
        yield f"Not run: {', '.join(waiting)}."
    yield f"[Paired tests, outputs and plots](../studies/results/{name}/results.md)."


def measured() -> list[Path]:
    """The results folders that hold a finished row."""
    return sorted({row.parent.parent for row in STUDIES.glob("results/*/rows/*.json")})


def main() -> None:
    for folder in measured():
        compare(STUDIES / f"{folder.name}.toml", None, folder)
    PAGE.write_text(filled(PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
