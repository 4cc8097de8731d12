from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# graph.cpp

max_nodes: int

class Ids:
    def __init__(self, objects: list[Any], sides: bytes, literal: Callable[[Any], str]) -> None: ...
    def __len__(self) -> int: ...
    def decode(self, literal: Callable[[str], Any]) -> list[Any]: ...
    @property
    def sides(self) -> bytes: ...

class Graph:
    @property
    def ids(self) -> Ids: ...
    @property
    def num_nodes(self) -> int: ...
    @property
    def num_edges(self) -> int: ...
    @property
    def directed(self) -> bool: ...
    @property
    def weighted(self) -> bool: ...
    @property
    def offsets(self) -> NDArray[np.uint64]: ...
    @property
    def targets(self) -> NDArray[np.uint32]: ...
    @property
    def weights(self) -> NDArray[np.float32]: ...
    def summary(self) -> str: ...

def read_graph(
    path: bytes,
    options: Mapping[str, bytes],
    threads: int | None,
    listener: Callable[[str, str, int, int], None] | None,
) -> Graph: ...
def build_graph(
    ids: Ids,
    rows: ArrayLike,
    weights: ArrayLike | None,
    directions: ArrayLike | None,
    notes: str,
    options: Mapping[str, bytes],
    threads: int | None,
    listener: Callable[[str, str, int, int], None] | None,
) -> Graph: ...
def factorize(values: ArrayLike) -> tuple[NDArray[np.uint32], NDArray[np.int64]]: ...
def check_read_options(options: Mapping[str, bytes]) -> None: ...
def read_option_defaults() -> list[tuple[str, str]]: ...

# embedding.cpp

class Embedding:
    def __init__(
        self, ids: Ids, vectors: ArrayLike, options: bytes, history: list[tuple[float, float]]
    ) -> None: ...
    @property
    def ids(self) -> Ids: ...
    @property
    def bipartite(self) -> bool: ...
    @property
    def vectors(self) -> NDArray[np.float32]: ...
    @property
    def options(self) -> bytes: ...
    @property
    def history(self) -> list[tuple[float, float]]: ...
    def most_similar(
        self,
        rows: list[int],
        k: int,
        threads: int | None,
        listener: Callable[[str, str, int, int], None] | None,
    ) -> tuple[NDArray[np.uint32], NDArray[np.float32]]: ...
    def export(
        self,
        path: bytes,
        format: str,
        inputs: list[bytes],
        threads: int | None,
        listener: Callable[[str, str, int, int], None] | None,
    ) -> None: ...

def load_embedding(
    path: bytes, verify: bool, listener: Callable[[str, str, int, int], None] | None
) -> Embedding: ...
