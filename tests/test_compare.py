"""Studies, through the command."""

import json
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from toys import question_pairs, write_pairs

from otherwords import InputError
from otherwords.comparison import compare
from otherwords.comparison.measurements import still_learning
from otherwords.comparison.records import read_records
from otherwords.comparison.specifications import RunSpecification, specify_runs
from otherwords.comparison.study import read_study
from otherwords.evaluation import evaluate
from studies import publish
from studies.matcher import unseen_pairs

SHIPPED = sorted((Path(__file__).parent.parent / "studies").glob("**/*-*.toml"))
HEAD = """
title = "Toys"
tested = ["ibleu", "du4_bleu_2"]
examples = ["How do I paint my old boat? | <b>"]
steering = ["fix"]

[set]
training = { steps = 24, batch_size = 16, warmup = 2, learning_rate = 0.01, validate_every = 6 }
model.backbone = { width = 32, embedding_width = 16 }
tokenizer.size = 500
"""
PLAIN = '[rows.plain]\nrecipe = "seq2seq"\npaper.du4_bleu_2 = 54.01\n'
ROWS = """
[rows.gp]
recipe = "context-gp"
against = ["plain"]

[rows.dagger]
recipe = "finetune"
init_from = "plain"
seeds = [0, 1]
set = { learning.algorithm = "dagger", training.steps = 4 }
pick.learning.alpha = [0.2, 0.8]
against = ["plain"]

[rows.hard]
recipe = "bow-hard"

[rows.cheating]
reference_bag_of = "hard"

[rows.told]
recipe = "seq2seq"
set = { task = "paraphrase", data.change_controls = true }
change = [0.1, 0.9]

[rows.changed]
no_copies_of = "plain"
"""


def write_study(folder, text):
    (folder / "study.toml").write_text(HEAD + text)
    return folder / "study.toml"


def row(out, name):
    return json.loads((out / "rows" / f"{name}.json").read_text())


def never(name, progress):
    raise AssertionError(f"{name} was trained again")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder, pairs = tmp_path_factory.mktemp("study"), question_pairs()
    for name, part in (("train", pairs[50:]), ("valid", pairs[60:70]), ("test", pairs[:60])):
        write_pairs(folder / "data" / f"{name}.tsv", part)
    study = write_study(folder, "[scoring]\nleaks = true\nlatents = true\n" + PLAIN + ROWS)
    compare(study, folder / "data", folder / "out")
    return study, folder / "data", folder / "out"


def test_a_row_takes_the_change_that_does_best_on_validation_data(finished):
    _, data, out = finished
    told, models = row(out, "told"), [out / "models" / "told"]
    scores = {
        amount: evaluate(data / "valid.tsv", models=models, change=amount, beam=4)["system"][
            "ibleu"
        ]
        for amount in (0.1, 0.9)
    }
    assert told["validation_by_change"] == {str(k): pytest.approx(v) for k, v in scores.items()}
    assert told["scores"]["settings"]["change"] == max(scores, key=scores.get)
    note = f"a change of {max(scores, key=scores.get)} did best on validation"
    assert note in (out / "results.md").read_text()


def test_a_row_that_scores_another_again_asks_for_the_same_change(tmp_path):
    study = read_study(write_study(tmp_path, PLAIN + ROWS + '[rows.again]\nno_copies_of = "told"'))
    assert study.amounts_of_change(study.rows["again"]) == (0.1, 0.9)


def test_a_finished_model_is_scored_as_it_is(finished, tmp_path):
    _, data, out = finished
    rows = f'[scoring]\nleaks = true\n[rows.given]\nmodel = "{out / "models" / "plain"}"\n'
    results = compare(write_study(tmp_path, rows), data, tmp_path / "out", watch=never)
    assert results["rows"]["given"]["ibleu"] == row(out, "plain")["scores"]["system"]["ibleu"]
    assert "not trained here" in (tmp_path / "out" / "results.md").read_text()
    with pytest.raises(InputError, match="could delete"):
        compare(write_study(tmp_path, rows), data, out, redo=True)


