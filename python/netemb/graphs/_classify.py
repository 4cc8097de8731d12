"""Nested cross-validated classification of graphs.

For each test fold, models are fitted on the other folds' graphs, and the method, its options, the
kernel and C are chosen by a cross-validation within those. Kernels are computed once per fold.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from netemb import _core
from netemb._options import checked_threads, option_texts
from netemb._progress import progress_bars
from netemb._tables import _is_missing
from netemb.graphs._model import Method, fit
from netemb.graphs._read import read

MOST_GRAPHS = 10_000  # a kernel has a number for each pair

_GRIDS: dict[str, dict[str, list[Any]]] = {
    **{method: {"rounds": [1, 2, 3]} for method in ("wl", "sum", "mean", "virtual_node")},
    "anonymous_walks": {"walk_length": [7, 8], "scaling": ["none", "sqrt"]},
}
_GAMMAS = (None, 1.0, 4.0)  # of the RBF kernel, over the mean squared distance; None is linear
_COSTS = (0.3, 3.0, 30.0)

_Rows = NDArray[np.intp]
# From the training rows: each candidate's options, and its vectors for all rows.
_Candidates = Callable[[_Rows], Iterator[tuple[dict[str, Any], NDArray[Any]]]]


@dataclass(frozen=True)
class Accuracy:
    """The outcome of a nested cross-validation."""

    scores: NDArray[np.float64]  # the accuracy on each test fold
    choices: list[dict[str, Any]]  # for each, what its training folds chose
    folds: NDArray[np.int64]  # the fold in which each graph was tested
    predictions: NDArray[Any]  # and the label it was given there

    @property
    def mean(self) -> float:
        return float(self.scores.mean())

    @property
    def std(self) -> float:
        return float(self.scores.std())

    def __repr__(self) -> str:
        return f"accuracy {self.mean:.3f} ± {self.std:.3f} over {len(self.scores)} folds"


def classify(
    graphs: Any,
    method: Method | Sequence[Method] = "wl",
    *,
    labels: ArrayLike | None = None,
    folds: int = 10,
    inner_folds: int = 5,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Accuracy:
    """How well a support vector machine tells the graphs' labels from their vectors.

    Parameters
    ----------
    graphs, labels
        Anything that `read` takes. By default the labels are its own.
    method
        One, or several to choose among.
    folds, inner_folds
        Stratified test folds, and the folds within the rest that make every choice.
    seed
        Of the folds and the models.
    threads
        By default, all the cores.
    progress
        Whether to show a progress bar. By default, in a terminal or a notebook.
    options
        Those of `fit`. A list holds values to choose among.
    """
    settings = _settings([method] if isinstance(method, str) else method, options, seed)
    collection = read(graphs, labels=labels, threads=threads, progress=progress)
    if collection.labels is None:
        raise ValueError(
            "the graphs have no labels; give them in a column graph_label, or as labels"
        )
    unfitted: dict[int, NDArray[Any]] = {}  # distributions, which are the same for every fold

    def candidates(train: _Rows) -> Iterator[tuple[dict[str, Any], NDArray[Any]]]:
        part = collection[train]
        for number, setting in enumerate(settings):
            vectors = unfitted.get(number)
            if vectors is None:
                model = fit(part, **setting, seed=seed, threads=threads, progress=False)
                vectors = model.embed(collection, threads=threads, progress=False)
                if setting["method"] == "anonymous_walks":
                    unfitted[number] = vectors
            yield setting, vectors

    return _nested(candidates, collection.labels, folds, inner_folds, seed, threads, progress)


def classify_vectors(
    vectors: ArrayLike,
    labels: ArrayLike,
    *,
    folds: int = 10,
    inner_folds: int = 5,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Accuracy:
    """As `classify`, for vectors that were made without the labels, by any tool."""
    matrix, classes = np.asarray(vectors, np.float64), np.asarray(labels)
    if matrix.ndim != 2 or matrix.shape[:1] != classes.shape[:1] or not np.isfinite(matrix).all():
        raise ValueError("vectors must be a finite matrix with a row for each label")
    return _nested(
        lambda _: iter([({}, matrix)]), classes, folds, inner_folds, seed, threads, progress
    )


def _settings(
    methods: Sequence[Method], options: Mapping[str, Any], seed: int
) -> list[dict[str, Any]]:
    """Every combination of a method and values of its options."""
    given = {
        name: list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]
        for name, value in options.items()
        if value is not None
    }
    settings = []
    for method in methods:
        # An option that none of the methods takes is passed on, to be refused.
        grid = _GRIDS.get(method, {}) | {
            name: values
            for name, values in given.items()
            if _core.graphs.takes(method, name)
            or not any(_core.graphs.takes(other, name) for other in methods)
        }
        for values in product(*grid.values()):
            settings.append({"method": method, **dict(zip(grid, values, strict=True))})
            _core.graphs.check_options(option_texts({**settings[-1], "seed": seed}))
    if not settings:
        raise ValueError("there is no method, or an option has no value to choose")
    return settings


def _nested(
    candidates: _Candidates,
    labels: NDArray[Any],
    folds: int,
    inner_folds: int,
    seed: int,
    threads: int | None,
    progress: bool | None,
) -> Accuracy:
    from sklearn.model_selection import StratifiedKFold

    classes, codes = _classes(labels, folds, inner_folds)

    def split(rows: _Rows, count: int) -> list[tuple[_Rows, _Rows]]:
        splitter = StratifiedKFold(count, shuffle=True, random_state=seed % 2**32)
        return [(rows[rest], rows[held]) for rest, held in splitter.split(rows, codes[rows])]

    tested_in, guesses = np.empty(len(codes), np.int64), np.empty_like(codes)
    choices = []
    workers = checked_threads(threads) or os.cpu_count()
    with progress_bars(progress) as listener, ThreadPoolExecutor(workers) as pool:
        for fold, (train, test) in enumerate(split(np.arange(len(codes)), folds)):
            if listener:
                listener("classifying", "folds", fold, folds)
            inner, most = split(train, inner_folds), -1
            for setting, vectors in candidates(train):
                for gamma, kernel in _kernels(vectors, train):
                    right = np.sum([*pool.map(partial(_count_right, kernel, codes), inner)], 0)
                    if right.max() > most:
                        most, cost = right.max(), _COSTS[right.argmax()]
                        chosen = kernel, {**setting, "gamma": gamma, "C": cost}
            guesses[test] = _predict(chosen[0], codes, train, test, [cost])[0]
            tested_in[test] = fold
            choices.append(chosen[1])
    scores = np.bincount(tested_in, guesses == codes) / np.bincount(tested_in)
    return Accuracy(scores, choices, tested_in, classes[guesses])


def _classes(labels: NDArray[Any], folds: int, inner_folds: int) -> tuple[NDArray[Any], _Rows]:
    if folds < 2 or inner_folds < 2:
        raise ValueError("folds and inner_folds must be 2 or more")
    if labels.ndim != 1:
        raise ValueError("each graph must have one label")
    if missing := sum(map(_is_missing, labels.tolist())):
        raise ValueError(f"{missing} of the graphs have no label")
    if len(labels) > MOST_GRAPHS:
        raise ValueError(
            f"{len(labels):,} graphs, and the limit for a kernel is {MOST_GRAPHS:,}; classify a "
            "sample of them, or give their vectors to a linear model"
        )
    classes, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(classes) < 2:
        raise ValueError("all the graphs have the same label")
    fewest = sizes.min()
    if fewest < folds or fewest - -(-fewest // folds) < inner_folds:
        raise ValueError(
            f"the label {classes.tolist()[sizes.argmin()]!r} has {fewest} graphs, too few for "
            f"{folds} folds with {inner_folds} inner folds"
        )
    return classes, codes


def _kernels(
    vectors: NDArray[Any], train: _Rows
) -> Iterator[tuple[float | None, NDArray[np.float64]]]:
    """Between all rows, at a centre and scale that come from the training rows."""
    centred = vectors - vectors[train].mean(axis=0, dtype=np.float64)
    gram = centred @ centred.T
    gram /= gram.diagonal()[train].mean() or 1
    squares = gram.diagonal() / 2
    closeness = gram - squares - squares[:, None]
    for gamma in _GAMMAS:
        yield gamma, gram if gamma is None else np.exp(gamma * closeness)


def _count_right(kernel: NDArray[Any], codes: _Rows, split: tuple[_Rows, _Rows]) -> list[int]:
    """For each cost."""
    return [int(np.sum(row == codes[split[1]])) for row in _predict(kernel, codes, *split, _COSTS)]


def _predict(
    kernel: NDArray[Any], codes: _Rows, train: _Rows, test: _Rows, costs: Sequence[float]
) -> NDArray[Any]:
    from sklearn import config_context
    from sklearn.svm import SVC

    within, between = kernel[train].take(train, axis=1), kernel[test].take(train, axis=1)
    with config_context(assume_finite=True):
        machines = (SVC(kernel="precomputed", C=cost).fit(within, codes[train]) for cost in costs)
        return np.array([machine.predict(between) for machine in machines])
