"""Fast graph embeddings."""

from netemb._embedding import Embedding, load
from netemb._graph import Graph, read_graph

__all__ = ["Embedding", "Graph", "load", "read_graph"]
