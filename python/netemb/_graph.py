"""Graphs, and the one function that makes them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal

import numpy as np

from netemb import _core
from netemb._edges import Edges, Options
from netemb._files import is_path
from netemb._graph_files import file_edges, naming_file
from netemb._ids import ids_from_list, ids_to_list
from netemb._inputs import graph_edges, needs_rebuilding, object_edges
from netemb._options import checked_threads
from netemb._progress import progress_bars

Format = Literal["auto", "edgelist", "adjlist", "mtx", "gml", "graphml", "pajek", "mat", "parquet"]


class Graph:
    """A graph ready for training. `read_graph` makes one."""

    def __init__(self, native: _core.Graph, inputs: Iterable[bytes] = ()) -> None:
        self._native = native
        self._inputs = list(inputs)  # the files it was read from, which no output may replace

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

    def __reduce__(self) -> tuple[Any, ...]:
        edges = self._edges()
        parts = (edges.rows, edges.weights, edges.directions)
        return _unpickle, (self.ids, self.bipartite, self._inputs, *parts)

    def __deepcopy__(self, memo: object) -> Graph:
        return self  # nothing can change it

    def _edges(self) -> Edges:
        """Each once."""
        return graph_edges(self._native, self.weighted)

    @classmethod
    def _from_edges(cls, edges: Edges, inputs: Iterable[bytes]) -> Graph:
        return cls(edges.build(Options({}), None, None), inputs)

    def __repr__(self) -> str:
        return f"<netemb.Graph: {self.summary()}>"


def read_graph(
    source: Any,
    *,
    directed: bool | None = None,
    duplicates: Literal["auto", "sum", "mean", "max", "min"] = "auto",
    bipartite: bool | None = None,
    weighted: bool | None = None,
    format: Format = "auto",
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
    """Make a graph from a file or a Python object. `docs/input.md` gives the rules in full.

    Parameters
    ----------
    source
        A path ("-" for standard input); pairs or triples; a NumPy array (E×2, E×3, 2×E or an
        adjacency matrix); a pandas, polars or Arrow table; a scipy matrix; a networkx graph; or
        a Graph.
    directed
        By default True only if the input declares a direction in its own format.
    duplicates
        How repeats of an edge merge. "auto" adds weights up, but counts each edge once if there
        are no weights or every edge is listed both ways with equal weights.
    bipartite
        Sources and targets are two kinds of node. Ids become (0, id) and (1, id).
    weighted
        False ignores weights; True requires them.
    format
        By default told from the file's ending or first line.
    source_column, target_column, weight_column
        A name, or a position from 0. For networkx, `weight_column` names the edge attribute.
    header, delimiter, decimal, comments, skip_lines
        The layout of a text file, where it is not worked out rightly.
    threads
        The graph is the same for any number. By default, all cores.
    progress
        Whether to show a progress bar. By default, in a terminal or a notebook.

    Raises
    ------
    ValueError
        If the input is faulty, or has two likely readings. The message names the cause and the
        option that settles it.
    """
    arguments = locals()
    options = Options({name: arguments[name] for name, _ in _core.read_option_defaults()})
    checked_threads(threads)
    with progress_bars(progress) as listener:
        if is_path(source):
            read = _core.read_graph(os.fsencode(source), options.texts, threads, listener)
            if isinstance(read, str):
                with naming_file(source):
                    read = file_edges(source, read, options).build(options, threads, listener)
            return Graph(read, [os.path.abspath(os.fsencode(source))])
        options.refuse_text_options()
        if not isinstance(source, Graph):
            return Graph(object_edges(source, options).build(options, threads, listener))
        if not needs_rebuilding(source._native, options):
            return source
        edges = graph_edges(source._native, source.weighted and options.weighted is not False)
        return Graph(edges.build(options, threads, listener), source._inputs)


def _unpickle(ids: list[Any], bipartite: bool, inputs: list[bytes], *parts: Any) -> Graph:
    return Graph._from_edges(Edges(ids_from_list(ids, bipartite=bipartite), *parts), inputs)
