"""Keyword arguments as the text that the core's option tables parse."""

from __future__ import annotations

import operator
import os
from collections.abc import Mapping

import numpy as np

from netemb import _core


def option_texts(options: Mapping[str, object]) -> dict[str, bytes]:
    """None leaves an option at its default."""
    return {name: _text(value) for name, value in options.items() if value is not None}


def checked_threads(threads: int | None) -> int | None:
    _core.check_walk_options(option_texts({"threads": threads}))
    return threads


def chosen_seed(seed: int | None) -> int:
    _core.check_walk_options(option_texts({"seed": seed}))
    return int(np.random.default_rng().integers(2**31)) if seed is None else seed


def checked_k(k: int, most: int) -> int:
    if operator.index(k) < 0:
        raise ValueError(f"k must not be negative, not {k}")
    return min(k, most)


def _text(value: object) -> bytes:
    if isinstance(value, bool | np.bool_):
        return b"true" if value else b"false"
    return os.fsencode(value if isinstance(value, bytes | os.PathLike) else str(value))
