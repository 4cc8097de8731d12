"""Nearest neighbours at scale, recommended links and the approximate index."""

import pickle
import subprocess
import sys

import netemb
import numpy as np
import pytest
from commands import SCRIPTS, cli
from hypothesis import given, settings
from hypothesis import strategies as st
from planted import GROUPS, planted, write_edges


def random_embedding(nodes, dim, seed=0):
    return netemb.Embedding(range(nodes), np.random.default_rng(seed).normal(size=(nodes, dim)))


def names(answer):
    return [node for node, _ in answer]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(2, 700), st.integers(1, 40), st.integers(1, 12), st.integers(0, 99))
def test_screening_loses_no_neighbour_among_ties_and_zeros(nodes, dim, k, seed):
    vectors = np.random.default_rng(seed).integers(-1, 2, (nodes, dim))
    emb = netemb.Embedding(range(nodes), vectors)
    everything = emb.most_similar(range(0, nodes, 7), k=nodes)  # so nothing is screened out
    assert emb.most_similar(range(nodes), k=k)[::7] == [answer[:k] for answer in everything]
    assert emb.most_similar(0, k=k) == everything[0][:k]


def test_many_batches_on_any_threads_and_processor(monkeypatch):
    emb = random_embedding(9000, 5)
    expected = emb.most_similar(range(9000), k=3, threads=1)
    monkeypatch.setenv("NETEMB_SIMD", "baseline")
    assert emb.most_similar(range(9000), k=3, threads=2) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_query_on_a_loaded_model_copies_neither_the_table_nor_the_ids(tmp_path):
    random_embedding(200_000, 100).save(tmp_path / "m.netemb")  # 80 MB
    program = """
import netemb, re
def held(): return int(re.search(r"RssAnon:\\s*(\\d+)", open("/proc/self/status").read())[1])
before = held()
emb = netemb.load("m.netemb")
assert len(emb.most_similar(199_999)) == 10
print(held() - before)
"""
    kilobytes = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path)
    assert int(kilobytes) < 10_000


@pytest.mark.parametrize("directed", [False, True])
def test_recommended_links_are_the_nearest_that_are_not_known(directed):
    graph = netemb.read_graph(planted(), directed=directed)
    emb, known = netemb.train(graph, dim=16, seed=0), graph.to_scipy().toarray()
    row = {node: i for i, node in enumerate(graph.ids)}
    for node, answer in zip(range(30), emb.recommend(range(30), graph, k=5), strict=True):
        ranked = emb.most_similar(node, k=400)
        assert answer == [pair for pair in ranked if not known[row[node], row[pair[0]]]][:5]
        assert all(other % GROUPS == node % GROUPS for other in names(answer))


def test_a_bipartite_model_recommends_from_the_other_side(tmp_path):
    edges = [(1, 1), (1, 2), (2, 2), (2, 3), (3, 3), (3, 1), (3, 2)]
    emb = netemb.train(edges, bipartite=True, dim=4, seed=0)
    assert list(map(names, emb.recommend([(0, 1), (0, 3)], edges))) == [[(1, 3)], []]
    path = write_edges(tmp_path / "edges.csv", edges)
    assert names(emb.recommend((0, 2), path)) == [(1, 1)]
    for name in ("m.netemb", "m.emb"):
        emb.export(tmp_path / name)
        printed = cli("recommend", tmp_path / name, path, "--bipartite").stdout
        assert printed.startswith("0:1\t1:3\t") and len(printed.splitlines()) == 4
    with pytest.raises(ValueError, match="share none of their ids"):
        emb.recommend((0, 1), [("x", "y")])


def test_the_index_finds_nearly_all_neighbours():
    emb = random_embedding(3000, 12)
    emb.vectors[5] = 0
    index = netemb.SearchIndex(emb)
    exact, found = emb.most_similar(range(10, 210)), index.most_similar(range(10, 210))
    shared = [len(set(names(a)) & set(names(b))) for a, b in zip(exact, found, strict=True)]
    assert np.mean(shared) > 9.5
    assert found[0][0] == (exact[0][0][0], pytest.approx(exact[0][0][1], abs=1e-2))
    assert names(index.most_similar(10)) == names(found[0])
    assert names(pickle.loads(pickle.dumps(index)).most_similar(10)) == names(found[0])
    assert len(netemb.SearchIndex(random_embedding(4, 3)).most_similar(0, k=10)) == 3


def test_both_commands_list_every_node(tmp_path):
    random_embedding(50, 4).save(tmp_path / "m.netemb")
    exact = cli("similar", tmp_path / "m.netemb", "-k", 1).stdout.splitlines()
    near = cli("search", tmp_path / "m.netemb", "-k", 1, program=SCRIPTS / "netemb").stdout
    assert len(exact) == 50
    assert [line.split()[:2] for line in near.splitlines()] == [line.split()[:2] for line in exact]
