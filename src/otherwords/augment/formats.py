"""Reads a data set by its name, and writes it so that a crash leaves no half."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from otherwords.augment import sequences
from otherwords.augment.conll import ConllFile, looks_tagged
from otherwords.augment.examples import ChosenColumns, DataSet, Parts
from otherwords.augment.json_examples import JsonExamples
from otherwords.augment.rasa import RasaFile, RasaFolder, rasa_files
from otherwords.augment.tables import DelimitedExamples, SentenceList, WorkbookExamples
from otherwords.data.delimited import DelimitedFile
from otherwords.data.tabular import write_text
from otherwords.data.workbook import Workbook
from otherwords.errors import InputError
from otherwords.files import write_file
from otherwords.text_files import TextFile, suffix_of

logger = logging.getLogger(__name__)

KINDS_WITH_COLUMNS = ("CSV", "TSV", "JSON", "Excel")

_KINDS = (
    dict.fromkeys((".yml", ".yaml"), "Rasa YAML")
    | {".csv": "CSV", ".tsv": "TSV", ".tab": "TSV", ".xlsx": "Excel", ".txt": "text"}
    | dict.fromkeys((".jsonl", ".ndjson", ".json"), "JSON")
    | dict.fromkeys((".conll", ".conllu", ".bio", ".iob", ".iob2"), "CoNLL")
)


def kind_of(path: Path) -> str | None:
    """Returns the format that a file's name or a folder's files tell, if any."""
    if not path.is_dir():
        return _KINDS.get(suffix_of(path))
    if (path / sequences.WORDS).is_file() and (path / sequences.TAGS).is_file():
        return "seq.in folder"
    return "Rasa folder" if rasa_files(path) else None


def read(
    path: Path, chosen: ChosenColumns, encoding: str | None = None, sheet: str | None = None
) -> DataSet | WorkbookExamples:
    """Returns the examples of a file or a folder."""
    kind, name = kind_of(path), str(path)
    if any(chosen) and kind not in KINDS_WITH_COLUMNS:
        raise InputError(f"{name} has no named columns. Remove --text-column and --label-column.")
    if chosen.text and chosen.text == chosen.label:
        raise InputError("--text-column and --label-column name the same column. Change one.")
    if kind == "Excel":
        return WorkbookExamples(Workbook(path, sheet, chosen.text), chosen)
    if sheet:
        raise InputError(f"{name} is not an Excel workbook. Remove --sheet.")
    if path.is_dir():
        return _read_folder(path, kind, encoding)
    if kind is None and path.exists():
        raise InputError(
            f"The name {path.name} does not tell its format. End it in .yml, .csv, .tsv, .xlsx, "
            ".json, .jsonl, .conll or .txt, or give a folder."
        )
    file = TextFile(path, encoding)
    if kind in ("CSV", "TSV"):
        return DelimitedExamples(DelimitedFile(file, chosen.text), chosen)
    if kind == "JSON":
        return JsonExamples(file, chosen)
    text = file.text(newline="")
    if kind == "Rasa YAML":
        return RasaFile(text, name)
    return ConllFile(text, name) if kind == "CoNLL" or looks_tagged(text) else SentenceList(text)


def _read_folder(path: Path, kind: str | None, encoding: str | None) -> DataSet:
    if kind is None:
        raise InputError(
            f"{path} has neither Rasa's .yml files nor seq.in and seq.out. Give a file."
        )
    if kind == "Rasa folder":
        names = [str(file.relative_to(path)) for file in rasa_files(path)]
    else:
        names = [name for name in sequences.FILES if (path / name).is_file()]
    texts = {name: TextFile(path / name, encoding).text(newline="") for name in names}
    return (
        RasaFolder(texts, str(path))
        if kind == "Rasa folder"
        else sequences.SequenceFolder(texts, str(path))
    )


def check_output(source: Path, out: Path) -> None:
    """Raises an error if `out` cannot be written. It is called before the work, and not after."""
    if out.exists() and out.samefile(source):
        raise InputError(f"-o would replace the input {source}. Choose another path.")
    if source.is_dir():
        # An earlier output may be replaced, but a Rasa folder could be somebody's own data.
        is_new = not out.exists() or (out.is_dir() and not any(out.iterdir()))
        is_earlier = kind_of(source) == kind_of(out) == "seq.in folder" and _names(out) <= _names(
            source
        )
        if not (is_new or is_earlier) or source.resolve() in out.resolve().parents:
            raise InputError(f"-o must be a new folder outside {source}, and {out} is not one.")
    elif out.exists() and not out.is_file():
        raise InputError(f"{out} is not a file. Give -o a file's name.")
    elif kind_of(out) != kind_of(source):
        is_text = kind_of(out) in (None, "text") or (kind_of(source), kind_of(out)) == (
            "text",
            "CoNLL",
        )
        if kind_of(source) == "Excel" or not is_text:
            raise InputError(
                f"The output is {kind_of(source)} like the input. Name it so, not {out.name}."
            )
    _check_writable(out, "-o")


def check_listing(path: Path) -> None:
    """Raises an error if the list of added examples cannot be written to `path`."""
    if path.suffix.lower() not in (".csv", ".tsv") or path.is_dir():
        raise InputError(
            f"--added is a table. Give it a name that ends in .csv or .tsv, not {path.name}."
        )
    _check_writable(path, "--added")


def _names(folder: Path) -> set[str]:
    return {entry.name for entry in folder.iterdir()}


def _check_writable(path: Path, option: str) -> None:
    try:
        path.resolve().parent.mkdir(parents=True, exist_ok=True)
        TemporaryDirectory(dir=path.resolve().parent, prefix=".").cleanup()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Change {option}.") from None


def write(
    data_set: DataSet | WorkbookExamples,
    added: Mapping[int, Sequence[Parts]],
    source: Path,
    out: Path,
) -> None:
    """Writes the data set with its new examples. A folder's other files are copied."""
    out = out.resolve()
    if isinstance(data_set, WorkbookExamples):
        data_set.write(added, out)
        return
    texts = data_set.grown(added)
    if not source.is_dir():
        write_text(
            [texts[""]], out, isinstance(data_set, DelimitedExamples) and data_set.needs_mark
        )
        return
    with TemporaryDirectory(dir=out.parent, prefix=f".{out.name}.") as temporary:
        new, old = Path(temporary, "new"), Path(temporary, "old")
        if isinstance(data_set, RasaFolder):
            shutil.copytree(source, new, copy_function=shutil.copyfile)
        elif others := sorted(_names(source) - set(texts)):
            logger.warning("Only seq.in, seq.out and label are written, and not %s.", others[0])
        for name, text in texts.items():
            write_file(new / name, text)
        if out.exists():
            shutil.move(out, old)
        new.rename(out)
