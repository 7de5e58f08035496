"""rewrite --column, and how the command treats files of other kinds."""

import csv
import gzip
import json
import zipfile

import openpyxl
import pandas
import pytest
from openpyxl.chart import BarChart, Reference
from scripted import ScriptedPipeline, reworded

from otherwords import Candidate, Result, Rewriter


@pytest.fixture(autouse=True)
def stand_in(monkeypatch):
    """Prefixes each text with `New`, or with `=` if it holds "sum". "stay" gets no candidate."""

    def rewrite_many(self, texts, n=1, **options):
        for text in map(str.rstrip, texts):
            new = f"={text}" if "sum" in text else f"New {text}"
            yield Result(text, [] if text in ("", "stay") else [Candidate(new, 0, 1, 0.75)])

    monkeypatch.setattr(Rewriter, "rewrite_many", rewrite_many)
    monkeypatch.setattr(Rewriter, "_pipeline", lambda self, n, _: ScriptedPipeline(reworded, n))


@pytest.fixture
def extend(cli, tmp_path):
    def extend(name, content, *options, column="text"):
        source, out = tmp_path / name, tmp_path / f"new.{name}"
        if content is not None:
            source.write_bytes(content if isinstance(content, bytes) else content.encode())
        extend.ran = cli("rewrite", "-i", source, "--column", column, "-o", out, *options)
        return out

    return extend


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "a.csv",
            'id;Text\r\n007;"go; on"\r\n\r\n1.50;stay\r\n2;sum it',
            'id;Text;rewrite;confidence\r\n007;"go; on";"New go; on";0.75\r\n\r\n'
            "1.50;stay;stay;\r\n2;sum it;'=sum it;0.75",
        ),
        (
            "a.csv",
            "\ufeffOur texts\ntext,note,rewrite\ngo on\n",
            "\ufeffOur texts\ntext,note,rewrite,text_rewrite,text_confidence\n"
            "go on,,,New go on,0.75\n",
        ),
        (
            "a.tsv",
            'text\tn\n"go on\t1\n',
            'text\tn\trewrite\tconfidence\n"go on\t1\tNew "go on\t0.75\n',
        ),
        (
            "a.jsonl",
            '{"n": 1.50,"text":"go"}\n{"text": null}\n',
            '{"n": 1.50,"text":"go", "rewrite": "New go", "confidence": 0.75}\n'
            '{"text": null, "rewrite": "", "confidence": null}\n',
        ),
        ("a.json", '[{"text": "go"}]', '[{"text": "go", "rewrite": "New go", "confidence": 0.75}]'),
    ],
)
def test_columns_are_added_and_all_else_stays(extend, name, before, after):
    assert extend(name, before).read_bytes().decode() == after


def test_gzip_other_encodings_and_several_candidates(extend):
    out = extend(
        "a.csv.gz",
        gzip.compress("text\nмой кот\n".encode("cp1251")),
        "--encoding",
        "cp1251",
        "-n",
        2,
    )
    assert list(csv.reader(gzip.decompress(out.read_bytes()).decode("utf-8-sig").splitlines())) == [
        ["text", "rewrite_1", "confidence_1", "rewrite_2", "confidence_2"],
        ["мой кот", "New мой кот", "0.75", "", ""],
    ]


def test_a_workbook_keeps_its_charts_and_gets_no_formula(extend, tmp_path):
    book = openpyxl.Workbook()
    for row in (["n", "text"], [7, "sum <it>"], ["=A2*2", "go on"]):
        book.active.append(row)
    chart = BarChart()
    chart.add_data(Reference(book.active, 1, 2, 1, 3))
    book.active.add_chart(chart)
    book.save(tmp_path / "a.xlsx")
    out = extend("a.xlsx", None)
    sheet = openpyxl.load_workbook(out).active
    assert list(sheet.values) == [
        ("n", "text", "rewrite", "confidence"),
        (7, "sum <it>", "=sum <it>", 0.75),
        ("=A2*2", "go on", "New go on", 0.75),
    ]
    assert (sheet["C2"].data_type, sheet["A3"].data_type) == ("s", "f")
    assert "xl/charts/chart1.xml" in zipfile.ZipFile(out).namelist()


