"""What the guards know of English. All of it is about case-folded words."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from otherwords.text.words import STOP_WORDS, words


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = word_set(
    "no not never none nobody nothing nowhere neither nor without hardly barely scarcely rarely "
    "seldom unable"
)
NUMBERS = word_set(
    "zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety "
    "hundred thousand million billion trillion half twice dozen second third fourth fifth sixth "
    "seventh eighth ninth tenth"
)
# Content words that a paraphrase often adds or drops without saying anything else.
LIGHT_WORDS = word_set(
    "able actually ahead around away back come currently down ever get gets getting give go goes "
    "going gone got hello help hey hi kind know let like little look looking lot lots made make "
    "much need now oh okay one out own possible pretty put quite really right see something sort "
    "sure take tell thing things uh um up very want way well wish wonder yeah yes yet"
)
PERSONS = [
    word_set(forms)
    for forms in (
        "i me my mine myself",
        "we us our ours ourselves",
        "you your yours yourself yourselves",
        "he him his himself",
        "she her hers herself",
        "they them their theirs themselves",
    )
]
CONDITIONS = word_set("if unless whether when whenever provided suppose case should once")
NEGATED_VERBS = word_set(
    "cannot don doesn didn isn aren wasn weren hasn haven hadn couldn wouldn shouldn"
)
NEGATING_PREFIXES = "un", "in", "im", "dis", "non", "de"
# Frequent words of other languages in the Latin alphabet, and English ones that those have too.
FOREIGN_WORDS = word_set(
    "aber auch auf bitte das dass dem den der ein eine einen gut habe haben heute ich ist kann "
    "mein meine mit nicht sie sind und uns von wie wir wo zu au aux avec ce cette dans des du "
    "elle est et il je la le les mon ne nous oui pas pour que qui sont suis sur une vous como con "
    "cuando de del donde el en es esta gracias las los mi muy para pero por puedo quiero se su "
    "tengo un una yo che di gli ho io mio non sono com eu meu minha obrigado um uma een het ik "
    "mijn niet voor wat zijn att det inte jag och som jest nie bir bu ini saya tidak yang"
)
ALSO_FOREIGN = word_set("a also am an as d do her i in is m me on s so t ve was we will")
# A word for what a question asks, and the others that can ask the same.
ASKING = {
    "why": word_set("why reason reasons cause causes caused come purpose"),
    "when": word_set("when time date day year soon long"),
    "where": word_set("where location located place address find whereabouts"),
    "who": word_set("who whom whose person name"),
}
# Sets of words that cannot stand for each other, divided by bars.
_OPPOSED = """
    he him his himself man boy father husband son brother dad uncle grandfather grandpa | she her
    hers herself woman girl mother wife daughter sister mom aunt grandmother;
    few fewer less least little | many more most much lot lots; before earlier
    early previous last yesterday | after later late next tomorrow | today; first | last;
    all every always everyone | some sometimes someone; up above over top | down below under bottom;
    high higher highest | low lower lowest; big bigger large larger | small smaller;
    good better best | bad worse worst; increase raise rise grow gain | decrease reduce lower fall;
    start begin open enable unlock activate | stop end finish close disable lock deactivate;
    add | remove delete; buy bought | sell sold; win won | lose lost; send sent | receive; old | new
    young; left | right; north | south | east | west; true correct | false wrong; easy | hard
    difficult; hot warm | cold cool; cheap | expensive; fast quick | slow; long | short; love like |
    hate; accept | reject decline; remember | forget forgot; deposit | withdraw; lend | borrow;
    inside | outside; maximum | minimum; morning | afternoon | evening night; day | week | month |
    year; hour | minute; arrive | depart; same | different; credit | debit; on | off
"""

_IRREGULAR = """
    become became; begin began; break broke; bring brought; build built; buy bought; catch caught;
    choose chose; come came; drink drank; drive drove; eat ate; fall fell; feel felt; find found;
    fly flew; forget forgot; give gave; go went; grow grew; hear heard; hide hid; hold held;
    keep kept; know knew; lead led; leave left; lose lost; make made; mean meant; meet met;
    pay paid; run ran; say said; see saw; sell sold; send sent; sit sat; sleep slept; speak spoke;
    spend spent; stand stood; steal stole; take took; teach taught; tell told; think thought;
    win won; withdraw withdrew; write wrote
