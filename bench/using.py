"""Times search and `extend` on a trained model, beside gensim, NumPy and retraining.

python bench/using.py [GRAPH], where GRAPH is named as for compare.py.
"""

from __future__ import annotations

import argparse
import time
import timeit
from collections.abc import Callable

import netemb
import numpy as np
from compare import graph_files


def report(task: str, run: Callable[[], object], repeats: int, baseline: float = 0) -> float:
    seconds = min(timeit.repeat(run, number=1, repeat=repeats))
    print(f"{task:44}{seconds:9.4f} s", f"{baseline / seconds:6.1f}x" * bool(baseline), flush=True)
    return seconds


def search(emb: netemb.Embedding, index: bool) -> None:
    rows = np.random.default_rng(0).choice(len(emb), 1000, replace=False)
    nodes = [emb.ids[row] for row in rows]
    keyed = emb.to_gensim()
    units = keyed.get_normed_vectors()

    def blocked() -> object:
        parts = np.array_split(rows, 10)
        return [np.argpartition(units[some] @ units.T, -11)[:, -11:].copy() for some in parts]

    gensim = report("1,000 queries, gensim", lambda: list(map(keyed.most_similar, nodes)), 1)
    report("1,000 queries, NumPy in blocks", blocked, 1, gensim)
    report("1,000 queries, netemb", lambda: emb.most_similar(nodes), 3, gensim)
    report("1,000 queries, netemb one by one", lambda: [*map(emb.most_similar, nodes)], 1, gensim)
    if not index:
        return
    start = time.perf_counter()
    built = netemb.SearchIndex(emb)
    print(f"{'building a SearchIndex':44}{time.perf_counter() - start:9.4f} s")
    report("1,000 queries, SearchIndex", lambda: built.most_similar(nodes), 3, gensim)
    pairs = zip(built.most_similar(nodes), emb.most_similar(nodes), strict=True)
    found = [score >= exact[-1][1] - 1e-5 for near, exact in pairs for _, score in near]
    print(f"it finds {np.mean(found):.1%} of the nearest ten")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", nargs="?", default="com-dblp")
    parser.add_argument("--index", action="store_true", help="time SearchIndex, too")
    arguments = parser.parse_args()
    edges = np.loadtxt(graph_files(arguments.graph)[0], str, delimiter=",")
    late = np.random.default_rng(0).choice(np.unique(edges[:, 0]), 100, replace=False)
    is_late = np.isin(edges, late).any(axis=1)
    graph, old, new = netemb.read_graph(edges), netemb.train(edges[~is_late]), edges[is_late]
    retraining = report("retraining", lambda: netemb.train(graph), 1)
    report("adding 100 nodes", lambda: old.extend(new), 3, retraining)
    search(old, arguments.index)


if __name__ == "__main__":
    main()
