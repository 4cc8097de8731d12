"""The public graphs in the folder that NETEMB_DATA names."""

import os
from pathlib import Path

import netemb
import numpy as np
import pytest
from commands import cli
from netemb.evaluate import classify
from sklearn.linear_model import LogisticRegression

DATA = Path(os.environ.get("NETEMB_DATA", ""))
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("NETEMB_DATA" not in os.environ, reason="NETEMB_DATA is not set"),
]


def micro_f1(graph, seeds=1, **options):
    runs = (netemb.train(DATA / graph / "edges.csv", seed=seed, **options) for seed in range(seeds))
    labels = DATA / graph / "labels.csv"
    return np.mean([classify(emb, labels)[0].micro_f1 for emb in runs])


@pytest.mark.parametrize("method", ["deepwalk", "node2vec", "line"])
@pytest.mark.parametrize(
    ("graph", "least"),
    [
        ("webkb", 0.46),
        ("cora", 0.82),
        ("citeseer", 0.585),
        ("pubmed", 0.805),
        ("blogcatalog", 0.41),
    ],
)
def test_every_method_on_every_graph(graph, least, method, tmp_path):
    model = tmp_path / "m.netemb"
    cli("train", DATA / graph / "edges.csv", "-o", model, "--method", method, "--reg", 0.5)
    assert np.isfinite(netemb.load(model).vectors).all()
    assert micro_f1(graph, method=method, reg=0.5) >= least


@pytest.mark.parametrize("graph", ["cora", "citeseer"])
def test_the_penalty_helps_line(graph):
    options = {"seeds": 3, "preset": "paper", "method": "line", "epochs": 1000}
    assert micro_f1(graph, reg=0.5, **options) >= micro_f1(graph, reg=0, **options) + 0.025


def test_added_nodes_are_classified_nearly_as_well_as_after_retraining():
    edges = np.loadtxt(DATA / "cora/edges.csv", str, delimiter=",")
    labels = dict(np.loadtxt(DATA / "cora/labels.csv", str, delimiter=",").tolist())
    gaps = []
    for seed in range(5):
        late = np.isin(edges, np.random.default_rng(seed).permutation(list(labels))[:271])
        old = netemb.train(edges[~late.any(axis=1)], seed=seed)
        pairs = np.vstack([edges, edges[:, ::-1]])[np.vstack([late, late[:, ::-1]])[:, 0]]
        tested = sorted({node for node, other in pairs.tolist() if other in old})

        def accuracy(emb, known=old.ids, tested=tested):
            model = LogisticRegression(max_iter=500).fit(emb[known], [labels[n] for n in known])
            return model.score(emb[tested], [labels[n] for n in tested])

        extended = old.extend(edges[late.any(axis=1)])
        gaps.append(accuracy(netemb.train(edges, seed=seed)) - accuracy(extended))
    assert np.mean(gaps) <= 0.03
