"""The settings that say what to train and how."""

from typing import Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from otherwords.learning.algorithms import LearningSettings
from otherwords.models.build import ModelSettings
from otherwords.models.critic import CriticSettings
from otherwords.models.t5 import T5Settings
from otherwords.settings import Settings


class TokenizerSettings(Settings):
    """The `tokenizer` table of a recipe."""

    kind: Literal["word", "subword", "pretrained"] = "word"
    size: int = Field(8000, ge=20)
    least_count: PositiveInt = 1
    lowercase: bool = False
    extra_text: str = ""  # a file in the data folder, counted too when choosing tokens


class DataSettings(Settings):
    """The `data` table of a recipe."""

    max_length: int = Field(64, ge=4, le=1024)  # in tokens
    truncate: bool = False  # cut longer pairs, as the papers do, instead of skipping them
    both_directions: bool = False  # also learn each pair backwards
    reject_copies: bool = False  # a pair with no rejected rewrite gets its own source as one
    rows_per_group: NonNegativeInt = 0  # of those linked by shared sentences; 0 keeps all
    sample: NonNegativeInt = 0  # rows drawn at random to stand for all the data; 0 keeps all
    valid_size: PositiveInt = 1000  # when it has to be split off; at most a tenth of the data
    placeholder_rate: float = Field(0.08, ge=0, le=1)  # of sources, whose spans are hidden
    change_controls: bool = False  # tell the model how much each pair changes
    phrase_rate: float = Field(0.0, ge=0, le=1)  # of pairs, given a phrase to include or exclude


class TrainingSettings(Settings):
    """The `training` table of a recipe."""

    steps: PositiveInt = 5000
    batch_size: PositiveInt = 64  # of an update, over all processes
    accumulate: int = Field(1, ge=1, le=4096)  # passes that each process divides its rows into
    optimizer: Literal["adam", "sgd", "adagrad"] = "adam"
    learning_rate: PositiveFloat = 1e-3
    schedule: Literal["constant", "linear", "cosine", "inverse-sqrt"] = "linear"
    warmup: NonNegativeInt = 100
    weight_decay: NonNegativeFloat = 0.0
    clip: PositiveFloat = 1.0
    validate_every: PositiveInt = 500
    patience: NonNegativeInt = 5  # validations without a new best before stopping; 0 never stops
    checkpoint_every: PositiveInt = 500
    log_every: PositiveInt = 25
    adapter_rank: NonNegativeInt = 0  # of the low-rank updates of a T5; 0 trains its own weights
    precision: Literal["float32", "bfloat16", "int8", "auto"] = "float32"
    device: str = Field("auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    seed: int = Field(0, ge=0, lt=2**63)


class ExportSettings(Settings):
    """The `export` table of a recipe."""

    compact: bool = False  # leave the float weights out of the bundle
    licence: str = ""
    shortlist: NonNegativeInt = 0  # common tokens to score besides each source's own; 0 for all
    bits: float | None = Field(None, ge=2, le=6)  # of a T5's stored weights, which are compressed


class CriticExportSettings(Settings):
    """The `export` table of a critic's recipe."""

    compact: bool = False
    licence: str = ""


class CriticRecipe(Settings):
    """A recipe with a `critic` table trains a critic in place of a generator."""

    critic: CriticSettings
    training: TrainingSettings = TrainingSettings()
    export: CriticExportSettings = CriticExportSettings()

    @model_validator(mode="after")
    def _trains_own_weights(self) -> Self:
        if self.training.adapter_rank or self.training.precision == "int8":
            raise ValueError("a critic takes neither adapters nor int8 training")
        return self


class Recipe(Settings):
    """All that decides how a generator is built, trained and exported."""

    task: Literal["auto", "paraphrase", "transfer"] = "auto"  # auto goes by the data
    model: ModelSettings
    tokenizer: TokenizerSettings = TokenizerSettings()
    data: DataSettings = DataSettings()
    learning: LearningSettings = LearningSettings()
    training: TrainingSettings = TrainingSettings()
    export: ExportSettings = ExportSettings()

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if bool(self.pretrained) != (self.tokenizer.kind == "pretrained"):
            raise ValueError(
                'tokenizer.kind must be "pretrained" for a pretrained T5, whose embeddings mean '
                'nothing with other tokens, and "word" or "subword" for any other backbone'
            )
        if self.pretrained and (self.tokenizer.lowercase or self.tokenizer.least_count > 1):
            raise ValueError("a pretrained tokenizer takes neither lowercase nor least_count")
        if self.data.reject_copies and not self.learning.preference_weight:
            raise ValueError("data.reject_copies does nothing without learning.preference_weight")
        if self.export.shortlist and self.model.head.kind == "pointer":
            raise ValueError("a pointer head mixes in the whole vocabulary, so it has no shortlist")
        if self.training.adapter_rank and self.model.backbone.kind != "t5":
            raise ValueError("training.adapter_rank is for a T5 backbone")
        if self.export.bits and self.model.backbone.kind != "t5":
            raise ValueError("export.bits is for a T5 backbone")
        if self.training.precision == "int8" and not self.training.adapter_rank:
            raise ValueError("only frozen weights can be int8, so set training.adapter_rank too")
        if self.tokenizer.kind == "subword" and self.tokenizer.least_count > 1:
            raise ValueError("a subword tokenizer spells rare words, so it takes no least_count")
        return self

    @model_validator(mode="after")
    def _penalties_exist(self) -> Self:
        backbone, bottleneck = self.model.backbone.model_dump(), self.model.bottleneck.kind
        latent = bottleneck in ("sentence", "context")
        sampled = backbone.get("attention") == "variational"
        applies = {
            "kl_weight": latent or sampled,
            "kl_per_token": latent,
            "free_bits": latent,
            "attention_kl_weight": sampled,
            "bag_weight": bottleneck == "bag",
            "coverage_weight": backbone.get("coverage"),
        }
        if unused := self.learning.changed(*(name for name, used in applies.items() if not used)):
            raise ValueError(f"learning.{unused} is for a loss that this model does not have")
        return self

    @property
    def pretrained(self) -> T5Settings | None:
        """The backbone's settings, if it starts from a pretrained T5."""
        backbone = self.model.backbone
        return backbone if isinstance(backbone, T5Settings) and backbone.pretrained else None
