"""A bundle's model, in torch."""

from safetensors import SafetensorError
from safetensors.torch import load

from otherwords import bundle
from otherwords.errors import ModelError
from otherwords.models.build import ModelSettings, build_model
from otherwords.models.int8 import dequantise
from otherwords.models.interface import Tensors
from otherwords.models.seq2seq import Seq2Seq
from otherwords.settings import parse


def load_weights(model: bundle.Bundle | bundle.CriticBundle) -> Tensors:
    """The float weights, or for a compact bundle the nearest that its int8 ones give."""
    try:
        if bundle.WEIGHTS in model.manifest.files:
            return load(model.read(bundle.WEIGHTS))
        return dequantise(model.int8_weights())
    except (SafetensorError, KeyError) as error:
        raise ModelError(f"The weights in {model.folder} are not valid. Get them again.") from error


def load_model(model: bundle.Bundle) -> Seq2Seq:
    """Returns a bundle's model in torch, ready for inference."""
    settings = parse(ModelSettings, model.manifest.recipe["model"], f"The model in {model.folder}")
    network = build_model(settings, model.tokenizer(), model.words())
    network.load_state_dict(load_weights(model))
    return network.eval()
