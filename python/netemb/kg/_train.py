"""Training knowledge-graph embeddings."""

from __future__ import annotations

import sys
from typing import Any, Literal

from netemb import _core
from netemb._options import option_texts
from netemb._progress import is_shown, progress_bars
from netemb.kg._model import Model
from netemb.kg._triples import read_unless_read


def train(
    triples: Any,
    model: Literal["transe", "transr", "distmult", "complex", "rotate"] = "transe",
    *,
    valid: Any = None,
    dim: int | None = None,
    relation_dim: int | None = None,
    norm: Literal[1, 2] | None = None,
    reciprocal: bool = False,
    loss: Literal["softmax", "margin"] = "softmax",
    margin: float | None = None,
    negatives: int | None = None,
    batch_size: int | None = None,
    epochs: int | None = None,
    lr: float | None = None,
    reg: float | Literal["auto"] = "auto",
    dropout: float | None = None,
    validate_every: int | None = None,
    patience: int = 5,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    head_column: str | int | None = None,
    relation_column: str | int | None = None,
    tail_column: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    comments: bool | None = None,
    skip_lines: int = 0,
) -> Model:
    """Learn a vector for each entity and relation, so that true triples score highest.

    An option left at None or "auto" is chosen from the model and the graph; the result's `options`
    has the values used. `docs/knowledge-graphs.md` gives the rules.

    Parameters
    ----------
    triples
        Anything that `read` takes. The keywords from `head_column` on go to it, also for `valid`.
    valid
        Held-out triples. The parameters that rank them best are kept.
    dim, relation_dim
        Real numbers in an entity's vector, and for TransR in a relation's space.
    norm
        For TransE and TransR, the L1 or the L2 distance.
    reciprocal
        Give each relation a second vector, for predicting heads.
    loss, margin
        The softmax over the answer and its negatives, or the classic margin loss.
    negatives
        False heads, and false tails, for each triple. The triples of a batch share them.
    batch_size, epochs, lr
        Triples in a step; passes over the triples; Adagrad's rate, which falls linearly to zero.
    reg, dropout
        The L2 penalty on each triple's vectors, and the share of a query's numbers left out.
    validate_every, patience
        Epochs between validations, and how many of those without a gain end the training.
    seed
        Gives the same bytes every time, on any number of threads.
    threads
        By default, all the cores that the process may use.
    progress
        Whether to show progress, what was read and the options chosen. By default, in a terminal
        or a notebook.
    """
    arguments = locals()
    texts = option_texts({name: arguments[name] for name, _ in _core.kg.train_option_defaults()})
    _core.kg.check_training(texts)
    reading = {name: arguments[name] for name, _ in _core.kg.read_option_defaults()}
    known = read_unless_read(triples, progress=progress, **reading)
    held_out = None if valid is None else read_unless_read(valid, progress=progress, **reading)
    if is_shown(progress):
        print(known._native.summary(), file=sys.stderr)
    with progress_bars(progress) as listener:
        native = _core.kg.train(
            known._native, None if held_out is None else held_out._native, texts, listener
        )
    if is_shown(progress):
        print(native.describe(), file=sys.stderr)
    return Model(native, known._inputs + ([] if held_out is None else held_out._inputs))
