"""Fast graph embeddings."""

import importlib
from types import ModuleType

from netemb import _core
from netemb._embedding import Embedding, load
from netemb._graph import Graph, read_graph
from netemb._index import SearchIndex
from netemb._train import train
from netemb._walks import Walks, walks

__all__ = ["Embedding", "Graph", "SearchIndex", "Walks", "load", "read_graph", "train", "walks"]
__version__: str = _core.version

# Imported on first use, since some of them bring heavy libraries with them.
_MODULES = ("datasets", "evaluate", "graphs", "kg", "nn", "paper", "plot", "sklearn")


def __getattr__(name: str) -> ModuleType:
    if name in _MODULES:
        return importlib.import_module(f"netemb.{name}")
    raise AttributeError(f"module 'netemb' has no attribute {name!r}")
