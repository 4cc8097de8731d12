"""Graphs from Python objects, and from the files that are read through other libraries."""

import collections
import gzip
import itertools
import subprocess
import sys

import netemb
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.io
import scipy.sparse as sp
from graph_checks import edges_of, spelled
from hypothesis import given, settings
from hypothesis import strategies as st
from netemb._ids import ids_from_list, ids_to_list

PAIRS = [(5, 2), (2, 9), (9, 7), (7, 1)]
TRIPLES = [(5, 2, 2), (2, 9, 3), (9, 7, 4), (7, 1, 5)]
SOURCES, TARGETS, WEIGHTS = map(list, zip(*TRIPLES, strict=True))
COLUMNS = {"Weight": WEIGHTS, "target": TARGETS, "source": SOURCES, "time": WEIGHTS}
FRAMES = [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table]


def quick(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    "source",
    [
        PAIRS,
        iter(PAIRS),
        [list(pair) for pair in PAIRS],
        list(np.array(PAIRS)),
        np.array(PAIRS, np.uint8),
        np.array(PAIRS, float),
        np.array(PAIRS, object),
        np.array(PAIRS).T,
        pd.Series(PAIRS),
        pd.DataFrame(PAIRS),
        pd.DataFrame(PAIRS, columns=["x", "y"], dtype="Int64"),
        pd.DataFrame(PAIRS, columns=["x", "y"], dtype="category"),
        pl.DataFrame(PAIRS, orient="row"),
        nx.Graph(PAIRS),
        nx.Graph(PAIRS).edges,
        nx.MultiGraph(PAIRS + PAIRS),
    ],
    ids=lambda source: type(source).__name__,
)
def test_pairs(source):
    graph = netemb.read_graph(source)
    assert graph.ids == [5, 2, 9, 7, 1]
    assert {type(node) for node in graph.ids} == {int}
    assert spelled(graph) == "5-2 2-9 9-7 7-1"


@pytest.mark.parametrize(
    "source",
    [
        TRIPLES,
        np.array(TRIPLES),
        np.array(TRIPLES, np.float32),
        np.rec.fromarrays([WEIGHTS, SOURCES, TARGETS], names="weight,src,dst"),
        collections.Counter(dict(zip(PAIRS, WEIGHTS, strict=True))),
        [(u, v, {"weight": w}) for u, v, w in TRIPLES],
        nx.from_pandas_edgelist(pd.DataFrame(COLUMNS), edge_attr="Weight"),
        *(frame(COLUMNS) for frame in FRAMES),
    ],
    ids=lambda source: type(source).__name__,
)
def test_triples(source):
    assert spelled(netemb.read_graph(source)) == "5-2:2 2-9:3 9-7:4 7-1:5"
    assert spelled(netemb.read_graph(source, weighted=False)) == "5-2 2-9 9-7 7-1"


@pytest.mark.parametrize("frame", FRAMES)
def test_frames(frame):
    gephi = {"Source": ["b", "New York"], "Target": ["a", "b"], "Type": ["Directed", "Undirected"]}
    assert spelled(netemb.read_graph(frame(gephi))) == "b>a b>New York New York>b"
    for column in (["a", None], [1, None], ["a", ""]):
        with pytest.raises(ValueError, match="edge 1: the target is missing"):
            netemb.read_graph(frame({"from": ["x", "y"], "to": column}))
    with pytest.raises(ValueError, match=r"edge 1 \('y', 'b'\).*weighted=False"):
        netemb.read_graph(frame({"from": ["x", "y"], "to": ["a", "b"], "weight": [1.0, None]}))
    purchases = frame({"user_id": [4, 4], "item_id": [4, 7]})
    with pytest.raises(ValueError, match="bipartite=True"):
        netemb.read_graph(purchases)
    assert netemb.read_graph(purchases, bipartite=True).ids == [(0, 4), (1, 4), (1, 7)]
    named = frame({"p": [1], "q": [2], "r": [3], "s": [4]})
    options = {"source_column": "r", "target_column": 0, "weight_column": "s"}
    assert spelled(netemb.read_graph(named, **options)) == "3-1:4"