def test_parquet_keeps_its_types(extend, tmp_path):
    table = pandas.DataFrame({"id": ["007", "008"], "n": [1, 2], "text": ["go", None]})
    table.to_parquet(tmp_path / "a.parquet")
    found = pandas.read_parquet(extend("a.parquet", None))
    pandas.testing.assert_frame_equal(found[table.columns], table)
    assert (found["rewrite"][0], found["confidence"][0]) == ("New go", 0.75)


@pytest.mark.parametrize(
    ("content", "message"),
    [("a,b\n1,2\n", "Its columns are a, b"), ("text,n\ngo,1\nwell, go,2\n", "line 3: 3 cells")],
)
def test_an_unclear_table_is_refused_and_nothing_is_written(extend, content, message):
    assert not extend("a.csv", content).exists()
    assert (extend.ran.status, message in extend.ran.err) == (2, True)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.csv", [], "--column"),
        ("a.csv", ["--document"], "--column"),
        ("a.srt", [], "Add --document"),
        ("a.md", [], "Add --document"),
        ("a.rst", ["--document"], "reStructuredText"),
        ("a.pdf", ["--document"], "PDF"),
        ("a.py", [], "source code"),
        ("a.docx", ["--document"], "cannot be printed"),
        ("a.json", ["--document"], "a.json: This is not valid JSON"),
    ],
)
def test_a_structured_file_is_never_mangled(cli, tmp_path, name, options, message):
    (tmp_path / name).write_text("This is a whole sentence.\n")
    ran = cli("rewrite", "-i", tmp_path / name, *options)
    assert (ran.status, ran.out, message in ran.err) == (2, "", True)


def test_several_files_are_all_done_or_refused(cli, tmp_path):
    for name in ("a.txt", "b.txt", "c.rst"):
        (tmp_path / name).write_text(f"This is the file {name}\n")
    both = "-i", tmp_path / "a.txt", "-i", tmp_path / "b.txt"
    assert cli("rewrite", *both).out == "New This is the file a.txt\nNew This is the file b.txt\n"
    assert "need a folder" in cli("rewrite", "--document", *both).err
    assert (
        cli("rewrite", "--document", *both, "-i", tmp_path / "c.rst", "-o", tmp_path / "out").status
        == 2
    )
    assert not (tmp_path / "out").exists()
    assert cli("rewrite", "--document", *both, "-o", tmp_path / "out").status == 0
    assert (tmp_path / "out" / "b.txt").read_text() == "Truly This is the file b.txt\n"
    assert cli("rewrite", "--document", "--format", "text", "-i", tmp_path / "c.rst").status == 0


def test_a_document_as_json_and_as_a_diff(cli):
    text = b"# Title\n\nWe like it here.\n"
    (sentence,) = json.loads(cli("rewrite", "--document", "--json", "-n", 2, stdin=text).out)[
        "sentences"
    ]
    assert (sentence["start"], sentence["end"], sentence["source"]) == (9, 25, "We like it here.")
    assert cli("rewrite", "--document", "--diff", stdin=text).out == "{+Truly+} We like it here.\n"


def test_a_row_with_empty_cells_beyond_the_header_keeps_its_rewrite_under_the_name(extend):
    out = extend("a.csv", "text,label\ngo on,a,,\n" + "x" * 200_000 + ",b\n")
    assert next(csv.DictReader(out.read_text().splitlines()))["rewrite"] == "New go on"


def test_empty_cells_with_a_style_do_not_push_the_new_columns_aside(extend, tmp_path):
    book = openpyxl.Workbook()
    for row in (["text", "label"], ["go on", "a"]):
        book.active.append(row)
    book.active["C2"].number_format = book.active["Z50"].number_format = "0.00"
    book.save(tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(extend("a.xlsx", None)).active["C2"].value == "New go on"


def test_lines_are_written_through_gzip_if_the_name_says_so(cli, tmp_path):
    cli("rewrite", "go on", "-o", tmp_path / "out.txt.gz")
    assert gzip.decompress((tmp_path / "out.txt.gz").read_bytes()) == b"New go on\n"
