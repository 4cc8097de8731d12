"""The result of a filtered evaluation."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Metrics:
    """The mean reciprocal rank, the mean rank, and the shares of ranks up to 1, 3 and 10."""

    mrr: float
    mean_rank: float
    hits_at_1: float
    hits_at_3: float
    hits_at_10: float


@dataclass(frozen=True)
class Evaluation(Metrics):
    """The metrics over heads and tails together.

    Attributes
    ----------
    triples, unseen
        How many were evaluated, and how many of those have an entity or a relation that the model
        lacks. These are misses: they add nothing to the MRR or the hits, and rank last in the mean.
    known
        How many the model was trained or validated on. For a fair test, none.
    heads, tails
        The metrics of each side alone.
    ranks
        A row per triple: its head's rank and its tail's, both infinite if it is unseen.
    """

    triples: int
    unseen: int
    known: int
    heads: Metrics = field(repr=False)
    tails: Metrics = field(repr=False)
    ranks: NDArray[np.float64] = field(repr=False, compare=False)
