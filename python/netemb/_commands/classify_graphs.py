"""Nested cross-validated classification of whole graphs."""

from __future__ import annotations

import argparse
from typing import get_args

from netemb import graphs
from netemb._commands.flags import add_keywords
from netemb.graphs._model import Method


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "graphs", help="a TU folder, or an edge list with the columns graph and graph_label"
    )
    choice = parser.add_argument_group("To choose among")
    choice.add_argument("--method", nargs="+", choices=get_args(Method), default=["wl"])
    for flag in ("--rounds", "--walk-length"):
        choice.add_argument(flag, nargs="+", type=int, metavar="N")
    folding = add_keywords(parser, graphs.classify, "Cross-validation", skip=["method", "labels"])
    shared = ["method", "rounds", "walk_length", "seed", "threads", "progress"]
    embedding = add_keywords(parser, graphs.fit, "Embedding", skip=shared)
    reading = add_keywords(parser, graphs.read, "Reading an edge list", skip=["labels", *shared])

    def run(given: argparse.Namespace) -> None:
        accuracy = graphs.classify(
            graphs.read(given.graphs, **reading(given)),
            given.method,
            rounds=given.rounds,
            walk_length=given.walk_length,
            **folding(given),
            **embedding(given),
        )
        for fold, (score, chosen) in enumerate(zip(accuracy.scores, accuracy.choices, strict=True)):
            print(f"fold {fold}: {score:.3f}", *(f"{k}={v}" for k, v in chosen.items()))
        print(accuracy)

    parser.set_defaults(run=run)
