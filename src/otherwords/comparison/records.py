"""A finished run's figures on disk. Tables and plots need nothing else, not even the model."""

import json
import re
from pathlib import Path
from typing import Any

from filelock import FileLock

from otherwords.comparison.study import Run, Study
from otherwords.errors import InputError
from otherwords.files import write_file

FORMAT = 1

Record = dict[str, Any]

_NUMBERS = re.compile(r"\[\n[-+\d.e,\s]+\]")


def lock(out: Path, name: str, wait: bool) -> FileLock:
    """Locks lie with the models, in a folder that git ignores."""
    ignore = out / "models" / ".gitignore"
    ignore.parent.mkdir(parents=True, exist_ok=True)
    ignore.write_text("*\n")
    return FileLock(ignore.with_name(f".{name}.lock"), timeout=-1 if wait else 0)


def record_path(out: Path, run: Run) -> Path:
    """Returns where a run's record is kept."""
    return out / "rows" / f"{run.name}.json"


def write_record(out: Path, run: Run, record: Record) -> None:
    """Writes a run's record, with each list of numbers on one line."""
    text = json.dumps({"format_version": FORMAT} | record, indent=1, ensure_ascii=False)
    text = _NUMBERS.sub(lambda match: "".join(match[0].split()), text)
    write_file(record_path(out, run), text + "\n")


def read_record(out: Path, run: Run) -> Record | None:
    """Returns a run's record, or None if it has not finished."""
    path = record_path(out, run)
    if not path.exists():
        return None
    try:
        record: Record = json.loads(path.read_bytes())
        if record["format_version"] > FORMAT:
            raise InputError(f"{path} has a newer format. Install a newer otherwords.")
        if missing := {"plan", "training", "scores", "examples"} - record.keys():
            raise KeyError(missing)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged. Remove it to score that row again.") from None
    return record


def read_records(out: Path, study: Study) -> dict[Run, Record]:
    """Returns the records of a study's finished runs."""
    return {run: record for run in study.runs() if (record := read_record(out, run))}
