"""`netemb search`, which prints what `similar` does."""

from __future__ import annotations

import argparse

from netemb import SearchIndex, load
from netemb._commands.flags import add_keywords
from netemb._files import write_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("vectors", metavar="VECTORS", help="a model, or word2vec vectors")
    parser.add_argument("-k", type=int, default=10, help="neighbours to list for each node [10]")
    options = add_keywords(parser, SearchIndex)

    def run(given: argparse.Namespace) -> None:
        embedding = load(given.vectors)
        text = dict(zip(embedding, embedding._native.ids.labels(), strict=True))
        answers = SearchIndex(embedding, **options(given)).most_similar(embedding.ids, given.k)
        rows = (
            (label, text[other], f"{score:.4f}")
            for label, answer in zip(text.values(), answers, strict=True)
            for other, score in answer
        )
        write_table("-", rows)

    parser.set_defaults(run=run)
