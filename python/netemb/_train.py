"""Training node embeddings."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, Literal

from netemb import _core
from netemb._embedding import Embedding, as_embedding
from netemb._files import Path, is_path
from netemb._graph import Format, Graph, read_graph
from netemb._ids import ids_from_list
from netemb._lookup import Lookup
from netemb._options import option_texts
from netemb._progress import is_shown, progress_bars
from netemb._walks import Walks, as_corpus, metapath_texts, native_types


def train(
    edges: Any = None,
    method: Literal["deepwalk", "node2vec", "line", "spectral"] = "deepwalk",
    *,
    walks: Any = None,
    dim: int = 128,
    reg: float | Literal["auto"] = "auto",
    window: int | None = None,
    negatives: int = 5,
    epochs: int | None = None,
    lr: float | None = None,
    lr_schedule: Literal["linear", "constant"] = "linear",
    order: Literal[1, 2, "both"] = 2,
    init: Literal["spectral", "random"] | Embedding | Path | None = None,
    freeze: bool | Collection[Hashable] = False,
    smooth: int | None = None,
    preset: Literal["default", "paper"] = "default",
    by_degree: bool = False,
    num_walks: int | None = None,
    walk_length: int | None = None,
    p: float = 1,
    q: float = 1,
    metapath: str | Sequence[str] | Sequence[Sequence[str]] | None = None,
    node_types: Path | Mapping[Any, Any] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    checkpoint: Path | None = None,
    checkpoint_interval: float = 60,
    progress: bool | None = None,
    directed: bool | None = None,
    duplicates: Literal["auto", "sum", "mean", "max", "min"] = "auto",
    bipartite: bool | None = None,
    weighted: bool | None = None,
    format: Format = "auto",
    source_column: str | int | None = None,
    target_column: str | int | None = None,
    weight_column: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: Literal["auto", "point", "comma"] = "auto",
    comments: bool | None = None,
    skip_lines: int = 0,
) -> Embedding:
    """Turn a graph into one vector per node.

    An option left at None or "auto" is chosen from the graph; the result's `options` has the
    values used. `docs/training.md` gives the rules.

    Parameters
    ----------
    edges
        Anything that `read_graph` takes. The keywords from `directed` on go to it.
    walks
        In place of `edges`: a file of walks, the result of `netemb.walks`, or lists of ids.
    dim
        Numbers in a vector.
    reg
        λ, the L2 penalty that each vector pays per epoch, however frequent its node.
    window, negatives, epochs, lr, lr_schedule
        As in word2vec. An epoch of LINE draws as many arcs as the graph has.
    order
        LINE's order of proximity. "both" gives each half the dimensions.
    init
        The start: "spectral", "random", or earlier vectors, as an Embedding, a file, a DataFrame
        or gensim's KeyedVectors.
    freeze
        Keeps the vectors that `init` gives as they are: all of them, or those of a list of nodes.
    smooth
        Rounds of averaging each vector with its neighbours' after training. 0 turns it off.
    preset
        "paper" is the textbook procedure: a random start, fresh negatives for every pair and no
        smoothing.
    by_degree
        Adds the loss and the norms of nodes grouped by degree to the result's `history`.
    num_walks, walk_length, p, q
        Walks from each node per epoch, nodes in a walk, and node2vec's biases.
    metapath, node_types
        The types that walks cycle through, as in "author,paper,author"; and the type of each node,
        as a mapping or a file.
    seed
        Gives the same bytes every time, on any number of threads.
    threads
        By default, all the cores that the process may use.
    checkpoint, checkpoint_interval
        A file in which to save the state every so many seconds and on Ctrl-C. The same call
        resumes from it.
    progress
        Whether to show progress, what was read and the options chosen. By default, in a terminal
        or a notebook.
    """
    arguments = {**locals(), **metapath_texts(metapath, node_types)}
    if (edges is None) == (walks is None):
        raise TypeError("train needs either edges or walks")
    if isinstance(edges, Walks):
        raise TypeError("these are walks, not edges; pass them as walks=")
    start = None if init is None or is_path(init) else as_embedding(init)
    if start is not None:
        arguments["init"] = "vectors"
    if isinstance(freeze, Collection) and not isinstance(freeze, str):
        arguments["freeze"] = True
    texts = option_texts({name: arguments[name] for name, _ in _core.train_option_defaults()})
    reading = {name: arguments[name] for name, _ in _core.read_option_defaults()}
    is_word = isinstance(init, str) and init in ("auto", "random", "spectral")
    files = [edges, walks, node_types, None if is_word else init]
    inputs = [os.fsencode(file) for file in files if is_path(file)]
    graph = walks._graph if isinstance(walks, Walks) else edges
    inputs += graph._inputs if isinstance(graph, Graph) else []
    _core.check_training(texts, option_texts(reading), walks is not None, inputs)

    source: _core.Graph | _core.Corpus
    if walks is None:
        source = read_graph(edges, threads=threads, progress=progress, **reading)._native
    else:
        source = as_corpus(walks, option_texts(reading), progress)
    if is_shown(progress):
        print(source.summary(), file=sys.stderr)
    frozen = _frozen_ids(freeze, source.ids) if isinstance(freeze, Collection) else None
    types = native_types(node_types, bool(source.ids.sides))
    with progress_bars(progress) as listener:
        native = _core.train(
            source, texts, None if start is None else start._native, frozen, types, listener
        )
    if is_shown(progress):
        print(_core.describe_training(native), file=sys.stderr)
    return Embedding._from_native(native, inputs)


def _frozen_ids(nodes: Collection[Hashable], ids: _core.Ids) -> _core.Ids:
    lookup = Lookup(ids)
    return ids_from_list(lookup.nodes_at(lookup.find_all(nodes)), bipartite=bool(ids.sides))