def test_ids_keep_their_type():
    ids = ["New York", 2**80, -1, (0, ("a", 2.5)), 0.5, b"x", True, "\0"]
    graph = netemb.read_graph(itertools.pairwise(ids))
    assert [(node, type(node)) for node in graph.ids] == [(node, type(node)) for node in ids]
    assert netemb.read_graph(np.array([[2**64 - 1, 1]], np.uint64)).ids == [2**64 - 1, 1]
    assert repr(netemb.read_graph([(np.str_("a"), (np.int8(1),))]).ids) == "['a', (1,)]"
    assert ids_to_list(ids_from_list([(0, 1), (1, "1")], bipartite=True)) == [(0, 1), (1, "1")]


@pytest.mark.parametrize(
    ("source", "kind", "error"),
    [
        ([(1, "1")], ValueError, "match only as text"),
        (nx.Graph([(1, 2), ("1", 2)]), ValueError, "match only as text"),
        ([("a", None)], ValueError, "edge 0: the target is missing"),
        ([("a", object())], TypeError, "an id must be"),
        ([("a", "x" * 70_000)], ValueError, "the limit"),
        ([("a", "b", -2)], ValueError, "negative.*weighted=False"),
        ([("a", "b", float("nan"))], ValueError, "weighted=False"),
        ([("a", "b", float("inf"))], ValueError, "weighted=False"),
        ([("a", "b", 1), ("b", "c", "x")], ValueError, "not a real number"),
        ([("a", "b", 1_700_000_000)], ValueError, "timestamps"),
        ([("a", "b", 2), ("b", "c")], ValueError, "some edges have 2 items"),
        ([("a", "r", "b"), ("b", "r", "c")], ValueError, "nodes too"),
        ((list("abcd"), list("efgh")), ValueError, "zip"),
        (["ab", "cd"], TypeError, "pair or a triple"),
        ([1, 2], TypeError, "pair or a triple"),
        ({"ab": ["cd"]}, TypeError, "networkx.Graph"),
        (None, TypeError, "cannot make a graph"),
        ([], ValueError, "no edges"),
        (np.empty((0, 2), int), ValueError, "no edges"),
        (np.arange(4), ValueError, "shape"),
        (np.array([[0, 1, 2], [1, 2, 3]]), ValueError, "2×3"),
        (np.ones((3, 3)) - np.eye(3), ValueError, "3×3"),
        (np.array([[2**24, 1, 1]], np.float32), ValueError, "lose digits"),
        (sp.coo_array(([1j], ([0], [1]))), ValueError, "not a real number"),
        (sp.coo_array(([1], ([0], [1])), shape=(2**40, 2**40)), ValueError, "the limit"),
    ],
)
def test_refuses(source, kind, error):
    with pytest.raises(kind, match=error):
        netemb.read_graph(source)


def test_options_that_do_not_apply_are_refused():
    with pytest.raises(ValueError, match="delimiter does not apply"):
        netemb.read_graph(PAIRS, delimiter=",")
    with pytest.raises(ValueError, match="no edge has the attribute 'w'"):
        netemb.read_graph(nx.Graph(PAIRS), weight_column="w")


@pytest.mark.parametrize(
    "kind", [np.array, sp.csr_matrix, sp.coo_array, sp.lil_array, pd.DataFrame]
)
def test_matrix(kind):
    dense = np.array([[0, 0, 2, 0], [0, 0, 0, 0], [2, 0, 0, 0], [0, 0, 0, 5]])
    graph = netemb.read_graph(kind(dense))
    assert graph.ids == [0, 1, 2, 3]
    assert "1 isolated" in graph.summary()
    assert np.array_equal(graph.to_scipy().toarray(), dense)
    assert spelled(netemb.read_graph(kind(np.triu(dense)), directed=True)) == "0>2:2 3>3:5"


