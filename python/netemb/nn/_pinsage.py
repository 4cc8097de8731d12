"""PinSAGE (Ying et al., 2018): vectors for the items of a user-item graph, to recommend from.

An item's neighbourhood is the items that short walks from it visit most. A user is the mean of
their items. Training hides one item of a user, and asks that it be nearer to the mean of the
others, by a margin, than the items that the user lacks.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from netemb import _core
from netemb._graph import Graph, read_graph
from netemb._lookup import Neighbours, is_many
from netemb._options import checked_k
from netemb._progress import progress_bars
from netemb.nn._blocks import PIECE, Inputs
from netemb.nn._features import Index, Scaling, Table, form_of
from netemb.nn._loop import Runtime, fit
from netemb.nn._model import Contents, Saved, make_network
from netemb.nn._one_graph import Data, GraphModel, features_for, own_vectors, read_alike
from netemb.nn._ops import entry_dots, gather, multiply
from netemb.nn._options import Options, Problem, settle
from netemb.nn._sparse import Indices, Rows, Sparse, take
from netemb.nn._targets import is_share

_CONTEXT = 16  # of a user's other items, drawn for each step
_TOP = 20  # the length of the lists that validation scores


@dataclass
class Interactions:
    users: Index
    items: Index
    owned: Sparse  # users × items, each row in rising order
    item_rows: Indices  # in the graph

    @classmethod
    def of(cls, graph: Graph) -> Interactions:
        is_item = np.frombuffer(graph._native.ids.sides, bool)
        user_rows, item_rows = np.flatnonzero(~is_item), np.flatnonzero(is_item)
        names = np.fromiter(map(operator.itemgetter(1), graph.ids), object, graph.num_nodes)
        arcs = Sparse.from_graph(graph).take(user_rows)
        columns = (np.cumsum(is_item) - 1)[arcs.columns]
        owned = Sparse._from_rows(arcs.offsets, columns, None, len(item_rows))
        return cls(
            Index(names[user_rows].tolist()), Index(names[item_rows].tolist()), owned, item_rows
        )


class Recommender(GraphModel):
    """Recommends items to users. `netemb.nn.train(model="pinsage")` makes one.

    `ids` and `embed` are those of the items.
    """

    _task = "items"

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._place(make_network(self._options, len(self._scaling.scale), self._options.dim))
        self._users = Index([])
        self._owned: Sparse
        self._vectors: Tensor | None = None

    @property
    def users(self) -> list[Any]:
        return list(self._users.ids)

    def recommend(self, users: Any = None, k: int = 10) -> Any:
        """The k best items that a user lacks, as (item, cosine) pairs, best first.

        A list of users, or None for all of `users`, gives a list of answers.
        """
        self._require_data()
        many = users is None or is_many(users)
        asked = self._users.ids if users is None else users if many else [users]
        answers = self._answers(self._owned.take(self._users.find(asked, "there is no user {}")), k)
        return answers if many else answers[0]

    def recommend_for(self, items: Iterable[Any], k: int = 10) -> Neighbours:
        """The same for anyone who has these items, such as a new user."""
        rows = np.unique(self._rows(items)[1])
        if not len(rows):
            raise ValueError("give at least one item")
        basket = Sparse._from_rows([0, len(rows)], rows, None, len(self._held.index.ids))
        return self._answers(basket, k)[0]

    def score(self, edges: Any, k: int = _TOP) -> float:
        """Recall at k on held-out (user, item) pairs, as a mean over their users.

        An unknown user or item counts as a miss.
        """
        return self._recall(edges, k)()

    def _recall(self, edges: Any, k: int) -> Callable[[], float]:
        self._require_data()
        how = read_alike(edges, self._reading) | {"weighted": False, "weight_column": None}
        held = Interactions.of(read_graph(edges, bipartite=True, directed=False, **how))
        users, items = (
            np.array([mine.rows.get(name, -1) for name in theirs.ids])
            for mine, theirs in ((self._users, held.users), (self._held.index, held.items))
        )
        known = np.flatnonzero(users >= 0)
        if not len(known):
            self._users.find(held.users.ids, "there is no user {}", ValueError)
        if items.max() < 0:
            self._held.index.find(held.items.ids, "there is no item {}", ValueError)
        wanted, baskets = held.owned.take(known), self._owned.take(users[known])
        width = baskets.shape[1] + 1
        pairs = wanted.rows * width + items[wanted.columns]
        if np.isin(pairs, baskets.rows * width + baskets.columns).all():
            raise ValueError("these pairs are all among the training edges; hold them out")

        def recall() -> float:
            scores, best = self._top(baskets, k)
            hits = np.isin(np.arange(len(known))[:, None] * width + best, pairs) & (scores > -2)
            return float((hits.sum(1) / np.maximum(wanted.lengths, 1)).sum() / len(users))

        return recall

    def _answers(self, baskets: Sparse, k: int) -> list[Neighbours]:
        scores, best = self._top(baskets, k)
        ids = self._held.index.ids
        return [
            [(ids[item], score) for item, score in zip(*found, strict=True) if score > -2]
            for found in zip(best.tolist(), scores.tolist(), strict=True)
        ]

    @torch.no_grad()
    def _top(self, baskets: Sparse, k: int) -> tuple[Any, Any]:
        """A row of scores and of items per basket. Items already in it score minus infinity."""
        count, device = baskets.shape[1], self._runtime.device
        with self._runtime.running():
            if self._vectors is None:
                self._vectors = self._inputs().outputs(np.arange(count)).to(device)
            columns = self._vectors.T.contiguous()
            found = []
            pieces = math.ceil(len(baskets) / max(64, PIECE // 8 // count)) or 1
            for rows in np.array_split(np.arange(len(baskets)), pieces):
                some = baskets.take(rows)
                scores = multiply(functional.normalize(gather(some, self._vectors)), columns)
                scores[some.tensor("rows", device), some.tensor("columns", device)] = -math.inf
                found.append(scores.topk(checked_k(k, count)))
        tops, best = (torch.cat(parts).numpy(force=True) for parts in zip(*found, strict=True))
        return tops, best

    def _has_sides(self) -> bool:
        return False

    def _take(self, graph: Graph, table: Table | None, known: tuple[Index, Rows]) -> None:
        pairs = Interactions.of(graph)
        self._hold(graph, pairs, features_for(pairs.items.ids, known))

    def _extended(self, ids: list[Any], graph: Graph) -> tuple[Index, Rows]:
        index, rows = super()._extended([(1, item) for item in ids], graph)
        items = np.flatnonzero([side for side, _ in index.ids])
        return Index([index.ids[row][1] for row in items]), take(rows, items)

    def _hold(self, graph: Graph, pairs: Interactions, features: Rows) -> None:
        options, threads = self._options, self._runtime.threads
        assert options.fanout
        shape = (options.num_walks, options.walk_length - 1, options.fanout[0])
        with progress_bars(self._runtime.progress) as listener:
            visits = _core.nn.most_visited(
                graph._native, pairs.item_rows, *shape, options.seed, threads, listener
            )
        self._data = Data(pairs.items, Sparse(visits), features)
        self._users, self._owned, self._vectors = pairs.users, pairs.owned, None

    def _write(self, contents: Contents, data: bool) -> None:
        super()._write(contents, data)
        if data and self._data is not None:
            contents.add_list("users", self._users.ids)
            contents.add_rows("owned", self._owned)

    @classmethod
    def _read(cls, saved: Saved, *basics: Any) -> Recommender:
        model = cls(*basics, saved.facts)
        model._read_data(saved)
        if model._data is not None:
            model._users = Index(saved.list("users"))
            model._owned = saved.sparse("owned", (len(model.users), len(model.ids)))
        return model


def train_pinsage(
    graph: Graph,
    table: Table | None,
    valid: Any,
    given: dict[str, Any],
    runtime: Runtime,
    reading: dict[str, Any],
) -> Recommender:
    pairs = Interactions.of(graph)
    if pairs.owned.lengths.max() < 2:
        raise ValueError("no user has two items, so there is nothing to learn; users come first")
    if table:
        matrix = table.rows_of(pairs.items.ids)
    else:
        matrix = np.asarray(own_vectors(graph, given["seed"], runtime))[pairs.item_rows]
    examples = pairs.owned.native.entries
    options = settle(given, Problem("items", examples, form_of(matrix, table)))
    scaling = Scaling.fit(matrix, options.normalize)
    model = Recommender(
        options, scaling, runtime, GraphModel._facts_of(graph, table) | {"reading": reading}
    )
    model._hold(graph, pairs, scaling.apply(matrix))
    recall = None if is_share(valid) else model._recall(valid, _TOP)

    def validate() -> dict[str, float]:
        assert recall
        model._vectors = None
        return {"valid_score": recall()}

    losses = _MarginLosses(model._inputs(), pairs.owned, options)
    model.history = fit(model.module, losses, examples, recall and validate, options, runtime)
    model._vectors = None
    return model


class _MarginLosses:
    def __init__(self, inputs: Inputs, owned: Sparse, options: Options) -> None:
        self.inputs = inputs
        self.options = options
        self.owned = owned
        self.owners = Sparse(owned.transposed.matrix)
        self.keys = owned.rows * owned.shape[1] + owned.columns  # sorted
        self.users = np.flatnonzero(owned.lengths > 1)
        self.random = np.random.default_rng(options.seed)

    def __call__(self, epoch: int) -> Iterator[Tensor]:
        for _ in range(math.ceil(len(self.keys) / self.options.batch_size)):
            yield self._loss(self.random.choice(self.users, self.options.batch_size))

    def _step(self, matrix: Sparse, rows: Indices) -> Indices:
        """One column of each row."""
        return matrix.columns[self.random.integers(matrix.offsets[rows], matrix.offsets[rows + 1])]

    def _loss(self, users: Indices) -> Tensor:
        owned, options, random, count = self.owned, self.options, self.random, len(users)
        first = owned.offsets[users, None]
        sizes = owned.offsets[users + 1, None] - first
        hidden = random.integers(sizes)
        others = (hidden + random.integers(1, sizes, (count, _CONTEXT))) % sizes
        context, positive = owned.columns[first + others], owned.columns[first + hidden]
        # Hard negatives are a short walk from the user, but not theirs.
        hard = np.repeat(positive, options.hard_negatives, 1)
        for _ in range(2):
            hard = self._step(owned, self._step(self.owners, hard))
        keys = users[:, None] * owned.shape[1] + hard
        is_owned = self.keys.take(np.searchsorted(self.keys, keys), mode="clip") == keys
        pool = np.sort(random.choice(owned.shape[1], min(options.negatives, owned.shape[1]), False))

        listed = np.hstack([context, positive, hard])
        items, places = np.unique(np.append(listed, pool), return_inverse=True)
        own = places[: listed.size].reshape(count, -1)
        vectors = self.inputs.network(*self.inputs.batch(items, None, random))
        query = functional.normalize(gather(_lists(own[:, :_CONTEXT], len(items)), vectors))
        scores = entry_dots(_lists(own[:, _CONTEXT:], len(items)), query, vectors).view(count, -1)
        bar = scores[:, :1] - options.margin
        shared = take(vectors, places[listed.size :])
        assert isinstance(shared, Tensor)
        excess = multiply(query, shared.T).sub_(bar)
        theirs = owned.take(users)
        at = np.searchsorted(pool, theirs.columns)
        in_pool = pool.take(at, mode="clip") == theirs.columns
        excess[theirs.rows[in_pool], at[in_pool]] = 0
        hard_excess = (scores[:, 1:] - bar) * torch.from_numpy(~is_owned).to(bar)
        # The sum of the hinges bounds the hidden item's rank; its logarithm favours the top.
        total = excess.relu_().sum(1) + hard_excess.relu().sum(1)
        return (total / max(options.margin, 1e-3)).log1p().mean()


def _lists(columns: Indices, width: int) -> Sparse:
    return Sparse._from_rows(
        np.arange(len(columns) + 1) * columns.shape[1], columns.ravel(), None, width
    )
