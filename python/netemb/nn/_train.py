"""The front door: `train` and `load`."""

from __future__ import annotations

import os
import secrets
import sys
from collections.abc import Sequence
from typing import Any, Literal

import torch

from netemb import _core, graphs
from netemb._files import Path, is_path
from netemb._graph import read_graph
from netemb._progress import is_shown
from netemb.nn._features import Scaling, feature_files
from netemb.nn._graphs import GraphClassifier, train_graphs
from netemb.nn._loop import Runtime
from netemb.nn._model import Model, Saved
from netemb.nn._nodes import NodeClassifier, train_nodes
from netemb.nn._one_graph import GraphModel, read_alike, read_table
from netemb.nn._options import NAMES, Options, Task, check
from netemb.nn._pinsage import Recommender, train_pinsage
from netemb.nn._targets import is_share
from netemb.nn._unlabelled import Encoder, NetworkEmbedding, train_unlabelled


def train(
    edges: Any,
    features: Any = None,
    labels: Any = None,
    valid: Any = None,
    model: Literal["gcn", "graphsage", "gat", "pinsage"] = "gcn",
    *,
    dim: int | None = None,
    layers: int | None = None,
    aggregator: Literal["mean", "pool", "lstm"] | None = None,
    heads: int | None = None,
    readout: Literal["sum", "mean", "max"] | None = None,
    residual: bool | None = None,
    unit_length: bool | None = None,
    normalize: Literal["auto", "rows", "columns", "none"] = "auto",
    dropout: float | None = None,
    input_dropout: float | None = None,
    attention_dropout: float | None = None,
    lr: float | None = None,
    reg: float | None = None,
    epochs: int | None = None,
    patience: int | None = None,
    batch_size: int | None = None,
    fanout: int | Sequence[int] | None = None,
    num_walks: int | None = None,
    walk_length: int | None = None,
    negatives: int | None = None,
    hard_negatives: int | None = None,
    margin: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    device: str | torch.device = "cpu",
    progress: bool | None = None,
    **reading: Any,
) -> Any:
    """Train a graph neural network.

    An option left at None is chosen from the data; the result's `options` has the values used.
    `docs/neural-networks.md` gives the rules.

    Parameters
    ----------
    edges
        Anything that `netemb.read_graph` takes, to which further keywords go; or for whole graphs
        a `netemb.graphs.Collection` or a TU folder.
    features
        (ids, matrix) with a dense or scipy matrix, a pandas frame indexed by id, a mapping, an
        Embedding or a file. Without them, netemb's own vectors serve.
    labels
        A mapping from nodes to a label or a list of labels, a pandas Series, pairs or a file.
    valid
        Further labels, on which to choose the best epoch and stop early, or the share of `labels`
        to hold out for that. By default a tenth, if there are 500 or more.
    model
        The kind of layer. pinsage takes (user, item) edges, and recommends items.
    dim, layers
        The width of the hidden layers and of the vectors, and the rounds of message passing.
    aggregator
        How GraphSAGE combines neighbours.
    heads
        GAT's attention heads, which share dim.
    readout
        How a graph's nodes are combined, to classify whole graphs.
    residual
        Add its input to each hidden layer, which lets deep networks train.
    unit_length
        Scale each hidden layer's rows to length 1.
    normalize
        Scale the features' rows to length 1, or standardise their columns. auto: the rows if
        they are mostly zeros.
    dropout, input_dropout, attention_dropout
        The share dropped in training: of hidden numbers, of features, of GAT's coefficients.
    lr, reg
        Adam's learning rate, and the L2 penalty on the weights.
    epochs, patience
        The most passes over the data, and how many without gain on valid end training.
    batch_size
        Examples in a step. For nodes, this or fanout turns sampling on, as does a large graph.
    fanout
        Neighbours sampled for a node: one number, or one per layer from the batch outwards. For
        PinSAGE, the items in a neighbourhood.
    num_walks, walk_length
        PinSAGE's walks from each item; and the nodes in a walk, there and without labels.
    negatives
        Without labels, noise nodes per pair. For PinSAGE, the random items that a batch shares.
    hard_negatives, margin
        PinSAGE's nearby wrong items for each example, and the margin of its loss.
    seed
        Gives the same network every time on the same CPU and threads.
    threads
        By default, all the cores that the process may use.
    device
        Where PyTorch computes, such as cuda.
    progress
        Whether to show progress and the options chosen. By default, in a terminal or a notebook.

    Returns
    -------
    A `NodeClassifier` with labels and a `NetworkEmbedding` without; a `GraphClassifier` for a
    collection; a `Recommender` for PinSAGE.
    """
    arguments = locals()
    whole = isinstance(edges, graphs.Collection) or (is_path(edges) and os.path.isdir(edges))
    task = _task(whole, model, features, labels, valid)
    given = check({name: arguments[name] for name in NAMES}, task)
    given.setdefault("seed", secrets.randbits(31))
    runtime = Runtime.of(device, threads, progress)
    for name in reading.keys() - dict(_core.read_option_defaults()).keys():
        raise TypeError(f"train() got an unexpected keyword argument {name!r}")
    if whole and reading:
        raise ValueError(f"{next(iter(reading))} does not apply to a collection of graphs")
    if task == "items":
        if reading.get("directed") or reading.get("bipartite") is False:
            raise ValueError("PinSAGE takes an undirected, bipartite graph of users and items")
        reading |= {"bipartite": True, "directed": False}
    read: Any = graphs.read if whole else read_graph
    source = read(edges, threads=threads, progress=progress, **reading)
    if is_shown(progress):
        print(source.summary(), file=sys.stderr)

    net: Model
    layout = read_alike(edges, reading)
    with runtime.seeded(given["seed"]):
        table = read_table(source, features, progress, task == "items")
        if task == "graphs":
            net = train_graphs(source, labels, valid, given, runtime)
        elif task == "nodes":
            net = train_nodes(source, table, labels, valid, given, runtime)
        elif task == "items":
            net = train_pinsage(source, table, valid, given, runtime, layout)
        else:
            net = train_unlabelled(source, table, given, runtime)
    if isinstance(net, GraphModel):
        net._reading = layout
    net._protect([*source._inputs, *feature_files(features), *filter(is_path, [labels, valid])])
    if is_shown(progress):
        print(_describe(net), file=sys.stderr)
    return NetworkEmbedding._of(net) if isinstance(net, Encoder) else net


