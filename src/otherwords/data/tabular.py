"""A table with named columns in any format, read by rows and written again with more columns."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from otherwords.data.columns import find_column, is_column_name
from otherwords.data.delimited import DelimitedFile, TableRow
from otherwords.data.json_files import json_records
from otherwords.data.workbook import Workbook
from otherwords.errors import InputError, needs_extra
from otherwords.files import replacing, streaming, writing
from otherwords.text_files import BYTE_ORDER_MARK, TextFile, suffix_of

NewCells = Sequence[str | float | None]

FORMULA_STARTS = ("=", "+", "-", "@")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".parquet", *JSON_SUFFIXES)

_HEADER_WITHIN = 20  # rows
_SAMPLED_RECORDS = 200
_PARQUET_ROWS = 1024


class Table(ABC):
    """`names` are the columns' names, and `rows` streams what stands under them."""

    path: Path
    names: list[str]

    @abstractmethod
    def rows(self) -> Iterator[TableRow]:
        """Yields the rows under the header that are not empty."""

    @abstractmethod
    def write_extended(self, out: Path, names: Sequence[str], cells: Iterable[NewCells]) -> None:
        """Writes the table with further columns. `cells` has an entry for each of `rows`."""

    def column(self, name: str) -> int | None:
        """Returns the index of the column with this name, whatever its case and spacing."""
        return find_column(name, self.names)

    def required_column(self, name: str) -> int:
        """Returns the index of a column that the user named."""
        if (column := self.column(name)) is None:
            listed = ", ".join(known[:30] for known in self.names[:20]) or "none"
            raise InputError(f"{self.path} has no column {name}. Its columns are {listed}.")
        return column


def read_table(
    path: Path, encoding: str | None = None, sheet: str | None = None, wanted: str | None = None
) -> Table:
    """Opens a table by its name. A `wanted` column helps to find a header under a title."""
    suffix = suffix_of(path)
    if sheet and suffix != ".xlsx":
        raise InputError(f"{path} is not an Excel workbook. Remove --sheet.")
    if suffix == ".xlsx":
        return _WorkbookTable(Workbook(path, sheet, wanted), wanted)
    if suffix == ".parquet":
        return _ParquetTable(path)
    if suffix in JSON_SUFFIXES:
        return _JsonTable(TextFile(path, encoding))
    if suffix in (*TABLE_SUFFIXES, ".txt"):
        return _DelimitedTable(DelimitedFile(TextFile(path, encoding), wanted), wanted)
    raise InputError(f"{path.name} is not named as a table. End it in {', '.join(TABLE_SUFFIXES)}.")


def find_header(rows: Iterable[TableRow], path: Path, wanted: str | None) -> TableRow:
    """Returns the first row that names the wanted column, or usual ones, or else the first row."""
    top = list(islice(filter(TableRow.is_filled, rows), _HEADER_WITHIN))
    if not top:
        raise InputError(f"{path} is empty. Give a table with a header.")
    least = min(2, top[-1].width)
    for row in (row for row in top if row.width >= least):
        if wanted and not wanted.isdecimal():
            if find_column(wanted, row.cells) is not None:
                return row
        elif sum(map(is_column_name, row.cells)) >= least:
            return row
    return next(row for row in top if row.width >= least)


