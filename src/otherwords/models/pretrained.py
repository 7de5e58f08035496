"""Reads a T5 in the Hugging Face layout into ours."""

import json
from collections.abc import Sequence
from pathlib import Path

from safetensors.torch import load_file

from otherwords.errors import InputError
from otherwords.models.interface import Tensors
from otherwords.models.t5 import T5Settings, T5Shape

_FILES = ["config.json", "tokenizer.json", "model.safetensors"]


class PretrainedT5:
    """A T5, mT5 or Flan-T5 checkpoint, with the decoder layers that a recipe keeps."""

    def __init__(self, settings: T5Settings) -> None:
        self._folder = locate(settings.pretrained, "model.backbone.pretrained")
        self.tokenizer_file = self._folder / "tokenizer.json"
        config = json.loads((self._folder / "config.json").read_text(encoding="utf-8"))
        if config.get("model_type") not in ("t5", "mt5"):
            raise InputError(f"{settings.pretrained} is not a T5. Try google/flan-t5-small.")
        depth = config.get("num_decoder_layers") or config["num_layers"]
        self._layers = settings.decoder_layers or tuple(range(depth))
        if max(self._layers) >= depth:
            raise InputError(
                f"model.backbone.decoder_layers names layer {max(self._layers)}, but "
                f"{settings.pretrained} has layers 0 to {depth - 1}. Choose among those."
            )
        # Only a T5 whose output layer is its embedding scales its features, and mT5's never is.
        self._scales_output = config["model_type"] == "t5" and config.get(
            "scale_decoder_outputs", config.get("tie_word_embeddings", True)
        )
        self.shape = T5Shape(
            width=config["d_model"],
            inner_width=config["d_ff"],
            heads=config["num_heads"],
            head_width=config["d_kv"],
            encoder_depth=config["num_layers"],
            decoder_depth=len(self._layers),
            gated=config.get("feed_forward_proj", "relu").startswith("gated"),
            buckets=config["relative_attention_num_buckets"],
            reach=config.get("relative_attention_max_distance", 128),
        )

    def weights(self, rows: Sequence[int]) -> Tensors:
        """The weights under our names, with only the given rows of the vocabulary."""
        theirs = load_file(self._folder / "model.safetensors")
        ours = {f"backbone.{new}.weight": theirs[f"{old}.weight"] for new, old in self._names()}
        embedding = theirs["shared.weight"]
        output = theirs.get("lm_head.weight", embedding)
        if self._scales_output:
            output = output * self.shape.width**-0.5
        ours["backbone.embedding.weight"] = embedding[list(rows)]
        ours["head.output.weight"] = output[list(rows)]
        return ours

    def _names(self) -> list[tuple[str, str]]:
        feed = {"gate": "wi_0", "up": "wi_1"} if self.shape.gated else {"up": "wi"}
        self_attention = ("own", "SelfAttention", {name: name for name in "qkvo"})
        cross = ("cross", "EncDecAttention", self_attention[2])
        dense = ("feed", "DenseReluDense", feed | {"down": "wo"})
        names = []
        for stack, layers, parts in (
            ("encoder", range(self.shape.encoder_depth), [self_attention, dense]),
            ("decoder", self._layers, [self_attention, cross, dense]),
        ):
            positions = f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias"
            names += [(f"{stack}_positions", positions)]
            names += [(f"{stack}_norm", f"{stack}.final_layer_norm")]
            for depth, kept in enumerate(layers):
                for place, (part, module, matrices) in enumerate(parts):
                    new, old = f"{stack}.{depth}.{part}", f"{stack}.block.{kept}.layer.{place}"
                    names += [(f"{new}.norm", f"{old}.layer_norm")]
                    names += [(f"{new}.{a}", f"{old}.{module}.{b}") for a, b in matrices.items()]
        return names


def locate(name: str, setting: str) -> Path:
    """Returns the folder of a pretrained model, which the recipe names under `setting`."""
    folder = Path(name)
    if not folder.is_dir():
        from huggingface_hub import snapshot_download

        try:
            folder = Path(snapshot_download(name, allow_patterns=_FILES))
        except Exception as error:  # the Hub's client raises many unrelated kinds
            raise InputError(
                f"Cannot get the pretrained model {name} ({type(error).__name__}). Check the name "
                f"and the network, or set {setting} to a local folder."
            ) from error
    if missing := [file for file in _FILES if not (folder / file).is_file()]:
        raise InputError(f"{name} has no {missing[0]}. Use a model that has {', '.join(_FILES)}.")
    return folder