def test_rectangular_and_labelled_matrices():
    graph = netemb.read_graph(sp.csr_array([[0, 3, 0], [1, 0, 0]]))
    assert graph.ids == [(0, 0), (0, 1), (1, 0), (1, 1), (1, 2)]
    assert edges_of(graph) == {((0, 0), (1, 1)): 3, ((0, 1), (1, 0)): 1}
    labelled = nx.to_pandas_adjacency(nx.Graph([("a", "b"), ("b", "c")]))
    assert spelled(netemb.read_graph(labelled)) == "a-b b-c"


def test_networkx():
    graph = nx.Graph()
    graph.add_nodes_from("cab")
    graph.add_edge("a", "b", calls=4)
    assert netemb.read_graph(graph).ids == ["c", "a", "b"]
    assert "1 isolated" in netemb.read_graph(graph).summary()
    assert spelled(netemb.read_graph(graph, directed=True, weight_column="calls")) == "a>b:4 b>a:4"
    assert spelled(netemb.read_graph(nx.DiGraph([("a", "b")]))) == "a>b"
    assert spelled(netemb.read_graph(nx.DiGraph([("a", "b")]), directed=False)) == "a-b"
    parallel = nx.MultiGraph([("a", "b", {"weight": 2}), ("b", "a", {"weight": 2})])
    assert spelled(netemb.read_graph(parallel)) == "a-b:4"
    assert netemb.read_graph(nx.grid_2d_graph(1, 2)).ids == [(0, 0), (0, 1)]
    two_sides = netemb.read_graph(nx.complete_bipartite_graph(1, 2), bipartite=True)
    assert two_sides.ids == [(0, 0), (1, 1), (1, 2)]


def test_graph_is_reused_or_rebuilt():
    graph = netemb.read_graph([("a", "b", 2), ("b", "b", 3)])
    assert netemb.read_graph(graph, directed=False, weighted=True) is graph
    assert spelled(netemb.read_graph(graph, directed=True)) == "a>b:2 b>a:2 b>b:3"
    assert spelled(netemb.read_graph(graph, weighted=False)) == "a-b b-b"
    with pytest.raises(ValueError, match="bipartite"):
        netemb.read_graph(graph, bipartite=True)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("g.gml", nx.write_gml),
        ("g.gml.gz", nx.write_gml),
        ("gml.txt", nx.write_gml),
        ("g.graphml", nx.write_graphml),
        ("g.xml", nx.write_graphml),
        ("g.net", nx.write_pajek),
    ],
)
def test_files_from_networkx(tmp_path, kind, name, write):
    graph = kind([("New York", "é", {"weight": 2.5}), ("é", "c", {"weight": 1.0})])
    graph.add_node("alone")
    write(graph, tmp_path / name)
    read = netemb.read_graph(tmp_path / name)
    assert (read.ids, read.directed) == (list(graph), graph.is_directed())
    assert edges_of(read) == {("New York", "é"): 2.5, ("é", "c"): 1}


GML_NODES = 'graph [ node [ id 7 label "x" ] node [ id 8 label "x" ] '


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("g.net", '% note\r\n*Vertices 3\r\n1 "a b" .1 .2\r\n*Arcs\r\n*Edges\r\n1 3 2', "a b-3:2"),
        ("g.net", "*vertices 3\n1 x\n2 x\n*arcs\n1 2 c Red\n*edges\n2 3", "1>2 2>3 3>2"),
        ("g.net", "*Vertices 3\n*Edgeslist\n1 2 3", "1-2 1-3"),
        ("g.net", "*Vertices 2\n*Matrix\n0 4\n4 0", "1-2:4"),
        ("g.net", "*Vertices 2 1\n1 x\n2 x\n*Edges\n1 2", "(0, 'x')-(1, 'x')"),
        ("g.net", "a b\nb c", "a-b b-c"),
        ("g.gml", GML_NODES + "edge [ source 7 target 8 value 2 ] " * 2 + "]", "7-8:4"),
    ],
)
def test_written_files(tmp_path, name, text, expected):
    (tmp_path / name).write_bytes(text.encode())
    assert spelled(netemb.read_graph(tmp_path / name)) == expected


