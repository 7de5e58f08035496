import json

import pytest
import sacrebleu
import tokenizers
import torch
import transformers
from toys import write_pairs

from otherwords.evaluation.judges import Judges

PAIRS = [(f"how do i mend item {i} today", f"what is the way to fix item {i}") for i in range(20)]


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


@pytest.fixture
def scored(cli, tmp_path):
    data = write_pairs(tmp_path / "test.tsv", PAIRS)

    def run(lines, *options):
        file = write_lines(tmp_path / "out.txt", lines)
        return cli("evaluate", "--hypotheses", file, "--data", data, *options)

    return run


def test_the_copy_baseline_stands_beside_the_system(scored):
    report = scored([b for _, b in PAIRS], "--json").json
    system, copy = report["system"], report["copy"]
    assert (system["bleu"], system["copy_rate"]) == pytest.approx((100, 0))
    assert (copy["self_bleu"], copy["copy_rate"]) == pytest.approx((100, 100))
    assert copy["ibleu"] == pytest.approx(0.8 * copy["bleu"] - 20)
    assert report["signatures"]["bleu"].startswith("sacrebleu|nrefs:1|case:lc")
    assert report["tests"][0]["p"] < 0.01


def test_tables(scored):
    lines = [b for _, b in PAIRS]
    assert "du4_bleu_2" not in scored(lines).out
    blocks = scored(lines, "--markdown", "--papers").out.split("\n\n")
    table = next(block for block in blocks if block.startswith("|")).splitlines()
    assert {line.count("|") for line in table} == {4}
    assert [line for line in table if line.startswith("| du4_bleu_2") and "100.00 (" in line]


def test_an_empty_line_is_an_empty_hypothesis(scored):
    report = scored([""] * 5 + [b for _, b in PAIRS[5:]], "--json").json
    lines, references = [""] * 5 + [b for _, b in PAIRS[5:]], [b for _, b in PAIRS]
    expected = sacrebleu.corpus_bleu(lines, [references], lowercase=True).score
    assert (report["system"]["copy_rate"], report["system"]["bleu"]) == (0, pytest.approx(expected))


@pytest.mark.parametrize("count", [19, 21])
def test_line_counts_that_differ_are_an_error(scored, count):
    ran = scored(["text"] * count)
    assert (ran.status, f"has {count} lines, but the data has 20" in ran.err) == (2, True)


def test_outputs_stay_aligned_past_skipped_rows(cli, tmp_path):
    write_lines(tmp_path / "a.ref", ["one two three four", "", "five six seven eight"])
    data = write_lines(tmp_path / "a.src", ["first", "", "second"])
    report = cli("evaluate", "--hypotheses", tmp_path / "a.ref", "--data", data, "--json").json
    assert report["system"]["bleu"] == pytest.approx(100)


def test_a_title_and_a_last_empty_line_shift_nothing(cli, tmp_path):
    data = write_pairs(tmp_path / "a.tsv", [("Our pairs", ""), ("source", "target"), *PAIRS])
    file = write_lines(tmp_path / "out.txt", [*(b for _, b in PAIRS), ""])
    report = cli("evaluate", "--hypotheses", file, "--data", data, "--json").json
    assert report["system"]["bleu"] == pytest.approx(100)


def test_files_with_more_than_outputs_are_refused(scored):
    for lines in (["a\tb"] * 20, ['{"output": "b"}'] * 20):
        assert "Give only the outputs" in scored(lines).err


def test_plain_outputs_are_tokenised_like_the_data(cli, tmp_path):
    data = write_pairs(tmp_path / "a.tsv", [("what is it ?", "how do i cook rice , then ?")])
    file = write_lines(tmp_path / "out.txt", ["How do I cook rice, then?"])
    report = cli("evaluate", "--hypotheses", file, "--data", data, "--json").json
    assert report["system"]["du4_bleu_2"] == pytest.approx(100)


def test_results_of_rewrite_are_read_with_all_their_candidates(scored):
    results = [{"source": a, "candidates": [{"text": b}, {"text": a}]} for a, b in PAIRS]
    system = scored(map(json.dumps, results), "--json").json["system"]
    assert system["bleu"] == pytest.approx(100)
    assert 0 < system["pairwise_bleu"] < 20
    assert "in order" in scored(map(json.dumps, results[::-1])).err


def test_the_training_file_exposes_leaks(scored, tmp_path):
    train = write_pairs(tmp_path / "train.tsv", [(PAIRS[0][0], "a rarer one"), *PAIRS[:15] * 2])
    report = scored(
        [b for _, b in PAIRS[:15]] + [a for a, _ in PAIRS[15:]], "--train", train, "--json"
    ).json
    assert report["lookup"]["bleu"] == report["system"]["bleu"] > 70
    assert report["unleaked"]["rows"] == 5
    assert report["unleaked"]["lookup"]["bleu"] == report["unleaked"]["copy"]["bleu"] < 20


def test_several_systems_are_compared_on_the_same_sample(scored, tmp_path):
    lines = [b for _, b in PAIRS]
    other = write_lines(tmp_path / "other.txt", lines)
    report = scored(lines, "--hypotheses", other, "--sample", 7, "--cut", 4, "--json").json
    between = [test for test in report["tests"] if test["second"] == "system_2"]
    assert {(test["difference"], test["p"]) for test in between} == {(0, 1)}
    assert (report["rows"], report["system"]["du3_precision_2"]) == (7, 100)
    assert report["system"]["bleu"] < 50


