"""What is compared with what."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Entry:
    name: str
    tool: str
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Suite:
    purpose: str
    graphs: list[str]
    entries: list[Entry]  # times are given as multiples of the first one's
    score: str = "labels"  # or "links", or "none"


def netemb(name: str, **options: Any) -> Entry:
    return Entry(name, "netemb", options)


def peers(*tools: str, **options: Any) -> list[Entry]:
    return [Entry(tool, tool, options) for tool in tools]


DEFAULT = netemb("default")
SPECTRAL = netemb("spectral", method="spectral")
GENSIM = ("pecanpy", "fastnode2vec")
PEERS_WORK = {"num_walks": 10, "walk_length": 80, "window": 10, "epochs": 1}
EQUAL = {**PEERS_WORK, "init": "random", "reg": 0, "smooth": 0}
SHORT = {**EQUAL, "num_walks": 2}
BIASES = {"p": 0.25, "q": 4}
THREE = ["cora", "pubmed", "blogcatalog"]
FOUR = ["cora", "citeseer", "pubmed", "blogcatalog"]

SUITES = {
    "deepwalk": Suite(
        "the defaults, and DeepWalk at the peers' work, against every peer",
        ["webkb", *FOUR],
        [
            DEFAULT,
            SPECTRAL,
            netemb("equal-work", **EQUAL),
            netemb("paper", preset="paper", **EQUAL),
            *peers("pycleora", *GENSIM),
        ],
    ),
    "node2vec": Suite(
        "node2vec with p=0.25 and q=4",
        THREE,
        [
            netemb("equal-work", method="node2vec", **BIASES, **EQUAL),
            netemb("default", method="node2vec", **BIASES),
            *peers(*GENSIM, **BIASES),
        ],
    ),
    "line": Suite(
        "second-order LINE for 100 epochs from a random start",
        ["blogcatalog"],
        [
            netemb("100-epochs", method="line", epochs=100, init="random", reg=0.5, smooth=0),
            netemb("default", method="line"),
            *peers("grape", epochs=100),
        ],
    ),
    "large": Suite(
        "the defaults on the larger public graphs",
        ["youtube-77k", "com-dblp"],
        [DEFAULT, SPECTRAL, *peers("pycleora")],
    ),
    "links": Suite(
        "link prediction",
        ["cora", "blogcatalog"],
        [DEFAULT, *peers("pycleora", "pecanpy")],
        score="links",
    ),
    "generated": Suite(
        "the defaults on generated graphs of many kinds; needs no data",
        ["small", "sparse", "medium", "dense", "islands", "hubs", "bipartite", "weighted"],
        [DEFAULT, SPECTRAL, *peers("pycleora")],
    ),
    "scale": Suite(
        "time and memory on large generated graphs; needs no data",
        ["flickr-tenth", "flickr-size", "youtube-tenth", "youtube-size"],
        [DEFAULT, *peers("pycleora")],
        score="none",
    ),
    "threads": Suite(
        "one thread, a seed, and narrower SIMD",
        ["webkb", "cora", "pubmed", "com-dblp"],
        [
            DEFAULT,
            netemb("seeded", seed=1),
            netemb("one-thread", seed=1, threads=1),
            netemb("avx2", simd="avx2"),
        ],
        score="none",
    ),
    "sgns-threads": Suite(
        "the same for SGNS alone, at a fifth of the peers' work",
        ["cora", "pubmed", "com-dblp"],
        [
            netemb("two-threads", **SHORT),
            netemb("one-thread", threads=1, **SHORT),
            netemb("avx2", simd="avx2", **SHORT),
        ],
        score="none",
    ),
    "parts": Suite(
        "what the start, the penalty and smoothing each add",
        FOUR,
        [
            DEFAULT,
            netemb("no-smoothing", smooth=0),
            netemb("no-penalty", reg=0),
            netemb("random-start", init="random"),
            netemb("none-of-them", **EQUAL),
        ],
    ),
    "penalty": Suite(
        "the paper's claim, with its procedure",
        ["cora", "citeseer"],
        [
            netemb("line-0", preset="paper", method="line", epochs=1000, reg=0),
            netemb("line-0.5", preset="paper", method="line", epochs=1000, reg=0.5),
            netemb("deepwalk-0", preset="paper", epochs=5, reg=0),
            netemb("deepwalk-auto", preset="paper", epochs=5),
        ],
    ),
}
