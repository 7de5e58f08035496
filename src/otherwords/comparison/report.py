"""Writes a study's results.json, results.md and plots from its finished rows."""

import json
from pathlib import Path
from typing import Any

from otherwords.comparison.markdown import render
from otherwords.comparison.paired_tests import paired_tests
from otherwords.comparison.plots import plot_all
from otherwords.comparison.records import lock, read_records
from otherwords.comparison.specifications import ROW_SCORING, difference
from otherwords.comparison.study import Study
from otherwords.errors import InputError
from otherwords.files import write_file


def write_report(study: Study, out: Path) -> dict[str, Any]:
    """Writes the tables and plots, and returns the content of results.json."""
    with lock(out, "_report", wait=True):
        records = read_records(out, study)
        scorings = [record["plan"]["scoring"] | {ROW_SCORING: None} for record in records.values()]
        if key := next(
            filter(None, (difference(scorings[0], scoring) for scoring in scorings)), None
        ):
            raise InputError(f"The rows in {out} differ in their {key}. Add --data and --redo.")
        tests = list(paired_tests(study, records))
        plots = plot_all(study, records)
        results = {
            "title": study.title,
            "rows": {
                run.name: {k: v for k, v in record["scores"]["system"].items() if k != "resampled"}
                for run, record in records.items()
            },
            "not_run": [run.name for run in study.runs() if run not in records],
            "tests": tests,
        }
        files = plots | {
            "results.json": json.dumps(results, indent=1, ensure_ascii=False) + "\n",
            "results.md": render(study, records, tests, list(plots)),
        }
        for name, content in files.items():
            write_file(out / name, content)
    return results
