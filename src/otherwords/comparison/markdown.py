"""A study's results as a page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from otherwords.comparison.paired_tests import part_of
from otherwords.comparison.records import Record
from otherwords.comparison.study import Run, Study
from otherwords.text.table_formatting import score_cell, table

_Records = Mapping[Run, Record]
_BASELINES = {"copy": "copy", "lookup": "look-up"}
_LATENTS = {
    "width": "width",
    "components_95": "components at 95%",
    "active_units": "active units",
    "sentence_active_units": "sentence latent's active units",
    "kl": "KL",
    "attention_kl": "attention KL",
    "sample_pairwise_bleu": "BLEU among samples",
}


def render(
    study: Study, records: _Records, tests: Sequence[dict[str, Any]], plots: Sequence[str]
) -> str:
    """Returns a study's results.md."""
    blocks = [f"# {study.title}", study.about.strip()]
    if waiting := [run.name for run in study.runs() if run not in records]:
        blocks.append(f"Not run: {', '.join(waiting)}." if records else "Not run.")
    if records:
        blocks += _scores(study, records, tests, unleaked=False)
        blocks += _beside_the_paper(study, records)
        blocks += _scores(study, records, tests, unleaked=True)
        blocks += [*_training(study, records), *_latents(records), *_examples(records)]
        blocks += ["## Plots", *(f"![{name.removesuffix('.png')}]({name})" for name in plots)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def systems(records: _Records, unleaked: bool) -> dict[str, dict[str, Any]]:
    """The scores of each run, and then of the baselines."""
    parts = {run.name: part_of(record, unleaked) for run, record in records.items()}
    first = next(iter(parts.values()))
    baselines = {name: first[key] for key, name in _BASELINES.items() if key in first}
    return {name: part["system"] for name, part in parts.items()} | baselines


def _scores(
    study: Study, records: _Records, tests: Sequence[dict[str, Any]], unleaked: bool
) -> Iterator[str]:
    first = part_of(next(iter(records.values())), unleaked)
    if not first:
        return
    if unleaked:
        yield "## Without the leak"
        yield f"{first['rows']:,} of the rows share no sentence with the training data."
    else:
        settings = first["settings"]
        rows = "A fixed sample of" if settings["sample"] == first["rows"] else "All"
        cut = f", with outputs cut at {settings['cut']} words" if settings["cut"] else ""
        yield "## Scores"
        yield f"{rows} {first['rows']:,} test rows at beam {settings['beam']}{cut}; 95% intervals."
    if not first["rows"]:
        return
    shown = dict.fromkeys([*study.shown, *study.tested])
    cells = [
        [name, *(score_cell(system, metric) for metric in shown)]
        for name, system in systems(records, unleaked).items()
    ]
    yield table([["", *shown], *cells], markdown=True)
    if cells := [_test_cells(test) for test in tests if test["unleaked"] == unleaked]:
        header = ["Paired bootstrap", "score", "difference", "p", "range over seeds"]
        yield table([header, *cells], markdown=True)


def _test_cells(test: dict[str, Any]) -> list[str]:
    ranges = [
        "{:.2f} to {:.2f}".format(*bounds) if bounds else "one seed"
        for bounds in test["seed_ranges"]
    ]
    return [
        f"{test['first']} - {test['second']}",
        test["metric"],
        "{:+.2f} ({:+.1f} to {:+.1f})".format(test["difference"], *test["interval"]),
        f"{test['p']:.3f}",
        "; ".join(dict.fromkeys(ranges)),
    ]


def paper_cell(system: Mapping[str, Any], metric: str, paper: Mapping[str, float]) -> str:
    """Returns our score, with the paper's figure in brackets if it has one."""
    ours = f"{system[metric]:.2f}" if metric in system else "-"
    return ours + (f" ({paper[metric]:g})" if metric in paper else "")


def _beside_the_paper(study: Study, records: _Records) -> Iterator[str]:
    metrics = dict.fromkeys(metric for row in study.rows.values() for metric in row.paper)
    if not metrics:
        return
    papers = {run.name: study.rows[run.row].paper for run in records}
    cells = [["", *metrics]]
    for name, system in systems(records, unleaked=False).items():
        cells.append([name, *(paper_cell(system, m, papers.get(name, {})) for m in metrics)])
    yield f"## Beside {study.paper}"
    yield "By the paper's own definitions. Its figures are in brackets."
    yield table(cells, markdown=True)


def _training(study: Study, records: _Records) -> Iterator[str]:
    cells = [["", "updates", "kept", "minutes", "notes"]]
    for run, record in records.items():
        training, base = record["training"], study.rows[run.row].base
        notes = [
            f"{key} = {value} did best on validation"
            for key, value in record.get("picked", {}).items()
        ]
        if (change := record["scores"]["settings"].get("change")) is not None:
            how = "did best on validation" if "validation_by_change" in record else "was asked for"
            notes.append(f"a change of {change:g} {how}")
        if study.rows[run.row].model:
            cells.append([run.name, "-", "-", "-", "; ".join([*notes, "not trained here"])])
            continue
        if training["still_learning"] is not False:
            notes.append("not converged" if training["still_learning"] else "convergence unknown")
        if base:
            bases = [records[r]["training"]["weights"] for r in study.runs(base) if r in records]
            again = bases and record["base_weights"] not in bases
            notes.append(f"from {'another training of ' if again else ''}{base}")
        figures = (
            f"{training['updates']:,.0f}",
            f"{training['kept_update']:,.0f}",
            f"{training['seconds'] / 60:.1f}",
        )
        cells.append([run.name, *figures, "; ".join(notes)])
    yield "## Training"
    yield table(cells, markdown=True)


def _latents(records: _Records) -> Iterator[str]:
    latents = {
        run.name: record["latents"] for run, record in records.items() if "latents" in record
    }
    if latents:
        cells = [
            [
                name,
                figures["space"],
                *(f"{figures[key]:.4g}" if key in figures else "-" for key in _LATENTS),
            ]
            for name, figures in latents.items()
        ]
        yield "## Latent spaces"
        yield "Only spaces of equal width compare. Lower BLEU among samples is more variety."
        yield table([["", "space", *_LATENTS.values()], *cells], markdown=True)
    curves = {name: f["temperatures"] for name, f in latents.items() if "temperatures" in f}
    if curves:
        header = ["temperature", *(f"{p['temperature']:g}" for p in next(iter(curves.values())))]
        cells = [
            [name, *(f"{point['bleu']:.1f} / {point['pairwise_bleu']:.1f}" for point in curve)]
            for name, curve in curves.items()
        ]
        yield "The samples' BLEU against the references, and then among themselves:"
        yield table([header, *cells], markdown=True)


def _examples(records: _Records) -> Iterator[str]:
    examples_by_run = {
        run.name: record["examples"] for run, record in records.items() if record["examples"]
    }
    if examples_by_run:
        yield "## Outputs"
    for examples in zip(*examples_by_run.values(), strict=True):
        cells = [["source", examples[0]["source"]]]
        for name, example in zip(examples_by_run, examples, strict=True):
            cells.append([name, example["output"]])
            cells += [[f"{name}, sampled", text] for text in dict.fromkeys(example["samples"])]
            if "bag" in example:
                near = (
                    f"{word}: {' '.join(words)}" for word, words in example["neighbours"].items()
                )
                cells.append([f"{name}, neighbours", "; ".join(near)])
                cells.append([f"{name}, bag", " ".join(example["bag"])])
            for word, text in example.get("steered", {}).items():
                cells.append([f"{name}, with {word} in the bag", text])
        yield table(cells, markdown=True, left=2)
