"""One vector for each graph of a collection, or for each node set of one graph."""

from netemb.graphs._classify import Accuracy, classify, classify_vectors
from netemb.graphs._collection import Collection
from netemb.graphs._model import Model, anonymous_patterns, embed, fit, load
from netemb.graphs._read import read
from netemb.graphs._subgraphs import embed_subgraphs, induced

__all__ = [
    "Accuracy",
    "Collection",
    "Model",
    "anonymous_patterns",
    "classify",
    "classify_vectors",
    "embed",
    "embed_subgraphs",
    "fit",
    "induced",
    "load",
    "read",
]
