"""Puts a model together from its settings, and refuses the mixes that cannot work."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from otherwords.models.bag import BagPlanner, BagSettings
from otherwords.models.heads import PointerHead, PointerSettings, SoftmaxHead, SoftmaxSettings
from otherwords.models.interface import Backbone, Bottleneck
from otherwords.models.latent import (
    ContextLatent,
    ContextSettings,
    SentenceLatent,
    SentenceSettings,
)
from otherwords.models.recurrent import Recurrent, RecurrentSettings
from otherwords.models.seq2seq import Seq2Seq
from otherwords.models.t5 import T5, T5Settings
from otherwords.settings import Settings
from otherwords.text.tokenizer import Tokenizer

_BY_KIND = Field(discriminator="kind")


class NoBottleneck(Settings):
    """Leaves the encoder's states as they are."""

    kind: Literal["none"] = "none"


class ModelSettings(Settings):
    """The `model` table of a recipe: a backbone, a bottleneck and a head."""

    backbone: Annotated[RecurrentSettings | T5Settings, _BY_KIND]
    bottleneck: Annotated[
        NoBottleneck | BagSettings | SentenceSettings | ContextSettings, _BY_KIND
    ] = NoBottleneck()
    head: Annotated[SoftmaxSettings | PointerSettings, _BY_KIND] = SoftmaxSettings()

    @property
    def hard_bag(self) -> bool:
        """Whether the decoder sees only a bag, and never the source."""
        return isinstance(self.bottleneck, BagSettings) and self.bottleneck.choice == "hard"

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        t5, bottleneck = self.backbone.kind == "t5", self.bottleneck.kind
        blind = isinstance(self.backbone, RecurrentSettings) and self.backbone.attention == "none"
        copies = self.head.copy_from if isinstance(self.head, PointerSettings) else ()
        reasons = {
            "T5 takes no pointer head: it has no single attention to copy by, and its subwords "
            "already spell unknown words": t5 and copies,
            "T5 takes no sentence latent: its decoder has no first state for one to become; use "
            'bottleneck.kind = "context"': t5 and bottleneck == "sentence",
            "a pointer head copies by attention, which is switched off": blind
            and "source" in copies,
            "a context latent is read by attention, which is switched off": (
                blind and bottleneck == "context"
            ),
            'copying from the bag needs bottleneck.kind = "bag"': (
                "bag" in copies and bottleneck != "bag"
            ),
            "a hard bag hides the source from the decoder, so it takes no pointer head": (
                self.hard_bag and copies
            ),
        }
        for reason, applies in reasons.items():
            if applies:
                raise ValueError(reason)
        return self


def build_model(settings: ModelSettings, tokenizer: Tokenizer, words: Mapping[str, int]) -> Seq2Seq:
    """Returns an untrained model. `words` are those that its planner can hold."""
    backbone: Backbone
    if isinstance(settings.backbone, T5Settings):
        backbone = T5(settings.backbone, tokenizer.size)
        head = SoftmaxHead(backbone.feature_width, tokenizer.size)
        head.requires_grad_(not settings.backbone.freeze_embeddings)
    else:
        with_bag = settings.bottleneck.kind == "bag" and not settings.hard_bag
        backbone = Recurrent(settings.backbone, tokenizer.size, with_bag)
        if isinstance(settings.head, PointerSettings):
            head = PointerHead(settings.head, backbone.feature_width, tokenizer.size)
        else:
            head = SoftmaxHead(backbone.feature_width, tokenizer.size)
    bottleneck = Bottleneck()
    if isinstance(settings.bottleneck, BagSettings):
        bottleneck = BagPlanner(settings.bottleneck, backbone, tokenizer, words)
    elif isinstance(settings.bottleneck, SentenceSettings):
        bottleneck = SentenceLatent(settings.bottleneck, backbone)
    elif isinstance(settings.bottleneck, ContextSettings):
        bottleneck = ContextLatent(settings.bottleneck, backbone)
    return Seq2Seq(backbone, bottleneck, head)