def as_spreadsheet_text(cell: str) -> str:
    """Returns a CSV cell, after an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else cell


def write_text(pieces: Iterable[str], out: Path, with_mark: bool = False) -> None:
    """Streams UTF-8 text to `out`, through gzip if it is named so, and replaces it when done."""
    with writing(out), streaming(out) as file:
        for piece in chain([BYTE_ORDER_MARK] if with_mark else [], pieces):
            file.write(piece.encode())


class _DelimitedTable(Table):
    """A CSV or TSV file. New cells are spliced into its own text."""

    def __init__(self, file: DelimitedFile, wanted: str | None) -> None:
        self._file, self.path = file, file.text_file.path
        self._header = find_header(file.rows(), self.path, wanted)
        self.names = [name.strip() for name in self._header.cells]

    def rows(self) -> Iterator[TableRow]:
        for row in self._file.rows():
            if row.line > self._header.line and row.is_filled():
                row.check_width(len(self.names), self.path)
                yield row

    def write_extended(self, out: Path, names: Sequence[str], cells: Iterable[NewCells]) -> None:
        width = max(len(row.cells) for row in chain([self._header], self.rows()))

        def insertion(row: TableRow, new: NewCells) -> tuple[int, str]:
            texts = [as_spreadsheet_text("" if cell is None else str(cell)) for cell in new]
            gaps = self._file.delimiter * (width - len(row.cells) + 1)
            return row.end, gaps + self._file.join(texts)

        rows = zip(chain([self._header], self.rows()), chain([names], cells), strict=True)
        pieces = self._file.text_file.spliced(insertion(row, new) for row, new in rows)
        write_text(pieces, out, self._file.needs_mark)


class _JsonTable(Table):
    """JSON Lines or a JSON list, whose records' keys are the columns."""

    def __init__(self, file: TextFile) -> None:
        self._file, self.path = file, file.path
        sample = (record.value for record in islice(json_records(file), _SAMPLED_RECORDS))
        keys = (key for value in sample if isinstance(value, dict) for key in value)
        self.names = list(dict.fromkeys(keys))

    def rows(self) -> Iterator[TableRow]:
        for record in json_records(self._file):
            line, value, start, end, _ = record
            if not isinstance(value, dict):
                raise InputError(f"{self.path}, {record.where}: not an object with named fields.")
            if value:
                yield TableRow(line, [_as_cell(value.get(name)) for name in self.names], start, end)

    def write_extended(self, out: Path, names: Sequence[str], cells: Iterable[NewCells]) -> None:
        def insertion(row: TableRow, new: NewCells) -> tuple[int, str]:
            added = json.dumps(dict(zip(names, new, strict=True)), ensure_ascii=False)
            return row.end - 1, f", {added[1:-1]}"

        rows = zip(self.rows(), cells, strict=True)
        write_text(self._file.spliced(insertion(row, new) for row, new in rows), out)


def _as_cell(value: Any) -> str:
    """A gap, a list and an object hold no text to rewrite."""
    return str(value) if isinstance(value, str | int | float) else ""


class _WorkbookTable(Table):
    """A sheet of an Excel workbook."""

    def __init__(self, book: Workbook, wanted: str | None) -> None:
        self._book, self.path = book, book.path
        self._header = find_header(book.rows(), self.path, wanted)
        self.names = [name.strip() for name in self._header.cells]

    def rows(self) -> Iterator[TableRow]:
        return (r for r in self._book.rows() if r.line > self._header.line and r.is_filled())

    def write_extended(self, out: Path, names: Sequence[str], cells: Iterable[NewCells]) -> None:
        rows = zip(chain([self._header], self.rows()), chain([names], cells), strict=True)
        with self._book.edited(out) as sheet:
            _, width = sheet.extent()
            for row, new in rows:
                for column, value in enumerate(new, width):
                    sheet.put(row.line, column, value)


class _ParquetTable(Table):
    """A Parquet file, which is read a batch of rows at a time."""

    def __init__(self, path: Path) -> None:
        with needs_extra("parquet"):
            import pyarrow.parquet
        self.path = path
        try:
            self._schema = pyarrow.parquet.read_schema(path)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read {path} as Parquet ({error}). Check the file.") from None
        self.names = list(self._schema.names)

    def _batches(self) -> Iterator[Any]:
        import pyarrow.parquet

        with pyarrow.parquet.ParquetFile(self.path) as file:
            yield from file.iter_batches(_PARQUET_ROWS)

    def rows(self) -> Iterator[TableRow]:
        records = (record for batch in self._batches() for record in batch.to_pylist())
        for number, record in enumerate(records, 1):
            yield TableRow(number, [_as_cell(record[name]) for name in self.names])

    def write_extended(self, out: Path, names: Sequence[str], cells: Iterable[NewCells]) -> None:
        """The new columns hold text and numbers by turns."""
        import pyarrow.parquet

        schema, waiting = self._schema, iter(cells)
        kinds = [
            pyarrow.float64() if index % 2 else pyarrow.string() for index in range(len(names))
        ]
        for name, kind in zip(names, kinds, strict=True):
            schema = schema.append(pyarrow.field(name, kind))
        # Hugging Face's metadata lists the columns, and would hide the new ones.
        kept = {k: v for k, v in (schema.metadata or {}).items() if k != b"huggingface"}
        schema = schema.with_metadata(kept)
        with (
            writing(out),
            replacing(out) as temporary,
            pyarrow.parquet.ParquetWriter(temporary, schema) as writer,
        ):
            for batch in self._batches():
                columns = zip(*islice(waiting, batch.num_rows), strict=True)
                added = [pyarrow.array(c, kind) for c, kind in zip(columns, kinds, strict=True)]
                writer.write_batch(pyarrow.record_batch([*batch.columns, *added], schema=schema))
            next(waiting, None)  # lets the source of the cells finish, and report
