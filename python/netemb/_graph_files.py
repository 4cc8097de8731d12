"""Files that the core leaves to Python: GML, GraphML, Pajek, MATLAB and Parquet."""

from __future__ import annotations

import gzip
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, cast

from netemb._edges import Edges, Options
from netemb._extras import require
from netemb._inputs import matrix_edges, networkx_edges
from netemb._pajek import pajek_edges
from netemb._tables import frame_edges


@contextmanager
def naming_file(path: Any) -> Iterator[None]:
    """Makes a fault in the file's content a ValueError that names the file."""
    try:
        yield
    except UnicodeDecodeError:
        raise ValueError(
            f"{os.fsdecode(path)}: this is not UTF-8 text; save the file as UTF-8"
        ) from None
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{os.fsdecode(path)}: {error}") from None


def file_edges(path: Any, format: str, options: Options) -> Edges:
    path = os.fsdecode(path)
    if path == "-":
        raise ValueError(f"the {format} format cannot be read from standard input")
    options.refuse(["header", "delimiter", "decimal", "comments", "skip_lines"], f"{format} files")
    with cast(IO[bytes], (gzip.open if path.lower().endswith(".gz") else open)(path, "rb")) as file:
        edges = _READERS[format](file, options)
    assert isinstance(edges.ids, list)
    edges.ids = list(map(str, edges.ids))
    return edges


@contextmanager
def _parsing(format: str) -> Iterator[None]:
    """Other libraries raise all manner of errors on a damaged file."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"not readable as {format}: {error}") from None


def _gml(file: IO[bytes], options: Options) -> Edges:
    networkx = require("networkx", "formats")
    text = file.read().decode("utf-8-sig")
    if not re.search(r"\bmultigraph\s+[01]\b", text):  # or networkx refuses a repeated edge
        text = re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
    with _parsing("GML"):
        graph = networkx.parse_gml(text, label=None)
    edges = networkx_edges(graph, options, weight_keys=["value"])
    labels = [label for _, label in graph.nodes(data="label")]
    if None not in labels and len(set(map(str, labels))) == len(labels):
        edges.ids = labels
    return edges


def _graphml(file: IO[bytes], options: Options) -> Edges:
    networkx = require("networkx", "formats")
    with _parsing("GraphML"):
        graph = networkx.read_graphml(file, force_multigraph=True)
    return networkx_edges(graph, options)


def _pajek(file: IO[bytes], options: Options) -> Edges:
    return pajek_edges(re.split(r"\r\n?|\n", file.read().decode("utf-8-sig")), options)


def load_mat(file: IO[bytes]) -> dict[str, Any]:
    import scipy.io

    with _parsing("a MATLAB file"):
        return dict(scipy.io.loadmat(file))


def _mat(file: IO[bytes], options: Options) -> Edges:
    import scipy.sparse

    variables = load_mat(file)
    problem = variables.get("Problem")  # the SuiteSparse collection's wrapper
    if problem is not None and "A" in (problem.dtype.names or ()):
        variables = {"A": problem["A"].item()}
    matrices = {
        name: value
        for name, value in variables.items()
        if getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biufc" and min(value.shape) > 1
    }
    for names in (
        [name for name in matrices if name.lower() in ("network", "a", "adj", "adjacency")],
        [name for name, matrix in matrices.items() if matrix.shape[0] == matrix.shape[1]],
        [name for name, matrix in matrices.items() if scipy.sparse.issparse(matrix)],
    ):
        if len(names) == 1:
            return matrix_edges(matrices[names[0]], options)
    raise ValueError(
        f"cannot tell which of its matrices {sorted(matrices)} is the graph; pass that one, "
        "from scipy.io.loadmat"
    )


def _parquet(file: IO[bytes], options: Options) -> Edges:
    parquet = require("pyarrow.parquet", "formats")
    with _parsing("Parquet"):
        table = parquet.ParquetFile(file).read()
    index = [name for name in table.schema.names if name.startswith("__index_level_")]
    return frame_edges(table.drop(index), options)


_READERS = {"gml": _gml, "graphml": _graphml, "pajek": _pajek, "mat": _mat, "parquet": _parquet}
