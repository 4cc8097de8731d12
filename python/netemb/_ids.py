"""Node ids between Python values and the core's text.

An id is a str, an int, or another literal (a float, bool, bytes or tuple of ids), which is stored
as its repr. In a bipartite graph the Python id is the pair (side, id).
"""

from __future__ import annotations

import ast
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from netemb import _core


def ids_to_list(native: _core.Ids) -> list[Any]:
    ids = native.decode(_parse_literal)
    sides = native.sides
    return list(zip(sides, ids, strict=True)) if sides else ids


def id_at(native: _core.Ids, sides: bytes, row: int) -> Any:
    node = native.decode_row(row, _parse_literal)
    return (sides[row], node) if sides else node


def ids_from_list(objects: Iterable[Any], *, bipartite: bool = False) -> _core.Ids:
    """With `bipartite`, each object is a pair (side, id)."""
    ids = list(objects)
    if not bipartite:
        return encode_ids(ids)
    for pair in ids:
        if not (isinstance(pair, tuple) and len(pair) == 2 and pair[0] in (0, 1)):
            raise ValueError(f"an id in a bipartite graph is (0, id) or (1, id), not {pair!r}")
    return encode_ids([node for _, node in ids], bytes(int(side) for side, _ in ids))


def written_ids(nodes: list[Any], bipartite: bool) -> _core.Ids:
    """Nodes to look for in a graph or model. If that is bipartite, they may come without sides."""
    return ids_from_list(nodes, bipartite=bipartite and all(isinstance(n, tuple) for n in nodes))


def encode_ids(ids: list[Any], sides: bytes = b"") -> _core.Ids:
    """`sides` has one byte per id in a bipartite graph."""
    types = set(map(type, ids))
    if types not in ({str}, {int}):
        ids = list(map(_plain, ids))
        _refuse_look_alikes(ids, sides)
    return _core.Ids(ids, sides, repr)


def _plain(node: Any) -> Any:
    """The built-in value that equals `node` and survives repr and literal_eval."""
    if isinstance(node, np.generic) and node.dtype.kind in "biufSU":
        node = node.item()
    if isinstance(node, bool):
        return node
    if isinstance(node, str):
        return str.__str__(node)
    if isinstance(node, int):
        return int(node)
    if isinstance(node, bytes):
        return bytes(node)
    if isinstance(node, tuple):
        return tuple(None if part is None else _plain(part) for part in node)
    if isinstance(node, float) and math.isfinite(node):
        return float(node)
    if node is None or isinstance(node, float):
        raise ValueError(f"{node!r} cannot be an id")
    raise TypeError(
        f"an id must be a str, a number, bytes or a tuple of them, not {type(node).__name__}: "
        f"convert {node!r} with str()"
    )


def _refuse_look_alikes(ids: list[Any], sides: bytes) -> None:
    sided = list(zip(sides or bytes(len(ids)), ids, strict=True))
    texts = {pair for pair in sided if isinstance(pair[1], str)}
    for side, node in sided if texts else ():
        if not isinstance(node, str) and (side, repr(node)) in texts:
            raise ValueError(
                f"the ids {node!r} and {repr(node)!r} match only as text; "
                "convert all ids to one type"
            )


def _parse_literal(text: str) -> Any:
    try:
        return _plain(ast.literal_eval(text))
    except (SyntaxError, TypeError, ValueError, RecursionError, MemoryError) as error:
        raise ValueError(f"the stored id {text[:60]!r} is damaged") from error
