"""However a file was saved, it gives the same pairs, or an error that names the place."""

import csv
import gzip
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from otherwords import InputError
from otherwords.data import Layout
from otherwords.data.examples import Example, by_source, clean
from otherwords.data.folders import find_split
from otherwords.data.reading import read_examples

PAIRS = [
    ("Where's the café, please?", "Could you point me to the café?"),
    ('"Stop," she said; we did.', 'She told us to "stop".'),
    ("NA", "Not available."),
    ("007", "=Agent seven"),
    ('The nail is 5" long.', "It is a five-inch nail."),
]
HEADER = ("source", "reference")


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def plain(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def read(folder, name, content, **layout):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(e.source, *e.references) for e in read_examples([path], Layout(**layout))]


CSV = written([HEADER, *PAIRS])
RECORDS = [{"source": a, "references": [b]} for a, b in PAIRS]
SAVED = {
    "clean.csv": CSV,
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf16.csv": CSV.encode("utf-16"),
    "utf16-no-mark.tsv": plain(PAIRS).encode("utf-16-le"),
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "old-mac.csv": CSV.replace("\n", "\r"),
    "decomposed.csv": CSV.replace("é", "e\u0301"),
    "semicolons.csv": written([HEADER, *PAIRS], delimiter=";"),
    "semicolons-no-header.csv": written(PAIRS, delimiter=";"),
    "excel-hint.csv": "sep=;\n" + written([HEADER, *PAIRS], delimiter=";"),
    "blank-rows.csv": "\n" + CSV.replace("\n", "\n,\n\n"),
    "title.csv": "Our pairs, from May\nText\n\n" + CSV,
    "capitals.csv": written([(" Source Text", "TARGET_TEXT "), *PAIRS]),
    "formal-first.csv": written([("formal", "informal"), *(pair[::-1] for pair in PAIRS)]),
    "second-first.csv": written([("text_b", "text_a"), *(pair[::-1] for pair in PAIRS)]),
    "no-header.csv": written(PAIRS),
    "more-columns.csv": written(
        [("id", "paraphrase", "by", "original"), *((7, b, "x", a) for a, b in PAIRS)]
    ),
    "empty-columns.csv": written([("", *row, "", "") for row in PAIRS]),
    "joined.csv": written([HEADER, *PAIRS[:2], HEADER, *PAIRS[2:]]),
    "newlines.csv": written([HEADER, *((a.replace(" ", "\n"), b) for a, b in PAIRS)]),
    "newlines.tsv": written([(a, b.replace(" ", "\n", 1)) for a, b in PAIRS], delimiter="\t"),
    "quoted.tsv": written(PAIRS, delimiter="\t"),
    "all-quoted.tsv": written([HEADER, *PAIRS], delimiter="\t", quoting=csv.QUOTE_ALL),
    "unquoted.tsv": plain(PAIRS),
    "tabs-in-a.csv": plain([HEADER, *PAIRS]),
    "commas-in-a.txt": CSV,
    "separator.tsv": plain(PAIRS).replace("the café", "the\u2028café"),
    "packed.csv.gz": gzip.compress(CSV.encode("utf-16")),
    "clean.jsonl": lines(RECORDS),
    "other-keys.jsonl": lines({"id": 1, "Output": b, "Input": a} for a, b in PAIRS),
    "separator.jsonl": lines(RECORDS).replace("the café", "the\u2028café") + "\n\n",
    "list.json": json.dumps(RECORDS, indent=2),
    "one-line.json": json.dumps(RECORDS),
    "lists.jsonl": lines(PAIRS),
    "book.xlsx": workbook(Notes=[["Read me"]], Pairs=[["Title"], [], HEADER, *PAIRS]),
    "book.xlsx.gz": gzip.compress(workbook(Pairs=PAIRS)),
}


@pytest.mark.parametrize("name", SAVED)
def test_saved_variants_give_the_same_pairs(name, tmp_path):
    assert read(tmp_path, name, SAVED[name]) == PAIRS


