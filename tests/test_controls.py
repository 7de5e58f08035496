"""Control tokens, adapters, coarse rounding and sharing: the parts that the built-in model uses."""

import copy
import json

import pytest
import torch
from torch import nn
from toys import question_pairs, small, untrained

from otherwords import Rewriter, bundle
from otherwords.data.encoding import PairEncoder, PairFormat
from otherwords.data.examples import Example
from otherwords.export.rounding import coarse_weights
from otherwords.models.adapters import AdaptedLinear, add_adapters, merge_adapters
from otherwords.models.token_scores import token_scores
from otherwords.text.controls import CHANGE_CONTROLS, EXCLUDE, INCLUDE, change_control
from otherwords.text.vocabulary import add_controls, subword_tokenizer
from otherwords.training import train

SOURCE = "How do I paint my old boat?"


def test_a_source_is_laid_out_with_its_controls():
    plain = subword_tokenizer([text for pair in question_pairs() for text in pair], 200, False)
    tokenizer = add_controls(plain, ["style:loud", *CHANGE_CONTROLS, INCLUDE, EXCLUDE])
    encoder = PairEncoder(tokenizer, {}, PairFormat(change_controls=True, phrase_rate=1.0))
    example = Example("paint my boat", ("wash my boat",) * 40, style="loud")
    found = {
        tokenizer.decode(pair.source, {}).replace("<control> ", "@")
        for pair in encoder.encode(example)
    }
    assert found <= {
        f"@style:loud {change}paint my boat {phrase}"
        for change in ("", "@change:moderate ")
        for phrase in (
            "@exclude paint",
            "@include wash",
            "@include wash my",
            "@include wash my boat",
        )
    }
    assert len(found) >= 6
    assert [change_control(change) for change in (0, 0.3, 0.5, 1)] == list(CHANGE_CONTROLS)
    assert not set(tokenizer.encode(" <control> style:loud").ids) & set(tokenizer.controls.values())


@pytest.mark.parametrize("start", [None, "t5-bow"])
def test_a_style_column_gives_a_model_its_styles(trained, tmp_path, start):
    rows = [
        {"source": source, "reference": reference, "style": style}
        for source, target in question_pairs()
        for style, reference in (("asking", target), ("telling", source[9:-1]))
    ]
    (data := tmp_path / "pairs.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    recipe, base = ("t5-bow", trained(start)) if start else ("seq2seq", None)
    settings = {
        k: v for k, v in small(recipe, 120).items() if not (base and k.startswith("tokenizer"))
    }
    train(recipe, data, tmp_path / "model", settings=settings, init_from=base)
    rewriter = Rewriter.load(tmp_path / "model")
    assert sorted(rewriter.styles) == ["asking", "telling"]
    asking, telling = (
        rewriter.rewrite(SOURCE, style=s, guards=False).text for s in ("asking", "telling")
    )
    assert (asking.startswith("What is a good"), telling.startswith("What")) == (True, False)


def test_a_likely_token_keeps_its_gradient_in_bfloat16():
    output, features = nn.Linear(1, 2), torch.ones(1, 1, requires_grad=True)
    with torch.no_grad():
        output.weight.copy_(torch.tensor([[8.0], [0.0]]))
        output.bias.zero_()
    with torch.autocast("cpu", torch.bfloat16):
        token_scores(features, output, torch.tensor([0])).sum().backward()
    assert features.grad.item() == pytest.approx(8 * torch.tensor(-8.0).sigmoid().item(), rel=0.02)


@pytest.mark.skipif("fbgemm" not in torch.backends.quantized.supported_engines, reason="needs x86")
def test_int8_adapters_give_nearly_the_float_output_and_gradient():
    torch.manual_seed(0)
    linear, rows, weights = nn.Linear(64, 48, bias=False), torch.randn(20, 64), torch.randn(20, 48)
    found = []
    for int8 in (False, True):
        given = rows.clone().requires_grad_()
        output = AdaptedLinear(copy.deepcopy(linear), 4, int8)(given)
        (output * weights).sum().backward()
        found.append((output, given.grad))
    for exact, rounded in zip(*found, strict=True):
        assert 0 < (exact - rounded).norm() < 0.03 * exact.norm()


def test_only_adapters_train_and_merging_them_changes_nothing():
    assembly, pairs = untrained("t5")
    model, names = assembly.model, set(assembly.model.state_dict())
    add_adapters(model.backbone, 4, int8=False)
    trained = {name: p for name, p in model.backbone.named_parameters() if p.requires_grad}
    assert {name.rpartition(".")[2] for name in trained} == {"up", "down"}
    with torch.no_grad():
        for parameter in trained.values():
            parameter.normal_(std=0.05)
        before = model.encode(pairs.source).memory["keys0"]
        merge_adapters(model.backbone)
        torch.testing.assert_close(
            model.encode(pairs.source).memory["keys0"], before, atol=1e-4, rtol=1e-4
        )
    assert set(model.state_dict()) == names


def test_coarse_rounding_beats_the_nearest_levels_on_typical_inputs():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(96, 32, bias=False)).requires_grad_(False)
    inputs = torch.randn(500, 20) @ torch.randn(20, 96) + 0.1 * torch.randn(500, 96)
    levels, scales = coarse_weights(model, lambda: model(inputs), bits=3)["0.weight"]
    weight, step = model[0].weight, scales[:, None]
    ours, nearest = (
        (inputs @ (weight - k * step).T).norm() for k in (levels, (weight / step).round())
    )
    assert ours < 0.5 * nearest
    assert len(levels.unique()) < 16


def test_a_run_with_adapters_resumes_and_exports_while_stopped(cli, trained, questions, tmp_path):
    settings = {"training.steps": 8, "training.adapter_rank": 4, "training.validate_every": 2}
    settings |= {"training.precision": "float32", "export.bits": 5}
    common = {"settings": settings, "init_from": trained("t5-bow")}

    def interrupt(progress):
        if progress.step == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("finetune", questions, tmp_path / "run", watch=interrupt, **common)
    ran = cli("export", tmp_path / "run", "--out", tmp_path / "early", "--licence", "CC-BY-4.0")
    assert ran.status == 0, ran.err
    assert {path.name for path in (tmp_path / "early").iterdir()} == {
        *("README.md", bundle.MANIFEST, bundle.TOKENIZER, bundle.WORDS),
        *(bundle.COMPRESSED_WEIGHTS, bundle.ENCODE_GRAPH, bundle.STEP_GRAPH),
    }
    card = (tmp_path / "early" / "README.md").read_text()
    assert ("license: cc-by-4.0" in card, questions.name in card) == (True, True)
    assert "good way" in Rewriter.load(tmp_path / "early").rewrite(SOURCE, guards=False).text
    train("finetune", questions, tmp_path / "run", resume=True, **common)
    train("finetune", questions, tmp_path / "whole", **common)
    resumed, whole = (bundle.Bundle(tmp_path / name).manifest for name in ("run", "whole"))
    assert resumed.files[bundle.WEIGHTS] == whole.files[bundle.WEIGHTS]
    assert (
        "not a new or empty folder"
        in cli("export", tmp_path / "run", "--out", tmp_path / "early").err
    )


def test_export_measures_what_the_shortlist_can_spell(questions, tmp_path, caplog):
    train("t5", questions, tmp_path, settings=small("t5", 2) | {"export.shortlist": 2})
    assert bundle.Bundle(tmp_path).manifest.figures["target_coverage"] == 0
    assert "can spell only 0% of validation targets" in caplog.text
