"""Labels of nodes, from a file or a Python object."""

from __future__ import annotations

import os
from collections.abc import Iterable, Set
from typing import Any

import numpy as np

from netemb import _core
from netemb._files import is_path
from netemb._ids import ids_to_list
from netemb._tables import _is_missing, is_frame


def read_labels(
    source: Any, node_column: str | int | None = None, label_column: str | int | None = None
) -> dict[Any, list[Any]]:
    """Each labelled node's distinct labels, in order of first appearance.

    `source` is a file with a node and a label on each line, a mapping or pandas Series from nodes
    to a label or a list of labels, a table of two columns, or pairs. What a file holds is text.
    A label that is None or NaN is no label.
    """
    labels: dict[Any, list[Any]] = {}
    for node, value in _pairs(source, [node_column, label_column]):
        for label in value if isinstance(value, list | tuple | Set | np.ndarray) else (value,):
            if not _is_missing(label) and label not in labels.setdefault(node, []):
                labels[node].append(label.item() if isinstance(label, np.generic) else label)
    if not labels:
        raise ValueError("no node has a label")
    return labels


def _pairs(source: Any, asked: list[str | int | None]) -> Iterable[tuple[Any, Any]]:
    if is_path(source):
        node_column, label_column = (None if column is None else str(column) for column in asked)
        nodes, names, node, name = _core.read_labels(os.fsencode(source), node_column, label_column)
        node_at, name_at = ids_to_list(nodes).__getitem__, ids_to_list(names).__getitem__
        return zip(map(node_at, node), map(name_at, name), strict=True)
    if asked != [None, None]:
        raise ValueError("node_column and label_column apply only to a file")
    if is_frame(source):
        columns = getattr(source, "column_names", None) or list(source.columns)
        if len(columns) != 2:
            raise ValueError("a table of labels needs two columns: the node and the label")
        return zip(*(np.asarray(source[name]).tolist() for name in columns), strict=True)
    pairs = list(source.items() if hasattr(source, "items") else source)
    if not all(isinstance(pair, tuple | list | np.ndarray) and len(pair) == 2 for pair in pairs):
        raise TypeError("labels must say whose they are, as in dict(zip(nodes, labels))")
    return pairs
