"""Generated graphs with planted labels, in the layout of the public ones.

Each is a degree-corrected block model: small groups nested in labelled classes.
"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Recipe:
    nodes: int
    edges: int
    classes: int = 8
    group_size: int = 50
    in_group: float = 0.4  # the share of edges that stay in their group
    in_class: float = 0.3  # the share that go elsewhere in the class; the rest go anywhere
    tail: float = 2.0  # the Pareto index of the degrees; the smaller, the heavier
    bipartite: bool = False
    weighted: bool = False  # edges in a class weigh more
    islands: int = 0  # extra unlabelled paths of four nodes


RECIPES = {
    "tiny": Recipe(30, 70, classes=3, group_size=10, in_group=0.7, in_class=0),
    "small": Recipe(300, 900, classes=5, group_size=20, in_group=0.35, in_class=0.2),
    "sparse": Recipe(10_000, 20_000, in_group=0.5, in_class=0.25),
    "medium": Recipe(10_000, 60_000, classes=20, in_group=0.2, in_class=0.2),
    "dense": Recipe(4_000, 160_000, classes=40, in_group=0.03, in_class=0.08),
    "islands": Recipe(4_000, 160_000, classes=40, in_group=0.03, in_class=0.08, islands=300),
    "hubs": Recipe(10_000, 50_000, in_group=0.25, in_class=0.25, tail=0.9),
    "bipartite": Recipe(8_000, 50_000, in_group=0.2, in_class=0.2, tail=1.5, bipartite=True),
    "weighted": Recipe(5_000, 50_000, classes=20, in_group=0.08, in_class=0.1, weighted=True),
    # The sizes of Tang and Liu's Flickr and YouTube, and a tenth of each.
    "flickr-tenth": Recipe(8_051, 590_000, classes=50, in_group=0.03, in_class=0.1, tail=1.5),
    "flickr-size": Recipe(80_513, 5_900_000, classes=50, in_group=0.03, in_class=0.1, tail=1.5),
    "youtube-tenth": Recipe(113_850, 300_000, classes=20, tail=1.3),
    "youtube-size": Recipe(1_138_499, 3_000_000, classes=20, tail=1.3),
}


def generate(recipe: Recipe, folder: Path, seed: int = 0) -> None:
    """Write edges.csv and labels.csv. Every node has an edge, and no edge is repeated."""
    rng = np.random.default_rng(seed)
    n = recipe.nodes
    label = np.arange(n) * recipe.classes // n
    pull = np.minimum(1 + rng.pareto(recipe.tail, n), n / 10)
    bounds = np.concatenate([[0], np.cumsum(pull)])

    drawn = 3 * recipe.edges
    source = np.concatenate([np.arange(n), rng.choice(n, drawn, p=pull / pull.sum())])
    reach = rng.random(len(source))
    scopes = [reach < recipe.in_group, reach < recipe.in_group + recipe.in_class]
    group = source // recipe.group_size * recipe.group_size
    first = np.select(scopes, [group, np.searchsorted(label, label[source])], 0)
    last = np.select(
        scopes,
        [np.minimum(group + recipe.group_size, n), np.searchsorted(label, label[source], "right")],
        n,
    )
    target = np.searchsorted(bounds, rng.uniform(bounds[first], bounds[last]), "right") - 1
    if recipe.bipartite:  # even nodes on one side, odd ones on the other
        target ^= 1 - ((source ^ target) & 1)
    target = np.where(target == source, (source + 1) % n, target)
    _, firsts = np.unique(
        np.minimum(source, target) * n + np.maximum(source, target), return_index=True
    )
    edges = np.stack([source, target], axis=1)[np.sort(firsts)[: recipe.edges]]

    same = label[edges[:, 0]] == label[edges[:, 1]]
    starts = n + np.flatnonzero(np.arange(4 * recipe.islands) % 4 < 3)
    names = rng.permutation(n + 4 * recipe.islands)
    table = names[np.concatenate([edges, np.stack([starts, starts + 1], axis=1)])]
    if recipe.weighted:
        weights = np.ceil(rng.exponential(np.where(same, 10, 3))).astype(int)
        table = np.column_stack([table, weights])
    folder.mkdir(parents=True, exist_ok=True)
    np.savetxt(folder / "labels.csv", np.column_stack([names[:n], label]), "%d", ",")
    np.savetxt(folder / "edges.csv", rng.permutation(table), "%d", ",")
