"""Running a network on some nodes: on sampled neighbourhoods, or exactly and layer by layer.

Either way only the nodes within reach are computed, which for a few labels is a small part of the
graph.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from netemb import _core
from netemb.nn._networks import Network, moved
from netemb.nn._sparse import Indices, Rows, Sparse, take

T = TypeVar("T")
PIECE = 1 << 24  # numbers that one step of inference may hold


def sample_blocks(
    operator: Sparse, rows: Indices, fanouts: Sequence[int | None], seed: int = 0
) -> tuple[list[Sparse], Indices]:
    """One block per layer, and the nodes whose features the first takes. `fanouts` go outwards."""
    blocks = []
    for hop, fanout in enumerate(fanouts):
        block, rows = operator.sample(rows, fanout, seed + hop)
        blocks.append(block)
    return blocks[::-1], rows


class Inputs:
    """A graph and its features, as a network takes them."""

    def __init__(self, network: Network, adjacency: Sparse, features: Rows) -> None:
        self.network = network
        self.operator = adjacency.operator(network.kind)
        self.features = features

    def batch(
        self, rows: Indices, fanout: Sequence[int] | None, random: np.random.Generator
    ) -> tuple[Rows, list[Sparse]]:
        """The network's arguments for distinct rows."""
        fanouts: Sequence[int | None] = fanout or [None] * len(self.network.layers)
        blocks, nodes = sample_blocks(self.operator, rows, fanouts, int(random.integers(2**62)))
        held = sum(
            len(block) * width + block.native.entries * self.network.per_message / 4
            for block, width in zip(blocks, self.network.widths[1:], strict=True)
        )
        _core.nn.require_memory(16.0 * held, "a step", "lower batch_size, fanout or dim")
        return self.features_of(nodes), blocks

    def features_of(self, nodes: Indices) -> Rows:
        return moved(take(self.features, nodes), self.network.bias.device)

    def outputs(
        self,
        rows: Indices,
        depth: int | None = None,
        finish: Callable[[Tensor], Tensor] | None = None,
    ) -> Tensor:
        """The exact outputs of the first `depth` layers, on the CPU. Rows may repeat."""
        size = 8.0 * len(rows) * self.network.widths[depth or -1]
        _core.nn.require_memory(size, "the result", "ask for fewer nodes at a time")
        distinct, places = np.unique(rows, return_inverse=True)
        exact = Inference(self, distinct, depth)
        found = torch.cat(exact.run(lambda y, _: (finish(y) if finish else y).cpu()))
        return found if np.array_equal(distinct, rows) else found[torch.from_numpy(places)]


class Inference:
    """The exact outputs for distinct rows. Each layer is finished, in pieces, before the next."""

    def __init__(self, inputs: Inputs, rows: Indices, depth: int | None = None) -> None:
        self._inputs = inputs
        fanouts = [None] * (depth or len(inputs.network.layers))
        self._blocks, self._nodes = sample_blocks(inputs.operator, rows, fanouts)
        widths = list(inputs.network.widths)
        if isinstance(inputs.features, Sparse):
            widths[0] = 2 * inputs.features.native.entries // len(inputs.features)
        self._cuts = [
            _cut(block, max(widths[i : i + 2]), inputs.network.per_message)
            for i, block in enumerate(self._blocks)
        ]
        held = sum(len(block) * widths[i + 1] for i, block in enumerate(self._blocks[:-1][:2]))
        _core.nn.require_memory(8.0 * held, "the hidden layers", "lower dim")
        self._features = inputs.features_of(self._nodes) if len(self._cuts[0]) == 2 else None

    @torch.no_grad()
    def run(self, finish: Callable[[Tensor, slice], T]) -> list[T]:
        """What finish(outputs, their rows) makes of each piece of the last layer."""
        self._inputs.network.eval()
        x = self._features
        last = len(self._blocks) - 1
        for depth in range(last):
            pieces = [y for y, _ in self._layer(depth, x)]
            x = pieces.pop() if len(pieces) == 1 else torch.cat(pieces)
            del pieces
        return [finish(*piece) for piece in self._layer(last, x)]

    def _layer(self, depth: int, x: Rows | None) -> Iterator[tuple[Tensor, slice]]:
        block, cuts, step = self._blocks[depth], self._cuts[depth], self._inputs.network.step
        if x is not None and len(cuts) == 2:
            yield step(depth, x, block), slice(None)
            return
        for begin, end in pairwise(cuts):
            piece, nodes = block.sample(np.arange(begin, end))
            rows = self._inputs.features_of(self._nodes[nodes]) if x is None else take(x, nodes)
            yield step(depth, rows, piece), slice(begin, end)


def _cut(block: Sparse, width: int, per_message: int) -> list[int]:
    """Where pieces of rows start, and the last ends."""
    if block.shape[1] * width <= PIECE and block.native.entries * per_message <= PIECE:
        return [0, len(block)]
    piece = (block.offsets[:-1] + np.arange(len(block))) * max(width, per_message) // PIECE
    return [0, *(np.flatnonzero(np.diff(piece)) + 1).tolist(), len(block)]
