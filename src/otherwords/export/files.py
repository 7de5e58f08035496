"""The files of a bundle that come from the model, checked before anything is written."""

import logging
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from safetensors.torch import save

from otherwords import bundle
from otherwords.data.batches import Batch
from otherwords.errors import OtherwordsError
from otherwords.export.check import distances
from otherwords.export.graphs import trace
from otherwords.export.quantise import quantise_graph
from otherwords.learning.rollout import teacher_forced
from otherwords.models.engine import TorchEngine
from otherwords.models.int8 import quantise
from otherwords.models.seq2seq import Seq2Seq
from otherwords.models.serving import Served
from otherwords.runtime.engine import OnnxEngine

logger = logging.getLogger(__name__)

_GRAPHS = bundle.ENCODE_GRAPH, bundle.STEP_GRAPH
_FLOAT_LIMIT = 1e-3
_INT8_WARNING = 0.1
_INT8_LIMIT = 0.3


@torch.no_grad()
def _balance(model: Seq2Seq, batch: Batch) -> None:
    memory = model.encode(torch.from_numpy(batch.source)).memory
    path = teacher_forced(torch.from_numpy(batch.target))
    hidden = model.backbone.decode(memory, model.start(memory), model.known(path.fed), None)
    model.head.balance(hidden.features[path.real])


def export(
    model: Seq2Seq, typical: Batch, sample: Batch, compact: bool, common: Sequence[int]
) -> tuple[dict[str, bytes], float]:
    """The files by name, and how far the int8 graphs are from `model` on `sample`.

    `typical` pairs tell what range of values the rounding has to serve. With `common` tokens, the
    graphs score a shortlist.
    """
    _balance(model.eval(), typical)
    weights = {name: tensor.detach().clone() for name, tensor in model.state_dict().items()}
    files = {bundle.INT8_WEIGHTS: quantise(weights)}
    threads = torch.get_num_threads()
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        floats, ints = Path(temporary, "float"), Path(temporary, "int8")
        floats.mkdir()
        ints.mkdir()
        trace(Served(model, common), floats)
        for name in _GRAPHS:
            files[name] = quantise_graph(onnx.load(floats / name), files[bundle.INT8_WEIGHTS])
        for name, content in files.items():
            (ints / name).write_bytes(content)
        engines = [OnnxEngine(f / _GRAPHS[0], f / _GRAPHS[1], threads) for f in (floats, ints)]
        traced, quantised = distances(
            TorchEngine(model, common), [*engines], sample, model.head.output.out_features
        )
    if not (traced <= _FLOAT_LIMIT and quantised <= _INT8_LIMIT):
        raise OtherwordsError(
            f"The exported graphs disagree with the trained model (float by {traced:.2g}, int8 by "
            f"{quantised:.2g}). The checkpoint is intact. Please report this with the recipe."
        )
    if quantised > _INT8_WARNING:
        logger.warning(
            "Rounding to int8 moves %.0f%% of this model's probability.", 100 * quantised
        )
    if not compact:
        files[bundle.WEIGHTS] = save(weights)
    return files, quantised