def test_the_matcher_sees_no_held_out_question(tmp_path):
    write_pairs(tmp_path / "valid.tsv", [("Why is it wet?", "What makes it wet?")])
    write_pairs(tmp_path / "test.tsv", [("Who won?", "Who was the winner?")])
    labelled = tmp_path / "labelled.csv"
    labelled.write_text(
        "question1,question2,is_duplicate\n"
        "who won,Who lost?,0\nIs it dry?,What makes it wet?,0\nIs it far?,Is it near?,0\n"
    )
    assert [pair.source for pair in unseen_pairs(labelled, tmp_path)] == ["Is it far?"]


def test_tests_made_from_records_equal_those_of_scoring_together(finished):
    _, data, out = finished
    together = evaluate(data, models=[out / "models" / n for n in ("gp", "plain")], train=data)
    tests = json.loads((out / "results.json").read_text())["tests"]
    ours = [test for test in tests if test["first"] == "gp"]
    assert [test["unleaked"] for test in ours] == [False, False, True, True]
    for test in ours:
        part = together["unleaked"] if test["unleaked"] else together
        wanted = next(t for t in part["tests"] if t["metric"] == test["metric"])
        assert test["difference"] == pytest.approx(wanted["difference"])
        assert test["interval"] == pytest.approx(wanted["interval"], abs=0.002)
        assert test["interval"][0] < test["interval"][1]


def test_a_choice_is_picked_on_validation_and_serves_every_seed(finished):
    first, second = (row(finished[2], name) for name in ("dagger", "dagger.seed1"))
    best = min(first["tried"], key=lambda tried: tried["validation_badness"])["choice"]
    assert (len(first["tried"]), len(second["tried"])) == (2, 1)
    assert first["picked"] == second["picked"] == best
    assert second["training"]["recipe"]["learning"]["alpha"]["start"] == best["learning.alpha"]
    assert first["training"]["weights"] != second["training"]["weights"]
    assert second["base_weights"] == row(finished[2], "plain")["training"]["weights"]


def test_cheating_scores_the_hard_model_with_the_references_bag(finished):
    hard, cheating = (row(finished[2], name) for name in ("hard", "cheating"))
    assert hard["training"]["weights"] == cheating["training"]["weights"]
    assert [r["scores"]["settings"]["reference_bag"] for r in (hard, cheating)] == [False, True]


def test_a_row_without_copies_scores_the_same_model(finished):
    plain, changed = (row(finished[2], name) for name in ("plain", "changed"))
    assert plain["training"]["weights"] == changed["training"]["weights"]
    assert [r["scores"]["settings"]["no_copies"] for r in (plain, changed)] == [False, True]


def test_a_planner_shows_its_neighbours_and_is_steered(finished):
    hard, plain = (row(finished[2], name)["examples"][0] for name in ("hard", "plain"))
    assert {"paint", "boat"} <= hard["neighbours"].keys()
    assert list(hard["steered"]) == ["fix"]
    assert "bag" not in plain
    assert "hard, with fix in the bag" in (finished[2] / "results.md").read_text()


def test_the_report_needs_only_the_rows(finished, cli, tmp_path):
    study, data, out = finished
    shutil.copytree(out / "rows", tmp_path / "rows")
    page = cli("compare", study, "--out", tmp_path).out
    assert page == (out / "results.md").read_text()
    ours = row(out, "plain")["scores"]["system"]["du4_bleu_2"]
    for part in (f"{ours:.2f} (54.01)", "| look-up", "50 of the rows share no", "gp, sampled"):
        assert part in page
    assert r"boat? \| \<b>" in page
    assert str(data) not in page + (out / "rows" / "gp.json").read_text()
    assert len(list(tmp_path.glob("*.png"))) == 4
    assert compare(study, data, tmp_path, watch=never)["not_run"] == []


def test_a_stopped_row_resumes_to_the_same_result(finished, tmp_path):
    study, data, out = finished
    steps = []

    def watch(name, progress):
        steps.append(progress.step)
        if progress.step == 10:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compare(study, data, tmp_path, only=["plain"], watch=watch)
    results = compare(study, data, tmp_path, only=["plain"], watch=watch)
    assert (steps, list(results["rows"])) == (list(range(1, 25)), ["plain"])
    assert row(tmp_path, "plain")["scores"] == row(out, "plain")["scores"]


