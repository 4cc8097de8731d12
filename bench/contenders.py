"""Runs one tool on one edge list, in a process of its own, and saves its vectors, time and memory.

    contenders.py TOOL OPTIONS_JSON EDGES WARM_UP_EDGES RESULT.npz

The clock covers the file to the vectors. A first run on a small graph loads and compiles the tool.
"""

from __future__ import annotations

import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

DIM = 128
Result = tuple[Iterable[Any], Any]


def rows(path: str) -> Iterator[list[str]]:
    with open(path) as file:
        for line in file:
            yield line.rstrip().split(",")


def is_weighted(path: str) -> bool:
    return len(next(rows(path))) > 2


def run_netemb(path: str, threads: int, **options: Any) -> Result:
    import netemb

    emb = netemb.train(path, dim=DIM, threads=threads, progress=False, **options)
    return emb, emb.vectors


def run_pecanpy(path: str, threads: int, p: float = 1, q: float = 1) -> Result:
    from pecanpy import pecanpy

    weighted = is_weighted(path)
    mode = pecanpy.FirstOrderUnweighted if p == q == 1 and not weighted else pecanpy.SparseOTF
    graph = mode(p=p, q=q, workers=threads)
    graph.read_edg(path, weighted=weighted, directed=False, delimiter=",")
    return graph.nodes, graph.embed(DIM, num_walks=10, walk_length=80, window_size=10)


def run_fastnode2vec(path: str, threads: int, p: float = 1, q: float = 1) -> Result:
    from fastnode2vec import Graph, Node2Vec

    edges = [(a, b, *map(float, weight)) for a, b, *weight in rows(path)]
    graph = Graph(edges, directed=False, weighted=is_weighted(path), verbose=False)
    model = Node2Vec(graph, DIM, walk_length=80, window=10, p=p, q=q, workers=threads)
    model.train(epochs=10, verbose=False)  # an epoch is one walk from every node
    return model.wv.index_to_key, model.wv.vectors


def run_pycleora(path: str, threads: int) -> Result:
    import pycleora

    pairs = (f"{a} {b}" for a, b, *_ in rows(path))
    graph = pycleora.SparseMatrix.from_iterator(pairs, "complex::reflexive::node")
    return graph.entity_ids, pycleora.embed(graph, DIM, num_workers=threads)


def run_grape(path: str, threads: int, epochs: int) -> Result:
    """Its threads are set by RAYON_NUM_THREADS."""
    import ensmallen

    graph = ensmallen.Graph.from_csv(
        edge_path=path,
        edge_list_separator=",",
        edge_list_header=False,
        sources_column_number=0,
        destinations_column_number=1,
        directed=False,
        verbose=False,
    )
    model = ensmallen.models.SecondOrderLINE(embedding_size=DIM, epochs=epochs, verbose=False)
    return graph.get_node_names(), model.fit_transform(graph)[0]


TOOLS: dict[str, Callable[..., Result]] = {
    "netemb": run_netemb,
    "pecanpy": run_pecanpy,
    "fastnode2vec": run_fastnode2vec,
    "pycleora": run_pycleora,
    "grape": run_grape,
}


def peak_megabytes() -> float:
    """Of this process alone: getrusage would count its parent's peak too."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def main(tool: str, options: str, edges: str, warm_up: str, result: str) -> None:
    TOOLS[tool](warm_up, **json.loads(options))
    start = time.perf_counter()
    ids, vectors = TOOLS[tool](edges, **json.loads(options))
    seconds = time.perf_counter() - start
    megabytes = peak_megabytes()
    np.savez(result, ids=list(ids), vectors=vectors, seconds=seconds, megabytes=megabytes)


if __name__ == "__main__":
    main(*sys.argv[1:])
