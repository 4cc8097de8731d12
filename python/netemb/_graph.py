"""Graphs, and the one function that makes them."""

from __future__ import annotations

import os
from functools import cached_property
from typing import Any, Literal

import numpy as np

from netemb import _core
from netemb._ids import encode_ids, ids_to_list
from netemb._options import option_texts
from netemb._progress import progress_bars


class Graph:
    """A graph ready for training. `read_graph` makes one."""

    def __init__(self, native: _core.Graph) -> None:
        self._native = native

    @cached_property
    def ids(self) -> list[Any]:
        """The nodes, by row: in order of first appearance. (side, id) in a bipartite graph."""
        return ids_to_list(self._native.ids)

    @property
    def num_nodes(self) -> int:
        return self._native.num_nodes

    @property
    def num_edges(self) -> int:
        """Distinct edges, self-loops included. An undirected edge counts once."""
        return self._native.num_edges

    @property
    def directed(self) -> bool:
        return self._native.directed

    @property
    def weighted(self) -> bool:
        """Whether any edge has a weight other than 1."""
        return self._native.weighted

    @property
    def bipartite(self) -> bool:
        return bool(self._native.ids.sides)

    def to_scipy(self) -> Any:
        """The adjacency matrix as a new float32 `scipy.sparse.csr_array`, in the order of `ids`."""
        from scipy.sparse import csr_array

        native = self._native
        weights = native.weights if self.weighted else np.ones(len(native.targets), np.float32)
        shape = (self.num_nodes, self.num_nodes)
        return csr_array((weights, native.targets, native.offsets), shape=shape, copy=True)

    def summary(self) -> str:
        """One line on what was read."""
        return self._native.summary()

    def __repr__(self) -> str:
        return f"<netemb.Graph: {self.summary()}>"


def read_graph(
    source: Any,
    *,
    directed: bool | None = None,
    duplicates: Literal["auto", "sum", "mean", "max", "min"] = "auto",
    bipartite: bool | None = None,
    weighted: bool | None = None,
    format: Literal["auto", "edgelist", "adjlist", "mtx"] = "auto",
    source_column: str | int | None = None,
    target_column: str | int | None = None,
    weight_column: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: Literal["auto", "point", "comma"] = "auto",
    comments: bool | None = None,
    skip_lines: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Graph:
    """Make a graph from a file or a Python object."""
    arguments = locals()
    texts = option_texts({name: arguments[name] for name, _ in _core.read_option_defaults()})
    if isinstance(source, Graph):
        return source
    with progress_bars(progress) as listener:
        if isinstance(source, str | os.PathLike):
            return Graph(_core.read_graph(os.fsencode(source), texts, threads, listener))
        edges = list(source)
        index: dict[Any, int] = {}
        rows = np.array([index.setdefault(n, len(index)) for e in edges for n in e[:2]], np.uint32)
        weights = np.array([e[2] for e in edges], float) if len(edges[0]) == 3 else None
        ids = encode_ids(list(index))
        return Graph(_core.build_graph(ids, rows, weights, None, "", texts, threads, listener))
