"""netemb.train: what it learns, its options, and odd graphs."""

import inspect
import os

import netemb
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from netemb import _core
from planted import METHODS, planted, purity, write_edges

EDGES = planted()


def test_signatures_equal_the_option_tables():
    def defaults(function, *others):
        return {
            name: "auto" if parameter.default is None else str(parameter.default).lower()
            for name, parameter in inspect.signature(function).parameters.items()
            if name not in others
        }

    def table(rows):
        return {name: default or "auto" for name, default in rows}

    training = table(_core.train_option_defaults() + _core.read_option_defaults())
    assert defaults(netemb.train, "edges", "walks", "progress") == training
    assert defaults(netemb.walks, "graph", "reading") == table(_core.walk_option_defaults())


@pytest.mark.parametrize("method", METHODS, ids=str)
@pytest.mark.parametrize(
    "start", [{}, {"init": "random", "smooth": 0}, {"preset": "paper"}], ids=str
)
def test_finds_communities(method, start):
    if method["method"] == "spectral":
        start = {}
    emb = netemb.train(EDGES, dim=24, seed=1, **method, **start)
    assert emb.vectors.shape == (400, 24)
    assert purity(emb) > 0.93


@pytest.mark.parametrize("level", ["baseline", "avx2", "avx512"])
def test_every_simd_level_trains(level, monkeypatch):
    monkeypatch.setenv("NETEMB_SIMD", level)
    try:
        assert _core.simd_level() == level
    except ValueError:
        pytest.skip("this processor lacks the level")
    assert purity(netemb.train(EDGES, seed=0)) > 0.93


def test_unknown_simd_level(monkeypatch):
    monkeypatch.setenv("NETEMB_SIMD", "sse9")
    with pytest.raises(ValueError, match="NETEMB_SIMD"):
        netemb.train(EDGES)


def test_given_values_are_used_and_chosen_ones_are_saved(tmp_path):
    given = {"reg": 0.5, "window": 3, "num_walks": 2, "walk_length": 11, "epochs": 3, "lr": 0.02}
    emb = netemb.train(EDGES, smooth=0, **given)
    assert given.items() <= emb.options.items()
    assert len(emb.history) == 3
    assert emb.history[-1]["mean_norm"] == pytest.approx(np.linalg.norm(emb.vectors, axis=1).mean())

    netemb.train(EDGES).save(tmp_path / "m.netemb")
    saved = netemb.load(tmp_path / "m.netemb")
    chosen = saved.options
    assert 0 < chosen.pop("reg_per_pair") < chosen["reg"]
    assert np.array_equal(netemb.train(EDGES, **chosen).vectors, saved.vectors)


def test_denser_graphs_get_less_window_penalty_and_smoothing():
    sparse, dense = (netemb.train(planted(degree=d), dim=8).options for d in (4, 80))
    for name in ("window", "reg_per_pair", "smooth"):
        assert sparse[name] > dense[name]


def test_smoothing_is_averaging_with_neighbours():
    graph = netemb.read_graph(np.column_stack([EDGES, 1 + np.arange(len(EDGES)) % 5]))
    raw, smoothed = (netemb.train(graph, smooth=k, seed=0, dim=10).vectors for k in (0, 3))
    weights = graph.to_scipy()
    for _ in range(3):
        raw = (raw + weights @ raw / weights.sum(axis=1)[:, None]) / 2
    assert np.allclose(raw, smoothed, atol=1e-5)


def test_spectral_vectors_span_the_leading_eigenvectors():
    graph = netemb.read_graph(EDGES)
    weights = graph.to_scipy().toarray()
    scale = weights.sum(axis=1) ** -0.5
    leading = (scale[:, None] * np.linalg.eigh(weights * scale * scale[:, None])[1])[:, -4:-1]
    vectors = np.column_stack(
        [netemb.train(graph, "spectral", dim=8, seed=0).vectors, np.ones(400)]
    )
    residuals = np.linalg.lstsq(vectors, leading, rcond=None)[1]
    assert (residuals < 0.1 * (leading**2).sum(axis=0)).all()


@pytest.mark.parametrize("method", ["spectral", "deepwalk"])
@pytest.mark.parametrize("attached", [False, True])
def test_many_small_pieces_do_not_crowd_out_the_core(method, attached):
    starts = 400 + np.flatnonzero(np.arange(400) % 4 < 3)
    edges = [planted(degree=60, inside=0.4), np.column_stack([starts, starts + 1])]
    if attached:
        edges.append(np.column_stack([np.arange(100), 400 + 4 * np.arange(100)]))
    assert purity(netemb.train(np.concatenate(edges), method, dim=16, seed=0)) > 0.85