def test_an_option_for_models_is_refused_for_a_file(scored):
    assert "beam says how to run a model" in scored(["a"] * 20, "--beam", 2).err


def test_a_model_is_scored_with_its_bag(cli, trained, questions):
    options = "--model", trained("bow-topk"), "--data", questions, "--json"
    system = cli("evaluate", *options, "-n", 2).json["system"]
    assert system["bleu"] > 80
    assert min(system["bag_precision"], system["bag_recall"]) > 80
    assert system["bag_precision_top_k"] < 60 < system["bag_recall_top_k"]
    assert system["bag_utilisation"] == pytest.approx(50, abs=8)  # five of ten words are content
    assert "pairwise_bleu" in system
    assert cli("evaluate", *options, "--rewrite").json["system"]["copy_rate"] == 0
    assert "needs a bow-hard model" in cli("evaluate", *options, "--reference-bag").err


def test_no_copies_passes_over_a_copy_and_leaves_other_outputs(cli, trained, questions, tmp_path):
    said = "what is a good way to paint a red boat"
    data = write_pairs(tmp_path / "a.tsv", [(said, "How do I paint my red boat?")])
    options = "evaluate", "--model", trained("bow-topk"), "--json", "--data"
    assert cli(*options, data).json["system"]["copy_rate"] == 100
    assert cli(*options, data, "--no-copies").json["system"]["copy_rate"] == 0
    assert (
        cli(*options, questions, "--no-copies").json["system"]
        == (cli(*options, questions).json["system"])
    )
    assert "cannot go with rewrite" in cli(*options, data, "--no-copies", "--rewrite").err


def test_cheating_takes_its_words_from_the_reference(cli, trained, tmp_path):
    pairs = [("How do I sell my red boat?", "What is a good way to paint a small clock?")]
    options = "--model", trained("bow-hard"), "--data", write_pairs(tmp_path / "a.tsv", pairs)
    honest = cli("evaluate", *options, "--json").json["system"]["bleu"]
    assert (
        honest < 70 < cli("evaluate", *options, "--reference-bag", "--json").json["system"]["bleu"]
    )


@pytest.fixture(scope="module")
def judges(tmp_path_factory):
    """The real judges' architectures, tiny and with random weights."""
    torch.manual_seed(0)
    words = {word: i for i, word in enumerate(["<s>", "<pad>", "</s>", *"abcdefgh"])}
    inner = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, "a"))
    inner.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    inner.post_processor = tokenizers.processors.TemplateProcessing(
        "$A", "<s> $A </s> $B </s>", [("<s>", 0), ("</s>", 2)]
    )
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=inner, bos_token="<s>", pad_token="<pad>", model_max_length=20
    )
    sizes = {
        f"{side}coder_{part}": 2 for side in ("en", "de") for part in ("layers", "attention_heads")
    }
    labels = {"neutral": 0, "contradiction": 1, "entailment": 2}
    sizes |= {"id2label": dict(enumerate(labels))}
    bart = transformers.BartConfig(vocab_size=11, d_model=8, init_std=0.5, label2id=labels, **sizes)
    gpt = transformers.GPT2Config(
        vocab_size=11, n_embd=8, n_layer=1, n_head=1, initializer_range=0.5
    )
    models = transformers.BartForSequenceClassification(bart), transformers.GPT2LMHeadModel(gpt)
    folders = [tmp_path_factory.mktemp("judge") for _ in models]
    for model, folder in zip(models, folders, strict=True):
        model.eval().save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    return Judges(*map(str, folders)), tokenizer, *models


@torch.no_grad()
def test_batched_judges_agree_with_their_models_alone(judges):
    ours, tokenizer, bart, gpt = judges
    texts = ["a b c d e f", "g", "h a c"]
    rows = [torch.tensor([[0, *tokenizer(text)["input_ids"]]]) for text in texts]
    assert ours.losses(texts) == pytest.approx(
        [gpt(r, labels=r).loss.item() for r in rows], abs=1e-4
    )
    pairs = [(text, "b d") for text in texts]
    rows = [torch.tensor([tokenizer(*pair)["input_ids"]]) for pair in pairs]
    expected = [bart(row).logits.softmax(1)[0, 2].item() for row in rows]
    assert ours.entailments([("a " * 30, "b"), *pairs]) == pytest.approx([0, *expected], abs=1e-4)


def test_a_good_rewrite_passes_all_three_tests(judges, monkeypatch):
    ours, source = judges[0], "a b c d e"
    good, one_way, clumsy, close = "a b c d f", "a b", "e d c b a", "a b c d e f"
    chances = {(one_way, source): 0.5}
    monkeypatch.setattr(ours, "entailments", lambda pairs: [chances.get(p, 0.51) for p in pairs])
    losses = {good: 3.75, clumsy: 3.76}
    monkeypatch.setattr(ours, "losses", lambda texts: [losses.get(text, 3) for text in texts])
    found = ours.metrics([source] * 6, [good, one_way, clumsy, close, source, None])
    assert {name: metric.counts[:, 0].tolist() for name, metric in found.items()} == {
        "good_rewrite_rate": [1, 0, 0, 0, 0, 0],
        "changed": [1, 1, 1, 0, 0, 0],
        "faithful": [1, 0, 1, 1, 1, 0],
        "fluent": [1, 1, 0, 1, 1, 0],
    }
