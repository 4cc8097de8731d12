"""Node features: reading them, matching them to nodes by id, and scaling them."""

from __future__ import annotations

import os
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from netemb import _core
from netemb._embedding import Embedding, load
from netemb._files import Path, is_path
from netemb._ids import ids_to_list
from netemb._progress import progress_bars
from netemb._tables import is_frame, library_of
from netemb.nn._options import Form
from netemb.nn._sparse import Indices, Rows, Sparse

Floats = NDArray[np.float32]
Matrix = Floats | Sparse
_DENSEST = 0.2  # the share of numbers other than zero up to which a table is kept sparse
_FEWEST_TO_TELL = 20  # rows
_VECTOR_FILES = (".netemb", ".emb", ".vec", ".bin")


class Index:
    """Finds the rows of ids. If they are (side, id), "side:id" will do, or an id of one side."""

    def __init__(self, ids: list[Any], sided: bool = False) -> None:
        self.ids = ids
        self.sided = sided

    @cached_property
    def rows(self) -> dict[Any, int]:
        rows = dict(zip(self.ids, range(len(self.ids)), strict=True))
        if not self.sided:
            return rows
        written = {f"{side}:{node}": row for (side, node), row in rows.items()}
        alone = {node: row for (side, node), row in rows.items() if (1 - side, node) not in rows}
        return written | alone | rows

    def find(self, nodes: Iterable[Any], fault: str, error: type[Exception] = KeyError) -> Indices:
        """`fault` is the message for a missing node, with {} in its place."""
        wanted = nodes.tolist() if hasattr(nodes, "tolist") else list(nodes)
        try:
            return np.fromiter(map(self.rows.__getitem__, wanted), np.int64, len(wanted))
        except KeyError:
            missing = [node for node in wanted if node not in self.rows]
        message = fault.format(repr(missing[0]))
        if len(missing) > 1:
            message += f" (the first of {len(missing):,})"
        if self.sided:
            message += "; an id that both sides have must be (side, id), or side:id in a file"
        for twin in self.ids:
            if str(twin) == str(missing[0]):
                message += f"; it matches {twin!r} only as text, so convert all ids to one type"
        raise error(message)


@dataclass
class Table:
    """Features as the user gave them."""

    index: Index
    matrix: Matrix
    names: list[str] | None = None  # of a frame's columns

    def rows_of(self, nodes: list[Any]) -> Matrix:
        rows = self.index.find(nodes, "the node {} has no row of features", ValueError)
        return self.matrix.take(rows) if isinstance(self.matrix, Sparse) else self.matrix[rows]


def read_features(source: Any, progress: bool | None = None) -> Table:
    ids, values = _ids_and_values(source, progress)
    index = Index(_read_ids(ids))
    matrix = as_matrix(values)
    if len(matrix) != len(index.ids):
        raise ValueError(f"the features have {len(matrix):,} rows for {len(index.ids):,} ids")
    if len(index.rows) < len(index.ids):
        twice = next(node for row, node in enumerate(index.ids) if index.rows[node] != row)
        raise ValueError(f"the node {twice!r} has a second row of features")
    finite = np.isfinite(matrix.values if isinstance(matrix, Sparse) else matrix)
    if not finite.all():
        place = np.argwhere(~finite)[0, 0]
        node = index.ids[matrix.rows[place] if isinstance(matrix, Sparse) else place]
        raise ValueError(f"the node {node!r} has a feature that is not a finite float32")
    if len(matrix) >= _FEWEST_TO_TELL and _begins_with_ids(matrix, index.ids):
        raise ValueError(
            "the first feature holds the nodes' ids; save the table with index=False, or use "
            "frame.set_index(id_column)"
        )
    return Table(index, matrix, list(map(str, values.columns)) if is_frame(values) else None)


def _begins_with_ids(matrix: Matrix, ids: list[Any]) -> bool:
    """As when pandas' row numbers were taken for the ids, and the ids for a feature."""
    first: NDArray[Any]
    if isinstance(matrix, Sparse):
        first = np.bincount(matrix.rows, matrix.values * (matrix.columns == 0), len(matrix))
    else:
        first = matrix[:, 0]
    distinct = np.unique(first)
    return len(distinct) == len(ids) and {f"{x:.12g}" for x in distinct} == set(map(str, ids))


def feature_files(source: Any) -> list[Path]:
    """The files that `read_features` reads."""
    if is_path(source) and _is_bare(source):
        source = _beside(source), source
    return [part for part in (source if isinstance(source, tuple) else [source]) if is_path(part)]


def _is_bare(path: Path) -> bool:
    return os.fsdecode(path).lower().endswith((".npy", ".npz"))


def _beside(path: Path) -> str:
    return os.fsdecode(path)[:-4] + ".ids.txt"


def _ids_and_values(source: Any, progress: bool | None) -> tuple[Any, Any]:
    if is_path(source):
        if _is_bare(source):
            if os.path.exists(source) and not os.path.exists(_beside(source)):
                raise ValueError(
                    f"{os.fsdecode(source)} does not say whose rows it holds; list the nodes in "
                    f"{_beside(source)}, or give features=(ids, path) or --feature-ids"
                )
            return _beside(source), source
        if not os.fsdecode(source).lower().removesuffix(".gz").endswith(_VECTOR_FILES):
            with progress_bars(progress) as listener:
                ids, values = _core.nn.read_features(os.fsencode(source), listener)
            return ids_to_list(ids), values
        source = load(source)
    if isinstance(source, Embedding):
        return source.ids, source.vectors
    if isinstance(source, Mapping):
        return list(source), list(source.values())
    if is_frame(source) and "pandas" in library_of(source):
        if type(source.index).__name__ == "RangeIndex" and source.index.name is None:
            raise ValueError(
                "this frame's index does not name nodes; use frame.set_index(id_column), or "
                "features=(ids, frame)"
            )
        return source.index, source
    if isinstance(source, tuple) and len(source) == 2:
        return source
    raise TypeError("features must say whose they are, as in features=(ids, matrix)")


