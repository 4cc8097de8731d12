"""Classifying nodes."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np
from torch import Tensor

from netemb._graph import Graph
from netemb._labels import read_labels
from netemb._lookup import is_many
from netemb.nn._blocks import Inference, Inputs
from netemb.nn._features import Floats, Matrix, Scaling, Table, form_of
from netemb.nn._loop import Runtime, fit, shuffled_batches
from netemb.nn._model import Contents, Saved, make_network
from netemb.nn._one_graph import NO_NODE, Data, GraphModel, all_nodes, own_vectors
from netemb.nn._options import Options, Problem, settle
from netemb.nn._sparse import Indices, Sparse
from netemb.nn._targets import Classes, hold_out, is_share, summarise

# Beyond these, a step on the whole graph costs more than steps on samples gain from it.
_MOST_ENTRIES = 1_500_000  # nodes and arcs
_MOST_SCORES = 5_000_000  # labelled nodes times classes


class NodeClassifier(GraphModel):
    """Gives nodes labels. `netemb.nn.train` makes one."""

    _task = "nodes"

    def __init__(self, classes: Classes, *more: Any) -> None:
        super().__init__(*more)
        self._classes = classes
        self._place(make_network(self._options, len(self._scaling.scale), len(classes.names)))

    @property
    def classes(self) -> list[Any]:
        """The labels, in the order of `predict_proba`'s columns."""
        return list(self._classes.names)

    def predict(self, nodes: Any = None) -> Any:
        """A label for one node, or a list for several or for all of `ids`.

        If nodes can have several labels, each gets a list: its likeliest label, and any other with
        a probability above a half.
        """
        distinct, places = np.unique(self._rows(nodes)[1], return_inverse=True)
        with self._runtime.running():
            pieces = Inference(self._inputs(), distinct).run(lambda y, _: self._classes.decode(y))
        labels = list(map(list(chain.from_iterable(pieces)).__getitem__, places.tolist()))
        return labels if nodes is None or is_many(nodes) else labels[0]

    def predict_proba(self, nodes: Any = None) -> Floats:
        """A row of probabilities for each node."""
        rows = self._rows(nodes)[1]
        with self._runtime.running():
            found = self._inputs().outputs(rows, finish=self._classes.probabilities).numpy()
        return found if nodes is None or is_many(nodes) else found[0]

    def score(self, labels: Any) -> float:
        """The accuracy on these labels, or micro-F1 if nodes can have several."""
        read = read_labels(labels)
        return self._classes.score(self.predict(list(read)), list(read.values()))

    def _vector_depth(self) -> int:
        return max(1, self._options.layers - 1)

    def _write(self, contents: Contents, data: bool) -> None:
        super()._write(contents, data)
        contents.facts["multi"] = self._classes.multi
        contents.add_list("classes", self._classes.names)

    @classmethod
    def _read(cls, saved: Saved, *basics: Any) -> NodeClassifier:
        model = cls(Classes(saved.list("classes"), saved.facts["multi"]), *basics, saved.facts)
        model._read_data(saved)
        return model


