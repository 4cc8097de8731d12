"""Classifying whole graphs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import Module

from netemb import graphs as collections
from netemb._files import is_path
from netemb._labels import read_labels
from netemb.graphs import Collection
from netemb.nn._blocks import PIECE
from netemb.nn._features import Floats, Index, Matrix, Scaling, as_matrix, form_of
from netemb.nn._layers import Dense
from netemb.nn._loop import Runtime, fit, shuffled_batches
from netemb.nn._model import Contents, Model, Saved, make_network
from netemb.nn._networks import Network, moved
from netemb.nn._ops import gate, gather, maximum
from netemb.nn._options import Problem, settle
from netemb.nn._sparse import Indices, Rows, Sparse, take
from netemb.nn._targets import Classes, hold_out, is_share, summarise

_DEGREES = np.unique(np.round(1.15 ** np.arange(50)))  # where the bins start: 1, 2, 3, ... 942


class Readout(Module):
    """A network, then the sum, mean or maximum over each graph's nodes, then two dense layers."""

    def __init__(self, network: Network, readout: str, classes: int) -> None:
        super().__init__()
        dim = network.widths[-1]
        self.network = network
        self.readout = readout
        self.hidden = Dense(dim, dim)
        self.output = Dense(dim, classes)
        self.typical_size: Tensor
        self.register_buffer("typical_size", torch.ones(1))  # keeps a sum on the scale of a mean

    def pool(self, x: Rows, adjacency: Sparse, members: Sparse) -> Tensor:
        """`members` has a row per graph, with a 1 for each of its nodes."""
        nodes = self.network(x, adjacency)
        if self.readout == "max":
            return maximum(members, nodes)
        if self.readout == "mean":
            return gather(members.operator("mean"), nodes)
        return gather(members, nodes) / self.typical_size

    def forward(self, x: Rows, adjacency: Sparse, members: Sparse) -> Tensor:
        hidden = self.hidden(self.pool(x, adjacency, members))
        scores: Tensor = self.output(gate(hidden, "relu", self.network.dropout * self.training))
        return scores


class _Batches:
    def __init__(self, graphs: Collection, features: Rows, module: Readout) -> None:
        adjacency = Sparse._from_rows(graphs.offsets, graphs.targets, None, graphs.num_nodes)
        self.operator = adjacency.operator(module.network.kind)
        self.members = Sparse._from_rows(
            graphs.node_offsets, np.arange(graphs.num_nodes), None, graphs.num_nodes
        )
        self.features = features
        self.network = module.network

    def __getitem__(self, graphs: Indices) -> tuple[Rows, Sparse, Sparse]:
        members = self.members.take(graphs)
        nodes = members.columns
        local = Sparse._from_rows(members.offsets, np.arange(len(nodes)), None, len(nodes))
        features = moved(take(self.features, nodes), self.network.bias.device)
        return features, self.operator.sample(nodes)[0], local

    def pieces(self, graphs: Indices) -> list[Indices]:
        """Runs of graphs that are small enough to take at once."""
        sizes = self.members.lengths[graphs]
        piece = np.cumsum(sizes) * self.network.widths[-1] // (PIECE // 16)
        return list(np.split(graphs, np.flatnonzero(np.diff(piece)) + 1))


def _node_features(graphs: Collection, names: list[Any] | None, attributes: int) -> Matrix:
    """The attributes, and the labels in `names` as one column each; or else the degrees."""
    own = graphs.node_attributes
    count = 0 if own is None else own.shape[1]
    if attributes not in (0, count):
        raise ValueError(f"the network takes {attributes} attributes per node, not {count}")
    if own is not None and attributes and not np.isfinite(own).all():
        raise ValueError("a node's attribute is not a finite number")
    if names is None and own is not None and attributes:
        return as_matrix(own)
    if names is None:
        codes, width = np.digitize(np.diff(graphs.offsets), _DEGREES), len(_DEGREES) + 1
    elif graphs.node_labels is None or graphs.node_label_names is None:
        raise ValueError("the network takes labelled nodes, but these graphs' nodes have no labels")
    else:
        known = Index(names).rows
        places = np.array([known.get(name, -1) for name in graphs.node_label_names], np.int64)
        if places.max(initial=-1) < 0:
            Index(names).find(graphs.node_label_names, "no node had the label {}", ValueError)
        codes, width = places[graphs.node_labels], len(names)
    labels = Sparse._from_lengths((codes >= 0).astype(np.int64), codes[codes >= 0], None, width)
    return as_matrix(
        np.hstack([own, labels.to_dense()]) if own is not None and attributes else labels
    )


