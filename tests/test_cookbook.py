"""The examples in docs/cookbook.md."""

import re
from pathlib import Path

from datasets.fingerprint import Hasher

from otherwords import Rewriter


def test_the_examples_run_and_do_what_the_page_says():
    page = (Path(__file__).parent.parent / "docs" / "cookbook.md").read_text()
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    table, data = names["table"], names["data"]
    assert table["rewrite"].isna().tolist() == [False, True, False]
    assert table["rewrite"][0] != table["text"][0]
    assert list(data["rewrite"]) != list(data["text"])
    assert Hasher.hash(names["rewriter"]) == Hasher.hash(Rewriter.load())
    assert len(names["requests"]) > 1
    assert all("the report" in request for request in names["requests"])
    assert names["confidences"][0] > names["confidences"][1]
