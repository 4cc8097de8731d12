"""Between nodes and rows. A few lookups in a large model do not pay for a table of all its ids."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netemb import _core
from netemb._ids import encode_ids, id_at, ids_from_list, ids_to_list, written_ids

Neighbours = list[tuple[Any, float]]


def is_many(nodes: object) -> bool:
    return isinstance(nodes, Iterable) and not isinstance(nodes, str | bytes | tuple | frozenset)


class Lookup:
    def __init__(self, native: _core.Ids) -> None:
        self.native = native
        self._sides = native.sides
        self._scans_left = 50  # each costs about a hundredth of the table

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.nodes, bool(self._sides))

    @cached_property
    def nodes(self) -> tuple[Any, ...]:
        return tuple(ids_to_list(self.native))

    @cached_property
    def rows(self) -> dict[Any, int]:
        return {node: row for row, node in enumerate(self.nodes)}

    def nodes_at(self, rows: Sequence[int]) -> list[Any]:
        if "nodes" in vars(self) or 10 * len(rows) > len(self.native):
            return list(map(self.nodes.__getitem__, rows))
        return [id_at(self.native, self._sides, row) for row in rows]

    def answers(
        self, rows: Sequence[int], scores: Sequence[float], counts: Iterable[int]
    ) -> list[Neighbours]:
        """Cuts (node, score) pairs into one list per query."""
        pairs = list(zip(self.nodes_at(rows), scores, strict=True))
        end = 0
        return [pairs[end : (end := end + count)] for count in counts]

    def matches(self, node: object) -> list[int]:
        """The rows that `node` may mean."""
        if self._scans_left > 0 and type(node) in (str, int) and not self._sides:
            self._scans_left -= 1
            with suppress(ValueError):
                if (row := self.native.scan(encode_ids([node]))) is not None:
                    return [row]
        self._scans_left = 0
        if node in self.rows:
            return [self.rows[node]]
        sides = (0, 1) if self._sides else ()
        return [self.rows[side, node] for side in sides if (side, node) in self.rows]

    def find(self, node: object) -> int:
        rows = self.matches(node)
        if len(rows) == 1:
            return rows[0]
        if rows:
            raise KeyError(f"both sides have a node {node!r}; use {(0, node)} or {(1, node)}")
        twin = self._retyped(node)
        if twin is not None and self.matches(twin):
            raise KeyError(f"{node!r} and the node {twin!r} match only as text; use {twin!r}")
        raise KeyError(node)

    def find_all(self, nodes: Iterable[Any]) -> list[int]:
        listed = list(nodes)
        if len(listed) > self._scans_left:
            self._scans_left = 0
        return list(map(self.find, listed))

    def match_text(self, ids: _core.Ids, what: str) -> NDArray[np.int64]:
        """The row of each node of `what`, or -1. 7 and "7" are alike here, as in a file."""
        found = np.full(len(ids), -1, np.int64)
        for row, place in enumerate(self.native.match_text(ids)):
            if place is not None:
                found[place] = row
        if found.max() < 0:
            raise ValueError(
                f"no node of {what} has a vector: those look like {id_at(ids, ids.sides, 0)!r}, "
                f"and the embedding's like {self.nodes_at([0])[0]!r}"
            )
        return found

    def match_labelled(self, nodes: list[Any]) -> NDArray[np.int64]:
        """The same for the nodes of labels, where text finds an integer but not the reverse."""
        found = self.match_text(written_ids(nodes, bool(self._sides)), "the labels")
        first = int(np.argmax(found >= 0))
        if not isinstance(nodes[first], str) and not self.matches(nodes[first]):
            raise ValueError(
                f"{nodes[first]!r} of the labels and the node {self.nodes_at([found[first]])[0]!r} "
                "match only as text; convert the labels' nodes with str"
            )
        return found

    def _retyped(self, node: object) -> Any:
        """The integer as text, or the text as an integer; None if it is neither."""
        if self._sides and isinstance(node, tuple) and len(node) == 2:
            twin = self._retyped(node[1])
            return None if twin is None else (node[0], twin)
        if isinstance(node, str):
            with suppress(ValueError):
                return int(node)
        return str(node) if hasattr(node, "__index__") else None


def _unpickle(nodes: Iterable[Any], bipartite: bool) -> Lookup:
    return Lookup(ids_from_list(nodes, bipartite=bipartite))
