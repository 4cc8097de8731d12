"""Scores vectors from any tool, so that none gains or loses by their scale."""

from __future__ import annotations

import itertools
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import metrics, preprocessing
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

Array = NDArray[Any]

warnings.simplefilter("ignore", ConvergenceWarning)


def read_table(path: Path) -> Array:
    return np.array([line.split(",")[:2] for line in path.read_text().split()])


def vectors_of(wanted: Array, ids: Sequence[str], vectors: Array) -> Array:
    """Zero for a node that the tool left out."""
    rows = dict(zip(ids, itertools.count()))
    found = np.array([rows.get(node, -1) for node in wanted])
    return np.where(found[:, None] >= 0, vectors[found], 0).astype(np.float32)


def random_halves(size: int, seed: int) -> tuple[Array, Array]:
    order = np.random.default_rng(seed).permutation(size)
    return order[: (size + 1) // 2], order[(size + 1) // 2 :]


def label_scores(known: Array, labels: Array, unknown: Array, strength: float) -> Array:
    """One logistic regression per label."""
    model = LogisticRegression(C=strength, max_iter=200)
    columns = [
        model.fit(known, has).decision_function(unknown) if has.any() else [-20.0] * len(unknown)
        for has in labels.T
    ]
    return np.transpose(columns)


def classification(ids: Sequence[str], vectors: Array, labels_path: Path) -> tuple[float, float]:
    """Micro- and macro-F1 over the 100 commonest labels, the mean of five splits into halves.

    A test node is given as many of its best labels as it has. Raw or unit vectors, and the
    classifier's strength, are chosen by log-loss within the first training half.
    """
    table = read_table(labels_path)
    kept = [label for label, _ in Counter(table[:, 1]).most_common(100)]
    table = table[np.isin(table[:, 1], kept)]
    nodes, rows = np.unique(table[:, 0], return_inverse=True)
    truth = np.zeros((len(nodes), len(kept)), bool)
    truth[rows, np.unique(table[:, 1], return_inverse=True)[1]] = True

    raw = vectors_of(nodes, ids, vectors)
    centred = [form - form.mean(axis=0) for form in (raw, preprocessing.normalize(raw))]
    forms = [form * np.float32(len(form) ** 0.5 / np.linalg.norm(form)) for form in centred]
    first = random_halves(len(nodes), 0)[0]
    check, learn = first[: len(first) // 4], first[len(first) // 4 :]
    settings = list(itertools.product(forms, 4.0 ** np.arange(5)))
    losses = []
    for form, strength in settings:
        scores = label_scores(form[learn], truth[learn], form[check], strength)
        losses.append(np.logaddexp(0, np.where(truth[check], -scores, scores)).sum())
    form, strength = settings[int(np.argmin(losses))]

    micro, macro = [], []
    for seed in range(5):
        learn, test = random_halves(len(nodes), seed)
        scores = label_scores(form[learn], truth[learn], form[test], strength)
        given = (-scores).argsort().argsort() < truth[test].sum(axis=1)[:, None]
        micro.append(metrics.f1_score(truth[test], given, average="micro"))
        macro.append(metrics.f1_score(truth[test], given, average="macro", zero_division=0))
    return float(np.mean(micro)), float(np.mean(macro))


class HiddenLinks:
    """A fifth of the edges, none needed to keep the graph connected, and as many absent pairs.

    The absent pairs join ends of hidden edges, so a node's popularity tells little.
    """

    def __init__(self, edges_path: Path, rest_path: Path) -> None:
        rng = np.random.default_rng(0)
        self.nodes, ends = np.unique(read_table(edges_path), return_inverse=True)
        size = len(self.nodes)

        def keys(pairs: Array) -> Array:
            pairs = pairs[pairs[:, 0] != pairs[:, 1]].astype(np.int64)
            return np.asarray(pairs.min(axis=1) * size + pairs.max(axis=1))

        def pairs(keys: Array) -> Array:
            return np.column_stack(np.divmod(keys, size))

        edges = np.unique(keys(ends.reshape(-1, 2)))
        costs = sparse.coo_matrix((1 + rng.random(len(edges)), pairs(edges).T), (size, size))
        forest = keys(np.transpose(sparse.csgraph.minimum_spanning_tree(costs).nonzero()))
        hidden = rng.permutation(np.setdiff1d(edges, forest))[: len(edges) // 5]
        drawn = keys(rng.choice(pairs(hidden).ravel(), (3 * len(hidden), 2)))
        absent = drawn[~np.isin(drawn, edges)][: len(hidden)]
        self.pairs = pairs(np.concatenate([hidden, absent]))
        self.linked = np.arange(len(self.pairs)) < len(hidden)
        np.savetxt(rest_path, self.nodes[pairs(np.setdiff1d(edges, hidden))], "%s", ",")

    def auc(self, ids: Sequence[str], vectors: Array) -> float:
        """Of logistic regression on element-wise products, for raw or unit vectors."""
        raw = vectors_of(self.nodes, ids, vectors)
        learn, test = random_halves(len(self.pairs), 0)
        best = 0.0
        for form in (raw, preprocessing.normalize(raw)):
            products = form[self.pairs].prod(axis=1)
            products /= products.std()
            model = LogisticRegression(max_iter=200).fit(products[learn], self.linked[learn])
            scores = model.decision_function(products[test])
            best = max(best, metrics.roc_auc_score(self.linked[test], scores))
        return best
