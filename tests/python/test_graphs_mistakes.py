"""Inputs that would attach the wrong labels, nodes or graphs without a word."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from netemb import graphs


def from_text(folder, text, **options):
    (folder / "g.csv").write_text(text)
    return graphs.read(folder / "g.csv", **options)


def test_labels_go_by_name_where_they_have_names():
    named = {"b": nx.path_graph(3), "a": nx.cycle_graph(3)}
    labels = {"a": "ring", "b": "path"}
    for given in (labels, pd.Series(labels), pd.Series(["path", "ring"])):
        assert graphs.read(named, labels=given).labels.tolist() == ["path", "ring"]
    with pytest.raises(ValueError, match="'b' has no label"):
        graphs.read(named, labels={"a": 1})


@pytest.mark.parametrize(
    ("labels", "message"), [("0\n1\n0\n1\n", "header"), ("0,1\n1,0\n2,1\n", "numbers the lines")]
)
def test_tu_labels_as_pandas_writes_them(tmp_path, labels, message):
    parts = {"A": "1,2\n", "graph_indicator": "1\n1\n2\n3\n", "graph_labels": labels}
    for part, text in parts.items():
        (tmp_path / f"X_{part}.txt").write_text(text)
    with pytest.raises(ValueError, match=message):
        graphs.read(tmp_path)


def test_gaps_as_pandas_and_r_write_them(tmp_path):
    text = "graph,source,target,source_label,target_label\na,h,x,6,7.0\na,h,y,6,6.0\nb,x,,7,\n"
    assert from_text(tmp_path, text).node_label_names == [6, 7]
    text = '"graph","source","target"\n"a",1,2\n"b",1,NA\n"c",NA,NA\n'
    assert from_text(tmp_path, text).node_offsets.tolist() == [0, 2, 3, 3]


def test_columns_in_doubt(tmp_path):
    text = "doc1,graph,theory\ndoc1,theory,c\ndoc2,a,b\n"
    assert from_text(tmp_path, text, graph_column=0).num_nodes == 5
    with pytest.raises(ValueError, match="several columns"):
        from_text(tmp_path, "network,graph,source,target\nx,a,1,2\nx,b,1,2\n")
    with pytest.raises(ValueError, match="which columns hold the nodes"):
        from_text(tmp_path, "graph,node,label\na,1,C\na,2,N\n")


def test_masks_missing_labels_and_unknown_colours():
    with pytest.raises(TypeError, match="mask"):
        graphs.induced(nx.cycle_graph(4), [np.array([True, False, True, True])])
    with pytest.raises(ValueError, match="10 of the graphs have no label"):
        graphs.classify_vectors(np.eye(30), [0, 1, np.nan] * 10)
    known, other = nx.path_graph(4), nx.path_graph(4)
    nx.set_node_attributes(known, 6, "label")
    nx.set_node_attributes(other, "C", "label")
    with pytest.warns(UserWarning, match="zero vector"):
        graphs.fit([known], "sum", seed=0).embed([other])
