"""Walks that follow a cycle of node types."""

import itertools
from collections import Counter

import netemb
import numpy as np
import pytest
from commands import cli

RNG = np.random.default_rng(0)
# Authors write papers of their own parity, and papers appear at venues by their last digit.
EDGES = [(f"a{2 * a + p % 2}", f"p{p}") for p in range(300) for a in RNG.integers(30, size=2)]
EDGES += [(f"p{p}", f"v{p // 2 % 5}") for p in range(300)]
TYPES = {node: node[0] for edge in EDGES for node in edge}


def walks(metapath, **options):
    return list(netemb.walks(EDGES, metapath=metapath, node_types=TYPES, seed=0, **options))


@pytest.mark.parametrize("metapath", ["a,p,v,p,a", "a p v p", ["a", "p", "v", "p", "a"]])
def test_walks_follow_edges_and_the_cycle(metapath):
    edges = set(map(frozenset, EDGES))
    found = walks(metapath, num_walks=2, walk_length=9)
    assert len(found) == 2 * (len(TYPES) + 300)  # a paper fits two places
    for walk in found:
        assert len(walk) == 9 and "".join(node[0] for node in walk) in "apvp" * 4
        assert all(frozenset(step) in edges for step in itertools.pairwise(walk))


def test_several_metapaths_do_not_mix():
    kinds = {frozenset(node[0] for node in walk) for walk in walks([["a", "p"], ["v", "p"]])}
    assert kinds == {frozenset("ap"), frozenset("vp")}


def test_steps_follow_weights_within_the_type():
    edges = [(0, 1, 1), (0, 2, 3), (0, 3, 100)]
    types = {0: 7, 1: 8, 2: 8, 3: 9}
    found = netemb.walks(edges, metapath=[7, 8], node_types=types, num_walks=200, seed=0)
    visits = Counter(node for walk in found for node in walk)
    assert visits[3] == 0 and visits[2] / visits[1] == pytest.approx(3, rel=0.1)


def test_training_learns_what_the_metapath_shows(tmp_path):
    emb = netemb.train(EDGES, metapath="a,p,a", node_types=TYPES, dim=16, seed=0)
    assert (emb.options["init"], emb.options["metapath"]) == ("random", "a,p,a")
    for node in (f"p{p}" for p in range(20)):
        assert all(int(other[1:]) % 2 == int(node[1:]) % 2 for other, _ in emb.most_similar(node))
    assert emb["v0"].any()  # off the path, it lies among its neighbours

    np.savetxt(tmp_path / "edges.csv", EDGES, "%s", ",")
    np.savetxt(tmp_path / "types.csv", [("id", "type"), *TYPES.items()], "%s", ",")
    words = ["edges.csv", "--metapath", "a,p,a", "--node-types", "types.csv", "--seed", 0]
    cli("train", *words, "--dim", 16, "-o", "m.netemb", cwd=tmp_path)
    assert np.array_equal(netemb.load(tmp_path / "m.netemb").vectors, emb.vectors)
    assert list(map(str.split, cli("walk", *words, cwd=tmp_path).stdout.splitlines())) == walks(
        "a,p"
    )
    assert cli("walk", *words, "-o", "types.csv", cwd=tmp_path, check=False).returncode == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metapath": "a,x"}, "the type 'x', and no node does"),
        ({"metapath": "a,p,v"}, "from 'v' to 'a', and no edge does"),
        ({"metapath": "a"}, "two types or more"),
        ({"metapath": None}, "need each other"),
        ({"node_types": {"p0": "p"}}, "no type for the node"),
        ({"method": "line"}, "needs the method deepwalk"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        netemb.train(EDGES, **{"metapath": "a,p", "node_types": TYPES, **options})
