"""Compares netemb with its peers: time, peak memory and quality, side by side.

Public graphs are read from the folder in NETEMB_DATA, each as NAME/edges.csv and NAME/labels.csv.
The peers are installed into build/peers on first use. Run nothing else meanwhile. Linux only.
"""

from __future__ import annotations

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

import netemb
import numpy as np
from generated import RECIPES, generate
from netemb import evaluate
from scipy.sparse import triu
from suites import SUITES, Entry, Suite

BENCH = Path(__file__).resolve().parent
BUILD = BENCH.parent / "build"

Scorer = Callable[[netemb.Embedding], Sequence[float]]


def peers_python() -> Path:
    folder = BUILD / "peers"
    wanted = BENCH / "requirements-peers.txt"
    installed = folder / "installed.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", "-r", wanted], check=True)
        installed.write_text(wanted.read_text())
    return folder / "bin/python"


def graph_files(name: str) -> tuple[Path, Path]:
    """The edges, as plain text, and the labels."""
    made = BUILD / "graphs" / name
    if name in RECIPES:
        if not (made / "edges.csv").exists():
            generate(RECIPES[name], made)
        return made / "edges.csv", made / "labels.csv"
    if "NETEMB_DATA" not in os.environ:
        sys.exit(f"set NETEMB_DATA to the folder that holds {name}/edges.csv")
    folder = Path(os.environ["NETEMB_DATA"]) / name
    if (folder / "edges.csv").exists():
        return folder / "edges.csv", folder / "labels.csv"
    made.mkdir(parents=True, exist_ok=True)
    (made / "edges.csv").write_bytes(gzip.decompress((folder / "edges.csv.gz").read_bytes()))
    return made / "edges.csv", folder / "labels.csv"


def run_once(entry: Entry, edges: Path, threads: int, scratch: Path) -> dict[str, Any]:
    options = {"threads": threads, **entry.options}
    pools = ("RAYON_NUM_THREADS", "NUMBA_NUM_THREADS", "OMP_NUM_THREADS")
    environment = {**os.environ, **dict.fromkeys(pools, str(threads))}
    if "simd" in options:
        environment["NETEMB_SIMD"] = options.pop("simd")
    python = sys.executable if entry.tool == "netemb" else peers_python()
    result = scratch / "result.npz"
    words = [entry.tool, json.dumps(options), edges, graph_files("tiny")[0], result]
    command = [str(word) for word in (python, BENCH / "contenders.py", *words)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{entry.name} failed:\n{done.stderr}")
    return dict(np.load(result))


def prepare(suite: Suite, graph: str, scratch: Path) -> tuple[Path, Scorer]:
    """The file to train on, and the function that scores the result."""
    edges, labels = graph_files(graph)
    if suite.score == "links":
        split = evaluate.split_links(edges)
        rest = np.array(split.graph.ids)[np.transpose(triu(split.graph.to_scipy(), 1).nonzero())]
        np.savetxt(scratch / "rest.csv", rest, "%s", ",")
        return scratch / "rest.csv", lambda result: [split.score(result)["hadamard"].auc]
    if suite.score == "labels":
        f1 = attrgetter("micro_f1", "macro_f1")
        return edges, lambda result: f1(evaluate.classify(result, labels, progress=False)[0])
    return edges, lambda result: []


def compare(suite: Suite, arguments: argparse.Namespace, scratch: Path) -> None:
    quality = {"labels": "micro / macro-F1", "links": "AUC", "none": ""}[suite.score]
    print(f"\n{'graph':14}{'tool':15}{'seconds':>9}{'ratio':>8}{'peak MB':>9}  {quality}")
    for graph in arguments.graphs or suite.graphs:
        edges, score = prepare(suite, graph, scratch)
        first = None
        for entry in suite.entries:
            if entry.name in arguments.skip:
                continue
            runs: list[list[float]] = []
            while len(runs) < arguments.runs and sum(run[0] for run in runs) < arguments.patience:
                result = run_once(entry, edges, arguments.threads, scratch)
                scores = score(netemb.Embedding(result["ids"].tolist(), result["vectors"]))
                runs.append([float(result["seconds"]), float(result["megabytes"]), *scores])
            seconds, megabytes, *means = np.mean(runs, axis=0)
            first = first or seconds
            figures = f"{seconds:9.3f}{seconds / first:8.2f}{megabytes:9.0f}"
            shown = " / ".join(f"{mean:.4f}" for mean in means)
            print(f"{graph:14}{entry.name:15}{figures}  {shown} ({len(runs)} runs)", flush=True)


def main() -> None:
    listing = "\n".join(f"  {name:14}{suite.purpose}" for name, suite in SUITES.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"suites:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    usual = "deepwalk" if "NETEMB_DATA" in os.environ else "generated"
    parser.add_argument("suite", nargs="?", default=usual, choices=SUITES)
    parser.add_argument("--graphs", nargs="+", help="in place of the suite's own")
    parser.add_argument("--skip", nargs="+", default=[], help="rows to leave out, by name")
    parser.add_argument("--runs", type=int, default=3, help="figures are means over these")
    parser.add_argument(
        "--patience", type=float, default=20, help="seconds of one tool after which runs stop"
    )
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(SUITES[arguments.suite], arguments, Path(scratch))


if __name__ == "__main__":
    main()
