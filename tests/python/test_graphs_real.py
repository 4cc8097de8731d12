"""The public collections of graphs in the folder that NETEMB_DATA names."""

import os
from pathlib import Path

import pytest
from netemb import graphs

DATA = Path(os.environ.get("NETEMB_DATA", ""))
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("NETEMB_DATA" not in os.environ, reason="NETEMB_DATA is not set"),
]


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("mutag", (188, 3371, 3721)),
        ("imdb-binary", (1000, 19_773, 96_531)),
        ("proteins", (1113, 43_471, 81_044)),
        ("enzymes", (600, 19_580, 37_282)),
    ],
)
def test_counts(name, counts):
    collection = graphs.read(DATA / name)
    assert (len(collection), collection.num_nodes, collection.num_edges) == counts


@pytest.mark.parametrize(
    ("name", "method", "least"),
    [
        ("mutag", "anonymous_walks", 0.83),
        ("mutag", "wl", 0.86),
        ("imdb-binary", "anonymous_walks", 0.72),
        ("proteins", "wl", 0.73),
        ("enzymes", "wl", 0.50),
    ],
)
def test_nested_accuracy(name, method, least):
    assert graphs.classify(DATA / name, method).mean >= least
