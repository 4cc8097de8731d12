"""Graph neural networks, on PyTorch: GCN, GraphSAGE, GAT and PinSAGE."""

from netemb._extras import require

require("torch", "nn")

from netemb.nn._graphs import GraphClassifier  # noqa: E402
from netemb.nn._layers import GATLayer, GCNLayer, SAGELayer  # noqa: E402
from netemb.nn._networks import GAT, GCN, GraphSAGE, PinSAGE  # noqa: E402
from netemb.nn._nodes import NodeClassifier  # noqa: E402
from netemb.nn._pinsage import Recommender  # noqa: E402
from netemb.nn._sparse import Sparse  # noqa: E402
from netemb.nn._train import load, train  # noqa: E402
from netemb.nn._unlabelled import Encoder, NetworkEmbedding  # noqa: E402

__all__ = [
    "GAT",
    "GCN",
    "Encoder",
    "GATLayer",
    "GCNLayer",
    "GraphClassifier",
    "GraphSAGE",
    "NetworkEmbedding",
    "NodeClassifier",
    "PinSAGE",
    "Recommender",
    "SAGELayer",
    "Sparse",
    "load",
    "train",
]
