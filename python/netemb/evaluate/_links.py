"""Link prediction: hide edges, train on the rest, and tell the hidden from pairs never joined."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

from netemb import _core
from netemb._embedding import as_embedding, unit_rows
from netemb._graph import Graph, read_graph
from netemb._options import chosen_seed
from netemb._train import train
from netemb.evaluate._shared import Array, small_fits, vectors_at

OPERATORS: dict[str, Callable[[Array, Array], Array]] = {
    "average": lambda a, b: (a + b) / 2,
    "hadamard": lambda a, b: a * b,
    "l1": lambda a, b: abs(a - b),
    "l2": lambda a, b: (a - b) ** 2,
}
_MOST_TO_FIT = 50_000  # pairs; more change nothing in a model of `dim` numbers
_BATCH = 1 << 16


class LinkScore(NamedTuple):
    auc: float
    ap: float


@dataclasses.dataclass(frozen=True, eq=False)
class LinkSplit:
    """`graph` is for training. `pairs` are rows of it, in random order, and some are `linked`."""

    graph: Graph
    pairs: Array
    linked: Array

    def score(self, embedding: Any) -> dict[str, LinkScore]:
        """For each edge feature, of vectors that were trained on `graph` alone.

        A logistic regression is fitted on up to half of the pairs and scored on the others. Raw or
        unit vectors are chosen by the fit.
        """
        embedding = as_embedding(embedding)
        raw = vectors_at(
            embedding, embedding._lookup.match_text(self.graph._native.ids, "the graph")
        )
        forms = (raw, unit_rows(raw))
        fit = np.zeros(len(self.pairs), bool)
        for kind in (self.linked, ~self.linked):
            fit[np.flatnonzero(kind)[: min(kind.sum(), _MOST_TO_FIT) // 2]] = True
        with small_fits():
            return {name: self._score(forms, join, fit) for name, join in OPERATORS.items()}

    def _score(
        self, forms: tuple[Array, ...], join: Callable[[Array, Array], Array], fit: Array
    ) -> LinkScore:
        fits = []
        for form in forms:
            features = join(*form[self.pairs[fit].T])
            features -= features.mean(axis=0)
            features /= features.std() or 1
            model = LogisticRegression(max_iter=200).fit(features, self.linked[fit])
            auc = roc_auc_score(self.linked[fit], model.decision_function(features))
            fits.append((auc, form, model.coef_[0]))
        _, form, weights = max(fits, key=lambda fitted: fitted[0])
        test, truth = self.pairs[~fit], self.linked[~fit]
        batches = np.array_split(test, len(test) // _BATCH + 1)
        scores = np.concatenate([join(*form[some.T]) @ weights for some in batches])
        return LinkScore(
            float(roc_auc_score(truth, scores)), float(average_precision_score(truth, scores))
        )


def split_links(
    edges: Any,
    *,
    hidden: float = 0.2,
    absent: Literal["degree", "uniform"] = "degree",
    seed: int | None = 0,
    **reading: Any,
) -> LinkSplit:
    """Hides edges without disconnecting anything, and draws as many pairs that have no edge.

    Two nodes lose their arcs in both directions together, so that neither gives the other away.

    Parameters
    ----------
    edges
        Anything that `read_graph` takes. Further keywords go to it.
    hidden
        The share of the linked pairs to hide. Fewer are if the graph has too few to spare.
    absent
        How unlinked pairs are drawn: with the degrees of the hidden edges, so that knowing which
        nodes are popular earns little, or uniformly, which gives higher scores.
    seed
        Decides the split.
    """
    if not 0 < hidden < 1 or absent not in ("degree", "uniform"):
        raise ValueError("hidden must lie between 0 and 1, and absent be degree or uniform")
    graph = read_graph(edges, **reading)
    rng = np.random.default_rng(chosen_seed(seed))
    whole = graph._edges()
    keys = _keys(whole.rows)
    joined = np.unique(keys[whole.rows[:, 0] != whole.rows[:, 1]])
    costs = coo_array((1 + rng.random(len(joined)), _pairs(joined).T), (graph.num_nodes,) * 2)
    forest = _keys(np.transpose(minimum_spanning_tree(costs).nonzero()))
    spare = np.setdiff1d(joined, forest, assume_unique=True)
    gone = rng.permutation(spare)[: int(hidden * len(joined))]
    if len(gone) < 2:
        raise ValueError("the graph has too few edges that can be hidden without cutting it apart")

    ends = _pairs(gone).ravel() if absent == "degree" else np.arange(graph.num_nodes)
    sides = np.frombuffer(graph._native.ids.sides, np.uint8)
    pools = [ends[sides[ends] == side] for side in (0, 1)] if len(sides) else [ends, ends]
    unjoined = _draw_unjoined(pools, joined, len(gone), rng)
    kept = ~np.isin(keys, gone)
    weights = None if whole.weights is None else whole.weights[kept]
    rest = dataclasses.replace(whole, rows=whole.rows[kept], weights=weights)
    order = rng.permutation(len(gone) + len(unjoined))
    pairs = _pairs(np.concatenate([gone, unjoined]))[order]
    return LinkSplit(Graph._from_edges(rest, graph._inputs), pairs, order < len(gone))


def links(
    edges: Any,
    *,
    hidden: float = 0.2,
    absent: Literal["degree", "uniform"] = "degree",
    seed: int | None = 0,
    **options: Any,
) -> dict[str, LinkScore]:
    """AUC and average precision for each edge feature: average, hadamard, l1 and l2.

    It splits as `split_links` does, and trains on what is left. Further keywords go to `train`.
    """
    init = options.get("init")
    if not (init is None or (isinstance(init, str) and init in ("auto", "random", "spectral"))):
        raise ValueError(
            "init cannot be earlier vectors here, which may have seen the hidden edges; use "
            "split_links to train on one graph throughout"
        )
    reading = {
        name: options.pop(name) for name, _ in _core.read_option_defaults() if name in options
    }
    shared = {name: options[name] for name in ("threads", "progress") if name in options}
    split = split_links(edges, hidden=hidden, absent=absent, seed=seed, **reading, **shared)
    return split.score(train(split.graph, seed=seed, **options))


def _keys(pairs: Array) -> Array:
    """One number for a pair, whichever way round it is."""
    first, second = pairs.astype(np.int64).T
    return np.asarray(np.minimum(first, second) << 32 | np.maximum(first, second))


def _pairs(keys: Array) -> Array:
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32)


def _draw_unjoined(
    pools: list[Array], joined: Array, count: int, rng: np.random.Generator
) -> Array:
    """Up to `count` distinct keys, with an end from each pool. A dense graph may have fewer."""
    found = np.empty(0, np.int64)
    for _ in range(20):
        pairs = np.column_stack([rng.choice(pool, 2 * count) for pool in pools])
        keys = _keys(pairs[pairs[:, 0] != pairs[:, 1]])
        found = np.concatenate([found, keys[~np.isin(keys, joined)]])
        found = found[np.sort(np.unique(found, return_index=True)[1])][:count]
        if len(found) == count:
            break
    if len(found) < 2:
        raise ValueError("the graph has too few pairs of nodes without an edge")
    return found
