"""The training loop, and the threads, device and seed that it runs with."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import Module
from torch.optim.adam import adam

from netemb import _core
from netemb._progress import is_shown
from netemb.nn._options import Options, checked
from netemb.nn._sparse import Indices

History = list[dict[str, float]]


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    threads: int
    progress: bool | None = False

    @classmethod
    def of(cls, device: str | torch.device, threads: int | None, progress: bool | None) -> Runtime:
        try:
            found = torch.zeros(1, device=device)
            found.item()
        except (RuntimeError, AssertionError, ImportError) as error:
            cause = str(error).partition("\n")[0][:200]
            raise ValueError(f"device {str(device)!r} cannot be used: {cause}") from None
        count = _core.nn.available_threads() if threads is None else checked("threads", threads)
        return cls(found.device, count, progress)

    @contextmanager
    def running(self) -> Iterator[None]:
        before = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            yield
        finally:
            torch.set_num_threads(before)

    @contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        """Leaves PyTorch's own random numbers as they were."""
        on_cpu = self.device.type == "cpu"
        others = (
            {"devices": []}
            if on_cpu
            else {"devices": [self.device], "device_type": self.device.type}
        )
        with self.running(), torch.random.fork_rng(**others), torch.enable_grad():
            (torch.default_generator if on_cpu else torch).manual_seed(seed)
            yield


def shuffled_batches(count: int, size: int, random: np.random.Generator) -> list[Indices]:
    """Of nearly equal sizes, since a small last batch would make a noisy step."""
    return list(np.array_split(random.permutation(count), math.ceil(count / size)))


class _Adam:
    """Adam, and if `noisy` a running mean of the weights over about the last tenth of its steps.

    It calls PyTorch's function, since the first use of the class spends seconds on imports.
    """

    def __init__(self, module: Module, options: Options, noisy: bool) -> None:
        self.weights: list[Tensor] = list(module.parameters())
        self.means = [torch.zeros_like(weight) for weight in self.weights]
        self.squares = [torch.zeros_like(weight) for weight in self.weights]
        self.steps = [weight.new_zeros(()) for weight in self.weights]
        self.averages = [w.detach().clone() for w in self.weights] if noisy else self.weights
        self.noisy = noisy
        self.count = 0
        self.options = options

    def swap(self) -> None:
        """Puts the averages in place of the weights, or back."""
        if self.noisy:
            for weight, average in zip(self.weights, self.averages, strict=True):
                before = weight.detach().clone()
                weight.data.copy_(average)
                average.copy_(before)

    def step(self, loss: Tensor) -> None:
        gradients = torch.autograd.grad(loss, self.weights, materialize_grads=True)
        with torch.no_grad():
            adam(
                self.weights,
                [gradient.contiguous() for gradient in gradients],
                self.means,
                self.squares,
                [],
                self.steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=self.options.lr,
                weight_decay=self.options.reg,
                eps=1e-8,
                maximize=False,
            )
            if self.noisy:
                for average, weight in zip(self.averages, self.weights, strict=True):
                    average.lerp_(weight, 10 / (10 + self.count))
        self.count += 1


def fit(
    module: Module,
    losses: Callable[[int], Iterable[Tensor]],
    examples: int,
    validate: Callable[[], dict[str, float]] | None,
    options: Options,
    runtime: Runtime,
) -> History:
    """Takes a step on each of losses(epoch), and leaves the module with its best epoch's weights.

    validate() gives a "valid_score", and perhaps a "valid_loss", which breaks ties. Training stops
    when neither has improved for `patience` epochs.
    """
    optimizer = _Adam(module, options, noisy=options.batch_size < examples)
    history: History = []
    best, least_loss, improved = (-math.inf, -math.inf), math.inf, 0
    kept = optimizer.averages
    steps = options.epochs * math.ceil(examples / options.batch_size)
    with _bar(steps, runtime.progress) as advance:
        for epoch in range(options.epochs):
            module.train()
            values = []
            for loss in losses(epoch):
                optimizer.step(loss)
                values.append(loss.item())
                _refuse_divergence(math.isfinite(values[-1]), options)
                advance(history)
            history.append({"loss": sum(values) / len(values)})
            if validate is None:
                continue
            module.eval()
            optimizer.swap()
            history[-1] |= validate()
            optimizer.swap()
            score, valid_loss = history[-1]["valid_score"], history[-1].get("valid_loss", math.inf)
            if (score, -valid_loss) > best:
                best, improved = (score, -valid_loss), epoch
                kept = [average.detach().clone() for average in optimizer.averages]
            if valid_loss < least_loss:
                least_loss, improved = valid_loss, epoch
            if epoch - improved >= options.patience:
                break
    for weight, value in zip(optimizer.weights, kept, strict=True):
        _refuse_divergence(bool(value.isfinite().all()), options)
        weight.data.copy_(value.data)
    module.eval()
    return history


def _refuse_divergence(finite: bool, options: Options) -> None:
    if not finite:
        raise FloatingPointError(
            f"training diverged; lower lr from {options.lr:g}, or normalize the features"
        )


@contextmanager
def _bar(steps: int, progress: bool | None) -> Iterator[Callable[[History], None]]:
    if not is_shown(progress):
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(desc="training", unit=" steps", total=steps, leave=False) as bar:

        def advance(history: History) -> None:
            bar.set_postfix(history[-1] if history else {}, refresh=False)
            bar.update()

        yield advance
