"""The Embedding object, and loading one from a file."""

from __future__ import annotations

import json
import os
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from netemb import _core
from netemb._extras import require
from netemb._files import Path as Path
from netemb._files import is_path
from netemb._graph import Graph, read_graph
from netemb._ids import ids_from_list
from netemb._lookup import Lookup, Neighbours, is_many
from netemb._options import checked_k, checked_threads
from netemb._progress import progress_bars

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

_OTHER_KINDS = {"graphs": "graphs", "kg": "kg", "neural network": "nn"}


class Embedding:
    """One vector per node.

    Parameters
    ----------
    ids
        The nodes, each once, in the order of the rows.
    vectors
        A matrix of finite numbers with a row per id. It is copied, as float32.
    bipartite
        Whether each id is a pair (side, id), with side 0 or 1.
    """

    def __init__(
        self, ids: Iterable[Hashable], vectors: ArrayLike, *, bipartite: bool = False
    ) -> None:
        native_ids = ids_from_list(ids, bipartite=bipartite)
        self._attach(_core.Embedding(native_ids, _finite(vectors), b"{}", [], []))
        for row, node in enumerate(self._lookup.nodes):
            if self._lookup.rows[node] != row:
                raise ValueError(f"the id {node!r} appears twice")

    @classmethod
    def _from_native(cls, native: _core.Embedding, inputs: Iterable[Path] = ()) -> Embedding:
        """`inputs` are the files it was trained on, which `save` and `export` won't overwrite."""
        self = cls.__new__(cls)
        self._attach(native, inputs)
        return self

    def _attach(self, native: _core.Embedding, inputs: Iterable[Path] = ()) -> None:
        self._native = native
        self._vectors = native.vectors
        self._lookup = Lookup(native.ids)
        self._last_known: tuple[Graph, _core.UnknownLinks] | None = None
        self._inputs = [os.path.abspath(os.fsencode(path)) for path in inputs]

    @cached_property
    def ids(self) -> list[Any]:
        """The nodes, in the order of the rows. In a bipartite model each is (side, id)."""
        return list(self._lookup.nodes)

    @property
    def vectors(self) -> NDArray[np.float32]:
        """A row per node. Changing it changes this object, but never the file it came from."""
        return self._vectors

    @vectors.setter
    def vectors(self, vectors: ArrayLike) -> None:
        values = _finite(vectors)
        if values.shape != self._vectors.shape:
            raise ValueError(f"vectors must keep their shape, {self._vectors.shape}")
        self._vectors[...] = values

    @property
    def dim(self) -> int:
        """The length of each vector."""
        return int(self._vectors.shape[1])

    @property
    def options(self) -> dict[str, Any]:
        """The options it was trained with, including those that netemb chose."""
        return dict(json.loads(self._native.options))

    @property
    def history(self) -> list[dict[str, Any]]:
        """Per epoch, the "loss" per pair and the "mean_norm" of the vectors.

        After training with `by_degree`, that key lists the same two for each group of nodes, with
        its "min_degree" and "max_degree".
        """
        keys = ("min_degree", "max_degree", "loss", "mean_norm")
        return [
            {"loss": loss, "mean_norm": norm}
            | (
                {"by_degree": [dict(zip(keys, row, strict=True)) for row in groups]}
                if groups
                else {}
            )
            for loss, norm, groups in self._native.history
        ]

    def __len__(self) -> int:
        return len(self._vectors)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._lookup.nodes)

    def __contains__(self, node: object) -> bool:
        return len(self._lookup.matches(node)) == 1

    def __getitem__(self, nodes: Any) -> NDArray[np.float32]:
        """A copy of a node's vector, or a matrix for a list of nodes. A tuple is one node."""
        if is_many(nodes):
            return self._vectors[self._lookup.find_all(nodes)]
        return np.array(self._vectors[self._lookup.find(nodes)])

    def __repr__(self) -> str:
        method = self.options.get("method")
        made_by = f", method={method!r}" if method else ""
        return f"<netemb.Embedding of {len(self):,} nodes, dim={self.dim}{made_by}>"

    def __reduce__(self) -> tuple[Any, ...]:
        native = self._native
        return _unpickle, (
            self._lookup.nodes,
            native.bipartite,
            self._vectors,
            native.options,
            native.history,
            native.degrees,
        )

    @overload
    def most_similar(  # type: ignore[overload-overlap]
        self,
        node: list[Any] | range | NDArray[Any],
        k: int = 10,
        *,
        threads: int | None = None,
        progress: bool | None = False,
    ) -> list[Neighbours]: ...

    @overload
    def most_similar(
        self,
        node: Hashable,
        k: int = 10,
        *,
        threads: int | None = None,
        progress: bool | None = False,
    ) -> Neighbours: ...

    def most_similar(
        self, node: Any, k: int = 10, *, threads: int | None = None, progress: bool | None = False
    ) -> Neighbours | list[Neighbours]:
        """The k other nodes nearest to `node`, as (id, cosine) pairs, best first.

        The search is exact, and ties go to the earlier row. A list of nodes gives a list of
        answers, much faster than one call each.
        """
        return self._search(node, k, None, threads, progress)

    def recommend(
        self,
        node: Any,
        known: Any,
        k: int = 10,
        *,
        threads: int | None = None,
        progress: bool | None = False,
        **reading: Any,
    ) -> Any:
        """As `most_similar`, without the nodes that `node` already links to.

        `known` is anything that `read_graph` takes, and further keywords go to it. For many calls,
        read it once. In a bipartite model the answers come from the other side.
        """
        graph = self._read_edges(known, threads=threads, progress=progress, **reading)
        if self._last_known is None or self._last_known[0] is not graph:
            self._last_known = graph, _core.UnknownLinks(self._native.ids, graph._native)
        return self._search(node, k, self._last_known[1], threads, progress)

    def extend(
        self,
        edges: Any,
        *,
        threads: int | None = None,
        progress: bool | None = None,
        **reading: Any,
    ) -> Embedding:
        """A new Embedding with these vectors unchanged, then one for each new node of `edges`.

        `edges` is anything that `read_graph` takes, and further keywords go to it. The edges that
        touch a new node are enough.
        """
        graph = self._read_edges(edges, threads=threads, progress=progress, **reading)
        with progress_bars(progress) as listener:
            native = self._native.extend(graph._native, bool(graph._inputs), threads, listener)
        return Embedding._from_native(native, [*self._inputs, *graph._inputs])

    def to_pandas(self) -> Any:
        """A copy as a DataFrame, with the ids as its index."""
        pandas = require("pandas")
        if self._native.bipartite:
            index = pandas.MultiIndex.from_tuples(self.ids, names=["side", "id"])
        else:
            index = pandas.Index(self.ids, name="id", tupleize_cols=False)
        return pandas.DataFrame(self._vectors, index=index, copy=True)

    def to_gensim(self) -> Any:
        """A copy as gensim's KeyedVectors. Its keys are the ids as text, as in an export."""
        keyed = require("gensim.models").KeyedVectors(self.dim)
        keyed.add_vectors(self._native.ids.labels(), self._vectors)
        return keyed

    def save(self, path: Path, *, progress: bool | None = False) -> None:
        """Writes a model file, whatever the ending. It keeps everything, the ids' types too."""
        self.export(path, "netemb", progress=progress)

    def export(
        self,
        path: Path,
        format: str | None = None,
        *,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> None:
        """Writes the vectors for other tools. A failed write leaves an earlier file as it was.

        The ending picks the format unless `format` names it: "word2vec" (.emb, .txt, .vec),
        "word2vec-binary" (.bin), "npy" (with the ids in NAME.ids.txt), "csv", "tsv" or "netemb".
        """
        with progress_bars(progress) as listener:
            self._native.export(
                os.fsencode(path), format or "", self._inputs, checked_threads(threads), listener
            )

    def _read_edges(self, edges: Any, **reading: Any) -> Graph:
        if self._native.bipartite and not isinstance(edges, Graph):
            reading = {"bipartite": True, **reading}
        return read_graph(edges, **reading)

    def _search(
        self,
        node: Any,
        k: int,
        unknown: _core.UnknownLinks | None,
        threads: int | None,
        progress: bool | None,
    ) -> Neighbours | list[Neighbours]:
        many = is_many(node)
        queries = self._lookup.find_all(node if many else [node])
        with progress_bars(progress) as listener:
            found = self._native.most_similar(
                queries, checked_k(k, len(self)), unknown, checked_threads(threads), listener
            )
        answers = self._lookup.answers(*found)
        return answers if many else answers[0]


def load(path: Path, *, verify: bool = True, progress: bool | None = False) -> Embedding:
    """Reads a model file, or word2vec text or binary from any tool, which may be gzipped.

    A model file is mapped, not copied. `verify=False` skips its checksum, so that only the
    vectors in use are ever read from the disk.
    """
    if module := _OTHER_KINDS.get(_core.model_kind(os.fsencode(path))):
        raise ValueError(f"{os.fsdecode(path)}: this model is for netemb.{module}.load to open")
    with progress_bars(progress) as listener:
        return Embedding._from_native(_core.load_embedding(os.fsencode(path), verify, listener))


def as_embedding(source: Any) -> Embedding:
    """From itself, a file, KeyedVectors, or a DataFrame with ids as its index or first column."""
    if isinstance(source, Embedding):
        return source
    if is_path(source):
        return load(source)
    keyed = getattr(source, "wv", source)
    if hasattr(keyed, "index_to_key"):
        return Embedding(keyed.index_to_key, keyed.vectors)
    if hasattr(source, "set_index"):
        if source.index.name is None and source.columns[0] in ("id", "node"):
            source = source.set_index(source.columns[0])
        sided = list(source.index.names) == ["side", "id"]
        return Embedding(source.index, source.to_numpy(), bipartite=sided)
    raise TypeError(
        f"a {type(source).__name__} is not an embedding; make one with "
        "netemb.Embedding(ids, vectors)"
    )


def _unpickle(nodes: Iterable[Any], bipartite: bool, *parts: Any) -> Embedding:
    ids = ids_from_list(nodes, bipartite=bipartite)
    return Embedding._from_native(_core.Embedding(ids, *parts))


def unit_rows(vectors: ArrayLike) -> NDArray[np.float32]:
    """A copy. A zero row stays zero."""
    rows = _finite(vectors)
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64))[:, None]
    units: NDArray[np.float32] = np.zeros_like(rows)
    np.divide(rows, lengths, out=units, where=lengths > 0)
    return units


def _finite(vectors: ArrayLike) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        values = np.asarray(vectors, dtype=np.float32)
    finite = np.isfinite(values)
    if not finite.all():
        raise ValueError(f"vectors{np.argwhere(~finite)[0].tolist()} is not a finite float32")
    return values
