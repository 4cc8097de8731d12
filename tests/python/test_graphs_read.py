"""Reading collections of graphs."""

import gzip
import pickle

import netemb
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

read = netemb.graphs.read

# A triangle, an empty graph, a lone node, and an edge with a loop.
TU = {
    "A": "1, 2\n2, 1\n2, 3\n3, 1\n5, 6\n6, 6\n",
    "graph_indicator": "1\n1\n1\n3\n4\n4\n",
    "graph_labels": "1\n-1\n-1\n1\n",
    "node_labels": "7\n7\n0\n0\n7\n2\n",
    "node_attributes": "".join(f" {i}.5, -1e-2\n" for i in range(6)),
}
TABLE = """graph,source,target,graph_label,source_label,target_label
g1,a,b,1,7,7
g2,,,-1
g3,a,,-1,0
g4,b,a,1,7,2
g1,b,c,1,7,0
g4,a,a,,2,
g1,c,a,1,0,7
"""


def write_tu(folder, **changes):
    for part, text in {**TU, **changes}.items():
        if text is not None:
            (folder / f"SET_{part}.txt").write_text(text)
    return folder


def check(graphs):
    assert len(graphs) == 4
    assert graphs.node_offsets.tolist() == [0, 3, 3, 4, 6]
    assert graphs.offsets.tolist() == [0, 2, 4, 6, 6, 7, 9]
    assert graphs.targets.tolist() == [1, 2, 0, 2, 0, 1, 5, 4, 5]
    assert (graphs.num_nodes, graphs.num_edges) == (6, 5)
    assert graphs.labels.tolist() == [1, -1, -1, 1]
    assert [graphs.node_label_names[code] for code in graphs.node_labels] == [7, 7, 0, 0, 7, 2]


def test_tu_folder(tmp_path):
    graphs = read(write_tu(tmp_path))
    check(graphs)
    assert graphs.ids == ["1", "2", "3", "4"]
    assert graphs.node_attributes.dtype == np.float32
    np.testing.assert_allclose(graphs.node_attributes[5], [5.5, -0.01])
    assert read(graphs) is graphs
    check(pickle.loads(pickle.dumps(graphs)))


def test_tu_folder_as_windows_and_gzip_save_it(tmp_path):
    for part, text in TU.items():
        saved = ("\ufeff" + text + "\n").replace("\n", "\r\n").encode()
        (tmp_path / f"SET_{part}.txt.gz").write_bytes(gzip.compress(saved))
    check(read(tmp_path))


def test_tu_nodes_in_any_order(tmp_path):
    parts = {"A": "1, 3\n", "graph_indicator": "2\n1\n2\n", "node_labels": "a\nb\nc\n"}
    graphs = read(write_tu(tmp_path, **parts, graph_labels=None, node_attributes="1\n2\n3\n"))
    assert graphs.labels is None
    assert graphs.targets.tolist() == [2, 1]
    assert [graphs.node_label_names[code] for code in graphs.node_labels] == ["b", "a", "c"]
    assert graphs.node_attributes.tolist() == [[2], [1], [3]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": ""}, "SET_A.txt: the file has no edges"),
        ({"A": None}, "not a TU folder"),
        ({"A": "1, 2\n0, 1\n"}, r"SET_A.txt:2: '0' is not the number of a node, from 1 to 6"),
        ({"A": "1, 2\n3, 4\n"}, "SET_A.txt:2: the edge joins graph 1 to graph 3"),
        ({"A": "1, 2, 3\n"}, "SET_A.txt:1: 3 fields"),
        ({"graph_labels": "1\n1\n"}, "indicator.txt:4: '3' is not the number of a graph with a"),
        ({"graph_labels": "label\n" + TU["graph_labels"]}, "seems to be a header"),
        ({"graph_labels": None, "graph_indicator": "1999999999\n"}, "far above"),
        ({"node_labels": "1\n"}, "node_labels.txt: 1 line, where there are 6 nodes"),
        ({"node_attributes": "1\nnan\n"}, "attributes.txt:2: 'nan' is not a finite"),
    ],
)
def test_faulty_tu_folders(tmp_path, changes, message):
    with pytest.raises(ValueError, match=message):
        read(write_tu(tmp_path, **changes))


