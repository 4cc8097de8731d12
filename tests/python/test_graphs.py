"""Whole-graph embeddings."""

import inspect
import itertools
import json
import os
import pickle
import signal
import threading
from collections import Counter

import netemb
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from netemb import _core, graphs
from safetensors import safe_open

METHODS = ["wl", "anonymous_walks", "learned_walks", "sum", "mean", "virtual_node"]
quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


@st.composite
def small_graphs(draw):
    nodes = draw(st.integers(1, 7))
    graph = nx.empty_graph(nodes)
    node = st.integers(0, nodes - 1)
    graph.add_edges_from(draw(st.lists(st.tuples(node, node), max_size=12)))
    nx.set_node_attributes(graph, {i: draw(st.sampled_from("CN")) for i in graph}, "label")
    return graph


def renamed(graph, seed=0):
    """With other names, in another order."""
    order = np.random.default_rng(seed).permutation(len(graph)).tolist()
    nodes = list(graph)
    other = nx.Graph()
    other.add_nodes_from((f"n{nodes[i]}", graph.nodes[nodes[i]]) for i in order)
    other.add_edges_from((f"n{u}", f"n{v}") for u, v in graph.edges)
    return other


def two_kinds(count, seed=0):
    """Graphs with hubs and graphs with triangles, of the same sizes and densities."""
    return [
        nx.connected_watts_strogatz_graph(14 + i % 7, 4, 0.15, seed=seed + i)
        if i % 2
        else nx.barabasi_albert_graph(14 + i % 7, 2, seed=seed + i)
        for i in range(count)
    ]


def distribution(graph, length, **options):
    shares = graphs.embed([graph], "anonymous_walks", walk_length=length, **options)[0]
    names = ["".join(map(str, pattern)) for pattern in graphs.anonymous_patterns(length)]
    return {name: share for name, share in zip(names, shares.tolist(), strict=True) if share}


def plain_distribution(graph, length):
    neighbours = {node: [other for other in graph[node] if other != node] for node in graph}
    starts = [node for node in graph if neighbours[node]]
    walks = [((node,), 1 / len(starts)) for node in starts]
    for _ in range(length - 1):
        walks = [
            ((*walk, other), chance / len(neighbours[walk[-1]]))
            for walk, chance in walks
            for other in neighbours[walk[-1]]
        ]
    shares = Counter()
    for walk, chance in walks:
        shares["".join(str(list(dict.fromkeys(walk)).index(node)) for node in walk)] += chance
    return dict(shares)


def plain_subtrees(graph, rounds):
    colours = dict(graph.nodes(data="label"))
    counts = Counter(colours.values())
    for _ in range(rounds):
        colours = {u: repr((colours[u], sorted(colours[v] for v in graph[u]))) for u in graph}
        counts.update(colours.values())
    return counts


def test_patterns():
    counts = [len(graphs.anonymous_patterns(length)) for length in range(2, 11)]
    assert counts == [1, 2, 5, 15, 52, 203, 877, 4140, 21147]
    expected = [[0, 1, 0, 1], [0, 1, 0, 2], [0, 1, 2, 0], [0, 1, 2, 1], [0, 1, 2, 3]]
    assert graphs.anonymous_patterns(4).tolist() == expected


@pytest.mark.parametrize(
    ("graph", "length", "expected"),
    [
        (nx.path_graph(2), 5, {"01010": 1}),
        (nx.path_graph(3), 3, {"010": 2 / 3, "012": 1 / 3}),
        (nx.complete_graph(3), 4, {"0101": 1 / 4, "0102": 1 / 4, "0120": 1 / 4, "0121": 1 / 4}),
        (nx.cycle_graph(4), 4, {"0101": 1 / 4, "0102": 1 / 4, "0121": 1 / 4, "0123": 1 / 4}),
        # From the hub (1/4) a third go to the same leaf again; from a leaf a third come back.
        (nx.star_graph(3), 4, {"0101": 1 / 3, "0102": 1 / 6, "0121": 1 / 2}),
        (
            nx.complete_graph(4),
            4,
            {"0101": 1 / 9, "0102": 2 / 9, "0120": 2 / 9, "0121": 2 / 9, "0123": 2 / 9},
        ),
    ],
)
def test_distributions_derived_on_paper(graph, length, expected):
    assert distribution(graph, length) == pytest.approx(expected, rel=1e-6)


