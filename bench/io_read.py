"""File to graph: netemb against pandas.read_csv with factorize and a scipy CSR matrix.

    python bench/io_read.py --edges 10000000 --nodes 1000000

Each contender runs in a process of its own. Imports are not timed; memory is the process's peak.
"""

from __future__ import annotations

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

CONTENDERS = ("netemb-1-thread", "netemb", "pandas", "pandas-pyarrow")


def write_edges(path: str, edges: int, nodes: int, prefix: str) -> None:
    """Random ends in random order, so that neither contender is helped by a cache."""
    random = np.random.default_rng(0)
    with open(path, "w") as file:
        for start in range(0, edges, 100_000):
            ends = random.integers(nodes, size=(min(100_000, edges - start), 2)).tolist()
            file.writelines(f"{prefix}{u},{prefix}{v}\n" for u, v in ends)


def reader(name: str) -> Callable[[str], tuple[int, int]]:
    """A function from a path to the undirected graph's numbers of nodes and edges."""
    if name.startswith("netemb"):
        import netemb

        def read_netemb(path: str) -> tuple[int, int]:
            graph = netemb.read_graph(path, threads=None if name == "netemb" else 1, progress=False)
            return graph.num_nodes, graph.num_edges

        return read_netemb

    import pandas as pd
    import scipy.sparse

    def read_pandas(path: str) -> tuple[int, int]:
        frame = pd.read_csv(path, header=None, engine="c" if name == "pandas" else "pyarrow")
        codes, ids = pd.factorize(pd.concat([frame[0], frame[1]]))
        del frame
        ends = codes.astype(np.int32)
        del codes
        entries = (np.ones(len(ends), bool), (ends, np.roll(ends, len(ends) // 2)))
        matrix = scipy.sparse.csr_array(entries, shape=(len(ids), len(ids)))
        return len(ids), int(matrix.nnz + matrix.diagonal().sum()) // 2

    return read_pandas


def measure(name: str, path: str) -> None:
    read = reader(name)
    start = time.perf_counter()
    counts = read(path)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(json.dumps([seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), counts]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--prefix", default="user_", help="what every id begins with")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        measure(*arguments.measure)
        return

    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "edges.csv"))
        write_edges(path, arguments.edges, arguments.nodes, arguments.prefix)
        print("| reader | median seconds | peak MiB | nodes | edges |\n" + "| --- " * 5 + "|")
        for name in CONTENDERS:
            command = [sys.executable, __file__, "--measure", name, path]
            runs = [json.loads(subprocess.check_output(command)) for _ in range(arguments.repeats)]
            seconds, peak, (nodes, edges) = sorted(runs)[len(runs) // 2]
            print(f"| {name} | {seconds:.2f} | {peak:.0f} | {nodes} | {edges} |", flush=True)


if __name__ == "__main__":
    main()
