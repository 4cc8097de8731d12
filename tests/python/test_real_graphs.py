"""The public graphs in the folder that NETEMB_DATA names."""

import os
import sys
from pathlib import Path

import netemb
import numpy as np
import pytest
from commands import cli
from threadpoolctl import threadpool_limits

sys.path.append(str(Path(__file__).parents[2] / "bench"))
import scoring

DATA = Path(os.environ.get("NETEMB_DATA", ""))
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("NETEMB_DATA" not in os.environ, reason="NETEMB_DATA is not set"),
]


def micro_f1(graph, seeds=1, **options):
    runs = (netemb.train(DATA / graph / "edges.csv", seed=seed, **options) for seed in range(seeds))
    labels = DATA / graph / "labels.csv"
    with threadpool_limits(1, "blas"):
        return np.mean([scoring.classification(emb.ids, emb.vectors, labels)[0] for emb in runs])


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
