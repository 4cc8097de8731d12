"""`netemb plot`."""

from __future__ import annotations

import argparse

from netemb import plot
from netemb._commands.flags import add_keywords
from netemb.plot._map import check_picture_path


def configure(parser: argparse.ArgumentParser) -> None:
    pictures = parser.add_subparsers(metavar="PICTURE", required=True)
    _map(pictures.add_parser("map", help="the nodes in two dimensions, coloured by label"))
    _history(pictures.add_parser("history", help="the loss and the norms by epoch"))


def _map(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("vectors", metavar="VECTORS", help="a model, or word2vec vectors")
    parser.add_argument("--labels", help="a file with a node and a label on each line")
    endings = ".html, .png, .svg, .pdf or .jpg; may be given several times"
    parser.add_argument("-o", "--output", action="append", required=True, help=endings)
    options = add_keywords(parser, plot.map, skip=["path"])

    def run(given: argparse.Namespace) -> None:
        for path in given.output:
            check_picture_path(path, [given.vectors, given.labels])
        picture = plot.map(given.vectors, labels=given.labels, **options(given))
        for path in given.output:
            picture.save(path)

    parser.set_defaults(run=run)


def _history(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("models", metavar="MODEL", nargs="+", help="best trained with --by-degree")
    parser.add_argument("-o", "--output", required=True, help=".png, .svg, .pdf or .jpg")
    parser.set_defaults(
        run=lambda given: plot.history({path: path for path in given.models}, given.output)
    )