def test_a_component_is_embedded_as_well_among_thousands_of_pairs():
    core = planted(degree=60, inside=0.3)
    pairs = np.arange(400, 8400).reshape(-1, 2)
    alone, among = (netemb.train(e, dim=16, seed=0) for e in (core, np.concatenate([core, pairs])))
    assert purity(among) > purity(alone) - 0.05 > 0.7
    assert among.options["window"] == alone.options["window"]


def test_walks_that_sinks_cut_short_are_made_up_for():
    tree = nx.balanced_tree(3, 5, create_using=nx.DiGraph)
    short, full = (
        netemb.train(tree, directed=d, dim=4, init="random").options for d in (True, False)
    )
    assert short["num_walks"] > 3 * full["num_walks"]


def test_large_components_lie_apart():
    emb = netemb.train(np.concatenate([EDGES, EDGES + 400]), "spectral", dim=16, seed=0)
    side = np.array(emb.ids) >= 400
    apart = emb.vectors @ (emb.vectors[side].mean(axis=0) - emb.vectors[~side].mean(axis=0))
    assert np.mean((apart > np.median(apart)) == side) > 0.85


def test_weights_count():
    edges = planted(degree=30, inside=0)
    weights = np.where((edges[:, 0] - edges[:, 1]) % 4 == 0, 50, 1)
    for method in METHODS:
        assert (
            purity(netemb.train(np.column_stack([edges, weights]), dim=16, seed=0, **method)) > 0.9
        )


def test_a_low_q_brings_far_nodes_closer():
    lattice = nx.watts_strogatz_graph(600, 8, 0)

    def far_similarity(q):
        vectors = netemb.train(lattice, "node2vec", q=q, seed=0).vectors
        vectors = (vectors - vectors.mean(axis=0)) / vectors.std(axis=0).mean() / 128**0.5
        return (vectors * np.roll(vectors, 12, axis=0)).sum(axis=1).mean()

    assert far_similarity(0.1) > far_similarity(10) + 0.05


def test_norms_level_off_only_with_the_penalty():
    def norms(reg):
        options = {"preset": "paper", "lr_schedule": "constant", "epochs": 1200, "dim": 32}
        emb = netemb.train(planted(degree=4), "line", reg=reg, seed=0, **options)
        return emb.history[400]["mean_norm"], emb.history[-1]["mean_norm"]

    early, end = norms(0)
    assert end > 1.08 * early
    early, end = norms(0.5)
    assert end == pytest.approx(early, rel=0.02)


