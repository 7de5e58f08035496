"""t5-small in CTranslate2 and in transformers, each held to a given length of output."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ctranslate2
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

MODEL = "google-t5/t5-small"
BEAM = 4
_BATCH = 32


class Peer:
    """Sentences are batched by length, and a batch writes its mean length."""

    def __init__(self, lanes: int = 1) -> None:
        self.tokenizer, self._lanes = AutoTokenizer.from_pretrained(MODEL), lanes

    def rewrite(self, texts: Sequence[str], lengths: Sequence[int]) -> list[str]:
        def run(rows: list[int]) -> list[str]:
            length = round(sum(lengths[row] for row in rows) / len(rows))
            found = self.generate([texts[row] for row in rows], length)
            assert all(abs(len(ids) - length) <= 1 for ids in found)
            return self.tokenizer.batch_decode(found)

        order = sorted(range(len(texts)), key=lambda row: -lengths[row])
        batches = [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)]
        if self._lanes == 1:
            return [text for batch in batches for text in run(batch)]
        with ThreadPoolExecutor(self._lanes) as pool:
            return [text for outputs in pool.map(run, batches) for text in outputs]

    def generate(self, texts: list[str], length: int) -> list[list[int]]:
        raise NotImplementedError


class CTranslate2(Peer):
    """It runs `lanes` batches at once, each on `threads`, with a decoder of `depth` layers."""

    def __init__(self, threads: int, lanes: int, folder: Path, depth: int = 6) -> None:
        super().__init__(lanes)
        cut, folder = folder / "cut", folder / str(depth)
        if not folder.exists():
            model = AutoModelForSeq2SeqLM.from_pretrained(MODEL)
            del model.decoder.block[depth:]
            model.config.num_decoder_layers = depth
            model.save_pretrained(cut)
            self.tokenizer.save_pretrained(cut)
            converter = ctranslate2.converters.TransformersConverter(str(cut))
            converter.convert(str(folder), quantization="int8")
        self._model = ctranslate2.Translator(
            str(folder), compute_type="int8", intra_threads=threads, inter_threads=lanes
        )

    def generate(self, texts: list[str], length: int) -> list[list[int]]:
        sources = map(self.tokenizer.convert_ids_to_tokens, self.tokenizer(texts)["input_ids"])
        results = self._model.translate_batch(
            list(sources), beam_size=BEAM, min_decoding_length=length, max_decoding_length=length
        )
        return [self.tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]


class Transformers(Peer):
    def __init__(self, threads: int) -> None:
        super().__init__()
        torch.set_num_threads(threads)
        self._model = AutoModelForSeq2SeqLM.from_pretrained(MODEL).eval()

    def generate(self, texts: list[str], length: int) -> list[list[int]]:
        inputs = self.tokenizer(texts, padding=True, return_tensors="pt")
        found = self._model.generate(
            **inputs, num_beams=BEAM, min_new_tokens=length, max_new_tokens=length
        )
        return found[:, 1:].tolist()
