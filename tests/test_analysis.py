import json

import numpy as np
import pytest
from matplotlib.image import imread

from otherwords.evaluation import local_pca


def embedded(points, width=24):
    """The same shape, turned at random in a wider space and moved far from the origin."""
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(width, width)))[0]
    return (points @ turn[: points.shape[1]] + 50).astype(np.float32)


def dimension(vectors, neighbours, squared=False):
    curves = local_pca.explained_variance(vectors, 40, neighbours, 0, squared)
    return np.median(local_pca.components(curves))


@pytest.mark.parametrize("circles", [1, 2, 3])
def test_a_torus_has_its_own_dimension_locally_and_twice_that_globally(circles):
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, (40_000, circles))
    vectors = embedded(np.concatenate([np.cos(angles), np.sin(angles)], 1))
    assert dimension(vectors, 100) == circles
    assert dimension(vectors[:500], 499) == 2 * circles


def test_squaring_eigenvalues_favours_the_largest():
    vectors = embedded(np.random.default_rng(0).normal(size=(400, 3)) * [3, 1, 1])
    assert dimension(vectors, 399, squared=True) < dimension(vectors, 399)


def test_neighbours_are_the_nearest_others_across_chunks(monkeypatch):
    monkeypatch.setattr(local_pca, "_CHUNK", 7)
    vectors, centres = (
        embedded(np.random.default_rng(0).normal(size=(60, 5))),
        np.array([0, 31, 59]),
    )
    for centre, found in zip(centres, local_pca.nearest(vectors, centres, 10), strict=True):
        assert set(found) == set(np.linalg.norm(vectors - vectors[centre], axis=1).argsort()[1:11])


def test_the_command_compares_models(cli, trained, questions, tmp_path):
    names = "seq2seq", "variational", "beta-vae", "variational-attention"
    ran = cli(
        "analyze", *map(trained, names), "--data", questions, "--out", tmp_path, "--centres", 9
    )
    assert "differ in width" in ran.err
    plain, collapsed, kept, attention = json.loads((tmp_path / "analysis.json").read_text())[
        "models"
    ]
    assert (plain["space"], "kl" in plain) == ("encoder states", False)
    assert collapsed["kl"] < 1 < kept["kl"]
    assert collapsed["active_units"] == 0 < plain["active_units"]
    assert (attention["space"], attention["attention_kl"] > 0) == ("attention contexts", True)
    assert attention["sentence_active_units"] == 0 < attention["active_units"]
    assert "variational-attention" in ran.err.partition("The sentence latent of")[2]
    assert plain["explained_variance"][-1] == pytest.approx(1)
    assert imread(tmp_path / "analysis.png").std() > 0


def test_a_space_that_is_one_point_gets_a_note(cli, trained, tmp_path):
    (tmp_path / "in.txt").write_text("".join(f"unknown{i} word{i}\n" for i in range(40)))
    ran = cli("analyze", trained("variational"), "--data", tmp_path / "in.txt", "--out", tmp_path)
    assert (ran.status, "No neighbourhood" in ran.err) == (0, True)