def test_both_orders_are_two_halves_of_unit_length():
    vectors = netemb.train(EDGES, "line", order="both", dim=21).vectors
    for half in (vectors[:, :10], vectors[:, 10:]):
        assert np.allclose(np.linalg.norm(half, axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_isolated_nodes_are_zero_and_sinks_are_trained(method):
    graph = nx.DiGraph([("r", "x"), ("x", "y")])
    graph.add_edge("unused", "r", weight=0)
    emb = netemb.train(graph, seed=0, **method)
    assert not emb["unused"].any()
    assert np.linalg.norm(emb[["r", "x", "y"]], axis=1).min() > 0.1


def test_a_sink_under_line_is_the_weighted_mean_of_its_neighbours():
    edges = [("a", "b", 2), ("b", "a", 2), ("a", "sink", 3), ("b", "sink", 1)]
    emb = netemb.train(edges, "line", directed=True, preset="paper")
    assert np.allclose(emb["sink"], (3 * emb["a"] + emb["b"]) / 4, atol=1e-6)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    edges=st.lists(
        st.tuples(st.integers(0, 12), st.integers(0, 12), st.sampled_from([1, 2.5, 1e-30, 1e30])),
        min_size=1,
        max_size=30,
    ),
    method=st.sampled_from(METHODS),
    options=st.fixed_dictionaries(
        {"dim": st.integers(2, 40), "directed": st.booleans(), "epochs": st.integers(1, 3)},
        optional={
            "window": st.integers(1, 100),
            "walk_length": st.integers(2, 200),
            "negatives": st.integers(1, 30),
            "bipartite": st.booleans(),
            "preset": st.just("paper"),
        },
    ),
)
def test_any_small_graph_gives_finite_vectors_on_any_threads(edges, method, options):
    one, three = (netemb.train(edges, seed=0, threads=t, **method, **options) for t in (1, 3))
    assert np.isfinite(one.vectors).all()
    assert np.array_equal(one.vectors, three.vectors)
    assert one.history == three.history


@pytest.mark.parametrize("dim", [1, 1000])
def test_extreme_dims(dim):
    vectors = netemb.train(nx.karate_club_graph(), dim=dim).vectors
    assert vectors.shape == (34, dim)
    assert vectors.std() > 0


def test_a_huge_rate_stays_finite_or_names_divergence():
    assert np.isfinite(netemb.train(EDGES, lr=100).vectors).all()
    with pytest.raises(FloatingPointError, match="diverged"):
        netemb.train(EDGES, lr=100, reg=0, preset="paper")


@pytest.mark.parametrize(
    "options",
    [
        {"dim": 0},
        {"dim": 1.5},
        {"negatives": 0},
        {"p": 0},
        {"reg": -1},
        {"reg": float("nan")},
        {"lr": "fast"},
        {"threads": 0},
        {"method": "word2vec"},
        {"order": 1},
        {"q": 2},
    ],
    ids=str,
)
def test_bad_options_are_refused_by_name_before_reading(options):
    with pytest.raises(ValueError, match=rf"\b{next(iter(options))}\b"):
        netemb.train("no-such-file.csv", **options)


def test_other_refusals():
    with pytest.raises(TypeError, match="num_walk"):
        netemb.train(EDGES, num_walk=3)
    with pytest.raises(TypeError, match="either edges or walks"):
        netemb.train()
    with pytest.raises(ValueError, match="no edge"):
        netemb.train([("a", "b", 0)])
    with pytest.raises(ValueError, match="init must be"):
        netemb.train(EDGES, init="spectrl")


@pytest.mark.slow
def test_tables_that_cannot_fit_are_refused():
    nodes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // (4 * 4096)
    with pytest.raises(MemoryError, match=r"needs about [\d.]+ GB"):
        netemb.train(np.arange(nodes // 2 * 2).reshape(-1, 2), dim=4096)


def test_starting_from_earlier_vectors(tmp_path):
    path = write_edges(tmp_path / "edges.csv", EDGES)
    first = netemb.train(path, dim=16)
    first.export(tmp_path / "first.emb")
    grown = [*EDGES.astype(str).tolist(), ["new", "0"]]
    for start in (first, tmp_path / "first.emb"):
        emb = netemb.train(grown, dim=16, init=start, lr=1e-9)
        assert np.allclose(emb[first.ids], first.vectors, atol=1e-4)
        assert np.allclose(emb["new"], first["0"], atol=1e-4)
    with pytest.raises(ValueError, match="match only as text"):
        netemb.train(EDGES, dim=16, init=first)
    with pytest.raises(ValueError, match="set dim"):
        netemb.train(path, init=first)


def test_output_never_replaces_the_input(tmp_path):
    path = write_edges(tmp_path / "edges.csv", EDGES)
    for source in (path, netemb.read_graph(path)):
        with pytest.raises(ValueError, match="overwrite the input"):
            netemb.train(source, dim=4).export(path)
        with pytest.raises(ValueError, match="overwrite the input"):
            netemb.train(source, checkpoint=path)
        with pytest.raises(ValueError, match="overwrite the input"):
            netemb.walks(source).save(path)


def test_progress_is_quiet_in_a_pipe(capfd):
    netemb.train(EDGES)
    assert capfd.readouterr() == ("", "")
    netemb.train(EDGES, epochs=60, progress=True)
    shown = capfd.readouterr().err
    for part in ("400 nodes", "training", "pairs/s", "reg_per_pair="):
        assert part in shown


@pytest.mark.slow
def test_the_loss_of_a_billion_pairs_is_accurate():
    """At a rate of almost zero the outputs stay zero, so each pair loses 6 log 2."""
    options = {"init": "random", "dim": 4, "lr": 1e-15, "window": 100, "walk_length": 1000}
    emb = netemb.train(nx.complete_graph(8), num_walks=1400, **options)
    assert emb.options["reg"] / emb.options["reg_per_pair"] * 8 > 1e9
    assert emb.history[0]["loss"] == pytest.approx(6 * np.log(2), rel=1e-3)