"""
_PRESENTS = {past: now for now, past in map(str.split, _IRREGULAR.split(";"))}

_SUFFIX = re.compile(r"(?<=\w{3})(ie[sd]|ing|e[sd]|ly|(?<!s)s|[ey])$")
_ENDINGS = (
    dict.fromkeys(("s", "es", "ly", "ness", "ment"), ("",))
    | dict.fromkeys(("ed", "ing", "er", "est"), ("", "e"))
    | dict.fromkeys(("ies", "ied", "ier", "iest", "ily"), ("y",))
)
_DOUBLED = re.compile(r"(\w)\1$")
AUXILIARIES = "am|is|are|was|were|do|does|did|can|could|will|would|shall|should|may|has|have"
_SUBJECTS = "i|you|u|he|she|it|we|they|there|this|that|my|your|the|any|anyone"
_QUESTION = re.compile(
    rf"\W*(?:(?:what|which|who|whose|where|why|how)(?:s\b|\b(?! (?:a|an|i|you|we|they)\b))"
    rf"|when (?:{AUXILIARIES})\b|(?:{AUXILIARIES})(?:n't)? (?:{_SUBJECTS})\b"
    r"|(?:is|are|was|were|does|did|could|would|should) )",
    re.IGNORECASE,
)
_LEAST_SMALL = 0.1  # the share of function words
_CLOSING = " \"'”’)"
_CONTRACTED = re.compile(
    r"\b(?:(?:can|won|shan|ain)['’]t|cant|wont|cannot"
    r"|(do|does|did|is|are|was|were|has|have|had|could|would|should|must|need)n['’]?t)\b",
    re.IGNORECASE,
)


@lru_cache(1 << 16)
def stem(word: str) -> str:
    """Equal for most forms of a word."""
    return _DOUBLED.sub(r"\1", _SUFFIX.sub("", _SUFFIX.sub("", word)))[:6]


def _opposites() -> dict[str, list[tuple[frozenset[str], frozenset[str]]]]:
    found = defaultdict(list)
    for group in _OPPOSED.split(";"):
        sides = [frozenset(map(stem, side.split())) for side in group.split("|")]
        for side in sides:
            for own in side:
                found[own].append((side, frozenset().union(*sides) - side))
    return dict(found)


OPPOSITES = _opposites()  # for a stem, each of its sets with the stems opposed to that


def bases(word: str) -> set[str]:
    """The word, and those that it could be a regular form of."""
    found = {word}
    for suffix, endings in _ENDINGS.items():
        if word.endswith(suffix) and len(root := word.removesuffix(suffix)) > 1:
            found |= {root + ending for ending in endings} | {_DOUBLED.sub(r"\1", root)}
    return found


def presents(word: str) -> set[str]:
    """The present forms of an irregular verb's past. A regular one's share its stem."""
    return {_PRESENTS[word] + ending for ending in ("", "s", "es")} if word in _PRESENTS else set()


def spell_out(text: str) -> str:
    """With `not` as a word of its own."""
    return _CONTRACTED.sub(lambda found: f"{found[1] or 'can'} not", text)


def weight(word: str) -> float:
    """How much of a sentence's content the word carries, from 0 to 1."""
    if word in STOP_WORDS or word in NEGATIONS:
        return 0.0
    return 0.3 if word in LIGHT_WORDS else 1.0


def is_english(texts: Iterable[str]) -> bool:
    """Of a corpus; one sentence is too little to go by."""
    said = [word for text in texts for word in words(text)]
    small = sum(word in STOP_WORDS and word not in ALSO_FOREIGN for word in said)
    return small > _LEAST_SMALL * len(said) and small > 4 * sum(w in FOREIGN_WORDS for w in said)


def is_question(text: str) -> bool:
    """By its mark, or where it ends in none, by its first words."""
    if "?" in text:
        return True
    return not text.rstrip(_CLOSING).endswith((".", "!")) and bool(_QUESTION.match(text))
