"""Works through a study's rows: skips the finished, resumes the begun, and scores each."""

import json
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from filelock import Timeout

from otherwords import bundle
from otherwords.comparison.measurements import measure
from otherwords.comparison.records import lock, read_record, record_path, write_record
from otherwords.comparison.report import write_report
from otherwords.comparison.specifications import (
    RunSpecification,
    base_of,
    changes,
    choices,
    difference,
    specify_runs,
)
from otherwords.comparison.study import Run, Study, read_study
from otherwords.data.examples import Layout
from otherwords.errors import InputError
from otherwords.files import write_file
from otherwords.training import Progress, train

_Path = str | os.PathLike[str]
_Watch = Callable[[str, Progress], None]


def compare(
    study: _Path,
    data: _Path | None,
    out: _Path,
    *,
    only: Sequence[str] = (),
    redo: bool = False,
    layout: Layout | None = None,
    watch: _Watch | None = None,
) -> dict[str, Any]:
    """Trains and scores what `out` lacks, and returns the content of its results.json.

    Without `data`, it only writes the tables and plots again from the finished rows. `watch` is
    called with a run's name after each of its updates.
    """
    wanted, folder = read_study(Path(study)), Path(out)
    if unknown := [row for row in only if row not in wanted.rows]:
        raise InputError(f"The study has no row {unknown[0]}. It has {', '.join(wanted.rows)}.")
    if data is None and (only or redo):
        raise InputError("--only and --redo train rows, so they need --data.")
    if data is not None:
        runner = _Runner(wanted, Path(data), folder, layout, watch or (lambda *_: None))
        runs = [run for run in wanted.runs() if not only or run.row in only]
        runner.drop_outdated(redo)
        for run in runs:
            with suppress(Timeout):  # another process has this run in hand
                runner.finish(run)
    return write_report(wanted, folder)


class _Runner:
    """Trains and scores the runs of one study, each under its own lock."""

    def __init__(
        self, study: Study, data: Path, out: Path, layout: Layout | None, watch: _Watch
    ) -> None:
        self._study, self._data, self._out = study, data, out
        self._layout, self._watch = layout, watch
        self._plans = specify_runs(study, data, layout)
        for name, row in study.rows.items():
            if row.model and Path(row.model).resolve().is_relative_to((out / "models").resolve()):
                raise InputError(
                    f"Row {name} names a model in {out / 'models'}, which --redo could delete. "
                    "Copy it elsewhere with otherwords export."
                )

    def _folder(self, run: Run) -> Path:
        return self._out / "models" / run.name

    def drop_outdated(self, redo: bool) -> None:
        """Removes what was made under other settings or data, but only if asked to."""
        for run, plan in self._plans.items():
            record, begun = read_record(self._out, run), self._folder(run) / "plan.json"
            recorded = RunSpecification(**record["plan"]) if record else plan
            in_model = begun.exists() and difference(json.loads(begun.read_bytes()), plan.training)
            in_record = next(filter(None, map(difference, recorded, plan)), None)
            if not (in_model or in_record):
                continue
            if not redo:
                raise InputError(
                    f"Row {run.name} in {self._out} was run with another {in_model or in_record}. "
                    "Add --redo to replace such rows, or choose another --out."
                )
            try:
                with lock(self._out, run.name, wait=False):
                    if in_record:
                        record_path(self._out, run).unlink()
                    if in_model:
                        shutil.rmtree(self._folder(run))
            except Timeout:
                raise InputError(f"Another process is running {run.name}. Stop it first.") from None

    def finish(self, run: Run) -> None:
        with lock(self._out, run.name, wait=False):
            if read_record(self._out, run):
                return
            model, facts = self._model(run)
            row = self._study.rows[run.row]
            record = measure(model, self._study, row, self._data, self._layout)
            plan = self._plans[run]._asdict()
            write_record(self._out, run, run._asdict() | facts | record | {"plan": plan})
        write_report(self._study, self._out)

    def _borrow(self, run: Run) -> tuple[Path, dict[str, Any]]:
        with lock(self._out, run.name, wait=True):
            return self._model(run)

    def _model(self, run: Run) -> tuple[Path, dict[str, Any]]:
        """A run's model, trained if need be, with what was picked for it and what it began as."""
        row, base = self._study.rows[run.row], base_of(self._study, run)
        start = self._borrow(base)[0] if base else None
        facts: dict[str, Any] = {}
        if start:
            facts["base_weights"] = bundle.Bundle(start).checksum
        if start and row.borrowed:
            return start, facts
        write_file(self._folder(run) / "plan.json", json.dumps(self._plans[run].training))
        if row.model:
            return _copy(bundle.Bundle.find(row.model), self._folder(run)), facts
        options = dict(enumerate(choices(row.pick)))
        if row.pick and run != (first := self._study.runs(run.row)[0]):
            picked = (read_record(self._out, first) or self._borrow(first)[1])["picked"]
            options = {i: choice for i, choice in options.items() if choice == picked}
        folders = {i: self._folder(run) / (f"choice{i}" if row.pick else "") for i in options}
        badness = {i: self._train(run, options[i], start, folders[i]) for i in options}
        best = min(badness, key=badness.__getitem__)
        if row.pick:
            tried = [{"choice": options[i], "validation_badness": badness[i]} for i in options]
            facts |= {"picked": options[best], "tried": tried}
        return folders[best], facts

    def _train(self, run: Run, choice: dict[str, Any], start: Path | None, folder: Path) -> float:
        """The best validation loss, or the best reward negated."""
        done = folder / "badness.json"
        if not (done.exists() and (folder / bundle.MANIFEST).exists()):
            name = " ".join([run.name, *(f"{key}={value}" for key, value in choice.items())])
            progress = train(
                str(self._study.rows[run.row].recipe),
                self._data,
                folder,
                settings=changes(self._study, run) | choice,
                init_from=start,
                resume=True,
                layout=self._layout,
                watch=partial(self._watch, name),
            )
            write_file(done, json.dumps(progress.best_loss))
        return float(json.loads(done.read_bytes()))


def _copy(model: bundle.Bundle, folder: Path) -> Path:
    """Scoring may write into a model's folder, so a finished model is scored from a copy."""
    for name in model.manifest.files:
        write_file(folder / name, model.read(name))
    write_file(folder / bundle.MANIFEST, (model.folder / bundle.MANIFEST).read_bytes())
    return folder
