"""Knowledge graphs: speed beside PyKEEN, and filtered test figures.

python bench/kg.py speed [FOLDER]           # without a folder, on a generated graph
python bench/kg.py quality FOLDER... [--models transe,complex] [--set dim=512]

A folder holds train.tsv, valid.tsv and test.tsv, which may be gzipped.
"""

from __future__ import annotations

import argparse
import logging
import os
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from netemb import kg

T = TypeVar("T")

BATCH = 512
# The model, dim, norm, and PyKEEN's negatives per triple. It splits those between heads and tails,
# while netemb takes that many on each side.
SETTINGS = [("transe", 200, 1, 64), ("transe", 200, 2, 64), ("transr", 100, 2, 16)]


def timed(run: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return run(), time.perf_counter() - start


def parts(folder: Path) -> list[Path]:
    return [next(folder.glob(f"{part}.tsv*")) for part in ("train", "valid", "test")]


def numbered(folder: Path | None) -> tuple[Any, Any]:
    """Training and validation triples as rows, which both libraries take for ids."""
    if folder is None:
        drawn = np.random.default_rng(0).integers((10_000, 100, 10_000), size=(210_000, 3))
        return kg.read(drawn).rows[:200_000], kg.read(drawn).rows[200_000:]
    train, valid, _ = map(kg.read, parts(folder))
    rows = kg.read([*train, *valid]).rows
    held = rows[len(train) :]
    return rows[: len(train)], held[held[:, ::2].max(axis=1) < len(train.entities)]


def speed(folder: Path | None, seconds: float, threads: int) -> None:
    import torch
    from pykeen import models
    from pykeen.evaluation import RankBasedEvaluator
    from pykeen.training import SLCWATrainingLoop
    from pykeen.triples import CoreTriplesFactory

    torch.set_num_threads(threads)
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    train, valid = numbered(folder)
    sizes = int(train[:, ::2].max()) + 1, int(train[:, 1].max()) + 1
    rng = np.random.default_rng(0)
    known, held = (torch.from_numpy(rng.permutation(rows).astype(int)) for rows in (train, valid))

    def their_rate(run: Callable[[int], object], first: int, most: int) -> float:
        """Items per second, on as many as fill the time. A first run warms up and sizes that."""
        run(first)
        count = min(most, first * max(1, round(seconds / timed(partial(run, first))[1])))
        return count / timed(partial(run, count))[1]

    def their_training(model: Any, negatives: int, count: int) -> None:
        factory = CoreTriplesFactory(known[:count], *sizes)
        SLCWATrainingLoop(
            model=model,
            triples_factory=factory,
            negative_sampler_kwargs={"num_negs_per_pos": negatives},
            automatic_memory_optimization=False,
        ).train(factory, num_epochs=1, batch_size=BATCH, use_tqdm=False)

    def their_ranking(model: Any, count: int) -> None:
        RankBasedEvaluator().evaluate(
            model, held[:count], additional_filter_triples=[known], batch_size=8, use_tqdm=False
        )

    print(f"{len(train):,} triples, {sizes[0]:,} entities, {threads} threads; triples per second")
    print(f"{'':46}{'netemb':>12}{'PyKEEN':>10}")
    for name, dim, norm, negatives in SETTINGS:
        shape: dict[str, Any] = {"relation_dim": dim} if name == "transr" else {}
        theirs = (models.TransR if name == "transr" else models.TransE)(
            triples_factory=CoreTriplesFactory(known, *sizes),
            embedding_dim=dim,
            scoring_fct_norm=norm,
            random_seed=0,
            **shape,
        )
        options: dict[str, Any] = {"model": name, "dim": dim, "norm": norm, "negatives": negatives}
        fit = partial(kg.train, train, loss="margin", batch_size=BATCH, epochs=3, threads=threads)
        ours, training = timed(partial(fit, progress=False, **options))
        _, ranking = timed(partial(ours.evaluate, valid, threads=threads, progress=False))
        for task, rate, peer in [
            (
                f"training, {negatives} negatives",
                3 * len(train) / training,
                their_rate(partial(their_training, theirs, negatives), 4 * BATCH, len(train)),
            ),
            (
                "filtered evaluation",
                len(valid) / ranking,
                their_rate(partial(their_ranking, theirs), 16, len(valid)),
            ),
        ]:
            label = f"{name}, dim {dim}, L{norm}, {task}"
            print(f"{label:46}{rate:12,.0f}{peer:10,.0f}{rate / peer:8.0f}x", flush=True)


def quality(folders: list[Path], names: list[str], options: dict[str, Any]) -> None:
    print(f"{'':20}   MRR  mean rank  Hits@1  Hits@3  Hits@10  unseen  train s  rank s")
    for folder in folders:
        train, valid, test = parts(folder)
        for name in names:
            chosen = {"model": name, "seed": 0, "progress": False, **options}
            model, training = timed(partial(kg.train, train, valid=valid, **chosen))
            found, ranking = timed(
                partial(model.evaluate, test, threads=options["threads"], progress=False)
            )
            print(
                f"{folder.name:10}{name:10}{found.mrr:6.3f}{found.mean_rank:11.0f}"
                f"{found.hits_at_1:8.3f}{found.hits_at_3:8.3f}{found.hits_at_10:9.3f}"
                f"{found.unseen:8}{training:9.1f}{ranking:8.1f}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("suite", choices=["speed", "quality"])
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--models", default="transe,transr,distmult,complex,rotate")
    parser.add_argument("--set", action="append", default=[], metavar="OPTION=VALUE")
    parser.add_argument("--seconds", type=float, default=8, help="for each timing of PyKEEN")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    if args.suite == "quality":
        options = dict(setting.split("=") for setting in args.set)
        quality(args.folders, args.models.split(","), {"threads": args.threads, **options})
        return
    with tempfile.TemporaryDirectory() as home:
        os.environ["PYSTOW_HOME"] = home  # PyKEEN makes folders when it is imported
        for folder in args.folders or [None]:
            speed(folder, args.seconds, args.threads)


if __name__ == "__main__":
    main()