@quick
@given(small_graphs(), st.integers(2, 6))
def test_distributions_against_plain_enumeration(graph, length):
    expected = plain_distribution(graph, length)
    assert distribution(graph, length) == pytest.approx(expected, rel=1e-6)
    sampled = distribution(graph, length, exact=False, seed=1, confidence=0.9999)
    assert sampled.keys() <= expected.keys()
    assert sum(abs(sampled.get(name, 0) - share) for name, share in expected.items()) < 0.1


@pytest.mark.parametrize(
    ("graph", "length", "error"),
    [
        (nx.karate_club_graph(), 7, 0.1),
        (nx.karate_club_graph(), 6, 0.005),  # more random numbers than are held at once
        (nx.lollipop_graph(4, 3), 10, 0.3),  # too many keys for narrow lanes
        (nx.disjoint_union(nx.cycle_graph(20_000), nx.ladder_graph(5000)), 5, 0.01),  # or arcs
        (nx.windmill_graph(400, 3), 4, 0.005),  # a hub needs all 32 bits of a fraction
    ],
)
def test_samples_keep_their_stated_error(graph, length, error):
    options = {"method": "anonymous_walks", "walk_length": length, "error": error}
    exact = graphs.embed([graph], **options, exact=True)
    sampled = graphs.embed([graph], **options, exact=False, seed=0)
    assert 0 < np.abs(sampled - exact).sum() < error
    assert sampled.sum() == pytest.approx(1)


@quick
@given(st.lists(small_graphs(), min_size=1, max_size=4), st.integers(0, 3))
def test_wl_gives_the_subtree_kernel(networks, rounds):
    counts = [plain_subtrees(graph, rounds) for graph in networks]
    kernel = np.array([[sum(a[key] * b[key] for key in a) for b in counts] for a in counts])
    vectors = graphs.embed(networks, "wl", rounds=rounds)
    assert (vectors @ vectors.T).tolist() == kernel.tolist()
    roots = graphs.embed(networks, "wl", rounds=rounds, scaling="sqrt")
    np.testing.assert_allclose(roots**2, vectors, rtol=1e-6)
    units = graphs.embed(networks, "wl", rounds=rounds, scaling="unit")
    np.testing.assert_allclose(units * np.sqrt(kernel.diagonal())[:, None], vectors, rtol=1e-6)


def test_hashed_colours_keep_the_kernel_on_average():
    networks = two_kinds(60)
    full, hashed = (graphs.embed(networks, dim=dim).astype(float) for dim in (1 << 14, 256))
    assert full.min() == 0 > hashed.min()
    errors = hashed @ hashed.T / (full @ full.T) - 1
    assert abs(errors.mean()) < 0.005
    assert np.abs(errors).max() < 0.1


def test_node_labels():
    first, second = nx.path_graph(3), nx.path_graph(3)
    nx.set_node_attributes(first, {0: 1, 1: 2, 2: 1}, "label")
    nx.set_node_attributes(second, {0: 2, 1: 1, 2: 1}, "label")
    assert np.ptp(graphs.embed([first, second]), axis=0).any()
    assert not np.ptp(graphs.embed([first, second], node_labels=False), axis=0).any()
    model = graphs.fit([first, second])
    as_text = nx.path_graph(3)
    nx.set_node_attributes(as_text, {0: "2", 1: "1", 2: "1"}, "label")
    assert model.embed([as_text]).tolist() == model.embed([first, second])[1:].tolist()
    with pytest.raises(ValueError, match="these graphs have none"):
        model.embed([nx.path_graph(3)])


