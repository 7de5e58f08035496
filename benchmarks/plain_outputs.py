"""Writes a model's outputs under plain beam search, as a study scores them, for a blind reading.

    python -m benchmarks.plain_outputs MODEL DATA OUT [--change AMOUNT] [--beam WIDTH]

It takes a fixed sample of DATA's test rows. `benchmarks.usable` takes the file from here.
"""

import argparse
import random
from pathlib import Path

from distillation.records import write_records
from otherwords.bundle import Bundle
from otherwords.data.folders import files_of
from otherwords.data.reading import read_examples
from otherwords.evaluation.outputs import beam_outputs, encode_source
from otherwords.runtime.onnx_engine import OnnxEngine
from otherwords.text.words import change

_SAMPLE = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--change", type=float)
    parser.add_argument("--beam", type=int, default=4)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    model, examples = Bundle.find(arguments.model), read_examples(files_of(arguments.data, "test"))
    sources = [example.source for example in random.Random(0).sample(examples, _SAMPLE)]
    tokenizer, engine = model.tokenizer(), OnnxEngine.load(model, arguments.threads)
    encoded = [encode_source(source, tokenizer, model, arguments.change) for source in sources]
    outputs = beam_outputs(model, engine, encoded, arguments.beam, n=1, min_length=1)
    rows = (
        {"source": source, "candidates": [{"text": t, "change": change(source, t)} for t in texts]}
        for source, texts in zip(sources, outputs, strict=True)
    )
    write_records(arguments.out, rows)


if __name__ == "__main__":
    main()
