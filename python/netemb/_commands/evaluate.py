"""`netemb evaluate`, which prints tab-separated tables."""

from __future__ import annotations

import argparse
from typing import Any

from netemb import evaluate, load, read_graph, train
from netemb._commands.flags import add_keywords
from netemb._files import check_output, write_table

_VECTORS = "a model, or word2vec vectors from any tool"
_LABELS = "a file with a node and a label on each line"


def configure(parser: argparse.ArgumentParser) -> None:
    tasks = parser.add_subparsers(metavar="TASK", required=True)
    _classify(tasks.add_parser("classify", help="micro- and macro-F1 of node classification"))
    _links(tasks.add_parser("links", help="hide edges, train, and score their prediction"))
    _cluster(tasks.add_parser("cluster", help="k-means, with NMI and modularity"))


def _print(names: list[str], rows: list[list[Any]]) -> None:
    shown = [[f"{x:.4f}" if isinstance(x, float) else x for x in row] for row in rows]
    write_table("-", [names, *shown])


def _classify(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("vectors", metavar="VECTORS", help=_VECTORS)
    parser.add_argument("labels", metavar="LABELS", help=_LABELS)
    options = add_keywords(parser, evaluate.classify)

    def run(given: argparse.Namespace) -> None:
        results = evaluate.classify(given.vectors, given.labels, **options(given))
        names = [name for name in vars(results[0]) if name != "repeats"]
        _print(names, [[getattr(result, name) for name in names] for result in results])

    parser.set_defaults(run=run)


def _links(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("graph", metavar="GRAPH")
    splitting = add_keywords(parser, evaluate.split_links, "Splitting")
    reading = add_keywords(parser, read_graph, "Reading", skip=["threads", "progress"])
    training = add_keywords(parser, train, "Training", skip=["seed", *reading.names])

    def run(given: argparse.Namespace) -> None:
        scores = evaluate.links(
            given.graph, **splitting(given), **reading(given), **training(given)
        )
        _print(["feature", "auc", "ap"], [[name, *score] for name, score in scores.items()])

    parser.set_defaults(run=run)


def _cluster(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("vectors", metavar="VECTORS", help=_VECTORS)
    parser.add_argument("--labels", help=_LABELS + ", for the NMI")
    parser.add_argument("--graph", help="for the modularity")
    parser.add_argument("-o", "--output", help="a .csv or .tsv file for each node's cluster")
    options = add_keywords(parser, evaluate.cluster)
    reading = add_keywords(parser, read_graph, "Reading")

    def run(given: argparse.Namespace) -> None:
        if given.output:
            check_output(given.output, [given.vectors, given.labels, given.graph])
        embedding = load(given.vectors)
        found = evaluate.cluster(
            embedding, given.labels, given.graph, **options(given), **reading(given)
        )
        if given.output:
            rows = zip(embedding._native.ids.labels(), found.assignment.values(), strict=True)
            write_table(given.output, [("id", "cluster"), *rows])
        scores = {"clusters": found.clusters, "nmi": found.nmi, "modularity": found.modularity}
        scores = {name: score for name, score in scores.items() if score is not None}
        if given.output != "-":
            _print(list(scores), [list(scores.values())])

    parser.set_defaults(run=run)