def test_changed_settings_replace_a_row_only_when_asked(cli, questions, tmp_path):
    out, study = tmp_path / "out", write_study(tmp_path, PLAIN)
    command = "compare", study, "--data", questions, "--out", out
    assert cli(*command).status == 0
    write_study(tmp_path, "[scoring]\nbeam = 2\n" + PLAIN)
    ran = cli(*command)
    assert (ran.status, "another beam" in ran.err) == (2, True)
    compare(study, questions, out, redo=True, watch=never)
    assert row(out, "plain")["scores"]["settings"]["beam"] == 2
    write_study(tmp_path, "[scoring]\nbeam = 2\n" + PLAIN + "set.training.steps = 5")
    assert "another training.steps" in cli(*command).err
    assert row(out, "plain")["training"]["updates"] == 24
    assert cli(*command, "--redo").status == 0
    assert row(out, "plain")["training"]["updates"] == 5


def test_a_row_that_another_process_holds_is_left_to_it(questions, tmp_path):
    (tmp_path / "models").mkdir()
    with FileLock(tmp_path / "models" / ".plain.lock"):
        results = compare(write_study(tmp_path, PLAIN), questions, tmp_path, watch=never)
    assert results["not_run"] == ["plain"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('recipe = "seq2seq"\nset.training.step = 3', "Row last: Recipe seq2seq: training.step"),
        ('recipe = "finetune"\ninit_from = "plain"\nset.learning.alpha = 0.5', "fixes alpha"),
        ('recipe = "finetune"\ninit_from = "last"', "not a row above it"),
        ('recipe = "seq2seq"\nagainst = ["other"]', "no other row"),
        ('recipe = "seq2seq"\npick.tokenizer.size = [50, 90]', "choices of one setting"),
        ('recipe = "seq2seq"\nset.training.seed = 3', "seeds in place of"),
        ('recipe = "seq2seq"\npaper.blue = 3', "blue"),
        ('reference_bag_of = "plain"', "needs a bow-hard row"),
        ('reference_bag_of = "plain"\nno_copies_of = "plain"', "not both"),
        ('no_copies_of = "plain"\nrecipe = "seq2seq"', "trains nothing, so remove recipe"),
        ('model = "built-in"\nrecipe = "seq2seq"', "trains nothing, so remove recipe"),
        ('model = "./nowhere"', "no model folder"),
        ('recipe = "seq2seq"\nchange = [0.3]', "needs data.change_controls"),
        ('recipe = "missing.toml"', "no recipe"),
        ("recipe = ", "not valid TOML"),
    ],
)
def test_a_mistake_in_the_last_row_shows_before_any_trains(cli, questions, tmp_path, rows, message):
    study = write_study(tmp_path, f"{PLAIN}[rows.last]\n{rows}")
    ran = cli("compare", study, "--data", questions, "--out", tmp_path / "out")
    assert (ran.status, message in ran.err, (tmp_path / "out").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("key", "values", "verdict"),
    [
        ("nll", [5, 4, 3, 2.5], True),
        ("nll", [5, 4, 3, 2.99], False),
        ("nll", [5, 3, 4, 3.5], False),
        ("reward", [0.1, 0.2, 0.3, 0.4], True),
        ("reward", [0.4, 0.3, 0.2, 0.1], False),
        ("nll", [5], None),
    ],
)
def test_convergence(key, values, verdict):
    assert still_learning([{"step": i, key: v} for i, v in enumerate(values, 1)]) is verdict


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_shipped_studies_are_valid(path, questions):
    study = read_study(path)
    assert list(specify_runs(study, questions, None)) == study.runs()


@pytest.mark.parametrize("folder", publish.measured(), ids=lambda folder: folder.name)
def test_committed_rows_were_run_with_the_settings_of_their_study(folder, questions):
    def settings(parts):
        return [{k: v for k, v in part.items() if not k.endswith(" data")} for part in parts]

    study = read_study(publish.STUDIES / f"{folder.name}.toml")
    plans = specify_runs(study, questions, None)
    for run, record in read_records(folder, study).items():
        assert settings(RunSpecification(**record["plan"])) == settings(plans[run]), (
            f"redo {run.name}"
        )


def test_the_published_tables_are_those_of_the_committed_rows():
    page = publish.PAGE.read_text("utf-8")
    assert publish.filled(page) == page, "run python -m studies.publish"
    assert publish.filled(page.replace("| copy ", "| kopy ")) == page
    for folder in publish.measured():
        assert f"<!-- table of {folder.name} -->" in page
