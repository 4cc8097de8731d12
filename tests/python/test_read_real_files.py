"""Public files give their true counts. They are looked for in the folder NETEMB_DATA names."""

import os
from pathlib import Path

import netemb
import pytest

pytestmark = pytest.mark.skipif("NETEMB_DATA" not in os.environ, reason="NETEMB_DATA is not set")

# Nodes, undirected edges, self-loops, whether there are weights, and whether direction is declared.
COUNTS = {
    "formats/snap-ca-GrQc.txt": (5242, 14484, 12, False, False),
    "formats/snap-wiki-Vote.head.txt": (173, 296, 0, False, False),
    "formats/out.foodweb-baydry": (128, 2106, 0, True, True),
    "formats/out.maayan-faa": (1226, 2408, 2, False, True),
    "formats/chesapeake.mtx": (39, 170, 0, False, False),
    "formats/Hamrle1.mtx": (32, 90, 5, "negative", False),
    "formats/Ragusa16.mtx": (24, 58, 10, True, False),
    "formats/rt-retweet.mtx": (96, 117, 0, False, False),
    "formats/road-euroroad.edges": (1174, 1417, 0, False, False),
    "formats/soc-tribes.edges": (16, 58, 0, "negative", False),
    "formats/gephi-asoiaf-book1.csv": (187, 684, 0, True, False),
    "formats/gephi-marsden.head.csv": (142, 299, 0, True, False),
    "formats/string-9606.protein.links.head.txt": (10, 9, 0, True, False),
    "formats/string_interactions.head.tsv": (255, 283, 0, True, False),
    "formats/neo4j-movies.csv": (8, 7, 0, False, True),
    "formats/karate.adjlist": (34, 78, 0, False, False),
    "formats/polbooks.gml": (105, 441, 0, False, False),
    "formats/quakers.graphml": (96, 162, 0, False, False),
    "formats/dolphins.net": (62, 159, 0, False, False),
    "formats/USAir97.net": (332, 2126, 0, True, False),
    "cora/edges.csv": (2708, 5278, 0, False, False),
    "citeseer/edges.csv": (3327, 4552, 124, False, False),
    "webkb/edges.csv": (877, 1388, 92, False, False),
    "com-dblp/edges.csv.gz": (317080, 1049866, 0, False, False),
}


@pytest.mark.parametrize("name", COUNTS)
def test_true_counts(name):
    path = Path(os.environ["NETEMB_DATA"], name)
    nodes, edges, loops, weighted, directed = COUNTS[name]
    options = {}
    if weighted == "negative":
        with pytest.raises(ValueError, match=r":\d+: .*negative.*weighted=False"):
            netemb.read_graph(path)
        options["weighted"] = weighted = False
    graph = netemb.read_graph(path, **options)
    assert (graph.num_nodes, graph.weighted, graph.directed) == (nodes, weighted, directed)
    graph = netemb.read_graph(path, directed=False, **options)
    assert (graph.num_edges, (graph.to_scipy().diagonal() > 0).sum()) == (edges + loops, loops)
