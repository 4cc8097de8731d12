"""Collections from TU folders, tables with a graph column and networkx graphs."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from netemb import _core
from netemb._files import is_path
from netemb._ids import encode_ids
from netemb._options import checked_threads, option_texts
from netemb._progress import Listener, progress_bars
from netemb._tables import _code, _is_missing, is_frame, library_of
from netemb.graphs._collection import Collection

_TEXT_OPTIONS = ("header", "delimiter", "comments", "skip_lines")


def read(
    source: Any,
    *,
    labels: ArrayLike | None = None,
    node_label: Hashable | None = None,
    node_attributes: Hashable | None = None,
    graph_column: str | int | None = None,
    source_column: str | int | None = None,
    target_column: str | int | None = None,
    label_column: str | int | None = None,
    source_label_column: str | int | None = None,
    target_label_column: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    comments: bool | None = None,
    skip_lines: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Collection:
    """Make a collection of graphs. Edges lose their direction and weight.

    Parameters
    ----------
    source
        A TU folder; networkx graphs, in a list or a dict by name; an edge list with a graph
        column, as a file, a data frame, an array or tuples; or a Collection.
    labels
        One per graph, in place of the source's own. A networkx graph's is `graph["label"]`.
    node_label, node_attributes
        For networkx, the keys of each node's label and of its numbers. By default "label" and
        "attributes", if the nodes have them.
    graph_column, source_column, target_column
        A name, or a position from 0. By default they are told from the header.
    label_column, source_label_column, target_label_column
        The labels of graphs and nodes. By default graph_label, source_label and target_label.
    header, delimiter, comments, skip_lines
        The layout of a text file, where it is not worked out rightly.
    threads, progress
        As in `netemb.read_graph`.
    """
    arguments = locals()
    options = {name: arguments[name] for name, _ in _core.graphs.read_option_defaults()}
    texts = option_texts({**options, "skip_lines": skip_lines or None})
    keys = [name for name in ("node_label", "node_attributes") if arguments[name] is not None]
    checked_threads(threads)

    def refuse(names: Iterable[str], what: str) -> None:
        for name in names:
            raise ValueError(f"{name} does not apply to {what}")

    if isinstance(source, Collection):
        refuse([*texts, *keys], "a Collection")
        return source if labels is None else Collection(source._native, labels, source._inputs)
    if is_path(source):
        refuse(keys, "a file or a folder")
        path = os.fsencode(source)
        with progress_bars(progress) as listener:
            native = _core.graphs.read_path(path, texts, threads, listener)
        return Collection(native, labels, map(os.path.abspath, _core.graphs.files(path)))
    if _is_networkx(source):
        raise TypeError("this is one graph; pass a list of graphs, such as [graph]")
    if not is_frame(source) and not (isinstance(source, np.ndarray) and source.ndim == 2):
        if not isinstance(source, Iterable):
            raise TypeError(f"cannot make a collection from a {type(source).__name__}")
        items = list(source.values() if isinstance(source, Mapping) else source)
        if not items:
            raise ValueError("there are no graphs")
        if isinstance(source, Mapping) or not isinstance(items[0], tuple | list):
            refuse(texts, "networkx graphs")
            ids = list(source if isinstance(source, Mapping) else range(len(items)))
            return _from_networkx(ids, items, labels, node_label, node_attributes, threads)
        source = items
    refuse([*keys, *(name for name in _TEXT_OPTIONS if name in texts)], "a table in memory")
    with progress_bars(progress) as listener:
        return Collection(_from_table(source, texts, threads, listener), labels)


def _is_networkx(graph: object) -> bool:
    return "networkx" in library_of(graph) and hasattr(graph, "adjacency")


def _from_networkx(
    ids: list[Any],
    graphs: list[Any],
    labels: ArrayLike | None,
    node_label: Hashable | None,
    node_attributes: Hashable | None,
    threads: int | None,
) -> Collection:
    for graph in dict(zip(map(type, graphs), graphs, strict=True)).values():
        if not _is_networkx(graph):
            raise TypeError(f"expected networkx graphs, and found a {type(graph).__name__}")
    owners, edges, nodes = _core.graphs.scan_networkx(graphs)
    present = set().union(*filter(None, nodes))
    if node_label is None and "label" in present:
        node_label = "label"
    if node_attributes is None and "attributes" in present:
        node_attributes = "attributes"
    if labels is None and any("label" in graph.graph for graph in graphs):
        labels = _attribute([graph.graph for graph in graphs], "graph", "label")

    coded = numbers = None
    if node_label is not None:
        codes, names = _code(_attribute(nodes, "node", node_label))
        if any(name is None or name != name for name in names):
            raise ValueError(f"a node's attribute {node_label!r} is None or NaN")
        coded = codes, encode_ids(list(map(_plain_cell, names)))
    if node_attributes is not None and nodes:
        cells = _attribute(nodes, "node", node_attributes)
        try:
            numbers = np.array(cells, np.float32).reshape(len(cells), -1)
        except (TypeError, ValueError):
            raise ValueError("every node's attributes must be as many numbers") from None
        if not np.isfinite(numbers).all():
            raise ValueError("a node's attributes are not finite 32-bit numbers")
    native = _core.graphs.Collection(encode_ids(ids), owners, edges, coded, numbers, threads)
    return Collection(native, labels)


def _attribute(holders: list[Mapping[Any, Any]], noun: str, key: Hashable) -> list[Any]:
    try:
        return list(map(itemgetter(key), holders))
    except KeyError:
        missing = len(holders) - sum(map(methodcaller("__contains__", key), holders))
        raise ValueError(
            f"{missing} of the {len(holders)} {noun}s lack the attribute {key!r}"
        ) from None


def _from_table(
    table: Any, texts: Mapping[str, bytes], threads: int | None, listener: Listener | None
) -> _core.graphs.Collection:
    names, width, cells = _columns(table)

    def column(index: int) -> tuple[ArrayLike, _core.Ids]:
        codes, values = _code(cells(index))
        return codes, encode_ids(list(map(_plain_cell, values)))

    # Only the header and the width decide which column is which.
    head = [[""] * width]
    return _core.graphs.read_table(names, head, column, texts, threads, listener)


def _columns(table: Any) -> tuple[list[str], int, Callable[[int], Any]]:
    """A table's names, its width and a function that gives a column."""
    library = library_of(table)
    if "pandas" in library:
        names = [] if table.columns.dtype.kind == "i" else list(map(str, table.columns))
        return names, table.shape[1], lambda i: table.iloc[:, i]
    if "polars" in library:
        table = table.lazy().collect()
        return table.columns, table.width, table.to_series
    if "pyarrow" in library:
        return table.schema.names, table.num_columns, table.column
    if isinstance(table, np.ndarray):
        return [], table.shape[1], lambda i: table[:, i]
    if len(set(map(len, table))) > 1:
        raise ValueError("the rows differ in length; use None for a missing value")
    return [], len(table[0]), lambda i: list(map(itemgetter(i), table))


def _plain_cell(value: Any) -> Any:
    """Integers in a column with gaps have become floats."""
    if _is_missing(value):
        return ""
    return int(value) if isinstance(value, float) and value.is_integer() else value
