"""Classification, link prediction and clustering."""

import netemb
import networkx as nx
import numpy as np
import pytest
from commands import SCRIPTS, cli
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from netemb import evaluate
from netemb.evaluate import _links
from netemb.evaluate._logistic import OneVersusRest
from planted import GROUPS, planted, write_edges
from sklearn.linear_model import LogisticRegression

LABELS = {node: node % GROUPS for node in range(400)}


@pytest.fixture(scope="module")
def emb():
    return netemb.train(planted(), dim=16, seed=0)


def noise(seed=0):
    return netemb.Embedding(range(400), np.random.default_rng(seed).normal(size=(400, 16)))


@pytest.mark.parametrize("strength", [1, 64])
def test_the_joint_solver_finds_what_scikit_learn_does(strength):
    rng = np.random.default_rng(0)
    x = (rng.normal(size=(600, 12)) * np.geomspace(1, 0.05, 12)).astype(np.float32)
    y = x @ rng.normal(size=(12, 3)) + rng.logistic(size=(600, 3)) > [0, 2, 4]
    exact = LogisticRegression(C=strength, tol=1e-9, max_iter=1000)
    expected = np.transpose([exact.fit(x.astype(float), has).decision_function(x) for has in y.T])
    assert abs(OneVersusRest(x, y).fit(strength).scores(x) - expected).mean() < 0.02


def test_classification_tells_structure_from_noise(emb):
    few, half = evaluate.classify(emb, LABELS, train_ratios=[0.1, 0.5])
    assert (few.train_ratio, half.nodes, half.labels, half.missing) == (0.1, 400, GROUPS, 0)
    assert min(few.micro_f1, half.micro_f1, half.macro_f1) > 0.9
    assert evaluate.classify(noise(), LABELS)[0].micro_f1 == pytest.approx(1 / GROUPS, abs=0.06)


def test_several_labels_per_node(emb):
    labels = {node: [group, "even" if group % 2 == 0 else "odd"] for node, group in LABELS.items()}
    (result,) = evaluate.classify(emb, labels)
    assert result.labels == GROUPS + 2
    assert result.macro_f1 > 0.9
    assert evaluate.classify(emb, labels, max_labels=2)[0].labels == 2


def test_scale_order_and_the_type_of_ids_change_nothing(emb):
    expected = evaluate.classify(emb, LABELS)
    scaled = netemb.Embedding(emb.ids[::-1], emb.vectors[::-1] * 1024)
    written = {str(node): str(label) for node, label in reversed(LABELS.items())}
    assert evaluate.classify(scaled, written) == expected
    assert evaluate.classify(emb.to_gensim(), written) == expected
    assert evaluate.classify(emb.to_pandas().reset_index(), LABELS) == expected
    with pytest.raises(ValueError, match="match only as text"):
        evaluate.classify(emb.to_gensim(), LABELS)
    assert evaluate.classify(emb.to_pandas(), LABELS) == expected


def test_nodes_without_a_vector_are_counted(emb):
    assert evaluate.classify(emb, {**LABELS, 900: 0, 901: 1})[0].missing == 2
    with pytest.raises(ValueError, match="no node of the labels has a vector"):
        evaluate.classify(emb, {f"n{node}": label for node, label in LABELS.items()})
    with pytest.raises(ValueError, match="between 0 and 1"):
        evaluate.classify(emb, LABELS, train_ratios=[50])
    with pytest.raises(ValueError, match="too few"):
        evaluate.classify(emb, {0: 0, 1: 1, 2: 0})


def joined(graph):
    return {frozenset(pair) for pair in np.transpose(graph.to_scipy().nonzero()).tolist()}


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 24), st.integers(0, 24), st.integers(1, 3)), min_size=50),
    st.booleans(),
    st.booleans(),
)
def test_a_split_hides_edges_and_cuts_nothing_apart(edges, directed, bipartite):
    whole = netemb.read_graph(edges, directed=directed, bipartite=bipartite)
    try:
        split = evaluate.split_links(whole)
    except ValueError as error:
        assume("too few" not in str(error))
        raise
    hidden, absent = (
        [frozenset(pair) for pair in split.pairs[kind].tolist()]
        for kind in (split.linked, ~split.linked)
    )
    assert (split.graph.ids, split.graph.directed) == (whole.ids, directed)
    assert joined(split.graph) == joined(whole) - set(hidden) and set(hidden) <= joined(whole)
    assert len(set(absent)) == len(absent) and not set(absent) & joined(whole)
    before, after = whole.to_scipy(), split.graph.to_scipy()
    assert (before[after.nonzero()] == after[after.nonzero()]).all()
    parts = [nx.number_connected_components(nx.Graph(matrix)) for matrix in (before, after)]
    assert parts[0] == parts[1]
    assert not bipartite or all(whole.ids[a][0] != whole.ids[b][0] for a, b in split.pairs)


