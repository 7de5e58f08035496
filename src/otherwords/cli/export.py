"""otherwords export"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from otherwords.cli.train import parse_setting
from otherwords.errors import InputError


def export(
    run: Annotated[Path, Argument(help="The folder of a finished or a stopped run.")],
    out: Annotated[Path, Option(help="A new folder for the model and its card.")],
    licence: Annotated[str | None, Option(help="The licence to state, such as CC-BY-4.0.")] = None,
    data: Annotated[
        Path | None, Option(help="The run's data, if it was stopped and the data has moved.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Export again with another export setting."),
    ] = None,
) -> None:
    """Write only what a colleague needs of a run, with a model card."""
    from otherwords.bundle import MANIFEST
    from otherwords.export.sharing import share, usage

    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not a new or empty folder. Choose another --out.")
    if changes or (not (run / MANIFEST).exists() and (run / "checkpoint.safetensors").exists()):
        from otherwords.training.finishing import finish_from_checkpoint

        finish_from_checkpoint(run, out, data, dict(map(parse_setting, changes or [])))
        run = out
    task = share(run, out, licence)
    size = sum(path.stat().st_size for path in out.iterdir())
    print(f"Wrote {size / 1e6:.1f} MB to {out}. Try: {usage(task, str(out))}")