@pytest.mark.parametrize("method", METHODS)
class TestEveryMethod:
    def test_renaming_nodes_changes_no_bit(self, method):
        networks = two_kinds(8)
        exactly = {"exact": True} if "walks" in method else {}
        model = graphs.fit(networks, method, **exactly)
        others = [renamed(graph, seed) for seed, graph in enumerate(networks)]
        assert model.embed(networks).tobytes() == model.embed(others).tobytes()

    def test_a_seed_gives_the_same_bytes_on_any_threads(self, method):
        networks = graphs.read(two_kinds(150))
        runs = [graphs.embed(networks, method, seed=3, threads=n) for n in (1, 3)]
        assert runs[0].tobytes() == runs[1].tobytes()
        assert runs[0].dtype == np.float32
        assert runs[0].flags.c_contiguous

    def test_a_vector_depends_on_its_graph_alone(self, method):
        networks = graphs.read([*two_kinds(20), nx.complete_graph(12)])
        model = graphs.fit(networks[:10], method)
        picked = [20, 3, 15]
        assert model.embed(networks[picked]).tobytes() == model.embed(networks)[picked].tobytes()

    def test_unseen_graphs_lie_near_their_kind(self, method):
        model = graphs.fit(two_kinds(60), method, seed=0)
        seen, unseen = model.embed(two_kinds(60)), model.embed(two_kinds(40, seed=1000))
        nearest = np.linalg.norm(unseen[:, None] - seen, axis=2).argmin(axis=1)
        assert np.mean(nearest % 2 == np.arange(40) % 2) >= 0.95

    def test_empty_and_tiny_graphs(self, method):
        tiny = [nx.Graph(), nx.empty_graph(1), nx.Graph([(0, 0)]), nx.path_graph(2)]
        for fitted in (tiny, tiny[:1], tiny[1:2], two_kinds(4)):
            vectors = graphs.fit(fitted, method).embed(tiny)
            assert np.isfinite(vectors).all()
            assert not vectors[0].any()
        assert vectors[3].any()

    def test_save_and_load(self, method, tmp_path):
        model = graphs.fit(two_kinds(10), method)
        model.save(tmp_path / "model.netemb")
        unseen = [nx.karate_club_graph(), nx.path_graph(4)]
        for copy in (graphs.load(tmp_path / "model.netemb"), pickle.loads(pickle.dumps(model))):
            assert copy.options == model.options
            assert copy.embed(unseen).tobytes() == model.embed(unseen).tobytes()
        with safe_open(tmp_path / "model.netemb", "numpy") as file:
            assert json.loads(file.metadata()["options"])["method"] == method


def test_sum_is_the_mean_times_the_nodes():
    networks = two_kinds(10)
    sums, means = (graphs.embed(networks, method, seed=0) for method in ("sum", "mean"))
    np.testing.assert_allclose(sums, means * [[len(graph)] for graph in networks], atol=1e-4)


def test_a_learned_vector_is_at_its_optimum(tmp_path):
    networks = two_kinds(30)
    model = graphs.fit(networks, "learned_walks", walk_length=5, dim=8, seed=0)
    model.save(tmp_path / "model")
    with safe_open(tmp_path / "model", "numpy") as file:
        words, noise, penalty = map(file.get_tensor, ("vectors", "noise", "penalty"))
    shares = graphs.embed(networks, "anonymous_walks", walk_length=5, scaling="sqrt")
    shares /= shares.sum(axis=1, keepdims=True)
    vectors = model.embed(networks).astype(float)
    chances = 1 / (1 + np.exp(-vectors @ words.T))
    pull = ((shares + noise) * chances - shares) @ words
    np.testing.assert_allclose(pull / (2 * penalty), -vectors, atol=0.01)
    assert noise.sum() == pytest.approx(5)


def test_a_large_collection_is_fitted_on_a_sample():
    rows = [(graph, 0, leaf) for graph in range(21_000) for leaf in range(1, 2 + graph % 3)]
    vectors = graphs.embed(graphs.read(np.array(rows), graph_column=0), rounds=1, dim=16)
    assert vectors.min() == 0
    assert (vectors.reshape(-1, 3, 16) == vectors[:3]).all()
    assert vectors[:3].sum(axis=1).tolist() == [4, 6, 8]


