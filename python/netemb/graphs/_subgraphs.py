"""Node sets of one graph."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from netemb import _core
from netemb._embedding import Embedding
from netemb._files import is_path
from netemb._graph import read_graph
from netemb._ids import encode_ids
from netemb._options import checked_threads, option_texts
from netemb._progress import progress_bars
from netemb.graphs._collection import Collection

NodeSets = Iterable[Iterable[Hashable]] | Mapping[Any, Iterable[Hashable]]


def embed_subgraphs(
    graph: Any,
    node_sets: NodeSets,
    method: Literal["sum", "mean", "virtual_node"] = "mean",
    *,
    node_method: Literal["deepwalk", "node2vec", "line", "spectral"] | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> NDArray[np.float32]:
    """A row for each set of a graph's nodes. An empty set gives zeros.

    Parameters
    ----------
    graph
        Anything that `netemb.read_graph` takes. For "sum" and "mean" it may be the graph's
        `netemb.Embedding`, which puts any number of calls in one space.
    node_sets
        Sets of node ids, in a list or a dict by name. They may overlap.
    method
        The sum or the mean of the nodes' vectors, or the vector of a virtual node joined to them.
        All the virtual nodes are added to the graph, which is then trained once.
    node_method, options
        The `method` and the other options of `netemb.train`, such as `dim` and `seed`.
    """
    reading = {
        name: options.pop(name) for name, _ in _core.read_option_defaults() if name in options
    }
    for name, value in options.items():
        if not (value is None or np.isscalar(value) or is_path(value)):
            raise TypeError(
                f"{name} cannot be a {type(value).__name__} here; give it to netemb.train, and "
                "pass the result in place of the graph"
            )
    texts = option_texts(
        {"method": method, "node_method": node_method, "threads": threads, **options}
    )
    _core.graphs.check_subgraph_options(texts)
    if not isinstance(graph, Embedding):
        whole = read_graph(graph, threads=threads, progress=progress, **reading)
        members = _members(node_sets, whole.ids)
        with progress_bars(progress) as listener:
            return _core.graphs.embed_subgraphs(whole._native, members, texts, listener).vectors
    if method == "virtual_node":
        raise ValueError("virtual nodes are trained with the graph, so pass that, not its vectors")
    for name in (texts.keys() | reading) - {"method", "threads"}:
        raise ValueError(f"{name} does not apply to vectors that are already trained")
    members = _members(node_sets, graph.ids)
    with progress_bars(progress) as listener:
        pooled = _core.graphs.pool_nodes(
            graph._native, members, method == "mean", threads, listener
        )
    return pooled.vectors


def induced(
    graph: Any,
    node_sets: NodeSets,
    *,
    labels: ArrayLike | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Collection:
    """Each set of a graph's nodes, with the edges among them, as a collection."""
    whole = read_graph(graph, threads=checked_threads(threads), progress=progress)
    members = _members(node_sets, whole.ids)
    with progress_bars(progress) as listener:
        native = _core.graphs.induced(whole._native, members, threads, listener)
    return Collection(native, labels, whole._inputs)


def _members(node_sets: NodeSets, nodes: Sequence[Any]) -> tuple[_core.Ids, ArrayLike, ArrayLike]:
    """The sets' names, and for each member its set and its row."""
    given = list(node_sets.values() if isinstance(node_sets, Mapping) else node_sets)
    if not given:
        raise ValueError("there are no sets")
    for kind in set(map(type, given)):
        if issubclass(kind, str | bytes) or not issubclass(kind, Iterable):
            raise TypeError(f"each set must be a collection of nodes, not a {kind.__name__}")
    sets = list(map(list, given))
    if any(some and isinstance(some[0], bool | np.bool_) for some in sets):
        raise TypeError("a set holds nodes, not a mask of them")
    row_of = dict(zip(nodes, count()))
    try:
        rows = np.fromiter(map(row_of.__getitem__, chain.from_iterable(sets)), np.uint32)
    except KeyError as error:
        node = error.args[0]
        twin = next((other for other in nodes if str(other) == str(node)), None)
        hint = "" if twin is None else f"; it matches {twin!r} only as text"
        raise KeyError(f"there is no node {node!r}{hint}") from None
    names = list(node_sets if isinstance(node_sets, Mapping) else range(len(sets)))
    return encode_ids(names), np.repeat(np.arange(len(sets)), list(map(len, sets))), rows
