"""Each format through `augment`, with a stand-in for the model whose rewrites are known."""

import csv
import gzip
import io
import json
import re

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML
from scripted import scripted

from otherwords import InputError
from otherwords.augment import augment, augment_examples
from otherwords.augment.examples import Part
from otherwords.augment.markup import marked_up, parse_markup
from otherwords.augment.rasa import RasaFile
from otherwords.data.sheet_xml import SheetXml


@pytest.fixture
def grow(tmp_path):
    def grow(name, text, rewriter=None, **options):
        source, out = tmp_path / name, tmp_path / f"new.{name}"
        source.write_bytes(text if isinstance(text, bytes) else text.encode())
        grow.report = augment(source, out, rewriter=rewriter or scripted(), **options)
        return out.read_bytes().decode()

    return grow


def load(text):
    return YAML(typ="safe", pure=True).load(text)


RASA = """\
version: "3.1"   # kept as it is

nlu:
- intent: no
  examples: |
    - not today\x20\x20\x20
    - another room for [her](person) [2](guests) guests [2](nights) nights

# a comment between intents
- synonym: savings
  examples: |
    - rainy day fund
- intent: 007
  metadata: {tone: dry}
  examples:
  - text: |
      to [Oslo]{"entity": "city", "role": "to"} now
    metadata: &loud
      volume: 11   # a note
  - metadata: *loud
    text: |-
      pay [Bo][{"entity": "name"}, {"entity": "payee"}] [ten](sum:10)
  - text: "a: b"
    metadata: *loud
  - # a well-known one
    text: bye now
    metadata:
      mood:
  - text: last
    metadata: {mood: fine}
- regex: pin
  examples: |
    - \\d{4} digits
- lookup: towns
  examples: "- New Town\\n- Old Town\\n"
- intent: quoted
  examples: "- good day\\n"
- intent: flow
  examples: [{text: so long}]
responses:
  utter_no:
  - text: fine then
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_rasa_gains_examples_and_keeps_all_else(grow, newline):
    text = grow("nlu.yml", RASA.replace("\n", newline))
    before, after = load(RASA), load(text)
    before["nlu"][0]["examples"] = (
        "- not today   \n- today not\n"
        "- another room for [her](person) [2](guests) guests [2](nights) nights\n"
        "- nights [2](nights) guests [2](guests) [her](person) for room another\n"
    )
    listed, loud = before["nlu"][2]["examples"], {"metadata": {"volume": 11}}
    listed.insert(1, {"text": 'now [Oslo]{"entity": "city", "role": "to"} to'} | loud)
    listed.insert(
        3, {"text": '[ten](sum:10) [Bo][{"entity": "name"}, {"entity": "payee"}] pay'} | loud
    )
    listed.insert(5, {"text": "b a:"} | loud)
    listed.insert(7, {"text": "now bye", "metadata": {"mood": None}})
    before["nlu"][5]["examples"] += "- day good\n"
    before["nlu"][6]["examples"].append({"text": "long so"})
    assert after == before
    assert after["nlu"][0]["intent"] == "no"
    kept = iter(text.split(newline))
    assert all(line in kept for line in RASA.split("\n") if not re.search("good day|so long", line))


_SAID = (
    st.text(st.sampled_from("ab #:'\"[]{}()-|é"), min_size=1, max_size=12)
    .map(str.strip)
    .filter(bool)
)


@given(
    st.lists(st.lists(_SAID, min_size=1, max_size=3), min_size=1, max_size=3), _SAID, st.booleans()
)
def test_any_rasa_example_can_be_read_and_added_to(intents, new, as_list):
    def laid_out(texts):
        return [{"text": t} for t in texts] if as_list else "".join(f"- {t}\n" for t in texts)

    lines = ["nlu:"]
    for number, texts in enumerate(intents):
        lines += [f"- intent: i{number}", "  examples:" + " |" * (not as_list)]
        lines += [f"    - text: {json.dumps(t)}" if as_list else f"    - {t}" for t in texts]
    file = RasaFile("\n".join(lines) + "\n", "x")
    assert [marked_up(e.parts) for e in file.examples] == [t for texts in intents for t in texts]
    intents[0].insert(1, new)
    found = load(file.grown({0: [[Part(new)]]})[""])
    assert [own["examples"] for own in found["nlu"]] == [*map(laid_out, intents)]


@given(st.text(st.sampled_from('ab []{}():,"\\'), max_size=30))
def test_markup_loses_nothing(text):
    assert marked_up(parse_markup(text)) == text


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.csv",
            "id,Text,intent\n1.50,go on,007\n",
            "id,Text,intent\n1.50,go on,007\n1.50,on go,007\n",
        ),
        (
            "a.csv",
            'text;label\r\n"a;\nb ""c""";x',
            'text;label\r\n"a;\nb ""c""";x\r\n"""c"" b a;";x',
        ),
        (
            "a.csv",
            "\ufeffMy intents\n\ntext,label\ngo on,x\n",
            "\ufeffMy intents\n\ntext,label\ngo on,x\non go,x\n",
        ),
        (
            "a.tsv",
            'text\tlabel\n"go on\tx\nsit up"\ty\n',
            'text\tlabel\n"go on\tx\non "go\tx\nsit up"\ty\nup" sit\ty\n',
        ),
        ("a.tsv", "x\tgo on\nx\tsit up\n", "x\tgo on\nx\ton go\nx\tsit up\nx\tup sit\n"),
        ("a.csv", '"text","n"\n"go on","1"\n', '"text","n"\n"go on","1"\n"on go","1"\n'),
        ("a.txt", "go on\r\n\r\nsit up", "go on\r\non go\r\n\r\nsit up\r\nup sit"),
        ("a.json", '["go on"]', '["go on", "on go"]'),
        ("a.json", '[\n {"text": "go on"}\n]', '[\n {"text": "go on"},\n {"text": "on go"}\n]'),
        (
            "a.conll",
            "-DOCSTART- O\n# sent_id = 1\n# note =\ta\nto O\nRio B-a\n",
            "-DOCSTART- O\n# sent_id = 1\n# note =\ta\nto O\nRio B-a\n\n"
            "# sent_id = 1-p1\n# note =\ta\nRio B-a\nto O\n",
        ),
        ("a.csv", "query,a b\nquery,c\n", "query,a b\nquery,b a\nquery,c\n"),
        ("a.bio", "to O O\nRio B-a O\n", "to O O\nRio B-a O\n\nRio B-a O\nto O O\n"),
        ("a.bio", "to O\nRio B-a\nfly\n", "to O\nRio B-a\nfly\n\nRio B-a\nto O\nfly\n"),
        ("a.csv", "text\nto [Oslo](city)\n", "text\nto [Oslo](city)\n[Oslo](city) to\n"),
        (
            "a.jsonl",
            '{"n": 1.50, "text":"go on", "label": "007"}\n\n',
            '{"n": 1.50, "text":"go on", "label": "007"}\n'
            '{"n": 1.50, "text":"on go", "label": "007"}\n\n',
        ),
        (
            "a.conll",
            "-DOCSTART- O\n\n# intent = fly\nto O\nNew B-city\nYork I-city\n",
            "-DOCSTART- O\n\n# intent = fly\nto O\nNew B-city\nYork I-city\n\n"
            "# intent = fly\nNew B-city\nYork I-city\nto O\n",
        ),
        (
            "a.conll",
            "# text: a Bo\n1\ta\tcall\tO\n2\tBo\tcall\tB-who",
            "# text: a Bo\n1\ta\tcall\tO\n2\tBo\tcall\tB-who\n\n"
            "# text: Bo a\n1\tBo\tcall\tB-who\n2\ta\tcall\tO",
        ),
    ],
)
def test_a_new_row_follows_its_original_in_the_same_form(grow, name, text, expected):
    assert grow(name, text) == expected


