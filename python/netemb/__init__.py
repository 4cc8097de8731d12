"""Fast graph embeddings."""

from netemb import _core
from netemb._embedding import Embedding, load
from netemb._graph import Graph, read_graph
from netemb._train import train
from netemb._walks import Walks, walks

__all__ = ["Embedding", "Graph", "Walks", "load", "read_graph", "train", "walks"]
__version__: str = _core.version
