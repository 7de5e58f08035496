"""A run's log as a picture."""

from pathlib import Path

from matplotlib.figure import Figure

from otherwords.training.logs import PLOT, read_log

_PANELS = {
    "Loss for each token": ("nll",),
    "Bag loss": ("bag",),
    "Coverage loss": ("coverage",),
    "KL, nats a sentence": ("kl", "attention_kl"),
    "Active units": ("active_units",),
    "Reward": ("reward",),
    "Learning rate": ("learning_rate",),
    "Schedules": ("alpha", "beta", "kl_weight", "temperature"),
}


def plot_log(folder: Path) -> None:
    """Draws the curves of a run's log into its folder."""
    records = read_log(folder)
    logged = {name for record in records for name in record}
    panels = {title: names for title, names in _PANELS.items() if logged & set(names)}
    columns = min(len(panels), 3)
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(4.2 * columns, 3.2 * rows), layout="constrained")
    for place, (title, names) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, place, title=title, xlabel="update")
        for name in names:
            for split in ("train",) if title == "Schedules" else ("train", "valid"):
                points = [
                    (r["step"], r[name]) for r in records if r["split"] == split and name in r
                ]
                if points:
                    style = "o--" if split == "valid" or len(points) == 1 else "-"
                    axes.plot(*zip(*points, strict=True), style, label=f"{name}, {split}", ms=4)
        if "kl" in names and axes.dataLim.y0 > 0:
            axes.set_yscale("log")
        axes.legend(fontsize=8)
        axes.grid(alpha=0.3)
    figure.savefig(folder / PLOT, dpi=110)