def test_files_that_are_not_such_models(tmp_path):
    path = tmp_path / "model"
    netemb.train([(0, 1)], dim=2).save(path)
    with pytest.raises(ValueError, match="kind 'embedding', not 'graphs'"):
        graphs.load(path)
    graphs.fit(two_kinds(2)).save(path)
    path.write_bytes(path.read_bytes().replace(b"2048", b"2047", 1))
    with pytest.raises(ValueError, match="damaged"):
        graphs.load(path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "graph2vec"}, "method must be one of"),
        ({"dim": 0}, "dim must be between"),
        ({"method": "sum", "dim": 5000}, "dim must be between 1 and 4096"),
        ({"walk_length": 5}, "walk_length does not apply to the method wl"),
        ({"method": "anonymous_walks", "dim": 8}, "dim does not apply"),
        ({"method": "anonymous_walks", "walk_length": 11}, "between 2 and 10"),
        ({"method": "anonymous_walks", "error": 1e-4}, "raise error"),
        ({"method": "anonymous_walks", "exact": True}, "the graph '0' has .* walks"),
        ({"node_labels": True}, "these graphs have none"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        graphs.embed([nx.complete_graph(30)], **options)


def test_a_result_too_large_for_memory_is_refused():
    with pytest.raises(MemoryError, match="lower dim"):
        graphs.embed(graphs.read([nx.Graph()] * 100_000), dim=1 << 24)


def test_ctrl_c():
    networks = graphs.read([nx.complete_graph(12)] * 5000)
    timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        graphs.embed(networks, "anonymous_walks", exact=True)


def test_signatures_equal_the_option_tables():
    tables = (_core.graphs.option_defaults(), _core.graphs.read_option_defaults())
    for function, table in zip((graphs.fit, graphs.read), tables, strict=True):
        parameters = inspect.signature(function).parameters
        for name, text in table:
            default = parameters[name].default
            assert text == ("auto" if default is None else str(default))
    fit, embed = (inspect.signature(f).parameters for f in (graphs.fit, graphs.embed))
    assert fit == embed
    assert fit.keys() == {"graphs", "progress", *dict(tables[0])}


class TestSubgraphs:
    graph = nx.planted_partition_graph(3, 20, 0.5, 0.02, seed=0)
    sets = tuple(range(start, start + 10) for start in range(0, 60, 10))

    def test_sum_and_mean(self):
        nodes = netemb.train(self.graph, "line", dim=16, seed=1)
        sets = {"repeats": [5, 7, 5], "empty": [], "one": {59}}
        sums = [nodes[5] + nodes[7], np.zeros(16), nodes[59]]
        np.testing.assert_allclose(graphs.embed_subgraphs(nodes, sets, "sum"), sums, atol=1e-6)
        means = graphs.embed_subgraphs(self.graph, sets, node_method="line", dim=16, seed=1)
        np.testing.assert_allclose(means * [[2], [1], [1]], sums, atol=1e-6)

    @pytest.mark.parametrize("directed", [False, True])
    def test_a_virtual_node_is_a_node_joined_to_its_set(self, directed):
        graph = nx.DiGraph(list(self.graph.edges)) if directed else self.graph.copy()
        nx.set_edge_attributes(graph, 3, "weight")
        vectors = graphs.embed_subgraphs(graph, [*self.sets, []], "virtual_node", dim=16, seed=1)
        graph.add_nodes_from(range(100, 107))
        for added, nodes in enumerate(self.sets, 100):
            graph.add_edges_from(((added, node) for node in nodes), weight=3)
            graph.add_edges_from(((node, added) for node in nodes), weight=3)
        assert vectors.tolist() == netemb.train(graph, dim=16, seed=1).vectors[60:].tolist()
        assert not vectors[6].any()

    @pytest.mark.parametrize("method", ["sum", "mean", "virtual_node"])
    def test_halves_of_a_community_are_nearest(self, method):
        vectors = graphs.embed_subgraphs(self.graph, self.sets, method, dim=8, seed=0)
        distances = np.linalg.norm(vectors[:, None] - vectors, axis=2)
        assert distances.argsort()[:, 1].tolist() == [1, 0, 3, 2, 5, 4]

    def test_induced(self):
        graph = nx.compose(self.graph, nx.star_graph(100))
        sets = [*self.sets, [0, 99], [], list(range(5, 25))]
        ours = graphs.induced(graph, sets, labels=range(9))
        theirs = graphs.read([graph.subgraph(nodes) for nodes in sets])
        assert (ours.num_edges, ours.labels.tolist()) == (theirs.num_edges, list(range(9)))
        assert graphs.embed(ours).tolist() == graphs.embed(theirs).tolist()

    def test_refusals(self):
        with pytest.raises(KeyError, match="no node '1'; it matches 1 only as text"):
            graphs.embed_subgraphs(self.graph, [["1"]])
        with pytest.raises(TypeError, match="collection of nodes, not a int"):
            graphs.embed_subgraphs(self.graph, [1, 2])
        with pytest.raises(TypeError, match="unknown option 'dims'"):
            graphs.embed_subgraphs(self.graph, self.sets, dims=3)
        nodes = netemb.Embedding([1], [[1.0]])
        with pytest.raises(TypeError, match="init cannot be a Embedding here"):
            graphs.embed_subgraphs(self.graph, self.sets, init=nodes)
        with pytest.raises(ValueError, match="trained with the graph"):
            graphs.embed_subgraphs(nodes, [[1]], "virtual_node")
        with pytest.raises(ValueError, match="dim does not apply"):
            graphs.embed_subgraphs(nodes, [[1]], dim=3)


class TestClassify:
    networks = graphs.read(two_kinds(60), labels=["hubs", "rings"] * 30)

    def test_it_finds_real_classes(self):
        found = graphs.classify(
            self.networks, ["wl", "anonymous_walks"], folds=3, rounds=1, walk_length=[3, 4]
        )
        assert found.mean >= 0.95
        assert np.mean(found.predictions == self.networks.labels) == pytest.approx(found.mean)
        assert np.bincount(found.folds).tolist() == [20, 20, 20]
        assert all(choice.keys() >= {"method", "gamma", "C"} for choice in found.choices)

    def test_noise_scores_as_chance(self):
        random = np.random.default_rng(0)
        vectors, labels = random.normal(size=(200, 30)), np.arange(200) % 2
        assert abs(graphs.classify_vectors(vectors, labels, folds=4).mean - 0.5) < 0.1

    @pytest.mark.parametrize("method", ["wl", "mean"])
    def test_a_test_fold_has_no_say(self, method):
        """Replacing all of a fold's graphs but one changes neither its choices nor that guess."""
        networks = two_kinds(60)
        labels = np.random.default_rng(0).permutation(np.arange(60) % 2)
        options = {"labels": labels, "folds": 3, "inner_folds": 3, "rounds": [1, 2], "dim": 16}
        before = graphs.classify(networks, method, **options)
        kept, *replaced = np.flatnonzero(before.folds == 0)
        for number, size in zip(replaced, itertools.count(20), strict=False):
            networks[number] = nx.wheel_graph(size)
        after = graphs.classify(networks, method, **options)
        assert after.choices[0] == before.choices[0]
        assert after.predictions[kept] == before.predictions[kept]

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"labels": [0] * 60}, "the same label"),
            ({"labels": [0] * 57 + [1] * 3}, "the label 1 has 3 graphs"),
            ({"folds": 1}, "2 or more"),
            ({"walk_length": 4}, "does not apply"),
            ({"rounds": []}, "no value"),
        ],
    )
    def test_refusals(self, options, message):
        with pytest.raises(ValueError, match=message):
            graphs.classify(self.networks, **options)
