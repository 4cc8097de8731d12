"""Approximate search, through usearch."""

from __future__ import annotations

from typing import Any

import numpy as np

from netemb._embedding import as_embedding, unit_rows
from netemb._extras import require
from netemb._lookup import Lookup, Neighbours, is_many
from netemb._options import checked_k, checked_threads
from netemb._progress import progress_bars

_BATCH = 2048  # rows between looks for Ctrl-C


class SearchIndex:
    """An HNSW index of an embedding's vectors as they are now. It needs the extra `search`.

    Building it takes longer than tens of thousands of exact queries; each query is then far faster.

    Parameters
    ----------
    effort
        Candidates that a search keeps in view. More are slower, and miss fewer neighbours.
    threads
        By default, all the cores.
    progress
        Whether to show progress. By default, in a terminal or a notebook.
    """

    def __init__(
        self,
        embedding: Any,
        *,
        effort: int = 64,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> None:
        usearch = require("usearch.index", "search")
        if not 1 <= effort <= 10**6:
            raise ValueError(f"effort must be between 1 and 1,000,000, not {effort}")
        embedding = as_embedding(embedding)
        self._lookup: Lookup = embedding._lookup
        self._threads = checked_threads(threads) or 0
        self._units = unit_rows(embedding.vectors)
        self._index = usearch.Index(
            ndim=embedding.dim, metric="cos", dtype="f32", expansion_add=64, expansion_search=effort
        )
        rows = np.flatnonzero(self._units.any(axis=1))  # a zero vector is near nothing
        with progress_bars(progress) as listener:
            for first in range(0, len(rows), _BATCH):
                some = rows[first : first + _BATCH]
                self._index.add(some, self._units[some], threads=self._threads)
                if listener:
                    listener("indexing", "nodes", first + len(some), len(rows))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_index": (self._index.save(), self._index.expansion_search)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state
        saved, effort = state["_index"]
        self._index = require("usearch.index", "search").Index.restore(saved)
        self._index.expansion_search = effort

    def most_similar(self, node: Any, k: int = 10) -> Any:
        """As `Embedding.most_similar`, but it may miss some of the nearest."""
        many = is_many(node)
        rows = np.array(self._lookup.find_all(node if many else [node]), np.int64)
        k = checked_k(k, len(self._units))
        answers = [
            answer
            for first in range(0, len(rows), _BATCH)
            for answer in self._search(rows[first : first + _BATCH], k)
        ]
        return answers if many else answers[0]

    def _search(self, rows: Any, k: int) -> list[Neighbours]:
        found = self._index.search(self._units[rows], k + 1, threads=self._threads)
        keys, distances = np.atleast_2d(found.keys), np.atleast_2d(found.distances)
        counts = found.counts if len(rows) > 1 else np.array([len(found)])
        kept = (np.arange(keys.shape[1]) < counts[:, None]) & (keys.astype(int) != rows[:, None])
        kept &= kept.cumsum(axis=1) <= k
        scores = np.clip(1 - distances[kept], -1, 1)
        return self._lookup.answers(keys[kept].tolist(), scores.tolist(), kept.sum(axis=1).tolist())
