"""Random walks, and sequences supplied in their place."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

from netemb import _core
from netemb._files import Path, is_path
from netemb._graph import Graph, read_graph
from netemb._ids import encode_ids, written_ids
from netemb._labels import read_labels
from netemb._options import option_texts
from netemb._progress import progress_bars


class Walks:
    """Walks over a graph, as lists of ids. They are made on demand, the same on every pass."""

    def __init__(self, graph: Graph, native: _core.Walks) -> None:
        self._graph = graph
        self._native = native

    def __len__(self) -> int:
        return len(self._native)

    def __iter__(self) -> Iterator[list[Any]]:
        done = 0
        while done < len(self):
            some = self._native.lists(done, self._graph.ids)
            done += len(some)
            yield from some

    def __repr__(self) -> str:
        return f"<netemb.Walks: {len(self):,} over {self._graph.num_nodes:,} nodes>"

    def save(self, path: Path, *, progress: bool | None = None) -> None:
        """Write one walk per line, for `train(walks=path)` or for another tool."""
        with progress_bars(progress) as listener:
            self._native.save(os.fsencode(path), self._graph._inputs, listener)


def walks(
    graph: Any,
    *,
    num_walks: int | None = None,
    walk_length: int | None = None,
    p: float = 1,
    q: float = 1,
    metapath: str | Sequence[str] | Sequence[Sequence[str]] | None = None,
    node_types: Path | Mapping[Any, Any] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **reading: Any,
) -> Walks:
    """Random walks from every node: by edge weight, and biased as in node2vec if p or q is not 1.

    Parameters
    ----------
    graph
        Anything that `read_graph` takes. Further keywords, such as `directed`, go to it.
    num_walks, walk_length
        Walks from each node (10), and nodes in each (80). A walk ends early at a node with no way
        out.
    p, q
        node2vec's return and in-out parameters.
    metapath, node_types
        The types that walks cycle through, as in ["author", "paper", "author"], or a list of such
        lists; and the type of each node, as a mapping or a file.
    seed
        Makes the walks repeatable. `train` with the same seed and options sees the same walks.
    """
    arguments = {**locals(), **metapath_texts(metapath, node_types)}
    texts = option_texts({name: arguments[name] for name, _ in _core.walk_option_defaults()})
    _core.check_walk_options(texts)
    read = read_graph(graph, threads=threads, **reading)
    return Walks(read, _core.Walks(read._native, texts, native_types(node_types, read.bipartite)))


def metapath_texts(metapath: Any, node_types: Any) -> dict[str, Any]:
    """The two options as the core's table takes them."""
    if metapath is not None and not isinstance(metapath, str):
        paths = metapath if any(isinstance(path, list | tuple) for path in metapath) else [metapath]
        if any(mark in str(name) for path in paths for name in path for mark in ',;"'):
            raise ValueError("a type in a metapath cannot hold a comma, a semicolon or a quote")
        metapath = ";".join(",".join(map(str, path)) for path in paths) or ";"
    is_object = node_types is not None and not is_path(node_types)
    return {"metapath": metapath, "node_types": "given" if is_object else node_types}


def native_types(node_types: Any, bipartite: bool) -> _core.NodeLabels | None:
    """None if there are none, or if the core is to read them from a file."""
    if node_types is None or is_path(node_types):
        return None
    types = read_labels(node_types)
    names: dict[str, int] = {}
    rows = [row for row, some in enumerate(types.values()) for _ in some]
    codes = [names.setdefault(str(name), len(names)) for some in types.values() for name in some]
    nodes = written_ids(list(types), bipartite)
    return _core.NodeLabels(nodes, encode_ids(list(names)), rows, codes)


def as_corpus(source: Any, reading: Mapping[str, bytes], progress: bool | None) -> _core.Corpus:
    with progress_bars(progress) as listener:
        if isinstance(source, Walks):
            return source._native.corpus(listener)
        if is_path(source):
            return _core.read_walks(os.fsencode(source), reading, listener)
    if isinstance(source, Mapping) or hasattr(source, "columns"):
        raise TypeError(f"walks must be a path or lists of ids, not a {type(source).__name__}")
    return _core.Corpus(_sequences(source), encode_ids)


def _sequences(source: Iterable[Any]) -> Iterator[Iterable[Any]]:
    for number, walk in enumerate(source):
        if isinstance(walk, str | bytes | Set | Mapping) or not isinstance(walk, Iterable):
            raise TypeError(f"walk {number} must be a list of ids, not a {type(walk).__name__}")
        yield walk.tolist() if hasattr(walk, "tolist") else walk
