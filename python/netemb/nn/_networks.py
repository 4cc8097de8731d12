"""Stacks of layers, as ordinary torch modules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn import Module, ModuleList, functional

from netemb.nn._layers import Aggregator, GATLayer, GCNLayer, Layer, SAGELayer
from netemb.nn._ops import Activation, gate
from netemb.nn._sparse import Kind, Rows, Sparse


class Network(Module):
    """Called as `network(x, adjacency)`, or with one sampled block per layer.

    Parameters
    ----------
    inputs, dim, outputs
        The numbers per node before, between and after the layers. With no `outputs`, the last
        layer is a hidden one like the others.
    dropout, input_dropout
        After each hidden layer, and of the features.
    residual
        Adds its input to each hidden layer but the first.
    unit_length
        Scales each hidden layer's rows to length 1.
    """

    activation: ClassVar[Activation] = "relu"

    def __init__(
        self,
        make: Callable[[int, int, bool], Layer],
        inputs: int,
        dim: int,
        outputs: int | None,
        layers: int = 2,
        *,
        dropout: float = 0,
        input_dropout: float = 0,
        residual: bool = False,
        unit_length: bool = False,
    ) -> None:
        super().__init__()
        if layers < 1:
            raise ValueError(f"layers must be at least 1, not {layers}")
        self.widths = [inputs, *[dim] * (layers - 1), outputs or dim]
        self.hidden = layers - (outputs is not None)
        made = [make(self.widths[i], self.widths[i + 1], i < self.hidden) for i in range(layers)]
        self.layers = ModuleList(made)
        self.kind: Kind = made[0].kind
        self.per_message = made[0].per_message
        self.dropout = dropout
        self.input_dropout = input_dropout
        self.residual = residual
        self.unit_length = unit_length

    @property
    def bias(self) -> Any:
        """That of the outputs."""
        return self.layers[-1].bias

    def forward(self, x: Rows, adjacency: Sparse | Sequence[Sparse]) -> Tensor:
        blocks = [adjacency] * len(self.layers) if isinstance(adjacency, Sparse) else adjacency
        y = self.step(0, x, blocks[0])
        for depth in range(1, len(self.layers)):
            y = self.step(depth, y, blocks[depth])
        return y

    def step(self, depth: int, x: Rows, block: Sparse) -> Tensor:
        """One layer, with all that surrounds it."""
        if depth == 0 and self.training and self.input_dropout:
            x = self._dropped(x)
        y: Tensor = self.layers[depth](x, block)
        if depth >= self.hidden:
            return y
        if self.unit_length:
            y = functional.normalize(gate(y, self.activation))
        y = gate(y, self.activation, self.dropout * self.training)
        if self.residual and depth > 0 and isinstance(x, Tensor):
            return y + x[: len(y)]
        return y

    def _dropped(self, x: Rows) -> Rows:
        if isinstance(x, Tensor):
            return gate(x, dropout=self.input_dropout)
        values = x.tensor("values", self.bias.device)[:, None]
        return x.weighted(gate(values, dropout=self.input_dropout))


class GCN(Network):
    """Layers of `GCNLayer` with ReLU. Further keywords are `Network`'s."""

    def __init__(
        self, inputs: int, dim: int, outputs: int | None, layers: int = 2, **more: Any
    ) -> None:
        super().__init__(lambda a, b, _: GCNLayer(a, b), inputs, dim, outputs, layers, **more)


class GraphSAGE(Network):
    """Layers of `SAGELayer` with ReLU. Further keywords are `Network`'s."""

    def __init__(
        self,
        inputs: int,
        dim: int,
        outputs: int | None,
        layers: int = 2,
        aggregator: Aggregator = "mean",
        **more: Any,
    ) -> None:
        def make(before: int, after: int, _: bool) -> Layer:
            return SAGELayer(before, after, aggregator, dim)

        super().__init__(make, inputs, dim, outputs, layers, **more)


class GAT(Network):
    """Layers of `GATLayer` with ELU. The output has one head. Further keywords are `Network`'s."""

    activation = "elu"

    def __init__(
        self,
        inputs: int,
        dim: int,
        outputs: int | None,
        layers: int = 2,
        heads: int = 8,
        attention_dropout: float = 0,
        **more: Any,
    ) -> None:
        def make(before: int, after: int, hidden: bool) -> Layer:
            return GATLayer(before, after, heads if hidden else 1, attention_dropout)

        super().__init__(make, inputs, dim, outputs, layers, **more)


class PinSAGE(GraphSAGE):
    """Pools by importance (Ying et al., 2018): its adjacency holds shares of visits.

    The outputs have length 1. Further keywords are `Network`'s.
    """

    def __init__(
        self, inputs: int, dim: int, outputs: int | None, layers: int = 2, **more: Any
    ) -> None:
        super().__init__(inputs, dim, outputs, layers, "importance", **more)

    def step(self, depth: int, x: Rows, block: Sparse) -> Tensor:
        y = super().step(depth, x, block)
        return functional.normalize(y) if depth == len(self.layers) - 1 else y


NETWORKS: dict[str, type[Network]] = {
    "gcn": GCN,
    "graphsage": GraphSAGE,
    "gat": GAT,
    "pinsage": PinSAGE,
}


def moved(x: Rows, device: torch.device) -> Rows:
    """A sparse matrix moves its parts when they are used."""
    return x if isinstance(x, Sparse) else x.to(device)