@pytest.mark.parametrize(
    "pairs",
    [
        [('"I never closed it', "first one"), ("second one", 'and here it ends"')],
        [('"Hello."', "He said hello."), ("plain text", "more text")],
        [("{name} is here", "Here is {name}"), ("[x] done", "done [x]")],
        [("hi there", "hello"), ("source of the river", "where the river begins")],
    ],
)
def test_an_unquoted_tsv_keeps_what_it_says(pairs, tmp_path):
    assert read(tmp_path, "pairs.tsv", plain(pairs)) == pairs


TEXT = st.text(" ,;\"\t\n'aé\u2028|", max_size=8).map(lambda text: f"{text} w x")


@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, pairs, delimiter):
    content = written([HEADER, *pairs], delimiter=delimiter)
    found = read(tmp_path_factory.mktemp("csv"), "pairs.csv", content)
    assert found == [(clean(a), clean(b)) for a, b in pairs]


@pytest.mark.parametrize(
    ("encoding", "pairs"),
    [
        ("cp1251", [("Привет, как у тебя сегодня дела?", "Здравствуйте, как вы поживаете?")]),
        ("cp932", [("ちょっと待ってね、すぐ行くから。", "少々お待ちください。すぐに参ります。")]),
    ],
)
def test_other_code_pages_are_read_when_named(encoding, pairs, tmp_path):
    content = plain(pairs * 3).encode(encoding)
    assert read(tmp_path, "pairs.tsv", content, encoding=encoding) == pairs * 3
    with pytest.raises(InputError, match="not all in utf-8"):
        read(tmp_path, "pairs.tsv", content, encoding="utf-8")
    with pytest.raises(InputError, match="There is no encoding"):
        read(tmp_path, "pairs.tsv", content, encoding="base64")


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "Windows-1252"), ("utf-16", "UTF-16")])
def test_a_file_that_is_not_utf_8_gets_a_note(encoding, name, tmp_path, caplog):
    read(tmp_path, "a.csv", CSV)
    assert not caplog.text
    read(tmp_path, "a.csv", CSV.encode(encoding))
    assert f"was read as {name}. If that is wrong, give --encoding." in caplog.text


def test_a_style_column_is_read(tmp_path):
    (tmp_path / "a.csv").write_text("Style,source,target\nFormal,a,b\n,a,c\n")
    examples = by_source(read_examples([tmp_path / "a.csv"]))
    assert examples == [Example("a", ("b",), style="formal"), Example("a", ("c",))]


def test_a_workbook_shows_numbers_as_its_cells_do(tmp_path):
    book = openpyxl.Workbook()
    for row in (HEADER, (7, "seven"), (0.25, "a quarter"), (12.0, "twelve")):
        book.active.append(row)
    book.active["A2"].number_format, book.active["A3"].number_format = "000", "0%"
    book.save(tmp_path / "book.xlsx")
    assert [e.source for e in read_examples([tmp_path / "book.xlsx"])] == ["007", "25%", "12"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "source,target\na,b\nWell, yes,no\n", "a.csv, line 3: 3 cells"),
        ("a.csv", 'source,target\na,b\n"never closed,c\nd,e\n', "line 3: a quoted cell"),
        (
            "a.csv",
            "source,text,paraphrase\nweb,a,b\n",
            "line 1: the source could be source or text",
        ),
        ("a.csv", "Vorher,Nachher\nwie geht es dir,wie geht es Ihnen\n", "may be a header"),
        ("a.tsv", "a b\tc d\t1\ne f\tg h\t0\n", "column 3 is not text"),
        ("a.txt", "One sentence, alone.\nAnd another, too.\n", "there is one column"),
        ("a.jsonl", '{"source": "a", "target": "b"}\n{"source": \n', "line 2: not valid JSON"),
        ("a.jsonl", '{"left": "a", "right": "b"}\n', "no source and reference in left, right"),
        ("a.jsonl", '{"source": "a", "target": {"b": 1}}\n', "is not text"),
        ("a.jsonl", "[" * 100_000, "nested too deeply"),
        ("a.csv", "", "has no pairs"),
        ("a.csv", "source,target,\nWell, yes,no\n", "line 2: 3 cells"),
        ("a.csv", "Well, I do,I do\nNo, I go,I go\na b,c d\n", "differ in their number of cells"),
        ("a.tsv", "q0\tHow are you?\nq1\tWho is it?\n", "column 1 is not text"),
        ("a.csv", "source,target,label\na,b,1\nc,d,0\ne,f,?\n", "line 4: column label holds"),
        ("a.csv", "source,target\n", "has no pairs"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-12], "damaged gzip"),
        ("a.xlsx", workbook(A=PAIRS)[:900], "not a whole Excel workbook"),
        ("a.xlsx", workbook(A=PAIRS, B=PAIRS), "--sheet among: A, B"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(500), "not a text file"),
    ],
    ids=range(20),
)
def test_unclear_files_are_refused_with_the_place(name, content, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)


