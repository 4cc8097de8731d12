"""Graphs with known communities, and how well vectors find them."""

import numpy as np

METHODS = [
    {"method": "deepwalk"},
    {"method": "node2vec", "p": 0.5, "q": 2},
    {"method": "line"},
    {"method": "line", "order": 1},
    {"method": "line", "order": "both"},
    {"method": "spectral"},
]
GROUPS = 4


def planted(nodes=400, degree=10, inside=0.9, seed=0):
    """An E×2 array in which node i belongs to group i % GROUPS."""
    rng = np.random.default_rng(seed)
    source = np.arange(nodes * degree // 2) % nodes
    target = rng.integers(nodes, size=len(source))
    stays = rng.random(len(source)) < inside
    return np.column_stack(
        [source, np.where(stays, target - (target - source) % GROUPS, target) % nodes]
    )


def purity(emb, nodes=400):
    """The share of nodes whose most similar node is in their group."""
    vectors = emb[list(range(nodes))]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = (vectors @ vectors.T - 2 * np.eye(nodes)).argmax(axis=1)
    return np.mean(nearest % GROUPS == np.arange(nodes) % GROUPS)


def write_edges(path, edges):
    np.savetxt(path, edges, "%d", ",")
    return path
