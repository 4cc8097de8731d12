"""A trained knowledge-graph model: its vectors, scores, predictions and files."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netemb import _core
from netemb._embedding import Embedding, Path
from netemb._files import pickled_as_file
from netemb._ids import ids_to_list
from netemb._lookup import is_many
from netemb._options import checked_k, checked_threads
from netemb._progress import progress_bars
from netemb.kg._evaluation import Evaluation, Metrics
from netemb.kg._triples import read_unless_read

Ids = Hashable | Iterable[Hashable]


class _Names:
    """The entities or the relations, and the row of each."""

    def __init__(self, noun: str, ids: _core.Ids) -> None:
        self.noun = noun
        self.ids = tuple(ids_to_list(ids))
        self.rows = {name: row for row, name in enumerate(self.ids)}

    def find(self, names: Any) -> NDArray[np.uint32]:
        """The row of one name, without a dimension, or the rows of a list of them."""
        try:
            if is_many(names):
                return np.fromiter(map(self.rows.__getitem__, names), np.uint32)
            return np.array(self.rows[names], np.uint32)
        except KeyError as error:
            (name,) = error.args
        for twin in self.ids:
            if str(twin) == str(name):
                raise KeyError(f"{name!r} and the {self.noun} {twin!r} match only as text")
        raise KeyError(f"no {self.noun} {name!r} in the model")


class Model:
    """What `train` and `load` return. In every score, higher is likelier.

    Where a method takes an entity and a relation, either or both may be a list. The result then has
    a row per item, and comes much faster than from one call each.
    """

    def __init__(self, native: _core.kg.Model, inputs: Iterable[bytes] = ()) -> None:
        self._native = native
        self._inputs = list(inputs)

    @cached_property
    def _entities(self) -> _Names:
        return _Names("entity", self._native.entities)

    @cached_property
    def _relations(self) -> _Names:
        return _Names("relation", self._native.relations)

    @cached_property
    def _known(self) -> _core.kg.Facts:
        return _core.kg.Facts(self._native)

    @cached_property
    def entities(self) -> list[Any]:
        """In the order of the vectors' rows and of the scores."""
        return list(self._entities.ids)

    @cached_property
    def relations(self) -> list[Any]:
        """In the order of the vectors' rows."""
        return list(self._relations.ids)

    @property
    def entity_vectors(self) -> NDArray[np.float32]:
        """A row per entity. ComplEx and RotatE alternate real and imaginary parts."""
        return self._native.table(0)

    @property
    def relation_vectors(self) -> NDArray[np.float32]:
        """A row per relation; with `reciprocal`, followed by those that predict heads."""
        return self._native.table(1)

    @property
    def projections(self) -> NDArray[np.float32] | None:
        """TransR's matrices, each relation_dim × dim, one per row of `relation_vectors`."""
        rows = self._native.table(2)
        if len(rows) == 0:
            return None
        return rows.reshape(len(self.relation_vectors), -1, rows.shape[1]).transpose(0, 2, 1)

    @property
    def options(self) -> dict[str, Any]:
        """The options it was trained with; after validation also "best_epoch" and "valid_mrr"."""
        return dict(json.loads(self._native.options))

    @property
    def history(self) -> list[dict[str, float]]:
        """Per epoch, the "loss" per query and, where it was measured, the "valid_mrr"."""
        return [
            {"loss": loss} if math.isnan(mrr) else {"loss": loss, "valid_mrr": mrr}
            for loss, mrr in self._native.history
        ]

    def __repr__(self) -> str:
        native, options = self._native, self.options
        return (
            f"<netemb.kg.Model of {len(native.entities):,} entities and {len(native.relations):,} "
            f"relations, model={options['model']!r}, dim={options['dim']}>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return pickled_as_file(self.save, load)

    def score_tails(
        self, head: Ids, relation: Ids, *, threads: int | None = None
    ) -> NDArray[np.float32]:
        """The score of every entity as the tail."""
        return self._score_entities(self._queries(head, relation, False), threads)

    def score_heads(
        self, relation: Ids, tail: Ids, *, threads: int | None = None
    ) -> NDArray[np.float32]:
        """The score of every entity as the head."""
        return self._score_entities(self._queries(tail, relation, True), threads)

    def score(
        self, triples: Any, *, threads: int | None = None, **reading: Any
    ) -> NDArray[np.float32]:
        """The score of each triple's tail, as in `score_tails`; -inf if the model lacks an id."""
        rows = self._native.renumber(read_unless_read(triples, **reading)._native)
        seen = (rows != _core.kg.unseen).all(axis=1)
        scores = np.full(len(rows), -np.inf, np.float32)
        scores[seen] = self._native.score_answers(rows[seen], checked_threads(threads))
        return scores

    def predict_tails(
        self,
        head: Ids,
        relation: Ids,
        k: int = 10,
        *,
        filtered: bool = True,
        threads: int | None = None,
        progress: bool | None = False,
    ) -> list[Any]:
        """The k likeliest tails, as (id, score) pairs, best first.

        `filtered` leaves out those that the training or validation triples already give.
        """
        return self._predict(self._queries(head, relation, False), k, filtered, threads, progress)

    def predict_heads(
        self,
        relation: Ids,
        tail: Ids,
        k: int = 10,
        *,
        filtered: bool = True,
        threads: int | None = None,
        progress: bool | None = False,
    ) -> list[Any]:
        """The k likeliest heads; see `predict_tails`."""
        return self._predict(self._queries(tail, relation, True), k, filtered, threads, progress)

    def evaluate(
        self,
        test: Any,
        *known: Any,
        threads: int | None = None,
        progress: bool | None = None,
        **reading: Any,
    ) -> Evaluation:
        """Ranks the head and the tail of each test triple among all entities.

        Other true answers are left out: those in the training and validation triples, in `test`
        and in any further sets of `known` triples. Ties share their mean rank. Each set is anything
        that `read` takes, and further keywords go to it.
        """
        first, *others = (
            read_unless_read(source, progress=progress, **reading)._native
            for source in (test, *known)
        )
        with progress_bars(progress) as listener:
            ranks, unseen, learnt, (both, heads, tails) = self._native.evaluate(
                first, others, checked_threads(threads), listener
            )
        return Evaluation(
            *both, len(ranks), unseen, learnt, Metrics(*heads), Metrics(*tails), ranks
        )

    def embedding(self, *, relations: bool = False) -> Embedding:
        """A copy of the entities' vectors, or the relations', for searching, plotting or export."""
        return Embedding._from_native(self._native.embedding(relations), self._inputs)

    def save(self, path: Path, *, progress: bool | None = False) -> None:
        """Writes a model file. It includes the training and validation triples, for filtering."""
        with progress_bars(progress) as listener:
            self._native.save(os.fsencode(path), self._inputs, listener)

    def _queries(self, anchor: Ids, relation: Ids, wants_head: bool) -> NDArray[np.uint32]:
        """The core's (anchor, link, answer): one, or a row per item of the lists."""
        anchors, links = self._entities.find(anchor), self._relations.find(relation)
        if anchors.ndim and links.ndim and len(anchors) != len(links):
            raise ValueError(f"{len(anchors)} entities but {len(links)} relations")
        queries = np.zeros((*(anchors.shape or links.shape), 3), np.uint32)
        queries[..., 0] = anchors
        queries[..., 1] = links + wants_head * len(self._relations.ids)
        return queries

    def _score_entities(
        self, queries: NDArray[np.uint32], threads: int | None
    ) -> NDArray[np.float32]:
        scores = self._native.score_entities(queries.reshape(-1, 3), checked_threads(threads))
        return scores if queries.ndim == 2 else scores[0]

    def _predict(
        self,
        queries: NDArray[np.uint32],
        k: int,
        filtered: bool,
        threads: int | None,
        progress: bool | None,
    ) -> list[Any]:
        ids, known = self._entities.ids, self._known if filtered else None
        with progress_bars(progress) as listener:
            answers = self._native.predict(
                queries.reshape(-1, 3),
                checked_k(k, len(ids)),
                known,
                ids,
                checked_threads(threads),
                listener,
            )
        return answers if queries.ndim == 2 else answers[0]


def load(path: Path, *, verify: bool = True, progress: bool | None = False) -> Model:
    """Reads a model file. `verify=False` skips its checksum."""
    with progress_bars(progress) as listener:
        return Model(_core.kg.load(os.fsencode(path), verify, listener))