def _task(whole: bool, model: str, features: Any, labels: Any, valid: Any) -> Task:
    held_out = not is_share(valid) or bool(valid)
    if model == "pinsage":
        if whole or labels is not None or (held_out and is_share(valid)):
            raise ValueError(
                "PinSAGE takes (user, item) pairs as edges and as valid, and no labels"
            )
        return "items"
    if whole and features is not None:
        raise ValueError("a collection's features are its nodes' own attributes and labels")
    if not whole and labels is None and held_out:
        raise ValueError("valid applies only with labels")
    return "graphs" if whole else "walks" if labels is None else "nodes"


def _describe(net: Model) -> str:
    text = ", ".join(
        f"{name}={value:g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in net.options.items()
    )
    text += f"\n{len(net.history)} epochs, loss {net.history[-1]['loss']:.4f}"
    if "valid_score" in net.history[-1]:
        text += f", best validation score {max(e['valid_score'] for e in net.history):.4f}"
    return text


_MODELS: dict[str, type[Model]] = {
    kind._task: kind for kind in (NodeClassifier, GraphClassifier, Encoder, Recommender)
}


def load(path: Path, *, device: str | torch.device = "cpu", threads: int | None = None) -> Any:
    """Read what `save` wrote: a `NodeClassifier`, `GraphClassifier`, `Encoder` or `Recommender`.

    Parameters
    ----------
    device
        Where PyTorch computes, such as cuda.
    threads
        By default, all the cores that the process may use.
    """
    runtime = Runtime.of(device, threads, False)
    saved = Saved(path)
    try:
        facts = saved.facts
        options = Options(**check(saved.options, facts["task"]))
        shift, scale = map(saved.file.tensor, ("shift", "scale"))
        scaling = Scaling(shift, scale, facts["unit_rows"], facts["sparse"])
        with runtime.seeded(0):
            net = _MODELS[facts["task"]]._read(saved, options, scaling, runtime)
        names = net.module.state_dict()
        net.module.load_state_dict(
            {name: torch.from_numpy(saved.file.tensor(f"module.{name}")) for name in names}
        )
        net.history = facts["history"]
    except (KeyError, TypeError, RuntimeError) as error:
        message = f"{os.fsdecode(path)}: the model file is damaged: its parts do not agree"
        raise ValueError(message) from error
    return net
