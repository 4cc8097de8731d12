"""The sparse matrix that holds features, adjacency, and the operators made from it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, TypeVar

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from netemb import _core
from netemb._graph import Graph

Indices = NDArray[np.integer[Any]]
# "loops" gives each row a self-loop as its first entry; "symmetric" also scales as GCN does.
Kind = Literal["plain", "mean", "loops", "symmetric"]
T = TypeVar("T")


class Sparse:
    """A constant matrix in compressed rows, which keeps whatever is derived from it.

    As an adjacency, row i lists the nodes that send messages to node i. It may have more columns
    than rows; row i and column i are still the same node.
    """

    def __init__(self, native: _core.nn.Sparse, kind: Kind = "plain") -> None:
        self.native = native
        self.kind = kind
        self.shape = (native.height, native.width)
        self.weights: Tensor | None = None  # a column that stands in for the values
        self._derived: dict[object, Any] = {}

    @classmethod
    def from_graph(cls, graph: Graph, nodes: int = 0) -> Sparse:
        """The adjacency, in the order of `graph.ids`, with isolated nodes added up to `nodes`."""
        native, extra = graph._native, max(0, nodes - graph.num_nodes)
        offsets = np.pad(native.offsets, (0, extra), "edge")
        values = native.weights if graph.weighted else None
        matrix = cls._from_rows(offsets, native.targets, values, graph.num_nodes + extra)
        return cls(matrix.native.transpose().matrix) if graph.directed else matrix

    @classmethod
    def from_edge_index(cls, edges: Any, nodes: int, weights: Any = None) -> Sparse:
        """The adjacency of 2×E node numbers. Messages go from the first row to the second."""
        sources, targets = torch.as_tensor(edges).numpy(force=True)
        if len(sources) and (
            min(sources.min(), targets.min()) < 0 or np.max((sources, targets)) >= nodes
        ):
            raise ValueError(f"an edge index of {nodes} nodes must be from 0 to {nodes - 1}")
        order = np.argsort(targets, kind="stable")
        values = None if weights is None else torch.as_tensor(weights).numpy(force=True)[order]
        return cls._from_lengths(
            np.bincount(targets, minlength=nodes), sources[order], values, nodes
        )

    @classmethod
    def from_matrix(cls, matrix: Any) -> Sparse:
        """The numbers other than zero of a scipy matrix or a NumPy array."""
        if isinstance(matrix, np.ndarray):
            used = matrix != 0
            places = np.flatnonzero(used)
            width = matrix.shape[1]
            offsets = np.searchsorted(places, np.arange(len(matrix) + 1) * width)
            return cls._from_rows(offsets, places % width, matrix.take(places), width)
        rows = matrix.tocsr(copy=True)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        return cls._from_rows(rows.indptr, rows.indices, rows.data, rows.shape[1])

    @classmethod
    def _from_rows(
        cls,
        offsets: ArrayLike,
        columns: Indices,
        values: ArrayLike | None,
        width: int,
        kind: Kind = "plain",
    ) -> Sparse:
        values = np.ones(len(columns), np.float32) if values is None else values
        return cls(_core.nn.Sparse(offsets, columns, values, width), kind)

    @classmethod
    def _from_lengths(
        cls, lengths: Indices, columns: Indices, values: ArrayLike | None, width: int
    ) -> Sparse:
        return cls._from_rows(np.append(0, np.cumsum(lengths)), columns, values, width)

    def __len__(self) -> int:
        return self.shape[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_rows, (self.offsets, self.columns, self.values, self.shape[1], self.kind)

    def __repr__(self) -> str:
        return f"<netemb.nn.Sparse: {self.shape}, {self.native.entries:,} entries>"

    @property
    def offsets(self) -> NDArray[np.int64]:
        return self.native.offsets.view(np.int64)

    @property
    def columns(self) -> NDArray[np.int32]:
        return self.native.columns.view(np.int32)

    @property
    def values(self) -> NDArray[np.float32]:
        return self.native.values

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @property
    def rows(self) -> NDArray[np.int64]:
        """Each entry's row."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def transposed(self) -> _core.nn.Transposed:
        return self._keep("transposed", self.native.transpose)

    def tensor(self, part: str, device: torch.device) -> Tensor:
        """One of the arrays above, on a device."""
        dtype = torch.float32 if part == "values" else torch.int64
        return self._keep(
            (part, device), lambda: torch.tensor(getattr(self, part), dtype=dtype, device=device)
        )

    def to_dense(self) -> NDArray[np.float32]:
        dense = np.zeros(self.shape, np.float32)
        dense[self.rows, self.columns] = self.values
        return dense

    def take(self, rows: Indices) -> Sparse:
        return Sparse(self.native.take(rows))

    def head(self, count: int) -> Sparse:
        """The first rows."""
        if count == len(self):
            return self
        top = self._keep(count, lambda: self.take(np.arange(count)))
        return top if self.weights is None else top.weighted(self.weights[: top.native.entries])

    def weighted(self, weights: Tensor) -> Sparse:
        """The same pattern, and the same cache, with a column of other values."""
        twin = Sparse(self.native, self.kind)
        twin.weights, twin._derived = weights, self._derived
        return twin

    def with_values(self, values: ArrayLike, kind: Kind = "plain") -> Sparse:
        return self._from_rows(self.offsets, self.columns, values, self.shape[1], kind)

    def sample(
        self, rows: Indices, fanout: int | None = None, seed: int = 0
    ) -> tuple[Sparse, Indices]:
        """Distinct rows with at most `fanout` neighbours each, and the nodes of its columns."""
        loops = self.kind in ("loops", "symmetric")
        native, nodes = self.native.sample(rows, fanout, loops, seed, torch.get_num_threads())
        return Sparse(native, self.kind), nodes

    def operator(self, kind: Kind) -> Sparse:
        """The weights that a layer gives to its messages."""
        if kind == self.kind:
            return self
        if self.kind != "plain":
            raise ValueError(f"this matrix holds the weights '{self.kind}', not '{kind}'")
        return self._keep(kind, self._mean if kind == "mean" else lambda: self._looped(kind))

    def _mean(self) -> Sparse:
        rows = self.rows
        return self.with_values(self.values / np.bincount(rows, self.values)[rows], "mean")

    def _looped(self, kind: Kind) -> Sparse:
        if kind == "symmetric" and len(self) != self.shape[1]:
            raise ValueError(f"GCN needs a square adjacency, not one of shape {self.shape}")
        rows, nodes = self.rows, np.arange(len(self))
        is_loop = rows == self.columns
        loops = np.ones(len(self), np.float32)
        loops[rows[is_loop]] = self.values[is_loop]
        lengths = self.lengths - np.bincount(rows[is_loop], minlength=len(self))
        starts = np.append(0, np.cumsum(lengths))
        columns = np.insert(self.columns[~is_loop], starts[:-1], nodes)
        values = np.insert(self.values[~is_loop], starts[:-1], loops)
        if kind == "symmetric":
            rows = np.repeat(nodes, lengths + 1)
            scale = np.bincount(rows, values) ** -0.5
            values = values * scale[rows] * scale[columns]
        offsets = starts + np.arange(len(starts))
        return self._from_rows(offsets, columns, values, self.shape[1], kind)

    def _keep(self, key: object, make: Callable[[], T]) -> T:
        if key not in self._derived:
            with torch.inference_mode(False):
                self._derived[key] = make()
        kept: T = self._derived[key]
        return kept


Rows = Tensor | Sparse  # a row per node


def take(rows: Rows, which: Indices) -> Rows:
    if isinstance(rows, Sparse):
        return rows.take(which)
    return rows.index_select(0, torch.from_numpy(which.astype(np.int64)).to(rows.device))


def head(rows: Rows, count: int) -> Rows:
    if isinstance(rows, Sparse):
        return rows.head(count)
    return rows if count == len(rows) else rows[:count]