@pytest.mark.parametrize(
    "text",
    [TABLE, TABLE.replace(",", ";"), "\ufeffMy graphs\r\n" + TABLE.replace(",", "\t"), TABLE * 2],
)
def test_edge_list(tmp_path, text):
    (tmp_path / "edges.csv").write_text(text)
    graphs = read(tmp_path / "edges.csv")
    check(graphs)
    assert graphs.ids == ["g1", "g2", "g3", "g4"]
    assert graphs.node_attributes is None
    assert graphs.summary().startswith("4 graphs, 6 nodes, 5 edges, 1 empty graph, 2 graph labels")


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table])
def test_data_frames(tmp_path, convert):
    (tmp_path / "edges.csv").write_text(TABLE)
    check(read(convert(pd.read_csv(tmp_path / "edges.csv"))))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("x y A\nx y B\ny z B\n", {"graph_column": 2}),
        ("u,v,graph_id\nx,y,A\nx,y,B\ny,z,B\n", {}),
        ("day,who,whom\nA,x,y\nB,x,y\nB,y,z\n", {"graph_column": "day"}),
        ("Graph,weight,to,from\nA,1,y,x\nB,2,y,x\nB,3,z,y\n", {}),
    ],
)
def test_columns(tmp_path, text, options):
    (tmp_path / "edges.csv").write_text(text)
    graphs = read(tmp_path / "edges.csv", **options)
    assert graphs.ids == ["A", "B"]
    assert graphs.targets.tolist() == [1, 0, 3, 2, 4, 3]
    assert ("not used: 'weight'" in graphs.summary()) == ("weight" in text)


def test_tuples_and_arrays():
    rows = [(9, 0, 1), (4, 0, 1), (4, 1, 2)]
    for table in (rows, np.array(rows)):
        graphs = read(table, graph_column=0, labels=["x", "y"])
        assert (graphs.ids, graphs.labels.tolist()) == ([9, 4], ["x", "y"])
        assert graphs.targets.tolist() == [1, 0, 3, 2, 4, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("graph,source,target\n", "there are no graphs"),
        ("a,b\n", "edges.csv: a collection needs three columns"),
        ("1,1,2\n1,2,3\n", "which column names each edge's graph"),
        ("graph,source,target\n1,0,1.0\n2,0,\n", "such as 7.0"),
        ("graph,p,q,r\n1,1,2,3\n", "which columns hold the nodes"),
        ("graph,source,target\n1,a,b\n,a,b\n", ":3: the graph is missing"),
        ("graph,source,target\n1,a,b\n1,a,b,c\n", ":3: 4 fields"),
        ("graph,source,target,graph_label\n1,a,b,x\n1,b,c,y\n", ":3: the graph '1' has two labels"),
        ("graph,source,target,graph_label\n1,a,b,x\n2,b,c\n", "the graph '2' has no label"),
    ],
)
def test_faulty_edge_lists(tmp_path, text, message):
    (tmp_path / "edges.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        read(tmp_path / "edges.csv")


def test_networkx():
    graphs = [
        nx.MultiDiGraph([("a", "b"), ("a", "b"), ("b", "c"), ("c", "a")], label=1),
        nx.Graph(label=-1),
        nx.path_graph(3).subgraph([1]),
        nx.Graph([(5, (0, 1)), ((0, 1), (0, 1))], label=1),
    ]
    graphs[2].graph["label"] = -1
    labels = iter([7, 7, 0, 0, 7, 2])
    for graph in graphs:
        for node in graph:
            graph.nodes[node].update(label=next(labels), xy=[1, 2])
    check(read(graphs))
    assert read(graphs, node_attributes="xy").node_attributes.tolist() == [[1, 2]] * 6
    assert read(dict(zip("wxyz", graphs, strict=True))).ids == list("wxyz")
    del graphs[0].nodes["a"]["label"]
    with pytest.raises(ValueError, match="1 of the 6 nodes lack the attribute 'label'"):
        read(graphs)


def test_wrong_arguments(tmp_path):
    with pytest.raises(TypeError, match="one graph"):
        read(nx.path_graph(2))
    with pytest.raises(TypeError, match="found a str"):
        read([nx.path_graph(2), "graph"])
    with pytest.raises(ValueError, match="1 graphs, but labels"):
        read([nx.path_graph(2)], labels=[1, 2])
    with pytest.raises(ValueError, match="graph_column does not apply"):
        read(write_tu(tmp_path), graph_column=0)
    with pytest.raises(FileNotFoundError):
        read(tmp_path / "missing")


def test_indexing(tmp_path):
    graphs = read(write_tu(tmp_path))
    part = graphs[[3, 1, -4]]
    assert (part.ids, part.labels.tolist()) == (["4", "2", "1"], [1, -1, 1])
    assert part.node_offsets.tolist() == [0, 2, 2, 5]
    assert part.targets.tolist() == [1, 0, 1, 3, 4, 2, 4, 2, 3]
    assert part.node_label_names == graphs.node_label_names
    assert part.node_labels.tolist() == graphs.node_labels[[4, 5, 0, 1, 2]].tolist()
    assert part.node_attributes[:, 0].tolist() == [4.5, 5.5, 0.5, 1.5, 2.5]
    assert graphs[graphs.labels == 1].ids == graphs[::3].ids == ["1", "4"]
    assert [graph.num_nodes for graph in graphs] == [3, 0, 1, 2]
    assert len(graphs[[]]) == 0
    with pytest.raises(IndexError):
        graphs[[4]]
