"""The experiments of "Improve Network Embeddings with Regularization" (Zhang, Lu and Shai, 2018).

Every run is SGNS alone from a random start, so that the penalty is all that differs.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import mode
from typing import Any

import numpy as np

from netemb import plot
from netemb._train import train
from netemb.datasets import Dataset
from netemb.evaluate import classify

METHODS: dict[str, dict[str, Any]] = {
    "DeepWalk": {"method": "deepwalk", "num_walks": 10, "epochs": 5},
    "node2vec": {"method": "node2vec", "num_walks": 10, "epochs": 5, "q": 0.5},
    "LINE": {"method": "line"},
}
_ALONE: dict[str, Any] = {"init": "random", "smooth": 0}
_MULTIPLES = (1 / 3, 3)  # of the λ that netemb would choose, which is tried as well


@dataclass(frozen=True)
class Comparison:
    """Each pair is micro- and macro-F1."""

    graph: str
    method: str
    reg: float  # the λ that was chosen most often
    without: tuple[float, float]
    penalised: tuple[float, float]


def compare(
    dataset: Dataset, method: str, *, train_ratio: float = 0.5, seed: int = 0, **options: Any
) -> Comparison:
    """One of `METHODS` without the penalty, and with the λ that each split's validation nodes pick.

    Further keywords go to `train`.

    Parameters
    ----------
    train_ratio
        The share of the labelled nodes to train the classifier on.
    seed
        Makes the training repeatable.
    """

    def run(reg: Any) -> tuple[float, Any]:
        vectors = train(dataset.graph, **_ALONE | METHODS[method] | options, reg=reg, seed=seed)
        shown = options.get("progress")
        scores = classify(vectors, dataset.labels, train_ratios=[train_ratio], progress=shown)
        return vectors.options["reg"], scores[0].repeats

    plain, automatic = run(0)[1], run("auto")
    regs, runs = zip(automatic, *(run(automatic[0] * times) for times in _MULTIPLES), strict=True)
    scores = np.array(runs)
    chosen = scores[:, :, 2].argmin(axis=0)
    penalised = scores[chosen, np.arange(len(chosen))]
    pairs = (tuple(some.mean(axis=0)[:2].tolist()) for some in (plain, penalised))
    return Comparison(dataset.name, method, regs[mode(chosen.tolist())], *pairs)


def table(comparisons: Iterable[Comparison]) -> str:
    """In Markdown."""
    lines = [
        "| graph | method | micro-F1 | with λ | gain | macro-F1 | with λ | gain | λ |",
        "| --- " * 9 + "|",
    ]
    for row in comparisons:
        cells = [
            f"{before:.3f} | {after:.3f} | {after - before:+.3f}"
            for before, after in zip(row.without, row.penalised, strict=True)
        ]
        reg = float(f"{row.reg:.3g}")
        lines.append(f"| {row.graph} | {row.method} | {' | '.join(cells)} | {reg:g} |")
    return "\n".join(lines) + "\n"


def norms_figure(dataset: Dataset, *, epochs: int = 1000, seed: int = 0, **options: Any) -> Any:
    """LINE's loss and norms by degree at a constant rate, without the penalty and with it."""
    options = _ALONE | {"lr": 0.025, "lr_schedule": "constant", "by_degree": True} | options
    runs = {
        f"{dataset.name}, λ = {reg}": train(
            dataset.graph, "line", reg=reg, epochs=epochs, seed=seed, **options
        )
        for reg in (0, 0.5)
    }
    return plot.history(runs)
