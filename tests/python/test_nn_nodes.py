"""Training networks on the nodes of one graph."""

import pickle
import subprocess
import sys

import netemb
import numpy as np
import pandas as pd
import pytest
from nn_data import EDGES, FEATURES, IDS, NODES, QUICK, TEST, TRAIN, VALID, groups
from planted import planted, purity
from scipy.sparse import coo_matrix, csr_array

torch = pytest.importorskip("torch")
nn = netemb.nn


def train(edges=EDGES, features=(IDS, FEATURES), labels=TRAIN, **options):
    return nn.train(edges, features, labels, **{**QUICK, "epochs": 40, **options})


@pytest.fixture(scope="module")
def net():
    return train(valid=VALID)


def test_importing_netemb_does_not_import_torch():
    code = "import sys, netemb; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("sampling", [{}, {"batch_size": 50, "fanout": [5, 4], "epochs": 20}])
@pytest.mark.parametrize(
    "options",
    [
        {"model": "gcn"},
        {"model": "gat", "heads": 2},
        {"model": "graphsage"},
        {"model": "graphsage", "aggregator": "pool"},
        {"model": "graphsage", "aggregator": "lstm"},
    ],
    ids=str,
)
def test_each_model_learns_from_the_graph_and_survives_saving(options, sampling, tmp_path):
    net = train(lr=0.03, dropout=0.3, **options, **sampling)
    assert net.score(TEST) > 0.85
    assert net.options["fanout"] == sampling.get("fanout")
    net.save(tmp_path / "net")
    again = nn.load(tmp_path / "net", threads=1)
    assert np.array_equal(again.predict_proba(), net.predict_proba())
    assert (again.ids, again.options, again.history) == (net.ids, net.options, net.history)


def test_predictions_follow_the_ids(net):
    everything = dict(zip(net.ids, net.predict(), strict=True))
    assert net.predict([7, 2, 7]) == [everything[7], everything[2], everything[7]]
    assert net.predict(np.array([5])) == [net.predict(5)]
    assert net.predict([]) == []
    assert net.classes == ["g0", "g1", "g2", "g3"]
    assert net.classes[net.predict_proba(9).argmax()] == everything[9]
    assert np.allclose(net.predict_proba([3, 1]).sum(1), 1)
    assert net.embed([3, 1]).ids == [3, 1] and purity(net.embed()) > 0.85
    with pytest.raises(KeyError, match="'7'; it matches 7 only as text"):
        net.predict(["7"])


def test_training_stops_early_and_keeps_the_best_epoch():
    net = train(valid=VALID, epochs=500, patience=5, lr=0.1)
    assert len(net.history) < 500
    assert net.score(VALID) == max(epoch["valid_score"] for epoch in net.history)


def test_a_share_is_held_out():
    assert "valid_score" not in train(epochs=1).history[0]
    held = train(epochs=1, valid=0.25)
    assert held.options["batch_size"] == 75 and "valid_score" in held.history[0]


def test_a_seed_repeats_and_leaves_pytorch_as_it_was(net):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    with torch.no_grad():
        assert np.array_equal(train(valid=VALID).predict_proba(), net.predict_proba())
    assert torch.equal(state, torch.get_rng_state()) and threads == torch.get_num_threads()
    assert not np.array_equal(train(valid=VALID, seed=1).predict_proba(), net.predict_proba())


def test_every_form_of_features_gives_the_same_network():
    words = np.where(FEATURES > 1.5, FEATURES, 0)
    order = np.random.default_rng(0).permutation(NODES)
    forms = [
        (order, words[order]),
        (IDS, np.asfortranarray(words, np.float64)),
        (order, csr_array(words[order])),
        (IDS, coo_matrix(words)),
        (IDS, torch.from_numpy(words).to_sparse()),
        pd.DataFrame(words[order], index=order),
        dict(zip(IDS, words.tolist(), strict=True)),
        netemb.Embedding(order, words[order]),
    ]
    first, *others = (train(features=form, epochs=3) for form in forms)
    assert first.options["normalize"] == "rows"
    for other in others:
        assert np.array_equal(other.predict_proba(), first.predict_proba())


def test_the_scale_of_a_column_does_not_matter():
    assert train(features=(IDS, FEATURES * [1, 1e-4, 1, 1, 1e6, 1, 1, 1] + 5)).score(TEST) > 0.85


@pytest.mark.parametrize("batch_size", [None, 50])
def test_several_labels(batch_size):
    labels = {node: [f"g{node % 4}", node % 2] for node in IDS}
    some = {node: labels[node] for node in range(200)}
    net = train(labels=some, valid=0.2, lr=0.03, batch_size=batch_size, dropout=0.2)
    assert net.score({node: labels[node] for node in range(200, NODES)}) > 0.85
    assert set(net.predict(3)) == {"g3", 1}


def test_messages_follow_direction_and_weight():
    # Odd nodes have no features, and hear loudly from one node and faintly from another.
    signs = np.random.default_rng(0).choice([-1.0, 1.0], NODES)
    features = (IDS, (signs * (np.arange(NODES) % 2 == 0))[:, None])
    odd = range(1, NODES, 2)
    edges = [(n - 1, n, 9.0) for n in odd] + [((n + 1) % NODES, n, 0.01) for n in odd]
    labels = {node: int(signs[node - 1]) for node in odd}
    options = {"model": "graphsage", "directed": True}
    assert train(edges, features, labels, **options).score(labels) == 1
    assert train(edges, features, labels, weighted=False, **options).score(labels) < 0.9
    assert train([(b, a) for a, b, _ in edges], features, labels, **options).score(labels) < 0.7


