"""Edges from tables: tuples, NumPy arrays, and pandas, polars and Arrow frames.

The core chooses the columns, by the rules it has for files. Each column of ids is then coded by
its own library, so Python sees each distinct id once and never loops over an array's edges.
"""

from __future__ import annotations

import contextlib
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netemb import _core
from netemb._edges import Edges, Options, as_weights

# A column as distinct values, and each cell's position among them.
Coded = tuple[NDArray[Any], list[Any]]


def library_of(value: object) -> set[str]:
    """The packages that define its class and base classes. Nothing is imported to tell."""
    return {base.__module__.partition(".")[0] for base in type(value).__mro__}


def is_frame(source: Any) -> bool:
    return bool(library_of(source) & {"pandas", "polars", "pyarrow"}) and (
        hasattr(type(source), "columns") or hasattr(type(source), "collect")
    )


def frame_table(frame: Any) -> tuple[list[str], Iterable[Any], Callable[[int], Any]]:
    """The names of the columns, if they have any; the first rows; and a getter of columns."""
    library = library_of(frame)
    if "pandas" in library:
        names = [] if frame.columns.dtype.kind == "i" else list(map(str, frame.columns))
        head = frame.head(_core.sample_rows).itertuples(index=False)
        return names, head, lambda i: frame.iloc[:, i]
    if "polars" in library:
        frame = frame.lazy().collect()
        unnamed = frame.columns == [f"column_{i}" for i in range(frame.width)]
        head = frame.head(_core.sample_rows).rows()
        return [] if unnamed else frame.columns, head, frame.to_series
    cells = [column[: _core.sample_rows].to_pylist() for column in frame.columns]
    return frame.schema.names, zip(*cells, strict=True), frame.column


def frame_edges(frame: Any, options: Options) -> Edges:
    return _table_edges(*frame_table(frame), options)


def array_edges(array: NDArray[Any], options: Options) -> Edges:
    """One edge per row; or a structured array, whose fields are its columns."""
    head = array[: _core.sample_rows].tolist()
    names = list(array.dtype.names or ())
    return _table_edges(names, head, lambda i: array[names[i]] if names else array[:, i], options)


def tuple_edges(source: Iterable[Any], options: Options) -> Edges:
    edges = source if isinstance(source, list) else list(source)
    for kind in set(map(type, edges)):
        if issubclass(kind, str | bytes | Mapping) or not hasattr(kind, "__len__"):
            raise TypeError(f"an edge must be a pair or a triple, not a {kind.__name__}")
        if not hasattr(kind, "__getitem__"):
            edges = list(map(tuple, edges))

    def column(i: int) -> list[Any]:
        return list(map(itemgetter(i), edges))

    widths = sorted(set(map(len, edges)))
    if len(widths) > 1 and not (widths == [2, 3] and options.weighted is False):
        raise ValueError(
            f"some edges have {widths[0]} items and some {widths[-1]}; give every edge a weight, "
            "or set weighted=False"
        )
    if widths and widths[0] > 2 and isinstance(edges[0][widths[0] - 1], Mapping):
        found = _join_ends(column(0), column(1), options)
        found.weights = attribute_weights(column(-1), options)
        return found
    if widths and widths[0] > 3 and len(edges) < 4 and not options.picks_columns:
        raise ValueError(
            f"an edge has {widths[0]} items; if these are lists of sources and targets, pass "
            "zip(sources, targets), and otherwise set source_column and target_column"
        )
    return _table_edges([], edges[: _core.sample_rows], column, options)


def attribute_weights(
    attributes: Sequence[Mapping[Any, Any]], options: Options, keys: Sequence[str] = ()
) -> NDArray[np.float64] | None:
    """From networkx's dictionaries, where an edge without a weight has weight 1."""
    if options.weighted is False:
        return None
    present = set().union(*attributes)
    asked = options.weight_column
    if asked is not None and asked not in present:
        raise ValueError(f"no edge has the attribute {asked!r}")
    for key in (asked,) if asked is not None else ("weight", "Weight", *keys):
        if key in present:
            return as_weights([data.get(key, 1) for data in attributes])
    return None


