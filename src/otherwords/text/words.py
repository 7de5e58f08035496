"""Words of a text, and how far two texts are apart."""

import re
import unicodedata

from rapidfuzz.distance import Levenshtein

WORD = re.compile(r"\w+")

_CLITIC = re.compile(r"(?<=\w)(n't|'(?:s|re|ve|ll|d|m))\b")
_MARK = re.compile(r"[!?;\"()\[\]{}“”«»„…]|[.,:](?!\w)")
_AFTER_ALPHABETS = "\u0590"  # Latin, Greek, Cyrillic and Armenian come before it
_ASCII_BREAKS = {code: " " for code in range(128) if not chr(code).isalnum()}
# Thai and Lao, Myanmar, Khmer, kana and Han
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U0003134f]"
)

# English function words, and the tails that `WORD` cuts from contractions. Negations are left
# out on purpose: they are content.
STOP_WORDS = frozenset(
    """
    a about also am an and any are aren as at be been being but by can could couldn d did didn do
    does doesn doing don for from had hadn has hasn have haven having he her here hers him his how
    i if in into is isn it its just ll m may me might mine my of on onto or our ours please re s
    shall she should shouldn so some t than that the their theirs them then there these they this
    those to us ve was wasn we were weren what when where which who whom whose will with would
    wouldn you your yours
    """.split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    """The case-folded runs of letters and digits in `text`.

    That is no word in scripts that write vowels as marks or use no spaces: see `scored_words`.
    """
    if not text.isascii() and any(c.isalpha() and c >= _AFTER_ALPHABETS for c in text):
        return scored_words(text)
    return WORD.findall(text.casefold())


def scored_words(text: str) -> list[str]:
    """Like `words`, with combining marks kept, and each character apart in unspaced scripts."""
    if text.isascii():
        return text.lower().translate(_ASCII_BREAKS).split()
    kept = (c if unicodedata.category(c)[0] in "LNM" else " " for c in text.casefold())
    return space_out(unicodedata.normalize("NFC", "".join(kept))).split()


def space_out(text: str) -> str:
    """Puts spaces around the characters of scripts that are written without any."""
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)


def split_marks(text: str) -> str:
    """Lower-cased and tokenised, as the papers' data is."""
    return " ".join(_CLITIC.sub(r" \1", _MARK.sub(r" \g<0> ", text.lower())).split())


def fold(text: str) -> str:
    """Returns a key that is equal for the spellings that a reader takes for the same."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


def content_words(text: str) -> list[str]:
    """The words of `text` that are not function words."""
    return [word for word in words(text) if word not in STOP_WORDS]


def wording(text: str) -> str:
    """A key that is equal for texts that differ only in case, spacing and punctuation."""
    return "".join(words(text))


def change(source: str, candidate: str) -> float:
    """Word edit distance over the longer length: 0 for a copy, 1 for nothing in common."""
    return Levenshtein.normalized_distance(words(source), words(candidate))