def test_a_node_with_features_and_no_edge_is_isolated():
    features = ([*IDS, "alone"], np.vstack([FEATURES, [0, 0, 4, 0, 0, 0, 0, 0]]))
    assert train(features=features).predict("alone") == "g2"


def test_the_nodes_of_a_bipartite_graph_need_a_side_only_if_both_have_them():
    edges = [("ann", "tea"), ("ann", "x"), ("bob", "ale"), ("x", "ale")]
    features = {"ann": [0], "bob": [0], "tea": [1], "ale": [-1], (0, "x"): [0], "1:x": [1]}
    net = train(edges, features, {"ann": "A", "bob": "B"}, bipartite=True, dropout=0)
    assert net.predict([(0, "x"), "tea"]) == ["B", "A"]
    with pytest.raises(KeyError, match="both sides"):
        net.predict("x")


def test_a_network_can_be_sent_to_another_process(net):
    assert np.array_equal(pickle.loads(pickle.dumps(net)).predict_proba(), net.predict_proba())


def test_unseen_nodes_and_graphs(net, tmp_path):
    strangers = list(range(1000, 1000 + NODES))
    net.save(tmp_path / "bare", data=False)
    bare = nn.load(tmp_path / "bare")
    for model in (net, bare):
        other = model.on(planted(seed=1) + 1000, (strangers, FEATURES))
        assert other.score(groups(strangers)) > 0.85
    with pytest.raises(ValueError, match="without its data"):
        bare.predict([1])
    grown = [*EDGES.tolist(), *([NODES, node] for node in (1, 5, 9, 13))]
    assert net.on(grown, {NODES: np.zeros(8)}).predict(NODES) == "g1"
    assert np.array_equal(net.on(EDGES).predict_proba(IDS), net.predict_proba(IDS))
    with pytest.raises(ValueError, match=f"node {NODES} has no row of features"):
        net.on(grown)
    with pytest.raises(ValueError, match="takes 8 features, not 2"):
        net.on(grown, {NODES: [0, 1]})


def test_without_features_netembs_own_vectors_serve(tmp_path):
    train(features=None).save(tmp_path / "net")
    net = nn.load(tmp_path / "net")
    assert net.score(TEST) > 0.9
    assert net.on([*EDGES.tolist(), (-1, 2), (-1, 6), (-1, 10)]).predict(-1) == "g2"


@pytest.mark.parametrize("model", ["gcn", "graphsage", "gat"])
def test_training_without_labels_gives_an_embedding(model, tmp_path):
    emb = train(labels=None, model=model, epochs=150, lr=0.02)
    assert isinstance(emb, netemb.Embedding) and emb.dim == 16
    assert emb.history[-1]["loss"] < emb.history[0]["loss"]
    assert purity(emb) > 0.85 > purity(netemb.Embedding(IDS, FEATURES))
    emb.save(tmp_path / "vectors")
    emb.network.save(tmp_path / "net")
    assert np.array_equal(netemb.load(tmp_path / "vectors").vectors, emb.vectors)
    other = nn.load(tmp_path / "net").on(planted(seed=1), (IDS, FEATURES))
    assert purity(other.embed()) > 0.8


def test_walks_may_end_early():
    emb = nn.train(
        [("r", "x"), ("x", "y")], {"r": [1], "x": [2], "y": [4]}, directed=True, epochs=3
    )
    assert emb.ids == ["r", "x", "y"] and np.isfinite(emb.vectors).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": (IDS[:-2], FEATURES[:-2])}, r"node 39\d has no row of features \(.* of 2"),
        ({"features": (list(map(str, IDS)), FEATURES)}, "only as text"),
        ({"features": (IDS[1:], FEATURES)}, "400 rows for 399 ids"),
        ({"features": ([1, *IDS[1:]], FEATURES)}, "node 1 has a second row"),
        ({"features": {**dict(enumerate(FEATURES)), 7: [np.nan] * 8}}, "node 7 has a feature"),
        ({"features": FEATURES}, "whose they are"),
        ({"features": pd.DataFrame(FEATURES)}, "set_index"),
        ({"labels": {0: "a", 999: "b"}}, "no node 999"),
        ({"labels": {0: "a", 1: "a"}}, "two classes"),
        ({"labels": {0: 0.5, 1: 1.0}}, "measurement"),
        ({"valid": {3: "g3"}}, "node 3 is in both"),
        ({"valid": 1.5}, "below 1"),
        ({"labels": None, "valid": VALID}, "only with labels"),
        ({"model": "gin"}, "model must be one of"),
        ({"dim": 0}, "dim must be"),
        ({"dropout": 1}, "dropout must be"),
        ({"lr": float("nan")}, "lr must be"),
        ({"heads": 2}, "heads does not apply to model='gcn'"),
        ({"readout": "max"}, "readout does not apply"),
        ({"model": "gat", "heads": 3}, "multiple of the 3 heads"),
        ({"fanout": [2, 2], "layers": 3}, "each of 3 layers"),
        ({"device": "abacus"}, "device 'abacus'"),
        ({"droput": 0.5}, "droput"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        train(**options)


def test_divergence_and_a_network_too_large_are_errors():
    with pytest.raises(FloatingPointError, match="diverged"):
        train(features=(IDS, FEATURES * 1e37), normalize="none", lr=1e3)
    with pytest.raises(MemoryError, match="lower dim"):
        train(dim=65_536, layers=64)


def test_other_and_damaged_files_are_refused(net, tmp_path):
    path = tmp_path / "net"
    netemb.Embedding([1], [[1.0]]).save(path)
    with pytest.raises(ValueError, match="'embedding', not 'neural network'"):
        nn.load(path)
    net.save(path)
    path.write_bytes(path.read_bytes().replace(b'dim\\": 16', b'dim\\": 17'))
    with pytest.raises(ValueError, match="damaged"):
        nn.load(path)