def _read_ids(ids: Any) -> list[Any]:
    if is_path(ids):
        return _core.nn.read_id_lines(os.fsencode(ids))
    return ids.tolist() if hasattr(ids, "tolist") else list(ids)


def _load_matrix(path: Path) -> Any:
    name = os.fsdecode(path)
    if not _is_bare(path):
        raise ValueError(f"{name}: features with separate ids must be a .npy or a .npz file")
    try:
        if name.lower().endswith(".npy"):
            return np.load(name)
        from scipy.sparse import load_npz

        return load_npz(name)
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise ValueError(
            f"{name}: not a matrix as numpy.save or scipy.sparse.save_npz writes it"
        ) from None


def as_matrix(values: Any, sparse: bool | None = None) -> Matrix:
    """By default sparse if it is mostly zeros, whatever form it came in."""
    if is_path(values):
        values = _load_matrix(values)
    if isinstance(values, torch.Tensor):
        values = values.to_dense().float().numpy(force=True)
    with np.errstate(over="ignore"):
        if "scipy" in library_of(values):
            values = Sparse.from_matrix(values)
        elif not isinstance(values, Sparse):
            try:
                values = np.asarray(values, np.float32)
            except (TypeError, ValueError) as error:
                raise ValueError(f"features must be equal rows of numbers ({error})") from None
    matrix: Matrix = values
    if len(matrix.shape) != 2 or matrix.shape[1] == 0:
        raise ValueError(f"features must be a matrix, not of shape {matrix.shape}")
    size = matrix.shape[0] * matrix.shape[1]
    if isinstance(matrix, Sparse):
        sparse = matrix.native.entries <= _DENSEST * size if sparse is None else sparse
        return matrix if sparse else matrix.to_dense()
    sparse = bool(np.count_nonzero(matrix != 0) <= _DENSEST * size) if sparse is None else sparse
    return Sparse.from_matrix(matrix) if sparse else matrix


def form_of(matrix: Matrix, given: object = True) -> Form:
    return "own" if not given else "sparse" if isinstance(matrix, Sparse) else "dense"


@dataclass
class Scaling:
    """(features - shift) * scale, and then perhaps each row to length 1."""

    shift: Floats
    scale: Floats
    unit_rows: bool
    sparse: bool

    @classmethod
    def fit(cls, matrix: Matrix, normalize: str, count: int | None = None) -> Scaling:
        """By the first `count` rows, or all."""
        if count is not None:
            matrix = matrix.head(count) if isinstance(matrix, Sparse) else matrix[:count]
        height, width = matrix.shape
        _core.nn.require_memory(24.0 * width, "scaling the features", "use fewer columns")
        shift, spread = np.zeros(width), np.ones(width)
        if normalize == "rows" and isinstance(matrix, Sparse):
            # A column of large numbers must not drown the others.
            large = np.abs(matrix.values) > 1
            np.maximum.at(spread, matrix.columns[large], np.abs(matrix.values[large]))
        elif normalize == "rows" and not isinstance(matrix, Sparse):
            spread = np.abs(matrix).max(0, initial=1)
        elif normalize == "columns" and isinstance(matrix, Sparse):
            squares = np.square(matrix.values, dtype=float)
            spread = np.sqrt(np.bincount(matrix.columns, squares, width) / height)
        elif normalize == "columns" and not isinstance(matrix, Sparse):
            moments = torch.std_mean(torch.tensor(matrix), 0, correction=0)
            spread, shift = (moment.numpy() for moment in moments)
            shift = np.where(spread > 0, shift, 0)  # a constant column still lets a sum count nodes
        scale = 1 / np.where(spread > 1e-30, spread, 1)
        sparse = isinstance(matrix, Sparse)
        return cls(shift.astype(np.float32), scale.astype(np.float32), normalize == "rows", sparse)

    def apply(self, matrix: Matrix) -> Rows:
        if matrix.shape[1] != len(self.scale):
            raise ValueError(f"the network takes {len(self.scale)} features, not {matrix.shape[1]}")
        matrix = as_matrix(matrix, self.sparse)
        if not isinstance(matrix, Sparse):
            scaled = torch.from_numpy(matrix - self.shift).mul_(torch.from_numpy(self.scale))
            return torch.nn.functional.normalize(scaled) if self.unit_rows else scaled
        values = matrix.values * self.scale[matrix.columns]
        if self.unit_rows:
            ones = np.ones((matrix.shape[1], 1), np.float32)
            squares = matrix.native.multiply(ones, np.square(values)[:, None], 1)[:, 0]
            values /= np.repeat(np.maximum(np.sqrt(squares), 1e-12), matrix.lengths)
        return matrix.with_values(values)


def stack(top: Rows, bottom: Rows) -> Rows:
    if isinstance(top, Sparse) and isinstance(bottom, Sparse):
        lengths, columns, values = (
            np.concatenate([getattr(top, part), getattr(bottom, part)])
            for part in ("lengths", "columns", "values")
        )
        return Sparse._from_lengths(lengths, columns, values, top.shape[1])
    assert not isinstance(top, Sparse) and not isinstance(bottom, Sparse)
    return torch.cat([top, bottom])
