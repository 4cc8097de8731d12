"""The options of `train`: which apply to a task, their ranges, and the rules for their defaults."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from numbers import Integral, Real
from typing import Any, Literal

Task = Literal["nodes", "graphs", "walks", "items"]
Form = Literal["sparse", "dense", "own"]  # of the features
_TASKS = {
    "nodes": "classifying nodes",
    "graphs": "classifying graphs",
    "walks": "training without labels",
    "items": "PinSAGE",
}
_CHOICES = {
    "model": ("gcn", "graphsage", "gat", "pinsage"),
    "aggregator": ("mean", "pool", "lstm"),
    "readout": ("sum", "mean", "max"),
    "normalize": ("auto", "rows", "columns", "none"),
    "residual": (True, False),
    "unit_length": (True, False),
}
_INTEGERS = {
    "dim": (1, 65_536),
    "layers": (1, 64),
    "heads": (1, 256),
    "epochs": (1, 10**9),
    "patience": (1, 10**9),
    "batch_size": (1, 2 * 10**9),
    "fanout": (1, 2 * 10**9),
    "num_walks": (1, 10**6),
    "walk_length": (2, 1000),
    "negatives": (1, 10**5),
    "hard_negatives": (0, 1000),
    "seed": (0, 2**63 - 1),
    "threads": (1, 4096),
}
_SHARES = ("dropout", "input_dropout", "attention_dropout")
_FEW = 1000  # labelled nodes, up to which a network needs much dropout
_NORMALIZE = {"sparse": "rows", "dense": "columns", "own": "none"}
_ONLY_MODEL = {"aggregator": "graphsage", "heads": "gat", "attention_dropout": "gat"}
_ONLY_TASKS = {
    "readout": ("graphs",),
    "fanout": ("nodes", "walks", "items"),
    "patience": ("nodes", "graphs", "items"),
    "walk_length": ("walks", "items"),
    "negatives": ("walks", "items"),
    "num_walks": ("items",),
    "hard_negatives": ("items",),
    "margin": ("items",),
}


@dataclass(frozen=True)
class Options:
    """Settled values. `train` describes them."""

    model: str
    seed: int
    epochs: int
    batch_size: int
    dim: int = 64
    layers: int = 2
    aggregator: str = "mean"
    heads: int = 8
    readout: str = "sum"
    residual: bool = False
    unit_length: bool = False
    normalize: str = "auto"
    dropout: float = 0
    input_dropout: float = 0
    attention_dropout: float = 0
    lr: float = 0.01
    reg: float = 0
    patience: int = 1
    fanout: list[int] | None = None
    num_walks: int = 1
    walk_length: int = 2
    negatives: int = 1
    hard_negatives: int = 0
    margin: float = 0

    def shown(self, task: Task) -> dict[str, Any]:
        return {
            name: value for name, value in asdict(self).items() if _applies(name, task, self.model)
        }


NAMES = [field.name for field in fields(Options)]


def check(values: Mapping[str, Any], task: Task) -> dict[str, Any]:
    """The options that are not None, as plain Python values."""
    given = {name: checked(name, value) for name, value in values.items() if value is not None}
    for name in given:
        if not _applies(name, task, given["model"]):
            where = f"model={given['model']!r}" if name in _ONLY_MODEL else _TASKS[task]
            raise ValueError(f"{name} does not apply to {where}")
    hops = len(given.get("fanout", ()))
    if hops > 1 and given.setdefault("layers", hops) != hops:
        raise ValueError(f"fanout must be one number, or one for each of {given['layers']} layers")
    if hops > 1 and task == "items":
        raise ValueError("PinSAGE's fanout is one number, the size of a neighbourhood")
    heads = given.get("heads", Options.heads)
    if given["model"] == "gat" and given.get("dim", 0) % heads:
        raise ValueError(f"dim must be a multiple of the {heads} heads, not {given['dim']}")
    return given


def checked(name: str, value: Any) -> Any:
    if name in _CHOICES:
        if value not in _CHOICES[name]:
            listed = ", ".join(map(repr, _CHOICES[name]))
            raise ValueError(f"{name} must be one of {listed}, not {value!r}")
        return _CHOICES[name][_CHOICES[name].index(value)]
    if name == "fanout":
        return [
            _integer(name, hop)
            for hop in (value if hasattr(value, "__len__") and len(value) else [value])
        ]
    if name in _INTEGERS:
        return _integer(name, value)
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if name in _SHARES and not 0 <= number <= 0.999:
        raise ValueError(f"{name} must be between 0 and 0.999, not {value!r}")
    if not 0 <= number <= 1e6 or (name == "lr" and number == 0):
        least = "above" if name == "lr" else "at least"
        raise ValueError(f"{name} must be {least} 0 and at most 1e6, not {value!r}")
    return number


def _integer(name: str, value: Any) -> int:
    least, most = _INTEGERS[name]
    if (
        not isinstance(value, Integral)
        or isinstance(value, bool)
        or not least <= int(value) <= most
    ):
        raise ValueError(f"{name} must be an integer from {least} to {most}, not {value!r}")
    return int(value)


def _applies(name: str, task: Task, model: str) -> bool:
    return _ONLY_MODEL.get(name, model) == model and task in _ONLY_TASKS.get(name, (task,))


@dataclass(frozen=True)
class Problem:
    """What the defaults depend on."""

    task: Task
    examples: int  # in an epoch: labelled nodes, graphs, walks or interactions
    features: Form
    classes: int = 0
    large: bool = False  # too much for every step to take whole neighbourhoods


def settle(given: Mapping[str, Any], problem: Problem) -> Options:
    rule = {"nodes": _nodes, "graphs": _graphs, "walks": _walks, "items": _items}[problem.task]
    steps, patience, values = rule(given, problem)
    values |= given
    values["batch_size"] = min(values["batch_size"], problem.examples)
    per_epoch = math.ceil(problem.examples / values["batch_size"])
    # An epoch of few examples is few steps, so it takes more epochs to learn as much.
    for name, least in (("epochs", steps), ("patience", patience)):
        values[name] = given.get(name) or max(values.get(name, 1), math.ceil(least / per_epoch))
    if values.get("normalize", "auto") == "auto":
        values["normalize"] = _NORMALIZE[problem.features]
    if len(values.get("fanout") or ()) == 1 and problem.task != "items":
        values["fanout"] = values["fanout"] * values.get("layers", Options.layers)
    if values["model"] == "gat":
        values["dim"] += -values["dim"] % values.get("heads", Options.heads)
    return Options(**values)


# The least steps to train for, the least to wait for a better one, and the options.
Rule = tuple[int, int, dict[str, Any]]


def _nodes(given: Mapping[str, Any], problem: Problem) -> Rule:
    values: dict[str, Any] = {"dim": 64, "epochs": 20, "patience": 5}
    sparse = problem.features == "sparse"
    # The penalty is a prior, which more labels outweigh. Too much of it shrinks a network to
    # nothing, the sooner the more weights lie in series.
    depth = given.get("layers", 2) * (1 if given.get("aggregator", "mean") == "mean" else 2)
    reg = 0.8 / max(problem.examples, 20 * problem.classes) * min(1, 2 / depth) ** 3
    values |= {"reg": float(f"{reg:.2g}"), "batch_size": problem.examples}
    if problem.examples > _FEW:
        shares = 0.3, 0.3 if sparse else 0, 0.2
    elif sparse and depth <= 2 and given["model"] != "gat":
        shares = 0.8, 0.6, 0
    else:
        shares = 0.6 if depth <= 2 else 0.5, 0.6 if sparse else 0.2, 0.6
    values |= zip(_SHARES, shares, strict=True)
    if problem.large or "fanout" in given or "batch_size" in given:
        values |= {"batch_size": 512, "fanout": [10]}
    return 500, 100, values


def _graphs(given: Mapping[str, Any], problem: Problem) -> Rule:
    values = {"dim": 64, "layers": 3, "residual": True, "dropout": 0.1}
    return 1500, 800, {**values, "batch_size": 64, "epochs": 20, "patience": 5}


def _walks(given: Mapping[str, Any], problem: Problem) -> Rule:
    values = {"dim": 128, "walk_length": 6, "negatives": 5, "lr": 0.003}
    values |= {"dropout": 0.3, "input_dropout": 0.5 if problem.features == "sparse" else 0.1}
    return 200, 0, {**values, "batch_size": 512, "fanout": [10]}


def _items(given: Mapping[str, Any], problem: Problem) -> Rule:
    values = {"dim": 128, "num_walks": 200, "walk_length": 3, "fanout": [10], "lr": 0.003}
    values |= {"negatives": 512, "hard_negatives": 2, "margin": 0.2}
    return 600, 200, {**values, "batch_size": 1024, "epochs": 2, "patience": 1}
