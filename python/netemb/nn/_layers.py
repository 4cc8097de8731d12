"""The layers. Each maps a row per column of an adjacency to a row per row of it.

Weights are stored inputs × outputs, the transpose of `torch.nn.Linear`'s, so that a sparse row of
features adds up whole rows of them.
"""

from __future__ import annotations

from typing import ClassVar, Literal, get_args

import numpy as np
import torch
from torch import Tensor
from torch.nn import LSTM, Module, Parameter
from torch.nn.utils.rnn import PackedSequence

from netemb.nn._ops import attention, gate, gather, maximum, multiply
from netemb.nn._sparse import Kind, Rows, Sparse, head

Aggregator = Literal["mean", "pool", "lstm", "importance"]
_SPARSE_COST = 8  # of a multiplication in a sparse product, against one in a dense product
_LONGEST = 25  # neighbours that an LSTM reads


def _glorot(inputs: int, outputs: int) -> Parameter:
    return Parameter(torch.nn.init.xavier_uniform_(torch.empty(inputs, outputs)))


def _gathers_first(operator: Sparse, x: Rows, outputs: int) -> bool:
    """Whether (A x) W is less work than A (x W)."""
    (height, width), inputs = operator.shape, x.shape[1]
    extra = _SPARSE_COST * operator.native.entries * (inputs - outputs)
    return isinstance(x, Tensor) and extra < (width - height) * inputs * outputs


def _propagate(operator: Sparse, x: Rows, weight: Tensor, values: Tensor | None = None) -> Tensor:
    if isinstance(x, Tensor) and _gathers_first(operator, x, weight.shape[1]):
        return multiply(gather(operator, x, values), weight)
    return gather(operator, multiply(x, weight), values)


class Dense(Module):
    """x W + b, for dense or sparse x."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = _glorot(inputs, outputs)
        self.bias = Parameter(torch.zeros(outputs))

    def forward(self, x: Rows) -> Tensor:
        return multiply(x, self.weight).add_(self.bias)


class Layer(Module):
    """Called as `layer(x, adjacency)`."""

    kind: ClassVar[Kind]

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = _glorot(inputs, outputs)
        self.bias = Parameter(torch.zeros(outputs))
        self.per_message = 16  # roughly, the numbers that it holds for each

    def extra_repr(self) -> str:
        return f"outputs={len(self.bias)}"


class GCNLayer(Layer):
    """D^-½ (A + I) D^-½ x W + b (Kipf and Welling, 2017). A node's own self-loop stands for I."""

    kind = "symmetric"

    def forward(self, x: Rows, adjacency: Sparse) -> Tensor:
        return _propagate(adjacency.operator(self.kind), x, self.weight).add_(self.bias)


class SAGELayer(Layer):
    """AGG(neighbours) W + x B + b (Hamilton, Ying and Leskovec, 2017).

    Parameters
    ----------
    aggregator
        "mean" is the mean by edge weight. The others first map each neighbour to `inner` numbers:
        "pool" takes their maximum, "importance" their mean by edge weight, and "lstm" reads up to
        25 neighbours, shuffled while training.
    """

    kind = "mean"

    def __init__(
        self, inputs: int, outputs: int, aggregator: Aggregator = "mean", inner: int | None = None
    ) -> None:
        if aggregator not in get_args(Aggregator):
            raise ValueError(f"aggregator must be in {get_args(Aggregator)}, not {aggregator!r}")
        inner = inputs if aggregator == "mean" else inner or outputs
        super().__init__(inner, outputs)
        self.aggregator = aggregator
        self.own_weight = _glorot(inputs, outputs)
        if aggregator != "mean":
            self.message = Dense(inputs, inner)
        if aggregator == "lstm":
            self.lstm = LSTM(inner, inner)
            self.per_message = 6 * inner

    def forward(self, x: Rows, adjacency: Sparse) -> Tensor:
        operator = adjacency.operator(self.kind)
        messages = x if self.aggregator == "mean" else gate(self.message(x), "relu")
        if self.aggregator in ("mean", "importance"):
            theirs = _propagate(operator, messages, self.weight)
        else:
            assert isinstance(messages, Tensor)
            reduce = maximum if self.aggregator == "pool" else self._read
            theirs = multiply(reduce(operator, messages), self.weight)
        return theirs.add_(multiply(head(x, len(operator)), self.own_weight)).add_(self.bias)

    def _read(self, operator: Sparse, messages: Tensor) -> Tensor:
        """The LSTM's last output on each row's neighbours, spread evenly if there are too many."""
        if not operator.native.entries:
            return gather(operator, messages)
        columns, degrees = operator.columns, operator.lengths
        if self.training:
            noise = torch.rand(len(columns), dtype=torch.float64, device="cpu").numpy()
            columns = columns[np.argsort(operator.rows + noise)]
        order = np.argsort(-degrees, kind="stable")[: np.count_nonzero(degrees)]
        lengths = np.minimum(degrees[order], _LONGEST)
        step, place = np.nonzero(np.arange(lengths[0])[:, None] < lengths)
        rows = order[place]
        entries = operator.offsets[rows] + step * degrees[rows] // lengths[place]
        read = messages.index_select(0, torch.from_numpy(columns[entries]).to(messages.device))
        _, (last, _) = self.lstm(PackedSequence(read, torch.from_numpy(np.bincount(step))))
        result = messages.new_zeros(len(operator), messages.shape[1])
        return result.index_copy(0, torch.from_numpy(order).to(messages.device), last[0])


class GATLayer(Layer):
    """Attention over a node and its neighbours (Veličković et al., 2018). Weights are not used.

    Parameters
    ----------
    outputs, heads
        Each head gives an equal share of the outputs.
    dropout
        Of the attention coefficients.
    """

    kind = "loops"

    def __init__(self, inputs: int, outputs: int, heads: int = 1, dropout: float = 0) -> None:
        if heads < 1 or outputs % heads:
            raise ValueError(f"{outputs} outputs cannot be shared equally among {heads} heads")
        super().__init__(inputs, outputs)
        self.dropout = dropout
        self.sender = _glorot(heads, outputs // heads)
        self.receiver = _glorot(heads, outputs // heads)

    def forward(self, x: Rows, adjacency: Sparse) -> Tensor:
        operator, heads = adjacency.operator(self.kind), len(self.sender)
        # Block diagonal, so that one product gives every head's two scores.
        blocks = torch.eye(heads, device=self.bias.device)[:, None, None]
        scoring = (torch.stack([self.sender, self.receiver], 2)[..., None] * blocks).flatten(0, 1)
        scoring = scoring.flatten(1)
        if heads == 1 and _gathers_first(operator, x, len(self.bias)):
            weights = self._attend(operator, multiply(x, self.weight @ scoring))
            return _propagate(operator, x, self.weight, weights).add_(self.bias)
        values = multiply(x, self.weight)
        weights = self._attend(operator, multiply(values, scoring))
        return gather(operator, values, weights).add_(self.bias)

    def _attend(self, operator: Sparse, scores: Tensor) -> Tensor:
        return gate(attention(operator, scores), dropout=self.dropout * self.training)
