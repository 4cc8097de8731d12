"""Fitting a model on a collection, and embedding graphs with it."""

from __future__ import annotations

import json
import os
import sys
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from netemb import _core
from netemb._files import Path, pickled_as_file
from netemb._options import checked_threads, option_texts
from netemb._progress import is_shown, progress_bars
from netemb.graphs._collection import Collection
from netemb.graphs._read import read

Method = Literal["wl", "anonymous_walks", "learned_walks", "sum", "mean", "virtual_node"]


class Model:
    """Puts any graph, seen or unseen, in one space. `fit` and `load` make one."""

    def __init__(self, native: _core.graphs.Model, inputs: Iterable[bytes] = ()) -> None:
        self._native = native
        self._inputs = list(inputs)  # the files it was fitted on, which `save` won't overwrite

    @property
    def options(self) -> dict[str, Any]:
        """The options it was fitted with, including those that netemb chose."""
        return dict(json.loads(self._native.options))

    def embed(
        self, graphs: Any, *, threads: int | None = None, progress: bool | None = None
    ) -> NDArray[np.float32]:
        """A row for each graph of anything that `read` takes. It depends on that graph alone."""
        collection = read(graphs, threads=threads, progress=progress)
        with progress_bars(progress) as listener:
            made = self._native.embed(collection._native, checked_threads(threads), listener)
        if self.options["method"] in ("sum", "mean", "virtual_node"):
            lost = np.sum(~made.vectors.any(axis=1) & (np.diff(collection.node_offsets) > 0))
            if lost:
                warnings.warn(
                    f"{lost} of the graphs got the zero vector; are their nodes labelled as those "
                    "that the model was fitted on?",
                    stacklevel=2,
                )
        return made.vectors

    def save(self, path: Path) -> None:
        """Writes a model file. A failed write leaves an earlier file as it was."""
        self._native.save(os.fsencode(path), self._inputs)

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        return f"<netemb.graphs.Model: {options}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return pickled_as_file(self.save, load)


def load(path: Path) -> Model:
    """Reads a model that `Model.save` or `netemb_cli graphs embed --save-model` wrote."""
    return Model(_core.graphs.load(os.fsencode(path)))


def fit(
    graphs: Any,
    method: Method = "wl",
    *,
    dim: int | None = None,
    rounds: int | None = None,
    node_labels: bool | None = None,
    scaling: Literal["none", "sqrt", "unit"] | None = None,
    walk_length: int | None = None,
    exact: bool | None = None,
    error: float | None = None,
    confidence: float | None = None,
    negatives: int | None = None,
    epochs: int | None = None,
    lr: float | None = None,
    reg: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Model:
    """Fit a model on a collection, without its labels. `docs/whole-graphs.md` has the methods.

    An option left at None takes the method's default, and one that the method has no use for is
    refused.

    Parameters
    ----------
    graphs
        Anything that `read` takes.
    dim
        Numbers in a vector: by default 2048 for "wl" and 128 for the learned methods.
    rounds
        Rounds of Weisfeiler-Lehman colour refinement. By default 3.
    node_labels
        Whether colours start from the nodes' labels. By default, if there are any.
    scaling
        For "wl" and "anonymous_walks": the counts or shares as they are (the default), their
        square roots, or scaled to unit length.
    walk_length
        Nodes in an anonymous walk. By default 7.
    exact
        Whether to visit every walk or to sample. By default, whichever is cheaper for each graph.
    error, confidence
        A sampled distribution is within this L1 error with this chance. By default 0.1 and 0.99.
    negatives, epochs, lr, reg
        For the learned methods, as in `netemb.train`.
    seed
        Gives the same bytes every time, on any number of threads.
    threads
        By default, all the cores that the process may use.
    progress
        Whether to show progress, what was read and the options chosen. By default, in a terminal
        or a notebook.
    """
    return _fit(locals())[0]


def embed(
    graphs: Any,
    method: Method = "wl",
    *,
    dim: int | None = None,
    rounds: int | None = None,
    node_labels: bool | None = None,
    scaling: Literal["none", "sqrt", "unit"] | None = None,
    walk_length: int | None = None,
    exact: bool | None = None,
    error: float | None = None,
    confidence: float | None = None,
    negatives: int | None = None,
    epochs: int | None = None,
    lr: float | None = None,
    reg: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> NDArray[np.float32]:
    """A row for each graph: `fit(graphs, ...).embed(graphs)`. `fit` describes the options."""
    model, collection = _fit(locals())
    return model.embed(collection, threads=threads, progress=progress)


def _fit(arguments: Mapping[str, Any]) -> tuple[Model, Collection]:
    texts = option_texts({name: arguments[name] for name, _ in _core.graphs.option_defaults()})
    _core.graphs.check_options(texts)
    progress = arguments["progress"]
    collection = read(arguments["graphs"], threads=arguments["threads"], progress=progress)
    if is_shown(progress):
        print(collection.summary(), file=sys.stderr)
    with progress_bars(progress) as listener:
        model = Model(_core.graphs.Model(collection._native, texts, listener), collection._inputs)
    if is_shown(progress):
        print(*(f"{name}={value}" for name, value in model.options.items()), file=sys.stderr)
    return model, collection


def anonymous_patterns(walk_length: int = 7) -> NDArray[np.uint8]:
    """The pattern of each column of "anonymous_walks". The walk a b a c is 0 1 0 2."""
    return _core.graphs.patterns(option_texts({"walk_length": walk_length}))
