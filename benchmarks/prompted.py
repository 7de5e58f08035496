"""Paraphrases by a prompted flan-t5-base, a line for each sentence, for `otherwords evaluate`."""

import argparse
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import ctranslate2
from transformers import AutoTokenizer

from otherwords.data.reading import read_examples
from otherwords.text.words import change

MODEL = "google/flan-t5-base"
PROMPT = "Write a sentence with the same meaning in different words: {}"
_BEAM = 4
_ENOUGH = 0.2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--prompt", default=PROMPT)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    texts = [example.source for example in read_examples([args.sentences], unpaired=True)]
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    prompts = [[*tokenizer.tokenize(args.prompt.format(text)), "</s>"] for text in texts]
    with TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(MODEL).convert(folder, force=True)
        model = ctranslate2.Translator(folder, compute_type="int8", intra_threads=args.threads)
    start = time.perf_counter()
    results = model.translate_batch(
        prompts, beam_size=_BEAM, num_hypotheses=_BEAM, max_batch_size=24, max_decoding_length=80
    )
    print(f"{len(texts) / (time.perf_counter() - start):.1f} sentences/s", file=sys.stderr)
    for text, result in zip(texts, results, strict=True):
        # Its likeliest output is often a copy, so it may pass over those that change too little.
        found = [tokenizer.convert_tokens_to_string(own) for own in result.hypotheses]
        print(next((own for own in found if change(text, own) >= _ENOUGH), found[0]))


if __name__ == "__main__":
    main()
