"""Differentiable operations: the core's kernels for float32 on a CPU, and else plain PyTorch."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn import functional

from netemb import _core
from netemb.nn._sparse import Rows, Sparse

Activation = Literal["none", "relu", "elu"]
_ACTIVATIONS = {"none": 0, "relu": 1, "elu": 2}  # as in kernels/messages.hpp
_SLOPE = 0.2  # of GAT's leaky ReLU


def multiply(left: Rows, right: Tensor) -> Tensor:
    """The matrix product."""
    if isinstance(left, Sparse):
        return gather(left, right, left.weights)
    return _Product.call(left, right) if _is_native(left) and _is_native(right) else left @ right


def gather(matrix: Sparse, rows: Tensor, weights: Tensor | None = None) -> Tensor:
    """matrix @ rows. `weights` replace its values, with a column for each equal run of a row."""
    if _is_native(rows):
        return _Gather.call(matrix, rows, weights)
    columns = matrix.tensor("columns", rows.device)
    if weights is None:
        weights = matrix.tensor("values", rows.device)[:, None]
    weights = weights.to(rows.dtype)
    if weights.shape[1] == 1:
        starts = matrix.tensor("offsets", rows.device)[:-1]
        return functional.embedding_bag(
            columns, rows, starts, mode="sum", per_sample_weights=weights[:, 0]
        )
    messages = rows.index_select(0, columns).view(*weights.shape, rows.shape[1] // weights.shape[1])
    return _sum_by_row(matrix, (messages * weights[:, :, None]).flatten(1))


def maximum(matrix: Sparse, rows: Tensor) -> Tensor:
    """The largest of each number over the rows that a row of `matrix` lists; 0 if it lists none."""
    if not matrix.native.entries:
        return gather(matrix, rows)
    offsets = matrix.tensor("offsets", rows.device)
    if _is_native(rows):
        winners = matrix.native.largest(_array(rows), torch.get_num_threads())
        return rows.gather(0, torch.from_numpy(winners).long()) * (offsets.diff() > 0)[:, None]
    columns = matrix.tensor("columns", rows.device)
    return functional.embedding_bag(columns, rows, offsets[:-1], mode="max")


def entry_dots(matrix: Sparse, left: Tensor, right: Tensor) -> Tensor:
    """left[row] · right[column] for each entry."""
    if _is_native(left):
        return _Dots.call(matrix, left, right)[:, 0]
    rows, columns = (matrix.tensor(part, left.device) for part in ("rows", "columns"))
    return (left.index_select(0, rows) * right.index_select(0, columns)).sum(1)


def attention(matrix: Sparse, scores: Tensor) -> Tensor:
    """GAT's coefficient per entry and head, from each node's scores as sender, then as receiver."""
    if _is_native(scores):
        return _Attention.call(matrix, scores)
    rows, columns = (matrix.tensor(part, scores.device) for part in ("rows", "columns"))
    senders, receivers = scores.chunk(2, 1)
    both = senders.index_select(0, columns) + receivers.index_select(0, rows)
    logits = functional.leaky_relu(both, _SLOPE)
    tops = logits.new_zeros(len(matrix), logits.shape[1]).scatter_reduce_(
        0, rows[:, None].expand_as(logits), logits.detach(), "amax", include_self=False
    )
    powers = (logits - tops[rows]).exp()
    return powers / _sum_by_row(matrix, powers).index_select(0, rows)


def gate(rows: Tensor, activation: Activation = "none", dropout: float = 0) -> Tensor:
    """An activation, then dropout."""
    if activation == "none" and not dropout:
        return rows
    if _is_native(rows):
        seed = int(torch.randint(2**62, (), device="cpu")) if dropout else 0
        return _Gate.call(rows, (_ACTIVATIONS[activation], dropout, seed))
    active = rows if activation == "none" else getattr(functional, activation)(rows)
    return functional.dropout(active, dropout)


def _sum_by_row(matrix: Sparse, by_entry: Tensor) -> Tensor:
    totals = by_entry.new_zeros(len(matrix), by_entry.shape[1])
    return totals.index_add_(0, matrix.tensor("rows", by_entry.device), by_entry)


def _is_native(tensor: Tensor) -> bool:
    return tensor.is_cpu and tensor.dtype is torch.float32


def _array(tensor: Tensor) -> NDArray[np.float32]:
    return tensor.detach().numpy()


def _sparse_product(
    matrix: _core.nn.Sparse | _core.nn.Transposed, rows: Tensor, weights: Tensor | None
) -> Tensor:
    values = None if weights is None else _array(weights)
    return torch.from_numpy(matrix.multiply(_array(rows), values, torch.get_num_threads()))


def _dense_product(left: Tensor, right: Tensor, transpose_left: bool = False) -> Tensor:
    threads = torch.get_num_threads()
    return torch.from_numpy(_core.nn.matmul(_array(left), transpose_left, _array(right), threads))


def _dots(matrix: Sparse, left: Tensor, right: Tensor, heads: int) -> Tensor:
    threads = torch.get_num_threads()
    return torch.from_numpy(matrix.native.entry_dots(_array(left), _array(right), heads, threads))


class _Function(torch.autograd.Function):
    @classmethod
    def call(cls, *arguments: Any) -> Tensor:
        result: Tensor = cls.apply(*arguments)  # type: ignore[no-untyped-call]
        return result


class _Product(_Function):
    @staticmethod
    def forward(context: Any, left: Tensor, right: Tensor) -> Tensor:
        context.save_for_backward(left, right)
        return _dense_product(left, right)

    @staticmethod
    @once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (left, right), wanted = context.saved_tensors, context.needs_input_grad
        return (
            _dense_product(gradient, right.T) if wanted[0] else None,
            _dense_product(left, gradient, transpose_left=True) if wanted[1] else None,
        )


class _Gather(_Function):
    @staticmethod
    def forward(context: Any, matrix: Sparse, rows: Tensor, weights: Tensor | None) -> Tensor:
        context.matrix = matrix
        context.save_for_backward(rows if context.needs_input_grad[2] else None, weights)
        return _sparse_product(matrix.native, rows, weights)

    @staticmethod
    @once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (rows, weights), wanted = context.saved_tensors, context.needs_input_grad
        return (
            None,
            _sparse_product(context.matrix.transposed, gradient, weights) if wanted[1] else None,
            _dots(context.matrix, gradient, rows, weights.shape[1]) if wanted[2] else None,
        )


class _Dots(_Function):
    @staticmethod
    def forward(context: Any, matrix: Sparse, left: Tensor, right: Tensor) -> Tensor:
        context.matrix = matrix
        context.save_for_backward(left, right)
        return _dots(matrix, left, right, 1)

    @staticmethod
    @once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        left, right = context.saved_tensors
        return (
            None,
            _sparse_product(context.matrix.native, right, gradient),
            _sparse_product(context.matrix.transposed, left, gradient),
        )


class _Attention(_Function):
    @staticmethod
    def forward(context: Any, matrix: Sparse, scores: Tensor) -> Tensor:
        found = matrix.native.attention(_array(scores), _SLOPE, torch.get_num_threads())
        coefficients = torch.from_numpy(found)
        context.matrix = matrix
        context.save_for_backward(scores, coefficients)
        return coefficients

    @staticmethod
    @once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        scores, coefficients = map(_array, context.saved_tensors)
        native = context.matrix.native
        by_scores = native.attention_gradient(scores, _SLOPE, coefficients, _array(gradient))
        return None, torch.from_numpy(by_scores)


class _Gate(_Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, how: tuple[int, float, int]) -> Tensor:
        gated = torch.from_numpy(_core.nn.gate(_array(rows), None, *how, torch.get_num_threads()))
        context.how = how
        context.save_for_backward(gated)
        return gated

    @staticmethod
    @once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        gated = _array(context.saved_tensors[0])
        activation, dropout, seed = context.how
        threads = torch.get_num_threads()
        by_rows = _core.nn.gate(gated, _array(gradient), activation, dropout, seed, threads)
        return torch.from_numpy(by_rows), None