def train_nodes(
    graph: Graph,
    table: Table | None,
    labels: Any,
    valid: Any,
    given: dict[str, Any],
    runtime: Runtime,
) -> NodeClassifier:
    index = all_nodes(graph, table)
    matrix = table.rows_of(index.ids) if table else None
    _refuse_doubtful_labels(labels, table)
    taught = read_labels(labels)
    checks = {} if is_share(valid) else read_labels(valid)
    rows = index.find([*taught, *checks], NO_NODE + ", which has a label", ValueError)
    for row in np.flatnonzero(np.bincount(rows) > 1):
        raise ValueError(f"the node {index.ids[row]!r} is in both labels and valid, or named twice")
    lists = [*taught.values(), *checks.values()]
    classes = Classes.of(lists)
    targets = classes.encode(lists)
    if matrix is not None and not classes.multi:
        _warn_of_labels_as_features(matrix, rows, targets)
    used: Indices
    held: Indices
    if checks:
        used, held = np.arange(len(taught)), np.arange(len(taught), len(lists))
    else:
        used, held = hold_out(targets, valid, given["seed"])

    if matrix is None:
        matrix = own_vectors(graph, given["seed"], runtime)
    adjacency = Sparse.from_graph(graph, len(index.ids))
    most = _MOST_ENTRIES // (30 if given.get("aggregator") == "lstm" else 1)
    large = (
        len(adjacency) + adjacency.native.entries > most
        or len(used) * len(classes.names) > _MOST_SCORES
    )
    form = form_of(matrix, table)
    options = settle(given, Problem("nodes", len(used), form, len(classes.names), large))
    scaling = Scaling.fit(matrix, options.normalize, graph.num_nodes)
    model = NodeClassifier(classes, options, scaling, runtime, GraphModel._facts_of(graph, table))
    model._data = Data(index, adjacency, scaling.apply(matrix))
    del matrix

    inputs = model._inputs()
    classes.start_bias(model.module.bias, targets.take(used))
    losses = _losses(inputs, classes, rows[used], targets.take(used), options)
    validate = _validation(inputs, classes, rows[held], targets.take(held)) if len(held) else None
    model.history = fit(model.module, losses, len(used), validate, options, runtime)
    return model


def _refuse_doubtful_labels(labels: Any, table: Table | None) -> None:
    index: Any = getattr(labels, "index", None)
    is_positional = type(index).__name__ == "RangeIndex" and labels.ndim == 1 and not index.name
    if is_positional and table and table.index.ids != list(range(len(table.index.ids))):
        raise ValueError("this Series' index does not name nodes; use dict(zip(nodes, labels))")
    if (
        isinstance(labels, Mapping)
        and labels
        and all(np.ndim(row) == 1 and len(row) > 2 and {*row} <= {0, 1} for row in labels.values())
    ):
        raise ValueError("these labels look one-hot; give np.flatnonzero(row) for each node")


def _warn_of_labels_as_features(matrix: Matrix, rows: Indices, targets: Sparse) -> None:
    """Looks for a feature that is the same within each class, in a sample."""
    some = np.random.default_rng(0).permutation(len(rows))[:256]
    sample = (
        matrix.take(rows[some]).to_dense() if isinstance(matrix, Sparse) else matrix[rows[some]]
    )
    _, firsts, kinds = np.unique(targets.columns[some], return_index=True, return_inverse=True)
    repeats = (sample == sample[firsts[kinds]]).all(axis=0) & (sample != sample[0]).any(axis=0)
    if len(some) >= 10 * len(firsts) and repeats.any():
        warnings.warn(f"feature {repeats.argmax() + 1} seems to repeat the labels", stacklevel=4)


def _losses(
    inputs: Inputs, classes: Classes, rows: Indices, targets: Sparse, options: Options
) -> Callable[[int], Iterator[Tensor]]:
    random = np.random.default_rng(options.seed)
    if options.fanout is None:
        whole = inputs.batch(rows, None, random)
        return lambda _: iter([classes.loss(inputs.network(*whole), targets)])
    return lambda _: (
        classes.loss(
            inputs.network(*inputs.batch(rows[some], options.fanout, random)), targets.take(some)
        )
        for some in shuffled_batches(len(rows), options.batch_size, random)
    )


def _validation(
    inputs: Inputs, classes: Classes, rows: Indices, targets: Sparse
) -> Callable[[], dict[str, float]]:
    inference = Inference(inputs, rows)

    def tally(scores: Tensor, part: slice) -> tuple[float, int, int]:
        whole = len(scores) == len(targets)
        return classes.tally(scores, targets if whole else targets.take(np.r_[part]))

    return lambda: summarise(inference.run(tally), targets)
