"""The seven labelled graphs of the regularisation paper, by name."""

from __future__ import annotations

import os
import tarfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from netemb._edges import Options
from netemb._extras import require
from netemb._graph import Graph, read_graph
from netemb._graph_files import load_mat, naming_file
from netemb._inputs import matrix_edges
from netemb._labels import read_labels
from netemb._progress import is_shown

_LINQS = "https://linqs-data.soe.ucsc.edu/public/"
_TANG = "http://leitang.net/code/social-dimension/data/"

URLS = {
    "webkb": _LINQS + "lbc/WebKB.tgz",
    "cora": _LINQS + "lbc/cora.tgz",
    "citeseer": _LINQS + "lbc/citeseer.tgz",
    "blogcatalog": _TANG + "blogcatalog.mat",
    "pubmed": _LINQS + "Pubmed-Diabetes.tgz",
    "flickr": _TANG + "flickr.mat",
    "youtube": _TANG + "youtube.mat",
}
NAMES = tuple(URLS)


@dataclass(frozen=True)
class Dataset:
    """The graph is undirected and unweighted. Ids and labels are text."""

    name: str
    graph: Graph
    labels: dict[str, list[str]] = field(repr=False)


def load(name: str, *, download: bool = True, progress: bool | None = None) -> Dataset:
    """One of `NAMES`: from the folder in NETEMB_DATA, the cache, or else its publisher.

    Parameters
    ----------
    download
        Whether to fetch it if it is not there, which needs the extra `datasets`.
    progress
        Whether to show a download's progress. By default, in a terminal or a notebook.
    """
    name = name.lower()
    if name not in URLS:
        raise ValueError(f"there is no data set {name!r}; there are {', '.join(NAMES)}")
    path = _find(name)
    if path is not None:
        return Dataset(name, *_read(path))
    if not download:
        raise FileNotFoundError(f"{name} is neither in NETEMB_DATA nor in {cache_folder()}")
    pooch = require("pooch", "datasets")
    fetch = pooch.HTTPDownloader(progressbar=is_shown(progress), timeout=60)
    try:
        path = Path(pooch.retrieve(URLS[name], None, _file_name(name), cache_folder(), None, fetch))
    except OSError as error:
        raise OSError(
            f"{name} could not be downloaded ({error}); fetch {URLS[name]} some other way, and put "
            "it in the folder in NETEMB_DATA"
        ) from None
    try:
        return Dataset(name, *_read(path))
    except ValueError as error:
        path.unlink()  # an error page, say, which would otherwise stay in the cache for good
        raise ValueError(f"{URLS[name]} did not give the data set: {error}") from None


def present() -> list[str]:
    """The names that load without a download."""
    return [name for name in NAMES if _find(name)]


def cache_folder() -> Path:
    """netemb in XDG_CACHE_HOME, or else in ~/.cache."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "netemb"


def _file_name(name: str) -> str:
    return URLS[name].rpartition("/")[2]


def _find(name: str) -> Path | None:
    places = [cache_folder() / _file_name(name)]
    if given := os.environ.get("NETEMB_DATA"):
        own = [Path(given, name, file) for file in ("edges.csv", "edges.csv.gz", _file_name(name))]
        places = [*own, Path(given, _file_name(name)), *places]
    return next((place for place in places if place.is_file()), None)


def _read(path: Path) -> tuple[Graph, dict[str, list[str]]]:
    if path.name.startswith("edges.csv"):
        edges, labels = path, path.with_name("labels.csv")
        return read_graph(edges, directed=False, weighted=False), read_labels(labels)
    with naming_file(path):
        return _read_mat(path) if path.suffix == ".mat" else _read_archive(path)


def _read_mat(path: Path) -> tuple[Graph, dict[str, list[str]]]:
    """Tang and Liu's form: the matrices `network`, and `group` with a column per label."""
    with path.open("rb") as file:
        variables = load_mat(file)
    if not {"network", "group"} <= variables.keys():
        raise ValueError("it lacks the matrix network or group")
    edges = matrix_edges(variables["network"], Options({"weighted": False}))
    edges.ids = list(map(str, range(len(edges.ids))))
    graph = Graph._from_edges(edges, [os.fsencode(path.absolute())])
    rows, columns = (map(str, indices.tolist()) for indices in variables["group"].nonzero())
    return graph, read_labels(zip(rows, columns, strict=True))


def _read_archive(path: Path) -> tuple[Graph, dict[str, list[str]]]:
    """The LINQS group's forms. Nothing is unpacked to disk."""
    edges, labels = [], []
    try:
        for name, number, fields in _archive_rows(path):
            if name.endswith(".cites"):
                edges.append((fields[0], fields[1]))
            elif name.endswith(".content"):
                labels.append((fields[0], fields[-1]))
            elif name.endswith(".cites.tab") and number > 2:  # 1, paper:7, |, paper:9
                edges.append((fields[1].partition(":")[2], fields[3].partition(":")[2]))
            elif name.endswith(".paper.tab") and number > 2:  # 7, label=1, words
                labels.append((fields[0], fields[1].partition("=")[2]))
    except (tarfile.TarError, zlib.error, IndexError) as error:
        raise ValueError(f"not an archive in the publisher's form ({error})") from None
    return read_graph(edges), read_labels(labels)


def _archive_rows(path: Path) -> Iterator[tuple[str, int, list[str]]]:
    with tarfile.open(path, "r:gz") as archive:
        for member in archive:
            name = member.name.rpartition("/")[2]
            file = archive.extractfile(member) if member.isfile() and name[:1] != "." else None
            for number, line in enumerate(file or (), 1):
                if fields := line.decode("latin-1").split():
                    yield name, number, fields