@pytest.mark.parametrize("directed", [False, True])
def test_no_hidden_edge_reaches_training(monkeypatch, directed):
    edges = np.vstack([planted(), planted()[:, ::-1]])
    trained_on = []

    def spy(graph, **options):
        trained_on.append(graph)
        return netemb.train(graph, **options)

    monkeypatch.setattr(_links, "train", spy)
    evaluate.links(edges, dim=8, directed=directed, seed=3)
    split = evaluate.split_links(edges, directed=directed, seed=3)
    hidden = {frozenset(pair) for pair in split.pairs[split.linked].tolist()}
    assert len(trained_on) == 1 and len(hidden) > 300
    assert joined(trained_on[0]) == joined(split.graph)
    assert not hidden & joined(trained_on[0])


def test_links_are_predicted_only_where_there_is_structure():
    scores = evaluate.links(planted(inside=1), dim=16)
    assert list(scores) == ["average", "hadamard", "l1", "l2"]
    assert all(min(scores[name]) > 0.7 for name in ("hadamard", "l1", "l2"))
    # A leak would show here: in a random graph nothing foretells an edge.
    chance = evaluate.links(planted(2000, inside=0), dim=64)
    assert all(abs(score.auc - 0.5) < 0.05 for score in chance.values())


def test_vectors_that_saw_the_whole_graph_cannot_be_the_start(emb):
    with pytest.raises(ValueError, match="may have seen the hidden edges"):
        evaluate.links(planted(), dim=16, init=emb)


def test_exported_vectors_of_a_bipartite_graph_score_the_same():
    split = evaluate.split_links(planted(), bipartite=True)
    vectors = netemb.train(split.graph, dim=8)
    assert split.score(vectors.to_gensim()) == split.score(vectors)


def test_graphs_that_cannot_be_split():
    with pytest.raises(ValueError, match="without cutting it apart"):
        evaluate.split_links(nx.path_graph(50))
    with pytest.raises(ValueError, match="without an edge"):
        evaluate.split_links(nx.complete_graph(10))


def test_clusters(emb):
    found = evaluate.cluster(emb, LABELS, planted())
    assert found.clusters == GROUPS and found.nmi > 0.9
    assert found.modularity == pytest.approx(evaluate.modularity(planted(), LABELS), abs=0.02)
    assert evaluate.cluster(noise(), LABELS).nmi < 0.05
    assert set(evaluate.cluster(emb, clusters=3).assignment.values()) == {0, 1, 2}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_modularity_is_that_of_networkx(kind):
    graph = kind()
    graph.add_weighted_edges_from((a, b, 1 + a % 3) for a, b in [*planted(40).tolist(), (1, 1)])
    groups = [range(group, 40, GROUPS) for group in range(GROUPS)]
    expected = nx.community.modularity(graph, list(map(set, groups)))
    assert evaluate.modularity(graph, LABELS) == pytest.approx(expected)


@pytest.mark.slow
def test_the_command_line_prints_the_same(emb, tmp_path):
    def table(*words, **how):
        done = cli("evaluate", *words, program=SCRIPTS / "netemb", cwd=tmp_path, **how)
        return [line.split("\t") for line in done.stdout.splitlines()] or done.stderr

    emb.save(tmp_path / "m.netemb")
    write_edges(tmp_path / "labels.csv", list(LABELS.items()))
    edges = write_edges(tmp_path / "edges.csv", planted())
    names, *rows = table("classify", "m.netemb", "labels.csv", "--train_ratios", 0.2, 0.5)
    assert rows[1][names.index("micro_f1")] == f"{evaluate.classify(emb, LABELS)[0].micro_f1:.4f}"
    expected = evaluate.links(edges, dim=8, method="line", hidden=0.1)["l1"]
    rows = table("links", edges, "--dim", 8, "--method=line", "--hidden", 0.1)
    assert rows[3] == ["l1", f"{expected.auc:.4f}", f"{expected.ap:.4f}"]
    names, _ = table("cluster", "m.netemb", "--labels", "labels.csv", "-o", "c.csv")
    assert names == ["clusters", "nmi"]
    assert len((tmp_path / "c.csv").read_text().splitlines()) == 401
    assert "absent.csv: No such file" in table("classify", "m.netemb", "absent.csv", check=False)
