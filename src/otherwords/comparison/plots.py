"""A study's results as pictures."""

import io
from collections.abc import Mapping

from matplotlib.figure import Figure

from otherwords.comparison.records import Record
from otherwords.comparison.study import Run, Study
from otherwords.evaluation.analysis import plot_spaces

_Records = Mapping[Run, Record]


def plot_all(study: Study, records: _Records) -> dict[str, bytes]:
    """PNG files by name."""
    if not records:
        return {}
    trained = {run: r for run, r in records.items() if study.rows[run.row].recipe}
    plots = {"scores.png": _png(_scores(records))}
    if trained:
        plots["validation.png"] = _png(_validation(trained))
    if spaces := [r["latents"] | {"model": n.name} for n, r in records.items() if "latents" in r]:
        plots["latents.png"] = plot_spaces(spaces, [])
    if curves := {s["model"]: s["temperatures"] for s in spaces if "temperatures" in s}:
        plots["variety.png"] = _png(_variety(curves))
    return plots


def _scores(records: _Records) -> Figure:
    first = next(iter(records.values()))
    metrics = first["plan"]["scoring"]["tested"]
    size = 3 + 4 * len(metrics), 1.5 + 0.3 * len(records)
    figure = Figure(figsize=size, layout="constrained")
    panels = figure.subplots(1, len(metrics), sharey=True, squeeze=False)[0]
    for axes, metric in zip(panels, metrics, strict=True):
        for place, record in enumerate(records.values()):
            system = record["scores"]["system"]
            axes.plot(system["intervals"][metric], [place, place], color="C0")
            axes.plot(system[metric], place, "o", color="C0")
        for key, name, style in (("copy", "copy", "--"), ("lookup", "look-up", ":")):
            if key in first["scores"]:
                axes.axvline(first["scores"][key][metric], color="grey", ls=style, label=name)
        axes.set(title=f"{metric}, with 95% intervals", ylim=(len(records) - 0.5, -0.5))
        axes.set_yticks(range(len(records)), [run.name for run in records])
        axes.grid(alpha=0.3)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper", fontsize=8)
    return figure


def _validation(records: _Records) -> Figure:
    curves = {run.name: record["training"]["validation"] for run, record in records.items()}
    titles = {"nll": "Validation loss for each token", "reward": "Validation reward"}
    keys = [key for key in titles if any(key in curve[0] for curve in curves.values())]
    figure, lines = Figure(figsize=(2.5 + 5 * len(keys), 4), layout="constrained"), {}
    for axes, key in zip(figure.subplots(1, len(keys), squeeze=False)[0], keys, strict=True):
        for i, (name, curve) in enumerate(curves.items()):
            if key in curve[0]:
                points = [point["step"] for point in curve], [point[key] for point in curve]
                style = ("o-", "s--", "^:")[i // 10 % 3]
                lines[name] = axes.plot(*points, style, color=f"C{i % 10}", ms=3)[0]
        axes.set(title=titles[key], xlabel="update")
        axes.grid(alpha=0.3)
    figure.legend(list(lines.values()), list(lines), loc="outside right upper", fontsize=8)
    return figure


def _variety(curves: Mapping[str, list[dict[str, float]]]) -> Figure:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.add_subplot(
        title="Quality against variety, with each point's sampling temperature",
        xlabel="variety: 100 less the BLEU among a source's samples",
        ylabel="quality: the samples' BLEU against the references",
    )
    for name, curve in curves.items():
        points = [(100 - point["pairwise_bleu"], point["bleu"]) for point in curve]
        colour = axes.plot(*zip(*points, strict=True), "o-", ms=3, label=name)[0].get_color()
        for place, point in zip(points, curve, strict=True):
            label = f"{point['temperature']:g}"
            axes.annotate(label, place, (2, 3), textcoords="offset points", size=7, color=colour)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", fontsize=8)
    return figure


def _png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=90)
    return picture.getvalue()
