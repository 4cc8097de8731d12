"""The networks' defaults on the public data in the folder that NETEMB_DATA names."""

import os
import sys
from pathlib import Path

import netemb
import numpy as np
import pytest

pytest.importorskip("torch")
sys.path.append(str(Path(__file__).parents[2] / "bench"))
from neural import DATA, Citations

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("NETEMB_DATA" not in os.environ, reason="NETEMB_DATA is not set"),
]


@pytest.mark.parametrize(("model", "least"), [("gcn", 0.815), ("graphsage", 0.8), ("gat", 0.825)])
def test_cora(model, least):
    data = Citations.read("cora")
    nets = (data.fit(model, seed=seed, threads=1) for seed in range(10))
    assert np.mean([net.score(data.test) for net in nets]) >= least


def test_lastfm():
    net = netemb.nn.train(DATA / "lastfm-listens/train.csv", model="pinsage", seed=0)
    assert net.score(DATA / "lastfm-listens/test.csv", k=20) >= 0.23
