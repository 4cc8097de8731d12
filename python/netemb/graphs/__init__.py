"""One vector for each graph of a collection, or for each node set of one graph."""

from netemb.graphs._collection import Collection
from netemb.graphs._read import read

__all__ = ["Collection", "read"]
