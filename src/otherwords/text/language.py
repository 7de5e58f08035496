"""Tells English from other languages by their commonest words."""

from collections.abc import Callable, Iterable

from otherwords.text.english import word_set
from otherwords.text.words import STOP_WORDS, words

# Frequent words of other languages in the Latin alphabet, and English ones that those have too.
_FOREIGN_WORDS = word_set(
    "aber auch auf bitte das dass dem den der ein eine einen gut habe haben heute ich ist kann "
    "mein meine mit nicht sie sind und uns von wie wir wo zu au aux avec ce cette dans des du "
    "elle est et il je la le les mon ne nous oui pas pour que qui sont suis sur une vous como con "
    "cuando de del donde el en es esta gracias las los mi muy para pero por puedo quiero se su "
    "tengo un una yo che di gli ho io mio non sono com eu meu minha obrigado um uma een het ik "
    "mijn niet voor wat zijn att det inte jag och som jest nie bir bu ini saya tidak yang"
)
_ALSO_FOREIGN = word_set("a also am an as d do her i in is m me on s so t ve was we will")
_LEAST_FUNCTION_WORDS = 0.1  # their share in an English corpus


def is_english(texts: Iterable[str]) -> bool:
    """Returns whether a corpus is English. One sentence is too little for this test."""
    tokens = [word for text in texts for word in words(text)]
    english = sum(word in STOP_WORDS and word not in _ALSO_FOREIGN for word in tokens)
    foreign = sum(word in _FOREIGN_WORDS for word in tokens)
    return english > _LEAST_FUNCTION_WORDS * len(tokens) and english > 4 * foreign


def is_foreign(prose: str, spans: Iterable[str], is_common: Callable[[str], bool]) -> bool:
    """Returns whether a sentence seems not to be English. Jargon counts as English.

    `prose` is the sentence without its protected `spans`, and `is_common` tells an English word.
    """
    tokens = [word for word in words(prose) if word.isalpha()]
    english = sum(word in STOP_WORDS and word not in _ALSO_FOREIGN for word in tokens)
    english += "I" in prose.split()
    foreign = sum(word in _FOREIGN_WORDS for word in tokens)
    foreign += sum(span.isalpha() and span.islower() and not span.isascii() for span in spans)
    unknown = sum(not is_common(word) for word in tokens if len(word) > 2)
    if english:
        return foreign > english + 1
    return foreign + (2 * unknown >= len(tokens)) > 1 or unknown >= max(5, 0.7 * len(tokens))
