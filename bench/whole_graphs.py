"""Whole-graph embeddings: accuracy, speed beside the peers, and growth with the collection.

    NETEMB_DATA=path/to/graphs python bench/whole_graphs.py accuracy wl walks growth

The folder holds the TU sets mutag, imdb-binary, proteins and enzymes. `growth` needs none of them.
"""

from __future__ import annotations

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, get_args

import networkx as nx
import numpy as np
from netemb import graphs
from netemb.graphs._model import Method
from numpy.typing import NDArray

SETS = ("mutag", "imdb-binary", "proteins", "enzymes")
METHODS: tuple[Method, ...] = get_args(Method)
Vectors = NDArray[np.float32]


def read(name: str) -> graphs.Collection:
    return graphs.read(Path(os.environ["NETEMB_DATA"]) / name, progress=False)


def fastest(job: Callable[[], Vectors], runs: int) -> tuple[float, Vectors]:
    seconds = math.inf
    for _ in range(runs):
        start = time.perf_counter()
        vectors = job()
        seconds = min(seconds, time.perf_counter() - start)
    return seconds, vectors


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def accuracy(given: argparse.Namespace) -> None:
    """Nested 10-fold accuracy: the mean over the seeds, and its range."""
    row("method", *given.sets)
    for method in given.methods:
        cells = []
        for collection in map(read, given.sets):
            run = partial(graphs.classify, collection, method, threads=given.threads)
            means = [run(seed=seed, progress=False).mean for seed in range(given.seeds)]
            cells.append(f"{np.mean(means):.3f} ({min(means):.3f} to {max(means):.3f})")
        row(method, *cells)


def as_networkx(collection: graphs.Collection) -> list[Any]:
    result = []
    for one in collection:
        graph = nx.empty_graph(one.num_nodes)
        sources = np.repeat(np.arange(one.num_nodes), np.diff(one.offsets))
        graph.add_edges_from(zip(sources.tolist(), one.targets.tolist(), strict=True))
        if one.node_labels is not None:
            nx.set_node_attributes(graph, dict(enumerate(one.node_labels.tolist())), "label")
        result.append(graph)
    return result


def doc2vec(networks: list[Any], threads: int, epochs: int) -> Vectors:
    """graph2vec: a document of Weisfeiler-Lehman hashes for each graph."""
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    key = "label" if "label" in networks[0].nodes[0] else None
    documents = []
    for number, graph in enumerate(networks):
        hashes = nx.weisfeiler_lehman_subgraph_hashes(
            graph, node_attr=key, iterations=3, include_initial_labels=key is not None
        )
        documents.append(TaggedDocument([h for node in hashes.values() for h in node], [number]))
    model = Doc2Vec(
        documents, vector_size=128, dm=0, min_count=2, epochs=epochs, workers=threads, seed=0
    )
    return np.asarray(model.dv.vectors)


def wl(given: argparse.Namespace) -> None:
    """Seconds from networkx graphs to vectors, and the vectors' nested 10-fold accuracy."""
    row("set", "netemb", "networkx and Doc2Vec", "ratio")
    for name in given.sets:
        collection = read(name)
        networks = as_networkx(collection)
        embed = partial(graphs.embed, method="wl", threads=given.threads, progress=False)
        ours = fastest(partial(embed, networks), 9)
        theirs = fastest(partial(doc2vec, networks, given.threads, given.epochs), 3)
        cells = [f"{seconds:.4f} s" for seconds, _ in (ours, theirs)]
        for i, (_, vectors) in enumerate((ours, theirs) if given.seeds else ()):
            run = partial(graphs.classify_vectors, vectors, np.asarray(collection.labels))
            means = [run(seed=seed, progress=False).mean for seed in range(given.seeds)]
            cells[i] += f", {np.mean(means):.3f}"
        row(name, *cells, f"{theirs[0] / ours[0]:.0f}")


