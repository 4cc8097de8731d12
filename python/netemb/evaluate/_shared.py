"""What the tasks have in common."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from netemb._embedding import Embedding

Array = NDArray[Any]


def vectors_at(embedding: Embedding, rows: Array) -> Array:
    """Zero at -1."""
    vectors = embedding.vectors[rows]
    vectors[rows < 0] = 0
    return vectors


@contextmanager
def small_fits() -> Iterator[None]:
    """For many small models, which BLAS threads slow down and the last iterations do not change."""
    with threadpool_limits(1, "blas"), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield
