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
from otherwords.export.comparison_with_torch import distances
from otherwords.export.graphs import trace
from otherwords.export.quantise import quantise_graph
from otherwords.export.rounding import coarse_weights
from otherwords.learning.rollout import teacher_forced
from otherwords.models.graph_functions import GraphFunctions
from otherwords.models.int8 import Rounded, compress, quantise
from otherwords.models.seq2seq import Seq2Seq
from otherwords.models.torch_engine import TorchEngine
from otherwords.runtime.onnx_engine import OnnxEngine
from otherwords.search.engine import Engine

logger = logging.getLogger(__name__)

_GRAPHS = bundle.ENCODE_GRAPH, bundle.STEP_GRAPH
_FLOAT_LIMIT = 1e-3
_INT8_WARNING = 0.1
_INT8_LIMIT = 0.3


@torch.no_grad()
def _features(model: Seq2Seq, batch: Batch) -> torch.Tensor:
    """Returns the decoder's output at each position of the targets."""
    memory = model.encode(torch.from_numpy(batch.source)).memory
    path = teacher_forced(torch.from_numpy(batch.target))
    hidden = model.backbone.decode(memory, model.start(memory), model.known(path.fed), None)
    return hidden.features[path.unpadded]


def _coarse(model: Seq2Seq, typical: Sequence[Batch], bits: float) -> dict[str, Rounded]:
    @torch.no_grad()
    def run() -> None:
        for batch in typical:
            model.head.logits(_features(model, batch))

    return coarse_weights(model, run, bits)


def export(
    model: Seq2Seq,
    typical: Sequence[Batch],
    sample: Batch,
    compact: bool,
    common: Sequence[int],
    bits: float | None = None,
) -> tuple[dict[str, bytes], float]:
    """Returns the files by name, and how far the int8 graphs are from `model` on `sample`.

    `typical` pairs tell what range of values the rounding has to serve. With `common` tokens, the
    graphs score a shortlist. With `bits`, the weights are rounded coarsely and compressed.
    """
    model.eval().head.balance(torch.cat([_features(model, batch) for batch in typical[:4]]))
    weights = {name: tensor.detach().clone() for name, tensor in model.state_dict().items()}
    files = {
        bundle.INT8_WEIGHTS: quantise(weights, _coarse(model, typical, bits) if bits else None)
    }
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        trace(GraphFunctions(model, common), Path(temporary))
        floats = {name: Path(temporary, name).read_bytes() for name in _GRAPHS}
    for name, graph in floats.items():
        files[name] = quantise_graph(onnx.load_from_string(graph), files[bundle.INT8_WEIGHTS])
    engines: list[Engine] = [
        OnnxEngine((files | graphs).__getitem__, torch.get_num_threads()) for graphs in (floats, {})
    ]
    traced, quantised = distances(
        TorchEngine(model, common), engines, sample, model.head.output.out_features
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
    if bits:
        files[bundle.COMPRESSED_WEIGHTS] = compress(files.pop(bundle.INT8_WEIGHTS))
    if not compact:
        files[bundle.WEIGHTS] = save(weights)
    return files, quantised
