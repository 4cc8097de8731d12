"""Models of the nodes of one graph, which they keep, and which another can replace."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any, TypeVar

import numpy as np
import torch

from netemb._embedding import Embedding
from netemb._files import is_path
from netemb._graph import Graph, read_graph
from netemb._ids import encode_ids
from netemb._lookup import is_many
from netemb._tables import is_frame
from netemb._train import train
from netemb.nn._blocks import Inputs
from netemb.nn._features import Index, Matrix, Scaling, Table, feature_files, read_features, stack
from netemb.nn._loop import Runtime
from netemb.nn._model import Contents, Model, Saved
from netemb.nn._networks import Network
from netemb.nn._options import Options
from netemb.nn._sparse import Indices, Rows, Sparse, take

Self = TypeVar("Self", bound="GraphModel")
NO_NODE = "the graph has no node {}"


@dataclass
class Data:
    index: Index
    adjacency: Sparse
    features: Rows  # scaled


def read_table(graph: Graph, features: Any, progress: bool | None, items: bool) -> Table | None:
    """The features, under the graph's own ids. Those of `items` need no side."""
    table = None if features is None else read_features(features, progress)
    if table is None or items or not graph.bipartite:
        return table
    rows = Index(graph.ids, True).find(
        table.index.ids, NO_NODE + ", which has features", ValueError
    )
    return Table(Index(list(map(graph.ids.__getitem__, rows.tolist()))), table.matrix, table.names)


def all_nodes(graph: Graph, table: Table | None) -> Index:
    """The graph's nodes, and then those that only have features, which are isolated."""
    index = Index(graph.ids, graph.bipartite)
    extra = list(filterfalse(index.rows.__contains__, table.index.ids)) if table else []
    if extra and not graph.bipartite:
        encode_ids(graph.ids + extra)  # refuses "7" beside 7
    return Index(graph.ids + extra) if extra else index


def read_alike(edges: Any, reading: dict[str, Any]) -> dict[str, Any]:
    """Of the keywords that the training edges were read with, those that carry over to `edges`."""
    names = ["weighted"] if isinstance(edges, Graph) else ["weighted", "duplicates"]
    if is_path(edges) or is_frame(edges):
        names += ["source_column", "target_column", "weight_column"]
    return {name: reading[name] for name in names if reading.get(name) not in (None, "auto")}


def own_vectors(graph: Graph, seed: int, runtime: Runtime) -> Matrix:
    return train(graph, seed=seed, threads=runtime.threads, progress=runtime.progress).vectors


