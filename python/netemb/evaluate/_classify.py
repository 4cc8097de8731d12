"""Node classification, by the protocol of the DeepWalk paper."""

from __future__ import annotations

import math
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.metrics import f1_score

from netemb._embedding import as_embedding, unit_rows
from netemb._labels import read_labels
from netemb._options import chosen_seed
from netemb._progress import progress_bars
from netemb.evaluate._logistic import OneVersusRest, log_loss
from netemb.evaluate._shared import Array, small_fits, vectors_at

_STRENGTHS = (1, 4, 16, 64, 256)  # scikit-learn's C


@dataclass(frozen=True)
class Classification:
    """Means over the repeats at one train ratio."""

    train_ratio: float
    micro_f1: float
    macro_f1: float
    micro_std: float
    macro_std: float
    nodes: int
    labels: int
    missing: int  # labelled nodes without a vector, which count as the zero vector
    repeats: Array = field(repr=False, compare=False)  # micro-F1, macro-F1, validation loss


def classify(
    embedding: Any,
    labels: Any,
    *,
    train_ratios: Sequence[float] = (0.5,),
    repeats: int = 5,
    max_labels: int = 100,
    node_column: str | int | None = None,
    label_column: str | int | None = None,
    seed: int | None = 0,
    progress: bool | None = None,
) -> list[Classification]:
    """Micro- and macro-F1 of one-versus-rest logistic regression, for each train ratio.

    A test node is given as many of its likeliest labels as it has. Raw or unit vectors, and the
    classifier's strength, are chosen on a quarter of each repeat's training nodes.

    Parameters
    ----------
    embedding
        An Embedding, a file of vectors, a DataFrame or gensim's KeyedVectors.
    labels
        A file with a node and a label on each line, a mapping or Series from nodes to a label or a
        list of labels, or pairs.
    train_ratios
        The shares of the labelled nodes to train on.
    repeats
        Random splits at each ratio.
    max_labels
        Only so many of the commonest labels are used.
    node_column, label_column
        The nodes' and the labels' column in a file: a name, or a position from 0.
    seed
        Decides the splits.
    progress
        Whether to show progress. By default, in a terminal or a notebook.
    """
    ratios = np.atleast_1d(train_ratios).tolist()
    if repeats < 1 or max_labels < 2 or not ratios or not all(0 < ratio < 1 for ratio in ratios):
        raise ValueError(
            "train_ratios must lie between 0 and 1, repeats be at least 1 and max_labels at least 2"
        )
    embedding, seed = as_embedding(embedding), chosen_seed(seed)
    nodes, truth = _indicators(read_labels(labels, node_column, label_column), max_labels)
    rows = embedding._lookup.match_labelled(nodes)
    if 2 * (rows < 0).sum() > len(rows):
        warnings.warn(
            f"only {(rows >= 0).sum()} of {len(rows)} labelled nodes have a vector", stacklevel=2
        )
    raw = vectors_at(embedding, rows)
    forms = [_standardised(raw), _standardised(unit_rows(raw))]
    results: list[Classification] = []
    with small_fits(), progress_bars(progress) as listener:
        for ratio in ratios:
            size = math.ceil(ratio * len(nodes))
            if not 4 <= size < len(nodes):
                raise ValueError(
                    f"a train ratio of {ratio} of {len(nodes)} labelled nodes leaves too few: "
                    "training needs 4, and testing 1"
                )
            scores = np.empty((repeats, 3))
            for repeat in range(repeats):
                if listener:
                    done = len(results) * repeats + repeat
                    listener("classifying", "splits", done, len(ratios) * repeats)
                order = np.random.default_rng(seed + repeat).permutation(len(nodes))
                scores[repeat] = _score_split(forms, truth, order[:size], order[size:])
            (micro, macro, _), (micro_std, macro_std, _) = (
                scores.mean(axis=0).tolist(),
                scores.std(axis=0).tolist(),
            )
            counts = (len(nodes), truth.shape[1], int((rows < 0).sum()))
            results.append(
                Classification(ratio, micro, macro, micro_std, macro_std, *counts, scores)
            )
    return results


def _indicators(labels: dict[Any, list[Any]], most: int) -> tuple[list[Any], Array]:
    """The nodes, in an order that their source does not decide, and which labels each has."""
    counts = Counter(label for some in labels.values() for label in some)
    if len(counts) < 2:
        raise ValueError("classification needs two labels or more")
    kept = sorted(counts, key=lambda label: (-counts[label], str(label)))[:most]
    column = {label: i for i, label in enumerate(kept)}
    nodes = sorted((node for node in labels if not column.keys().isdisjoint(labels[node])), key=str)
    truth = np.zeros((len(nodes), len(kept)), bool)
    for row, node in enumerate(nodes):
        truth[row, [column[label] for label in labels[node] if label in column]] = True
    return nodes, truth


def _standardised(vectors: Array) -> Array:
    """Centred, with a mean squared length of 1, so that no embedding gains by its scale."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    scale = np.linalg.norm(centred) / math.sqrt(len(centred))
    return np.asarray(centred / (scale or 1), np.float32)


def _score_split(
    forms: list[Array], truth: Array, train: Array, test: Array
) -> tuple[float, float, float]:
    held, rest = np.split(train, [len(train) // 4])
    best = (math.inf, 0, 0)
    for number, form in enumerate(forms):
        model, last = OneVersusRest(form[rest], truth[rest]), math.inf
        for strength in _STRENGTHS:
            loss = log_loss(model.fit(strength).scores(form[held]), truth[held])
            if loss >= last:
                break
            best, last = min(best, (loss, number, strength)), loss
    loss, number, strength = best
    form = forms[number]
    scores = OneVersusRest(form[train], truth[train]).fit(strength).scores(form[test])
    given = (-scores).argsort(kind="stable").argsort() < truth[test].sum(axis=1, keepdims=True)
    micro, macro = (
        f1_score(truth[test], given, average=kind, zero_division=0) for kind in ("micro", "macro")
    )
    return micro, macro, loss / len(held)
