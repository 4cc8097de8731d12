"""New nodes by `extend`, and training around frozen rows."""

import pickle

import netemb
import networkx as nx
import numpy as np
import pytest
from commands import cli
from planted import GROUPS, METHODS, planted, purity, write_edges

EDGES = planted()
LATE = (EDGES >= 360).any(axis=1)


@pytest.fixture(scope="module")
def old():
    return netemb.train(EDGES[~LATE], dim=20, seed=0)


def placed_well(emb):
    """The share of the late nodes that lie nearest to the centre of their own group."""
    centres = np.array([emb[range(group, 360, GROUPS)].mean(axis=0) for group in range(GROUPS)])
    gaps = np.linalg.norm(emb[range(360, 400)][:, None] - centres, axis=2)
    return np.mean(gaps.argmin(axis=1) == np.arange(360, 400) % GROUPS)


def test_new_nodes_join_their_group_and_old_ones_stay(old):
    bigger = old.extend(EDGES[LATE])
    assert (len(old), len(bigger), bigger.ids[:360]) == (360, 400, old.ids)
    assert bigger.vectors[:360].tobytes() == old.vectors.tobytes()
    assert placed_well(bigger) > 0.9
    lengths = np.linalg.norm(bigger.vectors, axis=1)
    assert lengths[360:].mean() == pytest.approx(lengths[:360].mean(), rel=0.15)
    assert np.array_equal(old.extend(EDGES, threads=1)[bigger.ids], old.extend(EDGES)[bigger.ids])
    assert np.array_equal(old.extend(EDGES[~LATE]).vectors, old.vectors)


def test_a_loaded_model_and_the_command_line_give_the_same(old, tmp_path):
    expected, model = old.extend(EDGES[LATE]), tmp_path / "m.netemb"
    old.save(model)
    edges = write_edges(tmp_path / "new.csv", EDGES[LATE])
    from_file = netemb.load(model).extend(edges)
    assert "40 new nodes" in cli("extend", model, edges, "-o", model).stderr
    for bigger in (from_file, netemb.load(model)):
        assert (bigger.ids, bigger.options) == (expected.ids, old.options)
        assert np.array_equal(bigger.vectors, expected.vectors)
    assert np.array_equal(pickle.loads(pickle.dumps(old)).extend(edges).vectors, expected.vectors)
    with pytest.raises(ValueError, match=r"new\.csv"):
        from_file.export(edges)


def test_weights_count_and_direction_does_not(old):
    bigger = old.extend([(0, 900, 99), (900, 1, 1), (900, 900, 500)], directed=True)
    assert bigger.most_similar(900, k=1)[0][0] == 0


@pytest.mark.parametrize("ties", [[(0, 1)], [(0, 1000)]])
def test_a_new_group_with_few_ties_keeps_its_own_structure(old, ties):
    bigger = old.extend([*(planted(seed=1) + 1000).tolist(), *ties])
    assert purity(netemb.Embedding(range(400), bigger[range(1000, 1400)])) > 0.9


def test_chains_and_lone_nodes(old):
    graph = nx.path_graph([0, *range(1000, 1200)])
    graph.add_node(2000)
    bigger = old.extend(graph)
    assert bigger[range(1000, 1200)].any(axis=1).all() and not bigger[2000].any()
    assert np.isfinite(bigger.vectors).all()


def test_sides_and_types_of_ids(old):
    two_sided = netemb.train(EDGES, bipartite=True, dim=8, seed=0)
    assert two_sided.extend([(900, 1), (1, 900)]).ids[-2:] == [(0, 900), (1, 900)]
    with pytest.raises(ValueError, match="bipartite=True"):
        two_sided.extend(netemb.read_graph([(900, 1)]))
    with pytest.raises(ValueError, match="match only as text"):
        netemb.Embedding(["0"], [[1]]).extend([(0, 900)])
    with pytest.raises(ValueError, match="share none of their ids"):
        two_sided.extend([((0, 900), (1, 1))])


def test_files_keep_working_with_a_model_of_integers(old, tmp_path):
    model, edges = tmp_path / "m.netemb", tmp_path / "new.csv"
    old.save(model)
    for line in ("eve,1", "900,1"):
        edges.write_text(line)
        cli("extend", model, edges, "-o", model, "--no-header")
    assert netemb.load(model).ids[-3:] == [old.ids[-1], "eve", 900]
    cli("train", edges, "--init", model, "--freeze", "--dim", 20, "-o", tmp_path / "m.bin")
    assert np.array_equal(netemb.load(tmp_path / "m.bin")["1"], old[1])
    old.save(tmp_path / "m.bin")  # which word2vec would replace, without its types and options
    assert cli("extend", "m.bin", edges, "-o", "m.bin", cwd=tmp_path, check=False).returncode == 1


@pytest.mark.parametrize("method", METHODS[:-1], ids=str)
def test_frozen_rows_keep_their_bytes_while_the_others_learn(method):
    start = netemb.train(EDGES[~LATE], dim=20, seed=0, **method)
    emb = netemb.train(EDGES, dim=20, init=start, freeze=True, smooth=1, seed=0, **method)
    assert emb[start.ids].tobytes() == start.vectors.tobytes()
    assert placed_well(emb) > 0.9


def test_frozen_rows_do_not_move_during_training(old):
    emb = netemb.train(EDGES[~LATE], dim=20, init=old, freeze=True, epochs=3)
    norms = [epoch["mean_norm"] for epoch in emb.history]
    assert norms == pytest.approx([np.linalg.norm(old.vectors, axis=1).mean()] * 3)
    assert emb.history[2]["loss"] < emb.history[0]["loss"]


def test_only_the_listed_nodes_are_frozen(old):
    emb = netemb.train(EDGES, dim=20, init=old.to_pandas(), freeze=[3, 5])
    assert [node for node in old if np.array_equal(emb[node], old[node])] in ([3, 5], [5, 3])
    with pytest.raises(KeyError, match="900"):
        netemb.train(EDGES, dim=20, init=old, freeze=[900])
    with pytest.raises(ValueError, match="freeze needs"):
        netemb.train(EDGES, freeze=True)