def numpy_walks(collection: graphs.Collection, length: int = 7) -> Vectors:
    """As many walks as netemb samples, with all those of a graph advancing at once."""
    patterns = graphs.anonymous_patterns(length)
    count = math.ceil(2 * (len(patterns) * math.log(2) - math.log(0.01)) / 0.1**2)
    # The symbol at place i is at most i, so a pattern is a number in the factorial base.
    keys = patterns @ np.array([math.factorial(i) for i in range(length)])
    offsets, targets = collection.offsets, collection.targets.astype(np.intp)
    degrees = np.diff(offsets)
    spans = degrees.astype(np.float32)
    random = np.random.default_rng(0)
    shares = np.zeros((len(collection), len(patterns)), np.float32)
    bounds = collection.node_offsets
    for graph in range(len(collection)):
        starts = bounds[graph] + np.flatnonzero(degrees[bounds[graph] : bounds[graph + 1]])
        if not len(starts):
            continue
        here = starts.take(random.integers(len(starts), size=count))
        visited, symbols = [here.astype(np.int32)], [np.zeros(count, np.int8)]
        distinct, key = np.ones(count, np.int8), np.zeros(count, np.int32)
        for place in range(1, length):
            picks = (random.random(count, np.float32) * spans.take(here)).astype(np.intp)
            here = targets.take(offsets.take(here) + picks)
            visited.append(here.astype(np.int32))
            symbol = distinct.copy()
            for before in range(place - 1):
                symbol += (visited[before] == visited[place]) * (symbols[before] - symbol)
            distinct += symbol == distinct
            symbols.append(symbol)
            key += symbol * np.int32(math.factorial(place))
        shares[graph] = np.bincount(key, minlength=math.factorial(length))[keys] / count
    return shares


def walks(given: argparse.Namespace) -> None:
    """Seconds from a Collection to the distributions of walks of 7 nodes."""
    row("set", "netemb", "exact=False", "NumPy", "ratios", "largest L1 distance")
    for name in given.sets:
        collection = read(name)
        embed = partial(
            graphs.embed, collection, "anonymous_walks", threads=given.threads, progress=False
        )
        ours, sampled = fastest(embed, 3), fastest(partial(embed, exact=False), 3)[0]
        theirs = fastest(partial(numpy_walks, collection), 2)
        times = [f"{seconds:.4f} s" for seconds in (ours[0], sampled, theirs[0])]
        distance = np.abs(ours[1] - theirs[1]).sum(axis=1).max()
        row(
            name, *times, f"{theirs[0] / ours[0]:.1f}, {theirs[0] / sampled:.1f}", f"{distance:.3f}"
        )


def write_molecules(path: str, count: int) -> None:
    """Random trees of 20 nodes, with two more edges and four kinds of node."""
    random = np.random.default_rng(0)
    later = np.hstack([np.tile(np.arange(1, 20), (count, 1)), random.integers(1, 20, (count, 2))])
    earlier = np.maximum(later - random.integers(1, 5, later.shape), 0)
    kinds = random.choice(4, (count, 20), p=[0.7, 0.1, 0.1, 0.1])
    owners = np.broadcast_to(np.arange(count)[:, None], later.shape)
    table = np.dstack([owners, earlier, later, kinds[owners, earlier], kinds[owners, later]])
    header = "graph,source,target,source_label,target_label"
    np.savetxt(path, table.reshape(-1, 5), "%d", ",", header=header, comments="")


def growth(given: argparse.Namespace) -> None:
    """Seconds and peak memory of netemb_cli, from an edge list to a .npy file."""
    counts = (25_000, 50_000, 100_000)
    row("method", *(f"{count:,} graphs" for count in counts))
    program = str(Path(sys.executable).with_name("netemb_cli"))
    # A child's peak counts its parent's, so a small process starts it.
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True); seconds = time.perf_counter() - start;"
        "peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss;"
        "print(f'{seconds:.2f} s, {peak / 1024:.0f} MiB', end='')"
    )
    with tempfile.TemporaryDirectory() as folder:
        for count in counts:
            write_molecules(f"{folder}/{count}.csv", count)
        for method in given.methods:
            command = [sys.executable, "-c", measure, program, "graphs", "embed", "--quiet"]
            command += [f"--method={method}", f"--threads={given.threads}", f"-o{folder}/out.npy"]
            files = [f"{folder}/{count}.csv" for count in counts]
            row(method, *(subprocess.check_output([*command, file], text=True) for file in files))


def main() -> None:
    suites = {suite.__name__: suite for suite in (accuracy, wl, walks, growth)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("suites", nargs="+", choices=suites)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--seeds", type=int, default=3, help="splits into folds; 0 only times wl")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--epochs", type=int, default=10, help="of Doc2Vec")
    given = parser.parse_args()
    for name in given.suites:
        print(f"\n{suites[name].__doc__}\n")
        suites[name](given)


if __name__ == "__main__":
    main()