def test_options_choose_columns_sheets_and_direction(tmp_path):
    table = written([("n", "Vorher", "Nachher", "Kurz"), (1, "a b", "c d", "e")])
    chosen = {"source_column": "vorher", "reference_columns": ["Nachher", "4"]}
    assert read(tmp_path, "a.csv", table, **chosen) == [("a b", "c d", "e")]
    numbered = {"source_column": "3", "reference_columns": ["1"]}
    assert read(tmp_path, "a.tsv", "a b\t1\tc d\n", **numbered) == [("c d", "a b")]
    assert read(tmp_path, "a.csv", CSV, reverse=True) == [(b, a) for a, b in PAIRS]
    assert read(tmp_path, "a.xlsx", workbook(A=PAIRS[:1], B=PAIRS), sheet="b") == PAIRS
    with pytest.raises(InputError, match=r"\(n, Vorher.*column Davor"):
        read(tmp_path, "a.csv", table, source_column="Davor")


def test_several_references_and_groups(tmp_path):
    assert read(tmp_path, "a.csv", "src,ref1,ref2\na,b,c\nd,,e\n") == [("a", "b", "c"), ("d", "e")]
    assert read(tmp_path, "a.tsv", "a a\tb b\tc c\nd d\te e\tf f\n")[1] == ("d d", "e e", "f f")
    assert read(tmp_path, "a.csv", "group,text\n1,a\n2,b\n1,c\n2,d\n") == [("a", "c"), ("b", "d")]
    assert read(tmp_path, "a.jsonl", '{"sentences": ["a", "b", "c"]}') == [("a", "b", "c")]
    assert by_source(read_examples([tmp_path / "a.jsonl"])) == [
        Example("a", ("b", "c")),
        Example("b", ("c", "a")),
        Example("c", ("a", "b")),
    ]


def test_labels_follow_one_rule_and_can_be_switched_off(tmp_path, caplog):
    rows, kept = [("a b", "c d", "Y"), ("e f", "g h", "-1")], [("a b", "c d")]
    table = written([("source", "target", "label"), *rows])
    records = lines({"source": a, "target": b, "label": c} for a, b, c in rows)
    for name, content in (("a.csv", table), ("a.jsonl", records)):
        assert read(tmp_path, name, content) == kept
        assert len(read(tmp_path, name, content, label_column="none")) == 2
    assert read(tmp_path, "a.tsv", plain(rows), label_column="3") == kept
    tweets = "a b\tc d\t(5,6)\turl\ne f\tg h\t(0,6)\turl\n"
    assert read(tmp_path, "a.tsv", tweets, source_column="1", reference_columns=["2"]) == kept
    assert len(read(tmp_path, "a.csv", "source,target,label\na,b,same\nc,d,other\n")) == 2
    assert "column label holds 'same'" in caplog.text


