"""The Embedding object, and loading one from a file."""

from __future__ import annotations

import json
import operator
import os
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from netemb import _core
from netemb._ids import ids_from_list, ids_to_list
from netemb._progress import progress_bars

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Neighbours = list[tuple[Any, float]]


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
        self._attach(_core.Embedding(native_ids, _finite(vectors), b"{}", []))
        for row, node in enumerate(self._nodes):
            if self._rows[node] != row:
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
        self._inputs = [os.path.abspath(os.fsencode(path)) for path in inputs]

    @cached_property
    def _nodes(self) -> tuple[Any, ...]:
        return tuple(ids_to_list(self._native.ids))

    @cached_property
    def _rows(self) -> dict[Any, int]:
        return {node: row for row, node in enumerate(self._nodes)}

    @cached_property
    def ids(self) -> list[Any]:
        """The nodes, in the order of the rows. In a bipartite model each is (side, id)."""
        return list(self._nodes)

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
    def history(self) -> list[dict[str, float]]:
        """Per epoch, the "loss" per pair and the "mean_norm" of the vectors."""
        return [{"loss": loss, "mean_norm": norm} for loss, norm in self._native.history]

    def __len__(self) -> int:
        return len(self._vectors)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._nodes)

    def __contains__(self, node: object) -> bool:
        return len(self._matches(node)) == 1

    def __getitem__(self, nodes: Hashable | Iterable[Hashable]) -> NDArray[np.float32]:
        """A copy of a node's vector, or a matrix for a list of nodes. A tuple is one node."""
        if _is_many(nodes):
            return self._vectors[self._find_all(nodes)]
        return np.array(self._vectors[self._find(nodes)])

    def __repr__(self) -> str:
        method = self.options.get("method")
        made_by = f", method={method!r}" if method else ""
        return f"<netemb.Embedding of {len(self):,} nodes, dim={self.dim}{made_by}>"

    def __reduce__(self) -> tuple[Any, ...]:
        native = self._native
        return _unpickle, (
            self._nodes,
            native.bipartite,
            self._vectors,
            native.options,
            native.history,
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
        if operator.index(k) < 0:
            raise ValueError(f"k must not be negative, not {k}")
        many = _is_many(node)
        queries = self._find_all(node if many else [node])
        with progress_bars(progress) as listener:
            rows, scores = self._native.most_similar(
                queries, min(k, len(self)), _checked(threads), listener
            )
        answers = [
            [(self._nodes[row], score) for row, score in zip(*found, strict=True)]
            for found in zip(rows.tolist(), scores.tolist(), strict=True)
        ]
        return answers if many else answers[0]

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
                os.fsencode(path), format or "", self._inputs, _checked(threads), listener
            )

    def _matches(self, node: object) -> list[int]:
        """The rows that `node` may mean."""
        if node in self._rows:
            return [self._rows[node]]
        sides = (0, 1) if self._native.bipartite else ()
        return [self._rows[side, node] for side in sides if (side, node) in self._rows]

    def _find(self, node: object) -> int:
        rows = self._matches(node)
        if len(rows) == 1:
            return rows[0]
        if rows:
            raise KeyError(f"both sides have a node {node!r}; use {(0, node)} or {(1, node)}")
        twin = self._retyped(node)
        if twin is not None and self._matches(twin):
            raise KeyError(f"{node!r} and the node {twin!r} match only as text; use {twin!r}")
        raise KeyError(node)

    def _find_all(self, nodes: Any) -> list[int]:
        return [self._find(node) for node in nodes]

    def _retyped(self, node: object) -> Any:
        """The integer as text, or the text as an integer; None if it is neither."""
        if self._native.bipartite and isinstance(node, tuple) and len(node) == 2:
            twin = self._retyped(node[1])
            return None if twin is None else (node[0], twin)
        if isinstance(node, int | np.integer):
            return str(node)
        if isinstance(node, str):
            with suppress(ValueError):
                return int(node)
        return None


def load(path: Path, *, verify: bool = True, progress: bool | None = False) -> Embedding:
    """Reads a model file, or word2vec text or binary from any tool, which may be gzipped.

    A model file is mapped, not copied. `verify=False` skips its checksum, so that only the
    vectors in use are ever read from the disk.
    """
    with progress_bars(progress) as listener:
        return Embedding._from_native(_core.load_embedding(os.fsencode(path), verify, listener))


def _unpickle(nodes: Iterable[Any], bipartite: bool, *parts: Any) -> Embedding:
    ids = ids_from_list(nodes, bipartite=bipartite)
    return Embedding._from_native(_core.Embedding(ids, *parts))


def _is_many(nodes: object) -> bool:
    return isinstance(nodes, Iterable) and not isinstance(nodes, str | bytes | tuple | frozenset)


def _finite(vectors: ArrayLike) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        values = np.asarray(vectors, dtype=np.float32)
    finite = np.isfinite(values)
    if not finite.all():
        raise ValueError(f"vectors{np.argwhere(~finite)[0].tolist()} is not a finite float32")
    return values


def _checked(threads: int | None) -> int | None:
    if threads is not None and not 1 <= threads <= 4096:
        raise ValueError(f"threads must be between 1 and 4096, not {threads}")
    return threads