@given(st.lists(st.tuples(_SAID, _SAID, _SAID), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_table_keeps_its_rows_and_their_other_cells(tmp_path_factory, rows, mark):
    source = tmp_path_factory.mktemp("table") / "a.csv"
    rows = [[note, f"{i}{mark}{text}", label] for i, (note, text, label) in enumerate(rows)]
    with source.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=mark).writerows([["note", "text", "label"], *rows])
    augment(
        source, out := source.with_name("b.csv"), rewriter=scripted(lambda text: [f"New {text}"])
    )
    found = list(csv.reader(io.StringIO(out.read_bytes().decode(), newline=""), delimiter=mark))[1:]
    assert found[::2] == rows
    assert [(row[0], row[1][:4], row[2]) for row in found[1::2]] == [
        (a, "new ", b) for a, _, b in rows
    ]


def test_offsets_follow_their_entities(grow):
    record = {
        "text": "2 adults 2 nights",
        "spans": [{"start": 9, "end": 10, "k": "n"}, [0, 1, "a"]],
    }
    new = json.loads(grow("a.jsonl", json.dumps(record)).split("\n")[1])
    assert new == {
        "text": "nights 2 adults 2",
        "spans": [{"start": 7, "end": 8, "k": "n"}, [16, 17, "a"]],
    }


def test_other_encodings_and_gzip_are_read(grow, tmp_path):
    text, expected = "text,label\ncafé now,x\n", "text,label\ncafé now,x\nnow café,x\n"
    assert (
        grow("a.csv", text.encode("cp1252"))
        == grow("b.csv", text.encode("utf-16"))
        == "\ufeff" + expected
    )
    (tmp_path / "c.csv.gz").write_bytes(gzip.compress(text.encode()))
    augment(tmp_path / "c.csv.gz", tmp_path / "d.csv.gz", rewriter=scripted())
    assert gzip.decompress((tmp_path / "d.csv.gz").read_bytes()).decode() == expected


def test_what_would_mislead_is_dropped_and_counted(grow):
    said = {
        "Go on": ["go on!", "Stop it", "=Go", "Either", "Proceed"],
        "Stop it": ["Either"],
        "To \U00100000": ["To"],
    }
    text = grow("a.csv", "text,label\nGo on,a\nStop it,b\nTo [New York](c),c\n", scripted(said.get))
    assert text == "text,label\nGo on,a\nProceed,a\nStop it,b\nTo [New York](c),c\n"
    assert (grow.report.added, grow.report.without) == (1, 2)
    assert grow.report.dropped == {
        "matched another intent's example": 3,
        "repeated an example": 1,
        "would start a spreadsheet formula": 1,
        "lost or doubled an entity": 1,
    }


def test_confident_candidates_with_new_words_are_chosen(grow):
    offers = {"freeze my card now": 0.9, "could you block the card": 0.85, "melt my old hat": 0.2}
    rewriter = scripted(lambda text: offers, confidence=offers.get)
    grown = grow("a.csv", "text,intent\nfreeze my card,a\n", rewriter, n=2)
    assert grown.splitlines()[2:] == ["could you block the card,a", "freeze my card now,a"]


def test_examples_in_memory():
    (first, second) = augment_examples([("to [Oslo](city)", 7), "go on"], rewriter=scripted())
    assert (first.text, first.label, first.index, first.confidence) == (
        "[Oslo](city) to",
        7,
        0,
        0.9,
    )
    assert (second.text, second.label, second.source) == ("on go", None, "go on")
    with pytest.raises(InputError, match="position 1 must be a str"):
        augment_examples(["a b", (None, "x")], rewriter=scripted())


def test_a_workbook_gains_rows_below(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "utterance", "intent"], ["007", "go on", 3], ["008", "sit up", 4]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    augment(tmp_path / "a.xlsx", tmp_path / "b.xlsx", rewriter=scripted())
    rows = list(openpyxl.load_workbook(tmp_path / "b.xlsx").active.values)
    assert rows[2:] == [("008", "sit up", 4), ("007", "on go", 3), ("008", "up sit", 4)]


def test_a_rasa_folder_grows_and_keeps_its_other_files(tmp_path):
    nlu = "nlu:\n- intent: {}\n  examples: |\n    - {}\n"
    files = {
        "a_yml": nlu.format("a", "go on"),
        "b_yml": nlu.format("b", "sit up"),
        "s_yml": "stories: []\n",
    }
    augment(write_folder(tmp_path / "data", **files), tmp_path / "out", rewriter=scripted())
    found = [(tmp_path / "out" / name).read_text() for name in ("a.yml", "b.yml", "s.yml")]
    assert found == [
        files["a_yml"] + "    - on go\n",
        files["b_yml"] + "    - up sit\n",
        files["s_yml"],
    ]
    with pytest.raises(InputError, match="must be a new folder"):
        augment(tmp_path / "data", tmp_path / "out", rewriter=scripted())


def test_rasa_examples_behind_a_merge_key_count(grow):
    text = "base: &b\n  examples: |\n    - go on\nnlu:\n- intent: a\n  <<: *b\n"
    assert load(grow("a.yml", text))["nlu"][0]["examples"] == "- go on\n- on go\n"


def test_additions_are_listed_and_their_use_is_measured(grow, tmp_path):
    (tmp_path / "test.csv").write_text("text,intent\n" + "kitten here,cat\npuppy here,dog\n" * 10)
    rewriter = scripted({"my cat": ["my kitten"], "my dog": ["my puppy"]}.get)
    more = {"added": tmp_path / "added.csv", "test": tmp_path / "test.csv"}
    grow("a.csv", "text,intent\nmy cat,cat\nmy dog,dog\n", rewriter, **more)
    assert (tmp_path / "added.csv").read_text().splitlines() == [
        "row,intent,source,text,confidence",
        "2,cat,my cat,my kitten,0.9",
        "3,dog,my dog,my puppy,0.9",
    ]
    accuracy = grow.report.accuracy
    assert (accuracy["repeated"], accuracy["augmented"], accuracy["gain"]) == (50, 100, 50)


def test_labelled_examples_are_checked_and_split_by_intent(cli, tmp_path):
    rows = [f"0{i},say {i} {intent},{intent}" for i in range(10) for intent in "abc"]
    (data := tmp_path / "a.csv").write_text("\n".join(["id,query,intent", *rows, "x,Say 1 a!,b"]))
    report = cli("data", "check", data, "--json").json["splits"]["a.csv"]
    assert (report["examples"], report["intents"], report["conflicts"]) == (31, 3, 1)
    assert (
        cli("data", "split", data, "--out", tmp_path / "out", "--test", 6, "--valid", 0).status == 0
    )
    test = [json.loads(line) for line in (tmp_path / "out" / "test.jsonl").read_text().splitlines()]
    assert ({row["intent"] for row in test}, list(test[0])) == ({*"abc"}, ["id", "query", "intent"])
    assert cli("data", "check", tmp_path / "out", "--json").json["leaks"][0]["same_text"] == 0
    assert (
        "labelled examples, and not of pairs"
        in cli("train", "seq2seq", "--data", data, "--out", tmp_path / "m").err
    )


def write_folder(folder, **files):
    folder.mkdir()
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text)
    return folder


