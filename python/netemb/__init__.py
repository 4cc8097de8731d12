"""Fast graph embeddings."""

from netemb._graph import Graph, read_graph

__all__ = ["Graph", "read_graph"]
