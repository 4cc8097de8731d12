"""Triples from files, frames, arrays and lists."""

from __future__ import annotations

import io
import itertools
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netemb import _core
from netemb._files import is_path
from netemb._ids import encode_ids, ids_to_list
from netemb._options import option_texts
from netemb._progress import progress_bars
from netemb._tables import _code, _is_missing, frame_table, is_frame, library_of

_TEXT_OPTIONS = ("header", "delimiter", "comments", "skip_lines")


class Triples:
    """What `read` returns. It iterates over (head, relation, tail), in the order given."""

    def __init__(self, native: _core.kg.Triples, inputs: Iterable[bytes] = ()) -> None:
        self._native = native
        self._inputs = [os.path.abspath(path) for path in inputs]

    @cached_property
    def entities(self) -> list[Any]:
        """The heads and tails, in order of first appearance."""
        return ids_to_list(self._native.entities)

    @cached_property
    def relations(self) -> list[Any]:
        """The relations, in order of first appearance."""
        return ids_to_list(self._native.relations)

    @property
    def rows(self) -> NDArray[np.uint32]:
        """N×3: each triple as positions in `entities`, `relations` and `entities`."""
        return self._native.rows

    def __len__(self) -> int:
        return len(self._native)

    def __iter__(self) -> Iterator[tuple[Any, Any, Any]]:
        names = (self.entities, self.relations, self.entities)
        heads, relations, tails = (
            map(ids.__getitem__, rows)
            for ids, rows in zip(names, self.rows.T.tolist(), strict=True)
        )
        return zip(heads, relations, tails, strict=True)

    def __repr__(self) -> str:
        return f"<netemb.kg.Triples: {self._native.summary()}>"


def read(
    source: Any,
    *,
    head_column: str | int | None = None,
    relation_column: str | int | None = None,
    tail_column: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    comments: bool | None = None,
    skip_lines: int = 0,
    progress: bool | None = False,
) -> Triples:
    """Reads (head, relation, tail) triples. Ids from a file are strings; others keep their type.

    Parameters
    ----------
    source
        The path of a delimited file, which may be gzipped; a pandas, polars or Arrow frame; an N×3
        array; or an iterable of triples.
    head_column, relation_column, tail_column
        A name, or a position from 0. By default the columns go by their names, or else in order.
    header, delimiter, comments, skip_lines
        For files, as in `netemb.read_graph`.
    """
    arguments = locals()
    texts = option_texts({name: arguments[name] for name, _ in _core.kg.read_option_defaults()})
    if is_path(source):
        with progress_bars(progress) as listener:
            path = os.fsencode(source)
            return Triples(_core.kg.read_triples(path, texts, listener), [path])
    defaults = dict(_core.kg.read_option_defaults())
    given = {name for name, text in texts.items() if text != defaults[name].encode()}
    for name in given.intersection(_TEXT_OPTIONS):
        raise ValueError(f"{name} does not apply to a Python object")
    if isinstance(source, Triples):
        if given:
            raise ValueError(f"{min(given)} does not apply to Triples, which are already read")
        return source

    names, width, column = _table(source)
    heads, relations, tails = map(column, _core.kg.choose_columns(names, width, texts))
    entity_ids, ends = _numbered({"head": heads, "tail": tails})
    relation_ids, kinds = _numbered({"relation": relations})
    rows = np.column_stack([ends[:, 0], kinds[:, 0], ends[:, 1]])
    triples = Triples(_core.kg.Triples(entity_ids, relation_ids, rows, not names and not given))
    if len(names) == 3 and names[1] in triples.relations and names[0] in triples.entities:
        raise ValueError(
            f"the column names {names} seem to be a triple; read the file with header=None, or "
            "pass its path"
        )
    return triples


def read_unless_read(source: Any, **reading: Any) -> Triples:
    """For keywords that are meant for several sources, some of which may be read already."""
    return source if isinstance(source, Triples) else read(source, **reading)


def _table(source: Any) -> tuple[list[str], int, Callable[[int], Any]]:
    """The names of the columns, if they have any; their number; and a getter of columns."""
    if is_frame(source):
        names, head, column = frame_table(source)
        return names, _width(list(head)), column
    if hasattr(source, "__array__"):
        array = np.asarray(source)
        if array.ndim == 1 and array.dtype.names and len(array):
            fields = list(array.dtype.names)
            return fields, len(fields), lambda i: array[fields[i]]
        if array.ndim == 2:
            if len(array) == 3 and array.shape[1] > 3:
                raise ValueError("an array of triples must be N×3, not 3×N; pass its transpose")
            return [], _width(list(array[:1])), lambda i: array[:, i]
        source = array.tolist()
    if isinstance(source, io.IOBase):
        raise TypeError("pass the file's path, not an open file")
    if "networkx" in library_of(source):
        raise TypeError("pass [(u, r, v) for u, v, r in graph.edges(data='relation')] or the like")
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise TypeError(f"cannot make triples from a {type(source).__name__}")
    rows = source if isinstance(source, list) else list(source)
    for kind in set(map(type, rows)):
        if issubclass(kind, str | bytes | Mapping) or not hasattr(kind, "__getitem__"):
            raise TypeError(f"a triple must be (head, relation, tail), not a {kind.__name__}")
    return [], _width(rows), lambda i: list(map(itemgetter(i), rows))


def _width(rows: list[Any]) -> int:
    if not rows:
        raise ValueError("the input has no triples")
    widths = np.fromiter(map(len, rows), np.int64, len(rows))
    for odd in np.flatnonzero(widths != widths[0])[:1]:
        raise ValueError(f"triple {odd} has {widths[odd]} items, and the first has {widths[0]}")
    return int(widths[0])


def _numbered(columns: Mapping[str, Any]) -> tuple[_core.Ids, NDArray[Any]]:
    """Numbers the ids of all the columns together, in order of first appearance."""
    index: dict[Any, int] = defaultdict(itertools.count().__next__)
    keys = []
    for part, column in columns.items():
        codes, values = _code(column)
        for code in itertools.compress(itertools.count(), map(_is_missing, values)):
            raise ValueError(f"triple {np.argmax(codes == code)}: the {part} is missing")
        keys.append(np.fromiter(map(index.__getitem__, values), np.int64, len(values))[codes])
    rows, firsts = _core.factorize(np.column_stack(keys))
    ids = list(map(list(index).__getitem__, firsts.tolist()))
    return encode_ids(ids), rows.reshape(-1, len(keys))
