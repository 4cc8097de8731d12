"""Two-layer networks in PyTorch Geometric, for bench/neural.py.

As in its examples, the features are a dense tensor and the graph an edge index. With `sparse`,
the adjacency is a CSR tensor, and so are features that came sparse.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.nn import GATConv, GCNConv, SAGEConv, SimpleConv

# In netemb's words.
SHAPES: dict[str, dict[str, Any]] = {
    "gcn": {"dim": 16, "dropout": 0.5, "input_dropout": 0.5},
    "graphsage": {"dim": 64, "dropout": 0.5, "input_dropout": 0.5},
    "gat": {"dim": 64, "heads": 8, "dropout": 0.6, "input_dropout": 0.6, "attention_dropout": 0.6},
}


class SparseSAGEConv(torch.nn.Module):
    """SAGEConv takes no sparse features. This is the same function, with the weights first."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.both = torch.nn.Linear(inputs, 2 * outputs)
        self.mean = SimpleConv("mean")

    def forward(self, x: Tensor, adjacency: Tensor) -> Any:
        own, theirs = self.both(x).chunk(2, 1)
        return own + self.mean(theirs, adjacency)


class Network(torch.nn.Module):
    def __init__(self, model: str, inputs: int, classes: int, sparse: bool) -> None:
        super().__init__()
        dim, self.dropout = SHAPES[model]["dim"], SHAPES[model]["dropout"]
        self.activation = functional.elu if model == "gat" else functional.relu
        if model == "gcn":
            layers = GCNConv(inputs, dim, cached=True), GCNConv(dim, classes, cached=True)
        elif model == "gat":
            layers = GATConv(inputs, dim // 8, 8, dropout=0.6), GATConv(dim, classes, dropout=0.6)
        else:
            layers = (SparseSAGEConv if sparse else SAGEConv)(inputs, dim), SAGEConv(dim, classes)
        self.layers = torch.nn.ModuleList(layers)

    def forward(self, x: Tensor, graph: Tensor) -> Any:
        if x.is_sparse_csr:
            values = functional.dropout(x.values(), self.dropout, self.training)
            x = torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), values, x.shape)
        else:
            x = functional.dropout(x, self.dropout, self.training)
        x = self.activation(self.layers[0](x, graph))
        return self.layers[1](functional.dropout(x, self.dropout, self.training), graph)


def prepare(data: Any, model: str, sparse: bool, threads: int) -> Callable[[int], float]:
    """A function that trains for some epochs, and gives the best validation accuracy."""
    warnings.filterwarnings("ignore", "Sparse")
    torch.set_num_threads(threads)
    place = {node: row for row, node in enumerate(data.ids)}
    rows = data.features[[place[node] for node in data.graph.ids]]
    is_dense = isinstance(rows, np.ndarray)
    x = functional.normalize(torch.tensor(rows if is_dense else rows.toarray()), 1)
    x = x.to_sparse_csr() if sparse and not is_dense else x
    graph = torch.tensor(np.array(data.graph.to_scipy().nonzero()), dtype=torch.int64)
    if sparse and model != "gat":  # GATConv is faster on an edge index
        graph = torch.sparse_coo_tensor(graph, torch.ones(graph.shape[1])).to_sparse_csr()
    place = {node: row for row, node in enumerate(data.graph.ids)}
    classes = sorted(set(data.train.values()))
    (train, taught), (valid, expected) = (
        torch.tensor([[place[node], classes.index(label)] for node, label in part.items()]).T
        for part in (data.train, data.valid)
    )

    def fit(epochs: int) -> float:
        network = Network(model, x.shape[1], len(classes), sparse)
        optimizer = torch.optim.Adam(network.parameters(), lr=0.01, weight_decay=5e-4)
        best = 0.0
        for _ in range(epochs):
            optimizer.zero_grad()
            torch.autograd.backward(
                functional.cross_entropy(network.train()(x, graph)[train], taught)
            )
            optimizer.step()
            with torch.no_grad():
                right = network.eval()(x, graph)[valid].argmax(1) == expected
            best = max(best, right.float().mean().item())
        return best

    return fit
