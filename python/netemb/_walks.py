"""Random walks, and sequences supplied in their place."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

from netemb import _core
from netemb._embedding import Path
from netemb._graph import Graph, read_graph
from netemb._ids import encode_ids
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
    seed
        Makes the walks repeatable. `train` with the same seed and options sees the same walks.
    """
    arguments = locals()
    texts = option_texts({name: arguments[name] for name, _ in _core.walk_option_defaults()})
    _core.check_walk_options(texts)
    read = read_graph(graph, threads=threads, **reading)
    return Walks(read, _core.Walks(read._native, texts))


def as_corpus(source: Any, reading: Mapping[str, bytes], progress: bool | None) -> _core.Corpus:
    with progress_bars(progress) as listener:
        if isinstance(source, Walks):
            return source._native.corpus(listener)
        if isinstance(source, str | bytes | os.PathLike):
            return _core.read_walks(os.fsencode(source), reading, listener)
    if isinstance(source, Mapping) or hasattr(source, "columns"):
        raise TypeError(f"walks must be a path or lists of ids, not a {type(source).__name__}")
    return _core.Corpus(_sequences(source), encode_ids)


def _sequences(source: Iterable[Any]) -> Iterator[Iterable[Any]]:
    for number, walk in enumerate(source):
        if isinstance(walk, str | bytes | Set | Mapping) or not isinstance(walk, Iterable):
            raise TypeError(f"walk {number} must be a list of ids, not a {type(walk).__name__}")
        yield walk.tolist() if hasattr(walk, "tolist") else walk
