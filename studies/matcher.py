"""Makes the data of the matcher that rewards the `rbm` row of the Quora study.

    python -m studies.matcher quora_duplicate_questions.tsv QUORA OUT

It keeps Quora's labelled pairs, duplicates or not, unless a question stands in the valid or the
test split of the folder QUORA.
"""

import argparse
from pathlib import Path

from distillation.records import write_records
from otherwords.data.examples import sentences
from otherwords.data.folders import files_of
from otherwords.data.judgements import Judgement, read_judgements
from otherwords.data.reading import read_examples
from otherwords.text.words import wording


def unseen_pairs(labelled: Path, splits: Path) -> list[Judgement]:
    """Returns the labelled pairs that hold no validation or test question, however it is typed."""
    examples = read_examples([*files_of(splits, "valid"), *files_of(splits, "test")])
    held_out = set(map(wording, sentences(examples)))
    return [
        pair
        for pair in read_judgements(labelled)
        if held_out.isdisjoint(map(wording, (pair.source, pair.rewrite)))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("splits", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    pairs = unseen_pairs(arguments.labelled, arguments.splits)
    # The generator that the matcher will judge writes in lower case.
    rows = ({"source": p.source, "rewrite": p.rewrite.lower(), "mark": p.mark} for p in pairs)
    write_records(arguments.out / "train.jsonl", rows)
    print(f"Wrote {len(pairs):,} pairs, {sum(p.mark == 'y' for p in pairs):,} of them duplicates.")


if __name__ == "__main__":
    main()