def test_mat_and_parquet(tmp_path):
    network = sp.csc_matrix([[0.0, 2.0], [2.0, 0.0]])
    scipy.io.savemat(tmp_path / "g.mat", {"group": sp.eye(2), "network": network})
    assert edges_of(netemb.read_graph(tmp_path / "g.mat")) == {("0", "1"): 2}
    scipy.io.savemat(tmp_path / "g.mat", {"Problem": {"A": network}})
    assert edges_of(netemb.read_graph(tmp_path / "g.mat")) == {("0", "1"): 2}
    scipy.io.savemat(tmp_path / "g.mat", {"x": network, "y": network})
    with pytest.raises(ValueError, match=r"g\.mat: cannot tell which"):
        netemb.read_graph(tmp_path / "g.mat")
    pd.DataFrame({"x": [1, 2, 3], "y": [2, 3, 4]}, index=[9, 4, 7]).to_parquet(
        tmp_path / "g.parquet"
    )
    assert edges_of(netemb.read_graph(tmp_path / "g.parquet")) == dict.fromkeys(
        [("1", "2"), ("2", "3"), ("3", "4")], 1
    )


@pytest.mark.parametrize(
    ("name", "content", "error"),
    [
        ("g.gml", b"graph [ node [", "GML"),
        ("g.gml", b'graph [ label "\xe9" ]', "UTF-8"),
        ("g.gml.gz", gzip.compress(b"graph [ ]")[:-4], "ended"),
        ("g.graphml", b"<graphml><graph>", "GraphML"),
        ("g.net", b"*Vertices 2\n*Edges\n1 3", "line 3: '3' is not a vertex"),
        ("g.net", b"*Vertices 2\n*Edges\n1 2 -1", "negative"),
        ("g.net", b"*Vertices 9000000000", "the limit"),
        ("g.mat", b"not a matrix", "MATLAB"),
        ("g.parquet", b"", "Parquet"),
    ],
)
def test_damaged_files(tmp_path, name, content, error):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}: .*{error}"):
        netemb.read_graph(tmp_path / name)


def test_reading_imports_nothing_heavy():
    code = (
        "import sys, netemb; netemb.read_graph([(1, 2)]);"
        "print({'scipy', 'pandas', 'polars', 'networkx', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@quick(40)
@given(
    st.lists(st.tuples(*[st.integers(0, 5)] * 2, st.integers(1, 3)), min_size=4, max_size=20),
    st.booleans(),
    st.sampled_from(["auto", "sum", "mean", "max", "min"]),
)
def test_one_rule_for_every_input_type(tmp_path_factory, triples, directed, duplicates):
    sources, targets, weights = zip(*triples, strict=True)
    path = tmp_path_factory.getbasetemp() / "triples.txt"
    path.write_text("".join(f"{u} {v} {w}\n" for u, v, w in triples))
    inputs = [
        triples,
        triples[::-1],
        np.array(triples),
        pd.DataFrame(triples),
        sp.coo_array((weights, (sources, targets)), shape=(6, 6)),
        nx.MultiDiGraph([(u, v, {"weight": w}) for u, v, w in triples]),
        path,
    ]
    results = []
    for source in inputs:
        graph = netemb.read_graph(source, directed=directed, duplicates=duplicates, weighted=True)
        order = tuple if directed else sorted
        results.append({tuple(order(map(int, edge))): w for edge, w in edges_of(graph).items()})
    assert all(result == results[0] for result in results)


IDS = st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=14)


@quick(100)
@given(
    st.lists(st.tuples(IDS, IDS, st.integers(1, 99)), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_any_ids_survive_a_quoted_file(tmp_path_factory, triples, delimiter, ending):
    path = tmp_path_factory.getbasetemp() / "quoted.csv"
    frame = pd.DataFrame(triples, columns=["source", "target", "weight"])
    frame.to_csv(path, sep=delimiter, lineterminator=ending, index=False, quoting=2)
    graph = netemb.read_graph(path)
    assert graph.ids == list(dict.fromkeys(node for edge in triples for node in edge[:2]))
    assert edges_of(graph) == edges_of(netemb.read_graph(frame))
