"""Clusters of nodes by k-means, and how well they match labels and edges."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score

from netemb._embedding import as_embedding, unit_rows
from netemb._graph import Graph, read_graph
from netemb._labels import read_labels
from netemb._options import chosen_seed
from netemb.evaluate._shared import Array


@dataclass(frozen=True)
class Clustering:
    clusters: int
    nmi: float | None  # with labels
    modularity: float | None  # with a graph
    assignment: dict[Any, int] = field(repr=False)


def cluster(
    embedding: Any,
    labels: Any = None,
    graph: Any = None,
    *,
    clusters: int | None = None,
    max_labels: int = 100,
    node_column: str | int | None = None,
    label_column: str | int | None = None,
    seed: int | None = 0,
    **reading: Any,
) -> Clustering:
    """k-means on the vectors at unit length.

    Parameters
    ----------
    embedding
        As for `classify`.
    labels
        As for `classify`. The nodes that have exactly one label give the NMI.
    graph
        Anything that `read_graph` takes, for the modularity. Further keywords go to it.
    clusters
        How many. By default, as many as there are labels among those nodes.
    max_labels
        Only so many of the commonest labels are used.
    node_column, label_column
        The nodes' and the labels' column in a file: a name, or a position from 0.
    seed
        Decides the starts of k-means.
    """
    embedding, seed = as_embedding(embedding), chosen_seed(seed)
    if labels is not None:
        known = read_labels(labels, node_column, label_column)
        single = {node: str(some[0]) for node, some in known.items() if len(some) == 1}
        kept = dict(Counter(single.values()).most_common(max_labels))
        single = {node: label for node, label in single.items() if label in kept}
        if not single:
            raise ValueError("NMI needs nodes that have exactly one label")
        labelled = embedding._lookup.match_labelled(list(single))
        if clusters is None:
            clusters = len(kept)
    if clusters is None or not 1 <= clusters <= len(embedding):
        raise ValueError(f"give labels, or clusters between 1 and {len(embedding)}")
    if graph is not None:
        graph = embedding._read_edges(graph, **reading)
        in_graph = embedding._lookup.match_text(graph._native.ids, "the graph")

    found = _k_means(unit_rows(embedding.vectors), clusters, seed)
    nmi = quality = None
    if labels is not None:
        truth = np.array(list(single.values()))[labelled >= 0]
        nmi = float(normalized_mutual_info_score(truth, found[labelled[labelled >= 0]]))
    if graph is not None:
        alone = clusters + np.arange(graph.num_nodes)
        quality = _modularity(graph, np.where(in_graph >= 0, found[in_graph], alone))
    return Clustering(clusters, nmi, quality, dict(zip(embedding, found.tolist(), strict=True)))


def modularity(graph: Any, assignment: Mapping[Any, Any], **reading: Any) -> float:
    """Newman's modularity of a mapping from every node to its cluster, by weight and direction."""
    graph = read_graph(graph, **reading)
    if lacking := [node for node in graph.ids if node not in assignment]:
        raise ValueError(f"the assignment has no cluster for the node {lacking[0]!r}")
    numbers: dict[Any, int] = {}
    found = [numbers.setdefault(assignment[node], len(numbers)) for node in graph.ids]
    return _modularity(graph, np.array(found))


def _k_means(units: Array, clusters: int, seed: int) -> Array:
    """The best of ten starts on a sample, refined on all."""
    size = min(len(units), max(10_000, 10 * clusters))
    sample = units[np.random.default_rng(seed).choice(len(units), size, replace=False)]
    start = KMeans(clusters, n_init=10, random_state=seed % 2**32).fit(sample).cluster_centers_
    return np.asarray(KMeans(clusters, init=start, n_init=1, max_iter=50).fit_predict(units))


def _modularity(graph: Graph, found: Array) -> float:
    edges = graph._edges()
    source, target = found[edges.rows].T
    weights = np.ones(len(source)) if edges.weights is None else edges.weights
    shares = weights / weights.sum()
    out, into = (np.bincount(ends, shares, found.max() + 1) for ends in (source, target))
    expected = out @ into if graph.directed else ((out + into) ** 2).sum() / 4
    return float(shares[source == target].sum() - expected)
