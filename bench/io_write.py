"""Times writing and reading word2vec text, netemb beside gensim, and the model file.

python bench/io_write.py [--nodes N] [--dim D]
"""

from __future__ import annotations

import argparse
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import netemb
import numpy as np
from gensim.models import KeyedVectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=100_000)
    parser.add_argument("--dim", type=int, default=128)
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")
    args = parser.parse_args()

    ids = [f"node{row}" for row in range(args.nodes)]
    vectors = np.random.default_rng(0).normal(0, 0.3, (args.nodes, args.dim)).astype(np.float32)
    ours = netemb.Embedding(ids, vectors)
    theirs = KeyedVectors(args.dim)
    theirs.add_vectors(ids, vectors)

    def report(task: str, run: Callable[[], object], baseline: float | None = None) -> float:
        seconds = min(timeit.repeat(run, number=1, repeat=args.repeats))
        speedup = f"{baseline / seconds:6.1f}x" if baseline else ""
        print(f"{task:42}{seconds:8.3f} s {speedup}", flush=True)
        return seconds

    print(f"{args.nodes:,} vectors of {args.dim}; netemb's writes include a sync to disk")
    with tempfile.TemporaryDirectory() as folder:
        text, model = str(Path(folder, "m.emb")), Path(folder, "m.netemb")
        gensim = report("write word2vec text, gensim", partial(theirs.save_word2vec_format, text))
        for name, threads in (("one thread", 1), ("all threads", None)):
            export = partial(ours.export, text, threads=threads, progress=False)
            report(f"write word2vec text, netemb, {name}", export, gensim)
        read = partial(KeyedVectors.load_word2vec_format, text)
        gensim = report("read word2vec text, gensim", read)
        report("read word2vec text, netemb", partial(netemb.load, text), gensim)
        report("save model", partial(ours.save, model))
        report("load model", partial(netemb.load, model))
        report("load model, verify=False", partial(netemb.load, model, verify=False))


if __name__ == "__main__":
    main()
