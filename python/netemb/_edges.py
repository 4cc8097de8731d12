"""What every Python input is turned into on its way to the core: ids, and edges between rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from netemb import _core
from netemb._ids import encode_ids
from netemb._options import option_texts
from netemb._progress import Listener

DIRECTED = _core.parse_direction("directed")
UNDIRECTED = _core.parse_direction("undirected")


class Options:
    """The options of `read_graph`, checked by the core's table."""

    def __init__(self, values: Mapping[str, object]) -> None:
        self.texts = option_texts(values)
        _core.check_read_options(self.texts)
        defaults = {name: text.encode() for name, text in _core.read_option_defaults()}
        self.given = {name for name, text in self.texts.items() if text != defaults[name]}
        self.directed = self._flag("directed")
        self.bipartite = self._flag("bipartite")
        self.weighted = self._flag("weighted")
        self.weight_column = values.get("weight_column")
        self.picks_columns = any(name.endswith("_column") for name in self.given)

    def _flag(self, name: str) -> bool | None:
        return self.texts[name] == b"true" if name in self.given else None

    def refuse(self, names: Sequence[str], what: str) -> None:
        for name in names:
            if name in self.given:
                raise ValueError(f"{name} does not apply to {what}")

    def refuse_text_options(self) -> None:
        names = ["format", "header", "delimiter", "decimal", "comments", "skip_lines"]
        self.refuse(names, "a Python object")


@dataclass
class Edges:
    ids: list[Any] | _core.Ids
    rows: NDArray[Any]  # E×2
    weights: NDArray[np.float64] | None = None
    directions: ArrayLike | None = None  # DIRECTED or UNDIRECTED, for all edges or for each
    sides: bytes = b""  # one per id in a bipartite graph
    columns: _core.Columns = field(default_factory=_core.Columns)

    def build(
        self, options: Options, threads: int | None, listener: Listener | None
    ) -> _core.Graph:
        count = len(self.rows)
        if count == 0:
            raise ValueError("the input has no edges")
        if options.weighted and self.weights is None:
            raise ValueError("weighted is set, but the input has no weights")
        return _core.build_graph(
            encode_ids(self.ids, self.sides) if isinstance(self.ids, list) else self.ids,
            self.rows,
            self.weights,
            None if self.directions is None else np.broadcast_to(self.directions, count),
            self.columns,
            options.texts,
            threads,
            listener,
        )


def as_weights(values: Any) -> NDArray[np.float64]:
    """The core checks their range."""
    array = np.asarray(values)
    try:
        if array.dtype.kind in "cmM" or array.ndim != 1:
            raise TypeError(f"found {array.dtype} of shape {array.shape}")
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(
            f"a weight is not a real number ({error}); set weighted=False to ignore weights"
        ) from None


def check_node_count(count: int) -> None:
    """For inputs that merely declare a size, before anything of that size is made."""
    _core.check_node_count(min(max(count, 0), 2**63))
