"""Generated knowledge graphs."""

import numpy as np


def random_triples(count, entities, relations, seed=0):
    rng = np.random.default_rng(seed)
    rows = rng.integers((entities, relations, entities), size=(count, 3)).tolist()
    return [(f"e{h}", f"r{r}", f"e{t}") for h, r, t in rows]


def split(triples, relation, share, seed=0):
    """The training triples, and a share of one relation's that is held out."""
    rng = np.random.default_rng(seed)
    held = [t for t in triples if t[1] == relation and rng.random() < share]
    return [t for t in triples if t not in held], held


def grid(side):
    """Steps on a grid, where "northeast" is "east" and then "north"."""
    steps = {"east": (1, 0), "north": (0, 1), "northeast": (1, 1)}
    return [
        ((x, y), name, (x + dx, y + dy))
        for name, (dx, dy) in steps.items()
        for x in range(side - dx)
        for y in range(side - dy)
    ]


def couples(count, held):
    """A symmetric relation. The last `held` couples are trained on in one direction only."""
    forth = [(f"a{i}", "spouse", f"b{i}") for i in range(count)]
    back = [(t, r, h) for h, r, t in forth]
    return forth + back[:-held], back[-held:]


def write_triples(path, triples):
    path.write_text("".join("\t".join(map(str, triple)) + "\n" for triple in triples))
    return path
