"""How well late nodes are classified: added by `extend`, around frozen rows, or retrained.

python bench/growing.py [GRAPH...], named as for compare.py.
"""

from __future__ import annotations

import argparse
from typing import Any

import netemb
import numpy as np
from compare import graph_files
from netemb._labels import read_labels
from netemb.evaluate._logistic import OneVersusRest
from sklearn.preprocessing import MultiLabelBinarizer

STRENGTH = 16


def micro_f1(emb: netemb.Embedding, old: list[str], new: list[str], truth: dict[str, Any]) -> float:
    centre = emb[old].mean(axis=0)
    known, unknown = ((emb[some] - centre) / (emb[old] - centre).std() for some in (old, new))
    known, unknown = known / emb.dim**0.5, unknown / emb.dim**0.5
    scores = OneVersusRest(known, np.array([truth[n] for n in old])).fit(STRENGTH).scores(unknown)
    wanted = np.array([truth[node] for node in new])
    given = (-scores).argsort().argsort() < wanted.sum(axis=1, keepdims=True)
    return float(wanted[given].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=["cora"])
    parser.add_argument("--splits", type=int, default=20)
    given = parser.parse_args()
    print(f"{'graph':14}{'extend':>10}{'frozen':>10}{'retrained':>10}")
    for name in given.graphs:
        edges_file, labels_file = graph_files(name)
        edges, labels = np.loadtxt(edges_file, str, delimiter=","), read_labels(labels_file)
        truth = dict(zip(labels, MultiLabelBinarizer().fit_transform(labels.values()), strict=True))
        nodes, results = np.unique(edges), []
        for seed in range(given.splits):
            late = np.isin(
                edges, np.random.default_rng(seed).permutation(nodes)[: len(nodes) // 10]
            )
            start = netemb.train(edges[~late.any(axis=1)], seed=seed)
            pairs = np.vstack([edges[late[:, 0]], edges[late[:, 1], ::-1]]).tolist()
            new = sorted({node for node, other in pairs if other in start and node in truth})
            ways = (
                start.extend(edges[late.any(axis=1)]),
                netemb.train(edges, init=start, freeze=True, seed=seed),
                netemb.train(edges, seed=seed),
            )
            results.append(
                [micro_f1(x, [n for n in start if n in truth], new, truth) for x in ways]
            )
        print(f"{name:14}" + "".join(f"{mean:10.3f}" for mean in np.mean(results, axis=0)))


if __name__ == "__main__":
    main()