class GraphModel(Model):
    module: Network

    def __init__(
        self, options: Options, scaling: Scaling, runtime: Runtime, facts: dict[str, Any]
    ) -> None:
        super().__init__(options, scaling, runtime)
        self._facts = {name: bool(facts[name]) for name in ("directed", "bipartite", "own_vectors")}
        self._columns: list[str] | None = facts.get("columns")
        self._reading: dict[str, Any] = facts.get("reading", {})
        self._data: Data | None = None

    @staticmethod
    def _facts_of(graph: Graph, table: Table | None) -> dict[str, Any]:
        facts = {"directed": graph.directed, "bipartite": graph.bipartite, "own_vectors": not table}
        return {**facts, "columns": table.names if table else None}

    @property
    def ids(self) -> list[Any]:
        """The nodes that it can be asked about."""
        return list(self._held.index.ids)

    def on(self: Self, edges: Any, features: Any = None, **reading: Any) -> Self:
        """The same network on another graph, which may have old nodes, new ones or both.

        Parameters
        ----------
        edges
            All the edges of that graph. They are read as those it was trained on were, unless
            further keywords for `netemb.read_graph` say otherwise.
        features
            Those of the new nodes. An old node keeps its own unless it has a row here.
        """
        runtime = self._runtime
        if self._facts["own_vectors"] and features is not None:
            raise ValueError("this network was trained without features, so it takes none")
        as_before = {name: self._facts[name] for name in ("directed", "bipartite")}
        graph = read_graph(
            edges, threads=runtime.threads, **as_before | read_alike(edges, self._reading) | reading
        )
        table = read_table(graph, features, runtime.progress, self._task == "items")
        if table and table.names and self._columns and table.names != self._columns:
            raise ValueError(f"the features' columns must be {self._columns}, in that order")
        other = copy.copy(self)
        other._protect([*graph._inputs, *feature_files(features)])
        with runtime.running():
            other._take(graph, table, self._known(graph, table))
        return other

    def embed(self, nodes: Iterable[Any] | None = None) -> Embedding:
        """The vectors of some nodes, or all. A classifier's are its last hidden layer."""
        ids, rows = self._rows(nodes)
        with self._runtime.running():
            vectors = self._inputs().outputs(rows, self._vector_depth())
        embedding = Embedding(ids, vectors.numpy(), bipartite=self._has_sides())
        embedding._inputs = list(self._files)
        return embedding

    def _vector_depth(self) -> int | None:
        return None

    def _has_sides(self) -> bool:
        return self._facts["bipartite"]

    def _take(self, graph: Graph, table: Table | None, known: tuple[Index, Rows]) -> None:
        index = all_nodes(graph, table)
        adjacency = Sparse.from_graph(graph, len(index.ids))
        self._data = Data(index, adjacency, features_for(index.ids, known))

    def _known(self, graph: Graph, table: Table | None) -> tuple[Index, Rows]:
        """The scaled features at hand. Where an id is listed twice, the later row counts."""
        if table and self._data is None:
            return table.index, self._scaling.apply(table.matrix)
        old = self._held
        if table:
            rows = stack(old.features, self._scaling.apply(table.matrix))
            return Index(old.index.ids + table.index.ids), rows
        if not self._facts["own_vectors"]:
            return old.index, old.features
        return self._extended(old.index.ids, graph)

    def _extended(self, ids: list[Any], graph: Graph) -> tuple[Index, Rows]:
        old = self._held.features
        vectors = old.to_dense() if isinstance(old, Sparse) else old.numpy()
        bigger = Embedding(ids, vectors, bipartite=graph.bipartite).extend(
            graph, threads=self._runtime.threads
        )
        return Index(bigger.ids), torch.from_numpy(bigger.vectors)

    def _require_data(self) -> Data:
        if self._data is None:
            raise ValueError("this model was saved without its data; give it edges and features")
        return self._data

    @property
    def _held(self) -> Data:
        return self._require_data()

    def _inputs(self) -> Inputs:
        return Inputs(self.module, self._held.adjacency, self._held.features)

    def _rows(self, nodes: Any) -> tuple[list[Any], Indices]:
        """For None, one node or several."""
        index = self._held.index
        if nodes is None:
            return index.ids, np.arange(len(index.ids))
        rows = index.find(nodes if is_many(nodes) else [nodes], NO_NODE)
        return list(map(index.ids.__getitem__, rows.tolist())), rows

    def _write(self, contents: Contents, data: bool) -> None:
        contents.facts |= {**self._facts, "columns": self._columns, "reading": self._reading}
        if not data and self._facts["own_vectors"]:
            raise ValueError("a network trained without features is of no use without its data")
        if data and self._data is not None:
            contents.add_list("ids", self._data.index.ids)
            contents.add_rows("adjacency", self._data.adjacency)
            contents.add_rows("features", self._data.features)

    def _read_data(self, saved: Saved) -> None:
        if saved.has_list("ids"):
            ids = saved.list("ids")
            adjacency = saved.sparse("adjacency", (len(ids), len(ids)))
            features = saved.rows("features", (len(ids), len(self._scaling.scale)))
            self._data = Data(Index(ids, self._has_sides()), adjacency, features)


def features_for(nodes: list[Any], known: tuple[Index, Rows]) -> Rows:
    index, rows = known
    return take(rows, index.find(nodes, "the node {} has no row of features", ValueError))
