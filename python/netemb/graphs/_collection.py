"""Collections of graphs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from netemb import _core
from netemb._ids import encode_ids, ids_to_list


class Collection:
    """Undirected graphs without weights, held as one block-diagonal graph. `read` makes one.

    Indexing by a list or array of graph numbers, a mask, a slice or one number gives a
    Collection of those graphs. The arrays of nodes and edges are read-only.
    """

    def __init__(
        self,
        native: _core.graphs.Collection,
        labels: Any = None,
        inputs: Iterable[bytes] = (),
    ) -> None:
        self._native = native
        self._inputs = list(inputs)  # the files it was read from, which no output may replace
        if labels is None and native.labels is not None:
            codes, names = native.labels
            labels = np.array(ids_to_list(names))[codes]
        elif isinstance(labels, Mapping) or type(labels).__name__ == "Series":
            labels = self._in_order(labels)
        self._labels = None if labels is None else np.array(labels)
        if self._labels is not None and self._labels.shape[:1] != (len(native),):
            raise ValueError(
                f"there are {len(native)} graphs, but labels has the shape {self._labels.shape}"
            )

    def _in_order(self, labels: Any) -> Any:
        """From a mapping by name, or a Series, which goes by name if its index has the names."""
        if not hasattr(labels, "items"):
            return labels
        names = list(map(str, self.ids))
        by_name = {str(name): label for name, label in labels.items()}
        lacking = [name for name in names if name not in by_name]
        if isinstance(labels, Mapping):
            if lacking:
                raise ValueError(f"the graph {lacking[0]!r} has no label")
        elif lacking or list(by_name) == names or self.ids == list(range(len(names))):
            return labels  # graphs in a list have positions, not names
        elif type(labels.index).__name__ == "RangeIndex" or len(by_name) < len(labels):
            raise ValueError(
                "are the labels by name or in order? Pass labels.to_dict() or labels.to_numpy()"
            )
        return [by_name[name] for name in names]

    @cached_property
    def ids(self) -> list[Any]:
        """The graphs' names: the graph column's values, TU's numbers or positions in a list."""
        return ids_to_list(self._native.ids)

    @property
    def labels(self) -> NDArray[Any] | None:
        """One per graph."""
        return self._labels

    @property
    def node_offsets(self) -> NDArray[np.int64]:
        """Graph g has the nodes from `node_offsets[g]` up to `node_offsets[g + 1]`."""
        return self._native.node_offsets.view(np.int64)

    @property
    def offsets(self) -> NDArray[np.int64]:
        """Node i has the neighbours `targets[offsets[i]:offsets[i + 1]]`, in rising order."""
        return self._native.offsets.view(np.int64)

    @property
    def targets(self) -> NDArray[np.int32]:
        """Each edge both ways, and each self-loop once."""
        return self._native.targets.view(np.int32)

    @property
    def node_labels(self) -> NDArray[np.int32] | None:
        """Per node, a position in `node_label_names`."""
        coded = self._native.node_labels
        return None if coded is None else coded[0].view(np.int32)

    @cached_property
    def node_label_names(self) -> list[Any] | None:
        """In order of first appearance. A part of a collection keeps those of the whole."""
        coded = self._native.node_labels
        return None if coded is None else ids_to_list(coded[1])

    @property
    def node_attributes(self) -> NDArray[np.float32] | None:
        """A row of numbers per node."""
        width = self._native.num_attributes
        return self._native.node_attributes.reshape(-1, width) if width else None

    @property
    def num_nodes(self) -> int:
        return len(self.offsets) - 1

    @property
    def num_edges(self) -> int:
        return self._native.num_edges

    def summary(self) -> str:
        """One line on what was read."""
        return self._native.summary()

    def __len__(self) -> int:
        return len(self._native)

    def __getitem__(self, which: ArrayLike | slice) -> Collection:
        numbers = np.atleast_1d(self._numbers[which])  # type: ignore[index]
        if numbers.ndim != 1:
            raise IndexError("graphs are picked by one list of numbers")
        labels = None if self._labels is None else self._labels[numbers]
        return Collection(self._native.select(numbers), labels, self._inputs)

    def __iter__(self) -> Iterator[Collection]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<netemb.graphs.Collection: {self.summary()}>"

    def __reduce__(self) -> tuple[Any, ...]:
        owners = np.repeat(self._numbers, np.diff(self.node_offsets))
        sources = np.repeat(np.arange(self.num_nodes, dtype=np.int32), np.diff(self.offsets))
        edges = np.column_stack([sources, self.targets])[sources <= self.targets]
        parts = (self.node_labels, self.node_label_names, self.node_attributes, self._labels)
        return _unpickle, (self.ids, owners, edges, *parts)

    @cached_property
    def _numbers(self) -> NDArray[np.int64]:
        return np.arange(len(self))


def _unpickle(
    ids: list[Any],
    owners: ArrayLike,
    edges: ArrayLike,
    node_labels: ArrayLike | None,
    names: list[Any],
    node_attributes: ArrayLike | None,
    labels: ArrayLike | None,
) -> Collection:
    coded = None if node_labels is None else (node_labels, encode_ids(names))
    native = _core.graphs.Collection(encode_ids(ids), owners, edges, coded, node_attributes, None)
    return Collection(native, labels)
