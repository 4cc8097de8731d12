"""Pajek networks.

networkx's reader is not used: it takes the *Edges after an empty *Arcs for arcs, merges vertices
that share a label, and passes over *Edgeslist and two-mode networks.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np

from netemb._edges import DIRECTED, UNDIRECTED, Edges, Options, as_weights, check_node_count

_WORD = re.compile(r'"[^"]*"|\S+')
_EDGE_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")


class _Network:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.section = ""
        self.labels: list[str] = []
        self.first_mode = 0  # how many vertices are on side 0 of a two-mode network
        self.matrix_cells = 0
        self.rows: list[tuple[int, int]] = []
        self.weights: list[float] = []
        self.directions: list[int] = []
        self.weighted = False

    def open_section(self, words: list[str]) -> None:
        self.section = words[0].lower()
        self.matrix_cells = 0
        if self.section == "*vertices":
            if self.labels:
                raise ValueError("a second network begins; keep one network in a file")
            if len(words) < 2:
                raise ValueError("*Vertices must give their number")
            check_node_count(int(words[1]))
            self.labels = [str(number + 1) for number in range(int(words[1]))]
            self.first_mode = int(words[2]) if len(words) > 2 else 0
            if not 0 <= self.first_mode <= len(self.labels):
                raise ValueError("the first mode has more vertices than the network")
        elif self.section not in ("*network", *_EDGE_SECTIONS):
            raise ValueError(f"the section {words[0]} is not supported")

    def read(self, words: list[str]) -> None:
        if self.section == "*vertices":
            if len(words) > 1:
                self.labels[self.row(words[0])] = words[1].strip('"')
        elif self.section == "*matrix":
            for word in words:
                source, target = divmod(self.matrix_cells, len(self.labels) - self.first_mode or 1)
                self.matrix_cells += 1
                if float(word) != 0:
                    self.add(self.row(str(source + 1)), self.first_mode + target, word)
        elif self.section.endswith("list"):
            for word in words[1:]:
                self.add(self.row(words[0]), self.row(word))
        elif self.section in _EDGE_SECTIONS and len(words) > 1:
            weight = words[2] if len(words) > 2 and not re.fullmatch("[a-z]{1,2}", words[2]) else ""
            self.add(self.row(words[0]), self.row(words[1]), weight)
        else:
            raise ValueError("expected a section, or a source and a target")

    def row(self, word: str) -> int:
        if not (word.isdecimal() and 1 <= int(word) <= len(self.labels)):
            raise ValueError(f"{word!r} is not a vertex from 1 to {len(self.labels)}")
        return int(word) - 1

    def add(self, source: int, target: int, weight: str = "") -> None:
        given = bool(weight) and self.options.weighted is not False
        self.weighted |= given
        self.rows.append((source, target))
        self.weights.append(float(weight) if given else 1)
        kinds = {"*arcs": DIRECTED, "*edges": UNDIRECTED}
        self.directions.append(kinds.get(self.section.removesuffix("list"), 0))


def pajek_edges(lines: Iterable[str], options: Options) -> Edges:
    """Vertices go by their labels if those are distinct, and otherwise by their numbers."""
    options.refuse(["source_column", "target_column", "weight_column"], "a Pajek file")
    network = _Network(options)
    for number, line in enumerate(lines, 1):
        words = _WORD.findall(line)
        try:
            if words and words[0].startswith("*"):
                network.open_section(words)
            elif words and not words[0].startswith("%"):
                network.read(words)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None

    ids = network.labels
    sides = b""
    if network.first_mode and options.bipartite is not False:
        sides = bytes(network.first_mode) + b"\1" * (len(ids) - network.first_mode)
    elif options.bipartite:
        raise ValueError("bipartite is set, but *Vertices does not declare two modes")
    if len(set(zip(sides or bytes(len(ids)), ids, strict=True))) < len(ids):
        ids = [str(number + 1) for number in range(len(ids))]
    weights = as_weights(network.weights) if network.weighted else None
    return Edges(ids, np.array(network.rows, np.uint32), weights, network.directions, sides)