class GraphClassifier(Model):
    """Gives graphs labels. `netemb.nn.train` makes one from a `netemb.graphs.Collection`.

    Its methods take anything that `netemb.graphs.read` takes.
    """

    _task = "graphs"
    module: Readout

    def __init__(
        self, classes: Classes, names: list[Any] | None, attributes: int, *more: Any
    ) -> None:
        super().__init__(*more)
        self._classes = classes
        self._names = names
        self._attributes = attributes
        network = make_network(self._options, len(self._scaling.scale), None)
        self._place(Readout(network, self._options.readout, len(classes.names)))

    @property
    def classes(self) -> list[Any]:
        """The labels, in the order of `predict_proba`'s columns."""
        return list(self._classes.names)

    def predict(self, graphs: Any) -> list[Any]:
        """A label for each graph, or a list of labels if graphs can have several."""
        return self._classes.decode(self._run(graphs, self.module))

    def predict_proba(self, graphs: Any) -> Floats:
        """A row of probabilities for each graph."""
        return self._classes.probabilities(self._run(graphs, self.module)).numpy()

    def embed(self, graphs: Any) -> Floats:
        """A row for each graph: the readout of its nodes."""
        return self._run(graphs, self.module.pool).numpy()

    def score(self, graphs: Any, labels: Any = None) -> float:
        """The accuracy on `labels` or the graphs' own, or micro-F1 if graphs can have several."""
        read, lists = _labelled(collections.read(graphs), labels)
        return self._classes.score(self.predict(read), lists)

    def _batches(self, graphs: Collection) -> _Batches:
        features = self._scaling.apply(_node_features(graphs, self._names, self._attributes))
        return _Batches(graphs, features, self.module)

    @torch.no_grad()
    def _run(self, graphs: Any, function: Any) -> Tensor:
        read = collections.read(graphs, threads=self._runtime.threads)
        with self._runtime.running():
            batches = self._batches(read)
            self.module.eval()
            pieces = batches.pieces(np.arange(len(read)))
            return torch.cat([function(*batches[piece]).cpu() for piece in pieces])

    def _write(self, contents: Contents, data: bool) -> None:
        contents.facts |= {"multi": self._classes.multi, "attributes": self._attributes}
        contents.add_list("classes", self._classes.names)
        if self._names is not None:
            contents.add_list("node_labels", self._names)

    @classmethod
    def _read(cls, saved: Saved, *basics: Any) -> GraphClassifier:
        classes = Classes(saved.list("classes"), saved.facts["multi"])
        names = saved.list("node_labels") if saved.has_list("node_labels") else None
        return cls(classes, names, saved.facts["attributes"], *basics)


def _labelled(graphs: Collection, labels: Any) -> tuple[Collection, list[list[Any]]]:
    """The graphs that have labels, and those labels."""
    if is_path(labels) or isinstance(labels, Mapping) or hasattr(labels, "iloc"):
        read = read_labels(labels)
        numbers = Index(graphs.ids).find(
            read, "there is no graph {}, which has a label", ValueError
        )
    else:
        labels = graphs.labels if labels is None else labels
        if labels is None:
            raise ValueError("these graphs have no labels; give one for each as labels=")
        if len(labels) != len(graphs):
            raise ValueError(f"there are {len(graphs)} graphs, but {len(labels)} labels")
        if getattr(labels, "ndim", 1) == 2:
            if not np.isin(labels, (0, 1)).all():
                raise ValueError("a matrix of labels must hold 0 and 1, with a column per class")
            labels = map(np.flatnonzero, np.asarray(labels))
        read = read_labels(enumerate(labels))
        numbers = np.array(list(read))
    whole = np.array_equal(numbers, np.arange(len(graphs)))
    return graphs if whole else graphs[numbers], list(read.values())


def train_graphs(
    graphs: Collection, labels: Any, valid: Any, given: dict[str, Any], runtime: Runtime
) -> GraphClassifier:
    graphs, lists = _labelled(graphs, labels)
    others, checks = (graphs, []) if is_share(valid) else _labelled(collections.read(valid), None)
    if checks and {x for some in checks for x in some}.isdisjoint(
        x for some in lists for x in some
    ):
        raise ValueError("valid shares no class with labels; use graphs.read(valid, labels=...)")
    classes = Classes.of(lists + checks)
    targets = classes.encode(lists)
    used, held = hold_out(targets, 0 if checks else valid, given["seed"])

    names, own = graphs.node_label_names, graphs.node_attributes
    attributes = 0 if own is None else own.shape[1]
    matrix = _node_features(graphs, names, attributes)
    options = settle(given, Problem("graphs", len(used), form_of(matrix)))
    scaling = Scaling.fit(matrix, options.normalize)
    model = GraphClassifier(classes, names, attributes, options, scaling, runtime)
    module = model.module
    module.typical_size.fill_(max(1, graphs.num_nodes / len(graphs)))
    classes.start_bias(module.output.bias, targets)
    batches = _Batches(graphs, scaling.apply(matrix), module)
    random = np.random.default_rng(options.seed)

    def losses(_: int) -> Iterator[Tensor]:
        for some in shuffled_batches(len(used), options.batch_size, random):
            yield classes.loss(module(*batches[used[some]]), targets.take(used[some]))

    source, answers = (
        (model._batches(others), classes.encode(checks)) if checks else (batches, targets)
    )
    held = np.arange(len(checks)) if checks else held
    pieces = [(source[piece], answers.take(piece)) for piece in source.pieces(held)]

    @torch.no_grad()
    def validate() -> dict[str, float]:
        tallies = [classes.tally(module(*batch), wanted) for batch, wanted in pieces]
        return summarise(tallies, answers.take(held))

    model.history = fit(
        module, losses, len(used), validate if len(held) else None, options, runtime
    )
    return model