def test_what_pandas_and_excel_leave_in_cells(tmp_path):
    table = written([("source", "references"), ("a", ["b", "it's"]), ("c", "#N/A"), ("d", [])])
    assert read(tmp_path, "a.csv", table) == [("a", "b", "it's")]
    records = lines([{"source": "a", "target": float("nan")}, {"source": "c", "target": "NaN"}])
    assert read(tmp_path, "a.jsonl", records) == [("c", "NaN")]


def test_a_first_row_that_could_be_a_header_is_pointed_out(tmp_path, caplog):
    assert len(read(tmp_path, "a.tsv", plain([("Plain English", "Legal English"), *PAIRS]))) == 6
    assert "line 1 was read as a pair" in caplog.text


def test_skipped_rows_are_counted(tmp_path, caplog):
    assert read(tmp_path, "a.csv", "source,target\na,b\nc,\n,d\ne\n") == [("a", "b")]
    assert "2 (no reference, first on line 3); 1 (no source, first on line 4)" in caplog.text


def test_publishers_layouts(tmp_path):
    quora = [("id", "qid1", "qid2", "question1", "question2", "is_duplicate")]
    quora += [(0, 1, 2, "Why\nrain?", "n/a", 1), (1, 3, 4, "A?", "B?", 0), (2, 5, 6, "", "C?", 1)]
    assert read(tmp_path, "q.tsv", written(quora, delimiter="\t")) == [("Why rain?", "n/a")]
    glue = plain([quora[0], ("0", "1", "2", '"Why rain?', 'What is "rain"?', "1")])
    assert read(tmp_path, "train.tsv", glue) == [('"Why rain?', 'What is "rain"?')]
    tweets = "a b \tc d \t(4,6)\thttps://example.org/1\ne f\tg h\t(3,6)\thttps://example.org/2\n"
    assert read(tmp_path, "Twitter_URL_Corpus_train.txt", tweets) == [("a b", "c d")]
    captions = [(9, "A dog.\n"), (8, "A cat."), (9, "One dog."), (8, "One cat.")]
    coco = {
        "images": [],
        "annotations": [{"image_id": i, "id": 1, "caption": c} for i, c in captions],
    }
    expected = [("A dog.", "One dog."), ("A cat.", "One cat.")]
    assert read(tmp_path, "captions_val2017.json", json.dumps(coco)) == expected


def test_line_aligned_files(tmp_path):
    (tmp_path / "test.ref0").write_text("b\n\ne\u2028f\n\n", encoding="utf-16")
    (tmp_path / "test.ref1.gz").write_bytes(gzip.compress(b"c\r\n\r\n\r\n"))
    assert read(tmp_path, "test.src", "a\tz\n\nd") == [("a z", "b", "c"), ("d", "e f")]
    assert find_split(tmp_path, "test") == [tmp_path / "test.src"]
    with pytest.raises(InputError, match=r"line 4: .*test.ref1.gz has only 3 lines"):
        read(tmp_path, "test.src", "a\nb\nc\nd\n")


def test_gyafc_in_both_directions(tmp_path):
    styles = ["informal", "formal"]
    held = [*styles, *(f"{style}.ref{i}" for style in styles for i in range(2))]
    for domain in ("Entertainment_Music", "Family_Relationships"):
        for split, names in (("train", styles), ("tune", held)):
            (tmp_path / domain / split).mkdir(parents=True)
            for name in names:
                (tmp_path / domain / split / name).write_text(f"{name}\n")

    def found(split, reverse):
        return read_examples(find_split(tmp_path, split), Layout(reverse=reverse))

    assert found("train", False) == [Example("informal", ("formal",))] * 2
    assert found("train", True) == [Example("formal", ("informal",))] * 2
    assert found("valid", False) == [Example("informal", ("formal.ref0", "formal.ref1"))] * 2
    assert found("valid", True) == [Example("formal", ("informal.ref0", "informal.ref1"))] * 2
