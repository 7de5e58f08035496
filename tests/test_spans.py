"""What counts as a name, a number or code."""

import pytest

from otherwords.text.spans import find_spans

COMMON = {"update", "send", "tell", "pay", "how", "fix", "broken", "help", "now", "order", "call"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Update to v3.10.2 and pay $1,250.50 by 10:30.", ["v3.10.2", "$1,250.50", "10:30"]),
        ("Tell IT that the US office needs an iPhone.", ["IT", "US", "iPhone"]),
        ("Send Ngozi Adeyemi from Tromsø to Łódź.", ["Ngozi Adeyemi", "Tromsø", "Łódź"]),
        ("Ngozi said I'm right. Send it.", ["Ngozi"]),
        ("Is it Ann's, or Dr. Lee's?", ["Ann", "Dr. Lee"]),
        ("Hi {first name}, order 🍰 is {{ state }}.", ["Hi", "{first name}", "🍰", "{{ state }}"]),
        ("Call f(x, 2) or `rm -rf x`, not --force.", ["f(x, 2)", "`rm -rf x`", "--force"]),
        (
            "Pay at https://a.example/b?c=1, or bo@a.example.",
            ["https://a.example/b?c=1", "bo@a.example"],
        ),
        ("Pay 5 million by March 3, 2031 or 4 May.", ["5 million", "March 3, 2031", "4 May"]),
        ("Call +44 117 496 0123 at 9 p.m. (or 10).", ["+44 117 496 0123", "9 p.m.", "(or 10)"]),
        ("Fix notes.txt, C++ and %s in the U.S. now", ["notes.txt", "C++", "%s", "U.S."]),
        ("Fix .env, main.c and go() now.", [".env", "main.c", "go()"]),
        (
            'Pay 10\u00a0000 (Chase) by "Save changes".',
            ["10\u00a0000", "(Chase)", '"Save changes"'],
        ),
        ("HELP IT IS BROKEN NOW", []),
        ("How To Fix Broken Zithers", ["Zithers"]),
        ("well, it is a self-made one - isn't it?", []),
    ],
)
def test_spans(text, expected):
    common = COMMON | {"it", "is"}
    assert [text[start:end] for start, end in find_spans(text, common.__contains__)] == expected


def test_capitals_make_no_name_in_other_languages():
    text = "Das Haus der EU hat 3 Türen."
    assert [text[start:end] for start, end in find_spans(text, None)] == ["EU", "3"]
