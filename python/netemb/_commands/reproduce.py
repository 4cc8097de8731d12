"""`netemb reproduce`."""

from __future__ import annotations

import argparse
from pathlib import Path

from netemb import datasets, paper, train
from netemb._commands.flags import add_keywords
from netemb._extras import require
from netemb._files import check_output, write_file
from netemb.plot._figures import save_figure


def configure(parser: argparse.ArgumentParser) -> None:
    which = "which are downloaded if need be; by default, all that are present"
    parser.add_argument("--graphs", nargs="+", choices=datasets.NAMES, type=str.lower, help=which)
    folder = "a folder for table.md and norms.png"
    parser.add_argument("-o", "--output", type=Path, required=True, help=folder)
    scoring = add_keywords(parser, paper.compare, "Scoring")
    offered = ("dim", "preset", "threads", "progress")
    training = add_keywords(parser, train, "Training", only=offered)

    def run(given: argparse.Namespace) -> None:
        names = given.graphs or datasets.present()
        if not names:
            raise ValueError("no graph is present; set NETEMB_DATA, or name some with --graphs")
        require("matplotlib", "plot")
        given.output.mkdir(parents=True, exist_ok=True)
        table, figure = given.output / "table.md", given.output / "norms.png"
        check_output(table)
        check_output(figure)
        graphs = {name: datasets.load(name) for name in names}
        comparisons: list[paper.Comparison] = []
        print(paper.table([]), end="")
        for dataset in graphs.values():
            for method in paper.METHODS:
                comparisons += [paper.compare(dataset, method, **scoring(given), **training(given))]
                text = paper.table(comparisons)
                write_file(table, text.encode())  # as it grows, since large graphs take hours
                print(text.splitlines()[-1], flush=True)
        shown = graphs.get("cora") or min(graphs.values(), key=lambda one: one.graph.num_edges)
        seed = scoring(given).get("seed", 0)
        save_figure(paper.norms_figure(shown, seed=seed, **training(given)), figure)

    parser.set_defaults(run=run)
