"""Measures netemb.nn: accuracy with default options, and speed beside PyTorch Geometric.

Data is read from the folder in NETEMB_DATA. Run nothing else meanwhile.
"""

from __future__ import annotations

import argparse
import os
import resource
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import netemb
import numpy as np
from netemb import graphs, nn
from netemb._labels import read_labels
from scipy.sparse import load_npz
from sklearn.model_selection import StratifiedKFold

DATA = Path(os.environ.get("NETEMB_DATA", ""))
MODELS: list[Any] = ["gcn", "graphsage", "gat"]


@dataclass
class Citations:
    """A graph with features and its public split."""

    graph: netemb.Graph
    ids: list[str]
    features: Any
    train: dict[str, Any]
    valid: dict[str, Any]
    test: dict[str, Any]

    @classmethod
    def read(cls, name: str) -> Citations:
        folder = DATA / name
        labels = read_labels(folder / "labels.csv")
        split = [line.split(",") for line in (folder / "split.csv").read_text().split()]
        parts = (
            {node: labels[node][0] for node, part in split if part == wanted}
            for wanted in ("train", "val", "test")
        )
        ids, features = (
            (folder / "nodes.txt").read_text().split(),
            load_npz(folder / "features.npz"),
        )
        return cls(netemb.read_graph(folder / "edges.csv"), ids, features, *parts)

    def fit(self, model: Any, **options: Any) -> Any:
        features = self.ids, self.features
        return nn.train(self.graph, features, self.train, self.valid, model, **options)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def spread(values: Any) -> str:
    return f"{np.mean(values):.3f} ± {np.std(values):.3f}"


def timed(job: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def accuracy(given: argparse.Namespace) -> None:
    """Test accuracy on the public splits, and the seconds of a run."""
    sets = [Citations.read(name) for name in ("cora", "citeseer", "pubmed")]
    row("model", "cora", "citeseer", "pubmed")
    for model in MODELS:
        cells = []
        for data in sets:
            fit = partial(data.fit, model, threads=given.threads)
            runs = [timed(partial(fit, seed=seed)) for seed in range(given.seeds)]
            scores = [net.score(data.test) for net, _ in runs]
            cells.append(f"{spread(scores)} ({np.mean([seconds for _, seconds in runs]):.2f})")
        row(model, *cells)


def depth(given: argparse.Namespace) -> None:
    """Test accuracy on Cora with 1 to 8 layers."""
    data = Citations.read("cora")
    row("layers", *range(1, 9))
    for model, residual in [*((model, False) for model in MODELS), ("gcn", True)]:
        fit = partial(data.fit, model, residual=residual, threads=given.threads)
        scores = [
            np.mean([fit(layers=layers, seed=seed).score(data.test) for seed in range(given.seeds)])
            for layers in range(1, 9)
        ]
        row(model + ", residual" * residual, *(f"{score:.3f}" for score in scores))


def enzymes(given: argparse.Namespace) -> None:
    """10-fold accuracy; each fold's network holds its validation graphs out of the other nine."""
    collection = graphs.read(DATA / "enzymes")
    splitter = StratifiedKFold(10, shuffle=True, random_state=0)
    folds = list(splitter.split(collection.labels, collection.labels))
    for model in MODELS:
        fit = partial(nn.train, model=model, threads=given.threads)
        runs = [timed(partial(fit, collection[rest], seed=i)) for i, (rest, _) in enumerate(folds)]
        scores = [
            net.score(collection[fold[1]]) for (net, _), fold in zip(runs, folds, strict=True)
        ]
        row(model, spread(scores), f"{np.mean([seconds for _, seconds in runs]):.1f} s a fold")


def pinsage(given: argparse.Namespace) -> None:
    """Mean recall at 20 per user."""
    folder = DATA / "lastfm-listens"
    fit = partial(nn.train, folder / "train.csv", model="pinsage", threads=given.threads)
    runs = [timed(partial(fit, seed=seed)) for seed in range(given.seeds)]
    recalls = [net.score(folder / "test.csv", k=20) for net, _ in runs]
    row("pinsage", spread(recalls), f"{min(seconds for _, seconds in runs):.1f} s")


def large(given: argparse.Namespace) -> None:
    """Sampled GraphSAGE on com-DBLP, from files to predictions, with half the labels hidden."""
    labels = read_labels(DATA / "com-dblp/labels.csv")
    sizes = Counter(label for own in labels.values() for label in own)
    kept = {label for label, _ in sizes.most_common(given.classes)}
    pairs = [(node, sorted(kept & {*own})) for node, own in labels.items() if kept & {*own}]
    edges = DATA / "com-dblp/edges.csv.gz"
    options = {"model": "graphsage", "seed": 0, "threads": given.threads, "epochs": given.epochs}
    net, seconds = timed(partial(nn.train, edges, labels=dict(pairs[::2]), **options))
    _, inference = timed(net.predict)
    row("classes", "epochs", "training", "predicting all", "micro-F1", "peak memory")
    score = net.score(dict(pairs[1::2]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    row(
        len(kept),
        len(net.history),
        f"{seconds:.1f} s",
        f"{inference:.1f} s",
        f"{score:.3f}",
        f"{peak:.2f} GB",
    )


def speed(given: argparse.Namespace) -> None:
    """Seconds for the same networks and epochs, each epoch with a validation pass."""
    import neural_peer

    epochs = given.epochs or 200
    row("graph", "model", "netemb", "PyG", "PyG, sparse inputs")
    for name in ("cora", "pubmed"):
        data = Citations.read(name)
        for title, case in ((name, data), (f"{name}, dense", _densified(data, name))):
            for model, shape in neural_peer.SHAPES.items():
                fit = partial(case.fit, model, **shape, seed=0, threads=given.threads)
                peers = [
                    neural_peer.prepare(case, model, sparse, given.threads)
                    for sparse in (False, True)
                ]
                fit(epochs=2), [peer(2) for peer in peers]
                ours = timed(partial(fit, epochs=epochs, patience=epochs))[1]
                theirs = [timed(partial(peer, epochs))[1] for peer in peers]
                row(title, model, f"{ours:.2f}", *(f"{s:.2f} ({s / ours:.1f}×)" for s in theirs))


def _densified(data: Citations, name: str) -> Citations:
    """Nothing to skip: 128 features without zeros, and every node has a label in use."""
    mixing = np.random.default_rng(0).normal(size=(data.features.shape[1], 128))
    labels = read_labels(DATA / name / "labels.csv")
    rest = {node: own[0] for node, own in labels.items() if node not in data.valid}
    return replace(data, features=(data.features @ mixing).astype(np.float32), train=rest)


def main() -> None:
    suites = {suite.__name__: suite for suite in (accuracy, speed, depth, enzymes, pinsage, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=suites)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--epochs", type=int, help="for speed [200] and large")
    parser.add_argument("--classes", type=int, default=5000, help="largest communities, for large")
    given = parser.parse_args()
    if "NETEMB_DATA" not in os.environ:
        parser.error("set NETEMB_DATA to the folder that holds the data sets")
    suites[given.suite](given)


if __name__ == "__main__":
    main()
