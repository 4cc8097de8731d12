"""Labels as a network learns them: classes, the loss, the score and a part held out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from netemb._ids import encode_ids
from netemb.nn._sparse import Indices, Sparse

_ENOUGH = 500  # labelled examples from which a tenth is worth holding out


class Classes:
    def __init__(self, names: list[Any], multi: bool) -> None:
        self.names = names
        self.multi = multi

    @classmethod
    def of(cls, labels: Sequence[list[Any]]) -> Classes:
        names = list(dict.fromkeys(chain.from_iterable(labels)))
        encode_ids(names)  # refuses what could not be saved, and 1 beside "1"
        if len(names) < 2:
            raise ValueError(f"there must be at least two classes, but every label is {names[0]!r}")
        for name in names:
            if isinstance(name, float) and not name.is_integer():
                raise ValueError(f"labels must name classes, but {name} looks like a measurement")
        with suppress(TypeError):
            names = sorted(names)
        return cls(names, any(len(own) != 1 for own in labels))

    def encode(self, labels: Sequence[list[Any]]) -> Sparse:
        """A row of ones for each example."""
        codes = dict(zip(self.names, range(len(self.names)), strict=True))
        columns = np.fromiter(map(codes.__getitem__, chain.from_iterable(labels)), np.int64)
        return Sparse._from_lengths(
            np.fromiter(map(len, labels), np.int64), columns, None, len(codes)
        )

    def start_bias(self, bias: Tensor, targets: Sparse) -> None:
        """Rare labels start unlikely; learning that first would wreck the hidden layers."""
        if self.multi:
            counts = np.bincount(targets.columns, minlength=len(self.names))
            bias.data.copy_(torch.logit(torch.from_numpy((counts + 1) / (len(targets) + 2))))

    def loss(self, scores: Tensor, targets: Sparse) -> Tensor:
        """The mean over examples."""
        columns = targets.tensor("columns", scores.device)
        if not self.multi:
            return functional.cross_entropy(scores, columns)
        wanted = torch.zeros_like(scores)
        wanted[targets.tensor("rows", scores.device), columns] = 1
        total = functional.binary_cross_entropy_with_logits(scores, wanted, reduction="sum")
        return total / len(scores)

    def probabilities(self, scores: Tensor) -> Tensor:
        return scores.sigmoid() if self.multi else scores.softmax(1)

    def choose(self, scores: Tensor) -> Tensor:
        """A mask: the likeliest class, and with several labels any other that is likely."""
        chosen = scores > 0 if self.multi else torch.zeros_like(scores, dtype=torch.bool)
        return chosen.scatter_(1, scores.argmax(1, keepdim=True), True)

    def decode(self, scores: Tensor) -> list[Any]:
        if not self.multi:
            return list(map(self.names.__getitem__, scores.argmax(1).tolist()))
        labels: list[list[Any]] = [[] for _ in range(len(scores))]
        for row, column in self.choose(scores).nonzero().tolist():
            labels[row].append(self.names[column])
        return labels

    def tally(self, scores: Tensor, targets: Sparse) -> tuple[float, int, int]:
        """The total loss, the labels that were found, and those chosen."""
        chosen = self.choose(scores)
        right = chosen[
            targets.tensor("rows", scores.device), targets.tensor("columns", scores.device)
        ]
        loss = self.loss(scores, targets).item() * len(scores)
        return loss, int(right.count_nonzero()), int(chosen.count_nonzero())

    def score(self, predicted: list[Any], labels: Sequence[list[Any]]) -> float:
        """Micro-F1, which for one label each is the accuracy."""
        encode_ids([*self.names, *set(chain.from_iterable(labels))])  # refuses 1 beside "1"
        guesses = predicted if self.multi else [[label] for label in predicted]
        right = sum(len({*mine} & {*true}) for mine, true in zip(guesses, labels, strict=True))
        return 2 * right / sum(map(len, chain(guesses, labels)))


def summarise(tallies: Iterable[tuple[float, int, int]], targets: Sparse) -> dict[str, float]:
    loss, right, chosen = map(sum, zip(*tallies, strict=True))
    score = 2 * right / (chosen + targets.native.entries)
    return {"valid_loss": loss / len(targets), "valid_score": score}


def is_share(valid: Any) -> bool:
    """Whether `valid` leaves it to netemb which examples to hold out."""
    if isinstance(valid, Real) and not 0 <= float(valid) < 1:
        raise ValueError(f"as a share, valid must be at least 0 and below 1, not {valid}")
    return valid is None or isinstance(valid, Real)


def hold_out(targets: Sparse, share: float | None, seed: int) -> tuple[Indices, Indices]:
    """The examples to train on and to validate on, with each class spread evenly."""
    count = len(targets)
    if share is None:
        share = 0.1 * (count >= _ENOUGH)
    held = min(int(np.ceil(share * count)), count - 1)
    first = np.append(targets.columns, 0)[targets.offsets[:-1]]
    order = np.lexsort((np.random.default_rng(seed).random(count), first))
    is_held = np.zeros(count, bool)
    is_held[order[(2 * np.arange(held) + 1) * count // (2 * held or 1)]] = True
    return np.flatnonzero(~is_held), np.flatnonzero(is_held)