def _table_edges(
    names: list[str], head: Iterable[Any], column: Callable[[int], Any], options: Options
) -> Edges:
    # A frame's NaN is an empty cell; without names it is a number, and so a faulty weight.
    sample = [["" if names and _is_missing(x) else _cell_text(x) for x in row] for row in head]
    if not sample:
        raise ValueError("the input has no edges")
    columns = _core.Columns(names, sample, options.texts)
    edges = _join_ends(column(columns.source), column(columns.target), options)
    edges.columns = columns
    if columns.weight is not None:
        edges.weights = as_weights(column(columns.weight))
    if columns.direction is not None:
        codes, words = _code(column(columns.direction))
        edges.directions = np.array([_core.parse_direction(str(word)) for word in words])[codes]
    return edges


def _cell_text(cell: Any) -> str:
    return str(int(cell) if isinstance(cell, bool | np.bool_) else cell)


def _is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    if isinstance(value, str):
        return not value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _code(column: Any) -> Coded:
    library = library_of(column)
    if "pandas" in library and column.dtype.kind not in "iuf":
        codes, values = column.factorize(use_na_sentinel=False)
        return codes, values.tolist()
    if "polars" in library and str(column.dtype) == "String" and not column.null_count():
        values = column.unique()
        return column.replace_strict(values, np.arange(len(values))).to_numpy(), values.to_list()
    if "pyarrow" in library and str(column.type).endswith("string"):
        coded = column.dictionary_encode(null_encoding="encode")
        coded = coded.combine_chunks() if hasattr(coded, "chunks") else coded
        return np.asarray(coded.indices), coded.dictionary.to_pylist()
    if isinstance(column, list) and set(map(type, column)) == {int}:
        with contextlib.suppress(OverflowError):
            column = np.array(column, np.int64)
    if not isinstance(column, list):
        array = _whole_numbers(np.asarray(column))
        if array.dtype.kind in "iu":
            codes, distinct = _core.factorize(array)
            return codes, distinct.astype(array.dtype).tolist()
        column = list(array) if array.dtype.kind in "mM" else array.tolist()
    index: dict[Any, int] = defaultdict(itertools.count().__next__)
    return np.fromiter(map(index.__getitem__, column), np.int64, len(column)), list(index)


def _whole_numbers(array: NDArray[Any]) -> NDArray[Any]:
    """Ids that share an array with weights are floats by accident."""
    if array.dtype.kind != "f" or not (np.isfinite(array) & (array == np.floor(array))).all():
        return array
    if np.abs(array).max() >= 2.0 ** min(np.finfo(array.dtype).nmant + 1, 63):
        raise ValueError(f"ids this large lose digits as {array.dtype}; store them as integers")
    return array.astype(np.int64)


def _join_ends(sources: Any, targets: Any, options: Options) -> Edges:
    """Numbers the ids of both columns together, in order of first appearance."""
    index: dict[Any, int] = defaultdict(itertools.count().__next__)
    keys = np.empty((len(sources), 2), np.int64)
    for side, column in enumerate((sources, targets)):
        codes, values = _code(column)
        _refuse_missing(codes, values, ("source", "target")[side])
        shared = np.fromiter(map(index.__getitem__, values), np.int64, len(values))
        keys[:, side] = (2 * shared + (side if options.bipartite else 0))[codes]
    rows, firsts = _core.factorize(keys)
    ids = list(map(list(index).__getitem__, (firsts >> 1).tolist()))
    sides = (firsts & 1).astype(np.uint8).tobytes() if options.bipartite else b""
    return Edges(ids, rows.reshape(-1, 2), sides=sides)


def _refuse_missing(codes: NDArray[Any], values: list[Any], end: str) -> None:
    if set(map(type, values)) <= {str, int} and "" not in values:
        return
    for code, value in enumerate(values):
        if _is_missing(value):
            raise ValueError(f"edge {np.argmax(codes == code)}: the {end} is missing")
