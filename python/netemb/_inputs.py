"""Edges from Python objects: tells what kind each is, and reads matrices and graphs."""

from __future__ import annotations

import io
import itertools
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netemb import _core
from netemb._edges import DIRECTED, UNDIRECTED, Edges, Options, as_weights, check_node_count
from netemb._tables import (
    array_edges,
    attribute_weights,
    frame_edges,
    is_frame,
    library_of,
    tuple_edges,
)

_COLUMNS = ("source_column", "target_column", "weight_column")


def object_edges(source: Any, options: Options) -> Edges:
    library = library_of(source)
    if "networkx" in library and hasattr(source, "is_directed"):
        return networkx_edges(source, options)
    if "scipy" in library and hasattr(source, "tocoo"):
        return matrix_edges(source, options)
    if is_frame(source):
        if "pandas" in library and _is_labelled_matrix(source):
            return matrix_edges(source.to_numpy(), options, source.index.tolist())
        return frame_edges(source, options)
    if hasattr(source, "__array__"):
        return _any_array_edges(np.asarray(source), options)
    if isinstance(source, dict):
        if not all(isinstance(k, tuple) and isinstance(v, Real) for k, v in source.items()):
            raise TypeError(
                "a dict must map (source, target) to a weight; pass networkx.Graph(d) for a dict "
                "of neighbours, or pandas.DataFrame(d) for a dict of columns"
            )
        return tuple_edges([(*edge, weight) for edge, weight in source.items()], options)
    if isinstance(source, io.IOBase):
        raise TypeError("pass the file's path, not an open file")
    if not isinstance(source, Iterable):
        raise TypeError(f"cannot make a graph from a {type(source).__name__}")
    return tuple_edges(source, options)


def _is_labelled_matrix(frame: Any) -> bool:
    return bool(frame.index.equals(frame.columns)) and (
        len(frame) > 3 or type(frame.columns).__name__ != "RangeIndex"
    )


def _any_array_edges(array: NDArray[Any], options: Options) -> Edges:
    """Tells edge lists, edge indexes and adjacency matrices apart by their shape."""
    if array.ndim == 1 and array.dtype.names:
        return array_edges(array, options)
    if array.ndim == 1 and (array.dtype == object or array.size == 0):
        return tuple_edges(array, options)
    if array.ndim != 2:
        raise ValueError(f"an array must have the shape E×2, E×3, 2×E or N×N, not {array.shape}")
    height, width = array.shape
    numeric = array.dtype.kind in "iuf"
    if options.picks_columns or (width == 3 and options.weighted):
        return array_edges(array, options)
    if array.dtype == bool or (numeric and height == width > 3):
        return matrix_edges(array, options)
    if array.shape == (2, 3) and array.dtype.kind in "iu":
        raise ValueError(
            "a 2×3 array may be two weighted edges or an edge index of three; set weighted=True "
            "for the first, or pass its transpose"
        )
    if numeric and array.shape == (3, 3) and _is_like_adjacency(array):
        raise ValueError(
            "a 3×3 array may be three weighted edges or an adjacency matrix; set weighted=True "
            "for the first, or pass it as a scipy.sparse matrix"
        )
    if height == 3 and width > 3:
        raise ValueError("an array of weighted edges must be E×3, not 3×E; pass its transpose")
    is_index = height == 2 and (width not in (2, 3) or (width == 3 and not _ends_in_numbers(array)))
    return array_edges(array.T if is_index else array, options)


def _is_like_adjacency(array: NDArray[Any]) -> bool:
    return bool((array == array.T).all() or (not array.diagonal().any() and array.max() <= 1))


def _ends_in_numbers(array: NDArray[Any]) -> bool:
    try:
        as_weights(array[:, -1])
    except ValueError:
        return False
    return True


def matrix_edges(matrix: Any, options: Options, labels: list[Any] | None = None) -> Edges:
    """Every row is a node. A matrix that is not square is bipartite."""
    options.refuse(_COLUMNS, "a matrix")
    if matrix.ndim != 2:
        raise ValueError(f"an adjacency matrix must have two dimensions, not {matrix.ndim}")
    height, width = matrix.shape
    bipartite = height != width if options.bipartite is None else options.bipartite
    check_node_count(height + width if bipartite else max(height, width))
    if isinstance(matrix, np.ndarray):
        sources, targets = np.nonzero(matrix)
        values = matrix[sources, targets]
    else:
        entries = matrix.tocoo()
        stored = entries.data != 0
        sources, targets, values = entries.row[stored], entries.col[stored], entries.data[stored]
    rows = np.empty((len(values), 2), np.uint32)
    rows[:, 0], rows[:, 1] = sources, targets
    weighted = values.dtype != bool if options.weighted is None else options.weighted
    weights = as_weights(values) if weighted else None
    if not bipartite:
        return Edges(labels or list(range(max(height, width))), rows, weights)
    rows[:, 1] += height
    ids = 2 * labels if labels else [*range(height), *range(width)]
    return Edges(ids, rows, weights, sides=bytes(height) + b"\1" * width)


def networkx_edges(graph: Any, options: Options, weight_keys: Sequence[str] = ()) -> Edges:
    options.refuse(_COLUMNS[:2], "a networkx graph")
    row_of = dict(zip(graph, itertools.count(), strict=False))
    edges = [edge for edge in graph.edges(data=True)]  # list() would count them first
    rows = np.array([row_of[node] for edge in edges for node in edge[:2]], np.uint32).reshape(-1, 2)
    return Edges(
        list(row_of),
        rows,
        attribute_weights([edge[2] for edge in edges], options, weight_keys),
        DIRECTED if graph.is_directed() else UNDIRECTED,
        _networkx_sides(graph, rows) if options.bipartite else b"",
    )


def _networkx_sides(graph: Any, rows: NDArray[Any]) -> bytes:
    sides = [side for _, side in graph.nodes(data="bipartite")]
    if not set(sides) <= {0, 1} or not np.diff(np.array(sides, int)[rows]).all():
        raise ValueError(
            "with bipartite=True every node needs the attribute 'bipartite', 0 or 1, and every "
            "edge must join the two sides"
        )
    return bytes(map(int, sides))


def needs_rebuilding(graph: _core.Graph, options: Options) -> bool:
    """Whether the graph is not yet as the options ask."""
    options.refuse((*_COLUMNS, "duplicates"), "a Graph, which is already built")
    if options.bipartite not in (None, bool(graph.ids.sides)):
        raise ValueError("bipartite cannot be changed on a Graph; read the edges again")
    drops_weights = options.weighted is False and graph.weighted
    return drops_weights or options.directed not in (None, graph.directed)


def graph_edges(graph: _core.Graph, weighted: bool) -> Edges:
    degrees = np.diff(graph.offsets).astype(np.int64)
    sources = np.repeat(np.arange(graph.num_nodes, dtype=np.uint32), degrees)
    keep = slice(None) if graph.directed else sources <= graph.targets
    return Edges(
        graph.ids,
        np.column_stack([sources[keep], graph.targets[keep]]),
        as_weights(graph.weights[keep]) if weighted else None,
        DIRECTED if graph.directed else UNDIRECTED,
    )
