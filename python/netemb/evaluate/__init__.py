"""How good an embedding is: for classifying nodes, predicting links and finding clusters."""

from netemb.evaluate._classify import Classification, classify
from netemb.evaluate._cluster import Clustering, cluster, modularity
from netemb.evaluate._links import LinkScore, LinkSplit, links, split_links

__all__ = [
    "Classification",
    "Clustering",
    "LinkScore",
    "LinkSplit",
    "classify",
    "cluster",
    "links",
    "modularity",
    "split_links",
]
