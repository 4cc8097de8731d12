"""A planted graph with noisy features, for the neural networks."""

import numpy as np
from planted import GROUPS, planted

NODES = 400
EDGES = planted(NODES)
IDS = list(range(NODES))
# Alone they tell a node's group about half the time.
FEATURES = np.random.default_rng(0).normal(size=(NODES, 8)).astype(np.float32)
FEATURES[IDS, np.arange(NODES) % GROUPS] += 1.2
QUICK = {"seed": 0, "threads": 1, "dim": 16}


def groups(nodes):
    return {node: f"g{node % GROUPS}" for node in nodes}


TRAIN, VALID, TEST = groups(range(100)), groups(range(100, 160)), groups(range(160, NODES))


def tastes(users=120, items=60, each=8, seed=0):
    """Training pairs and one held-out pair per user, who takes only items of their own group."""
    rng = np.random.default_rng(seed)
    picks = [
        [
            (user, int(item))
            for item in rng.permutation(np.arange(user % GROUPS, items, GROUPS))[:each]
        ]
        for user in range(users)
    ]
    return [pair for own in picks for pair in own[1:]], [own[0] for own in picks]