def test_a_folder_keeps_its_tags_and_its_way_of_writing(tmp_path):
    source = write_folder(
        tmp_path / "in", seq_in="it s 2 by 2 \n", seq_out="O O B-w O B-h\n", label="size\n"
    )
    reword = scripted(lambda text: ["Well, it's {3} by {1}.".format(*text.split())])
    for _ in range(2):  # the second run replaces the first's
        augment(source, tmp_path / "out", rewriter=reword)
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {
        "seq.in": "it s 2 by 2 \nwell it s 2 by 2\n",
        "seq.out": "O O B-w O B-h\nO O O B-h O B-w\n",
        "label": "size\nsize\n",
    }
    (source / "seq.out").write_text("O O\n")
    with pytest.raises(InputError, match=r"line 1: seq\.in has 5 tokens"):
        augment(source, tmp_path / "out", rewriter=reword)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yml", "nlu:\n- intent: a\n  examples: [\n", "line 4: not valid YAML"),
        ("a.yml", "stories: []\n", "no nlu list"),
        ("a.yml", "[" * 5000, "nested over"),
        ("a.yml", "nlu:\n- intent: a\n  examples: >\n    - b\n", "neither a block nor a list"),
        ("a.csv", "", "is empty"),
        ("a.csv", "text,label\n", "holds no examples"),
        ("a.csv", "Said,Meant\ngo on,x\n", "no text column among Said, Meant"),
        ("a.csv", "text,label\nwell, go on,x\n", "line 2: 3 cells"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "line 2"),
        ("a.jsonl", "[" * 5000, "nested too deeply"),
        ("a.jsonl", '{"text": "a", "e": [{"start": 0, "end": 9}]}', "not within the text"),
        ("a.csv", 'text,intent\n"Hi" there,greet\n', "line 2: a quoted cell"),
        (
            "a.jsonl",
            '{"text": "😀 I want to fly to Lisbon on Monday", "entities": [[20, 26, "city"]]}',
            "is 'isbon ', and would be 'Lisbon' if counted in UTF-16",
        ),
        (
            "a.jsonl",
            '{"text": "to Oslo", "e": [{"start": 0, "end": 2, "text": "Oslo"}]}',
            "is 'to' and not 'Oslo'",
        ),
        ("a.conll", "just some lines\n", "lacks a BIO tag"),
        ("a.conll", "a O\nb O\n\nto O\nOslo\n", "near line 5: 'Oslo' lacks"),
        ("a.conll", "a B-NP O\nb I-NP o\nc B-VP O\n", "near line 2"),
        ("a.csv", "text,slots\nto Oslo,O B-city\n", "slots holds tokens, tags or offsets"),
        ("a.jsonl", '{"text": "to Oslo", "tokens": ["to", "Oslo"]}', "tokens holds"),
        ("a.jsonl", '{"utt": "to Oslo", "marked": "to [city : Oslo]"}', "marked holds"),
        ("a.jsonl", '{"text": "to Oslo", "e": [{"startPos": 3, "endPos": 6}]}', "e holds"),
        ("a.jsonl", '{"text": "ab", "e": [{"start": 0, "end": 2, "token_start": 0}]}', "e holds"),
        ("a.pdf", "text\n", "does not tell its format"),
    ],
)
def test_an_unclear_file_is_refused_and_nothing_is_written(grow, tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        grow(name, text)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_the_input_is_never_replaced(cli, tmp_path):
    source = tmp_path / "a.csv"
    source.write_text("text\ngo on\n")
    (tmp_path / "link.csv").symlink_to(source)
    for out, message in (("link.csv", "replace the input"), ("b.jsonl", "CSV like the input")):
        ran = cli("augment", source, "-o", tmp_path / out)
        assert (ran.status, message in ran.err) == (2, True)
    assert source.read_text() == "text\ngo on\n"


def test_the_built_in_model_carries_entities_by_position(cli, tmp_path):
    example = "i need another room for [her](person), [2](guests) guests for [2](nights) nights"
    (tmp_path / "a.yml").write_text(f"nlu:\n- intent: book\n  examples: |\n    - {example}\n")
    ran = cli("augment", tmp_path / "a.yml", "-o", tmp_path / "b.yml", "-n", 2)
    lines = load((tmp_path / "b.yml").read_text())["nlu"][0]["examples"].splitlines()
    assert "Added 2 paraphrases to 1 examples" in ran.out
    assert (lines[0], len({*lines})) == (f"- {example}", 3)
    for line in lines:
        assert re.search(r" \[her\]\(person\)", line)
        assert re.search(r"\[2\]\(guests\) (?!night)", line)
        assert re.search(r"\[2\]\(nights\).night", line)


def test_a_new_row_of_a_workbook_has_the_values_and_formats_of_its_original(tmp_path):
    book = openpyxl.Workbook()
    for row in (["text", "intent", "weight", "checked"], ["go on", "a", -0.456, True]):
        book.active.append(row)
    book.active["C2"].number_format = book.active["Z1000"].number_format = "0.00"
    book.save(tmp_path / "a.xlsx")
    augment(tmp_path / "a.xlsx", tmp_path / "b.xlsx", rewriter=scripted())
    row = openpyxl.load_workbook(tmp_path / "b.xlsx").active[3][:4]
    assert [cell.value for cell in row] == ["on go", "a", -0.456, True]
    assert row[2].number_format == "0.00"


def test_the_anchor_of_a_form_control_is_no_row_of_the_sheet():
    tail = "</sheetData><controls><xdr:row>2</xdr:row></controls>"
    sheet = SheetXml(f"<sheetData><row><c><v>1</v></c></row>{tail}")
    sheet.put(2, 0, 5)
    assert sheet.xml().endswith(f'<row r="2"><c r="A2"><v>5</v></c></row>{tail}')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('["go on", "a"]\n["sit up", "b"]\n', "line 2: a list"),
        ('{"text": "so good \\ud83d", "label": "a"}\n', "Example 1 is not valid Unicode"),
    ],
)
def test_json_lines_that_cannot_grow_are_refused(grow, text, message):
    with pytest.raises(InputError, match=message):
        grow("a.jsonl", text)


def test_a_table_without_a_header_may_begin_with_an_empty_text(grow):
    assert grow("a.csv", "greet,\ngreet,go on\n", text_column="2").endswith("greet,on go\n")
