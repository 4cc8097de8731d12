"""Training without labels: nodes on one short walk should have like vectors, and others unlike."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from netemb import _core
from netemb._embedding import Embedding
from netemb._graph import Graph
from netemb.nn._blocks import Inputs
from netemb.nn._features import Scaling, Table, form_of
from netemb.nn._loop import Runtime, fit
from netemb.nn._model import Saved, make_network
from netemb.nn._one_graph import Data, GraphModel, all_nodes, own_vectors
from netemb.nn._ops import entry_dots, multiply
from netemb.nn._options import Options, Problem, settle
from netemb.nn._sparse import Sparse, take

_POOL = 128  # negatives that a batch shares


class Encoder(GraphModel):
    """The network behind a `NetworkEmbedding`. `on(edges, features).embed()` takes new nodes."""

    _task = "walks"

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._place(make_network(self._options, len(self._scaling.scale), self._options.dim))

    @classmethod
    def _read(cls, saved: Saved, *basics: Any) -> Encoder:
        model = cls(*basics, saved.facts)
        model._read_data(saved)
        return model


class NetworkEmbedding(Embedding):
    """The usual `netemb.Embedding`, and as `network` the `Encoder` that made it."""

    network: Encoder

    @classmethod
    def _of(cls, network: Encoder) -> NetworkEmbedding:
        plain = network.embed()
        norm = float(np.linalg.norm(plain.vectors, axis=1).mean())
        norms = [*[np.nan] * (len(network.history) - 1), norm]
        history: list[Any] = [
            (epoch["loss"], norm, []) for epoch, norm in zip(network.history, norms, strict=True)
        ]
        options = json.dumps({"method": network.options["model"], **network.options}).encode()
        self = cls.__new__(cls)
        self._attach(
            _core.Embedding(plain._native.ids, plain.vectors, options, history, []), network._files
        )
        self.network = network
        return self


def train_unlabelled(
    graph: Graph, table: Table | None, given: dict[str, Any], runtime: Runtime
) -> Encoder:
    index = all_nodes(graph, table)
    matrix = table.rows_of(index.ids) if table else own_vectors(graph, given["seed"], runtime)
    options = settle(given, Problem("walks", graph.num_nodes, form_of(matrix, table)))
    scaling = Scaling.fit(matrix, options.normalize, graph.num_nodes)
    model = Encoder(options, scaling, runtime, GraphModel._facts_of(graph, table))
    model._data = Data(index, Sparse.from_graph(graph, len(index.ids)), scaling.apply(matrix))
    del matrix
    losses = _WalkLosses(model._inputs(), graph, options)
    model.history = fit(model.module, losses, graph.num_nodes, None, options, runtime)
    return model


class _WalkLosses:
    """Skip-gram with negative sampling. A walk's first node pairs with each later one."""

    def __init__(self, inputs: Inputs, graph: Graph, options: Options) -> None:
        self.inputs = inputs
        self.options = options
        self.nodes = graph.num_nodes
        self.random = np.random.default_rng(options.seed)
        threads = torch.get_num_threads()
        self.walker = _core.nn.Walker(graph._native, options.walk_length, options.seed, threads)
        self.noise = np.cumsum(np.bincount(graph._native.targets) ** 0.75)

    def __call__(self, epoch: int) -> Iterator[Tensor]:
        steps = -(-self.nodes // self.options.batch_size)
        for step in range(steps):
            ends = (self.nodes * part // steps for part in (step, step + 1))
            yield self._loss(*self.walker.walks(epoch, *ends))

    def _loss(self, walks: Any, offsets: Any) -> Tensor:
        starts, pairs = offsets[:-1].astype(np.int64), np.diff(offsets).astype(np.int64) - 1
        noise = np.searchsorted(self.noise, self.random.random(_POOL) * self.noise[-1], "right")
        nodes, places = np.unique(np.append(walks, noise), return_inverse=True)
        vectors = self.inputs.network(*self.inputs.batch(nodes, self.options.fanout, self.random))
        firsts, negatives = take(vectors, places[starts]), take(vectors, places[-_POOL:])
        assert isinstance(firsts, Tensor) and isinstance(negatives, Tensor)
        later = Sparse._from_lengths(pairs, np.delete(places[:-_POOL], starts), None, len(nodes))
        near = functional.softplus(-entry_dots(later, firsts, vectors)).sum()
        far = functional.softplus(multiply(firsts, negatives.T)).mean(1)
        shares = torch.from_numpy(pairs * self.options.negatives).to(far)
        return (near + far @ shares) / max(int(pairs.sum()), 1)
