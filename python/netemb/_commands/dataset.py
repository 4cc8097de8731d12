"""`netemb dataset`."""

from __future__ import annotations

import argparse
from pathlib import Path

from netemb import datasets
from netemb._commands.flags import add_keywords
from netemb._files import write_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=datasets.NAMES, type=str.lower)
    parser.add_argument("-o", "--output", type=Path, help="a folder for edges.csv and labels.csv")
    options = add_keywords(parser, datasets.load)

    def run(given: argparse.Namespace) -> None:
        paths = [given.output / name for name in ("edges.csv", "labels.csv") if given.output]
        for path in paths:
            if path.exists():
                raise ValueError(f"{path} exists already")
        dataset = datasets.load(given.name, **options(given))
        if paths:
            given.output.mkdir(parents=True, exist_ok=True)
            ids = dataset.graph.ids
            write_table(
                paths[0], ((ids[a], ids[b]) for a, b in dataset.graph._edges().rows.tolist())
            )
            write_table(paths[1], ((n, x) for n, some in dataset.labels.items() for x in some))
        print(f"{dataset.graph.summary()}; {len(dataset.labels):,} labelled")

    parser.set_defaults(run=run)
