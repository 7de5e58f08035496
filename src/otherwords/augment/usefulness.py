"""Whether added examples help a simple intent classifier, beside merely repeating the originals."""

import logging
from collections.abc import Mapping, Sequence

from otherwords.augment.examples import LabelledExample, plain
from otherwords.augment.selection import Paraphrase
from otherwords.errors import InputError, needs_extra
from otherwords.text.words import wording

logger = logging.getLogger(__name__)

LabelledTexts = Sequence[tuple[str, str]]  # text and intent


def right_answers(train: LabelledTexts, test: LabelledTexts) -> list[bool]:
    """Fits logistic regression on TF-IDF of words and word pairs, and tests it on each row."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression(max_iter=1000))
    try:
        model.fit(*zip(*train, strict=True))
    except ValueError as error:
        raise InputError(f"No classifier can be fitted for --test ({error}).") from None
    guesses = model.predict([text for text, _ in test])
    return [bool(guess == intent) for guess, (_, intent) in zip(guesses, test, strict=True)]


class Usefulness:
    """A test of augmentation. Making one checks the data, before any work is done."""

    def __init__(self, train: Sequence[LabelledExample], test: Sequence[LabelledExample]) -> None:
        with needs_extra("classifier"):
            import sklearn  # noqa: F401
        self._train = [(plain(example.parts), example.label or "") for example in train]
        self._test = [(plain(example.parts), example.label or "") for example in test]
        intents = {intent for _, intent in self._train}
        if len(intents) < 2 or not any(intent in intents for _, intent in self._test):
            raise InputError("--test needs two or more intents, named alike in both files.")
        known = {wording(text) for text, _ in self._train}
        if leaked := sum(wording(text) in known for text, _ in self._test):
            logger.warning(
                "%d of %d test examples are in the training data too.", leaked, len(test)
            )

    def measure(self, added: Mapping[int, Sequence[Paraphrase]], n: int) -> dict[str, float]:
        """Returns each accuracy, and the gain over repeating with its 95% margin."""
        new = [
            (plain(p.parts), self._train[i][1])
            for i, paraphrases in added.items()
            for p in paraphrases
        ]
        trainings = {
            "originals": self._train,
            "repeated": self._train * (1 + n),
            "augmented": self._train + new,
        }
        right = {name: right_answers(rows, self._test) for name, rows in trainings.items()}
        size = len(self._test)
        differences = [a - b for a, b in zip(right["augmented"], right["repeated"], strict=True)]
        gain = sum(differences) / size
        variance = sum((difference - gain) ** 2 for difference in differences) / max(size - 1, 1)
        figures = {name: sum(answers) / size for name, answers in right.items()}
        figures |= {"gain": gain, "margin": 1.96 * (variance / size) ** 0.5}
        return {name: round(100 * value, 2) for name, value in figures.items()}
