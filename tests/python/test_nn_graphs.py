"""Classifying whole graphs, and recommending with PinSAGE."""

import netemb
import networkx as nx
import numpy as np
import pytest
from nn_data import QUICK, tastes

pytest.importorskip("torch")
nn = netemb.nn


def shapes(sizes):
    """Rings and stars, which only their degrees tell apart."""
    graphs = [make(size) for size in sizes for make in (nx.cycle_graph, nx.star_graph)]
    return netemb.graphs.read(graphs, labels=["ring", "star"] * len(sizes))


def chains(count, seed, names="ab"):
    """Paths in two colours that alternate or do not, with as many nodes of each either way."""
    graphs = []
    for number, half in enumerate(np.random.default_rng(seed).integers(3, 8, count)):
        graph = nx.path_graph(2 * half)
        for node in graph:
            graph.nodes[node]["label"] = names[node % 2 if number % 2 else node // half]
            graph.nodes[node]["attributes"] = [100.0 + node]
        graphs.append(graph)
    return netemb.graphs.read(graphs, labels=np.arange(count) % 2)


@pytest.mark.parametrize(
    ("model", "readout"), [("gcn", "sum"), ("graphsage", "mean"), ("gat", "max")]
)
def test_unseen_graphs_are_classified(model, readout, tmp_path):
    options = {**QUICK, "model": model, "readout": readout, "epochs": 25, "batch_size": 16}
    net = nn.train(chains(60, 0), valid=chains(20, 1), lr=0.02, **options)
    unseen = chains(30, 2, names="ba")  # the colours first appear in the other order
    assert net.score(unseen) > 0.9
    assert net.embed(unseen).shape == (30, 16)
    assert np.allclose(net.predict_proba(unseen[[4]]), net.predict_proba(unseen)[4], atol=1e-5)
    net.save(tmp_path / "net")
    again = nn.load(tmp_path / "net", threads=1)
    assert np.array_equal(again.predict_proba(unseen), net.predict_proba(unseen))
    with pytest.raises(ValueError, match="1 attributes per node, not 0"):
        net.predict(shapes([4]))


@pytest.mark.parametrize("readout", ["sum", "mean", "max"])
def test_degrees_serve_as_features_and_tiny_graphs_get_an_answer(readout):
    net = nn.train(shapes(range(4, 12)), readout=readout, epochs=40, lr=0.02, **QUICK)
    assert net.predict([nx.cycle_graph(13), nx.star_graph(9)]) == ["ring", "star"]
    for graphs in ([nx.Graph()], [nx.Graph(), nx.empty_graph(1), nx.path_graph(2)]):
        assert np.allclose(net.predict_proba(graphs).sum(1), 1)


def test_labels_of_graphs_may_be_given():
    graphs, options = shapes(range(4, 10)), {**QUICK, "epochs": 40, "lr": 0.02}
    by_id = nn.train(graphs, labels={0: "x", 1: "y", 4: "x", 5: "y"}, **options)
    assert by_id.predict(graphs[:2]) == ["x", "y"]
    several = nn.train(graphs, labels=np.array([[1, 1, 0], [0, 1, 1]] * 6), **options)
    assert several.predict(graphs[:2]) == [[0, 1], [1, 2]]
    with pytest.raises(ValueError, match="no labels"):
        nn.train(netemb.graphs.read([nx.path_graph(3)]))
    with pytest.raises(ValueError, match="12 graphs, but 2 labels"):
        nn.train(graphs, labels=[0, 1])


KNOWN, HELD = tastes()
PINSAGE = {**QUICK, "model": "pinsage", "batch_size": 256, "epochs": 8, "lr": 0.01}


@pytest.fixture(scope="module")
def recommender():
    return nn.train(KNOWN, valid=HELD, **PINSAGE)


def test_recommendations_are_new_items_of_the_users_taste(recommender):
    answers = recommender.recommend(k=8)
    for user, answer in zip(recommender.users, answers, strict=True):
        assert not {(user, item) for item, _ in answer} & set(KNOWN)
        assert [score for _, score in answer] == sorted((s for _, s in answer), reverse=True)
    hits = [item in dict(recommender.recommend(user, 8)) for user, item in HELD]
    assert recommender.score(HELD, k=8) == pytest.approx(np.mean(hits))
    assert np.mean(hits) > 0.9  # 8 of the 53 items that a user lacks are of their group
    assert len(recommender.recommend(0, k=1000)) == 53
    assert recommender.recommend([]) == []
    assert recommender.score([HELD[0], (0, 999), (999, 0)]) == 0.25


def test_new_users_and_items(recommender, tmp_path):
    recommender.save(tmp_path / "net")
    again = nn.load(tmp_path / "net", threads=1)
    assert again.recommend() == recommender.recommend()
    assert {item % 4 for item, _ in again.recommend_for([1, 5, 9], 5)} == {1}
    grown = again.on([*KNOWN, *((user, "new") for user in range(2, 40, 4)), ("me", "new")])
    assert {item % 4 for item, _ in grown.recommend("me", 5)} == {2}
    assert grown.embed().most_similar("new", 1)[0][0] % 4 == 2
    with pytest.raises(KeyError, match="no user 'me'"):
        again.recommend("me")


def test_only_items_need_features():
    features = dict(enumerate(np.random.default_rng(0).normal(size=(60, 12))))
    assert nn.train(KNOWN, features, **PINSAGE).score(HELD, k=8) > 0.8
    del features[7]
    with pytest.raises(ValueError, match="node 7 has no row"):
        nn.train(KNOWN, features, **PINSAGE)
    with pytest.raises(ValueError, match="no user has two items"):
        nn.train([(0, 1), (1, 1)], **PINSAGE)
