"""A two-dimensional map of the nodes, coloured by label."""

from __future__ import annotations

import html
import json
import operator
from collections import Counter
from dataclasses import dataclass
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netemb import _core
from netemb._embedding import Embedding, as_embedding, unit_rows
from netemb._files import Path, check_output, write_file
from netemb._labels import read_labels
from netemb._options import checked_threads, chosen_seed
from netemb._progress import progress_bars
from netemb.plot._figures import IMAGES, ending_of, new_figure, save_figure

_COLOURS = [
    *("#2a6fbb", "#f28e2b", "#2e9e4f", "#d62f3a", "#8f63c4", "#8c5a44", "#e877b8", "#17b3c4"),
    *("#b5b520", "#12305e", "#ffc845", "#8fd694", "#7d1230", "#a9c8f0", "#0b5d56", "#f9b29c"),
]
_OTHER, _UNLABELLED = "#777777", "#cccccc"


@dataclass(frozen=True, eq=False)
class Map:
    """Where each node lies. A notebook shows it as an image."""

    ids: list[str]  # as text
    points: NDArray[np.float32]
    labels: list[str]  # all of each node's, for showing
    groups: NDArray[np.int64]  # each node's place in `legend`
    legend: list[tuple[str, str]]  # a name and a colour
    caption: str

    def save(self, path: Path) -> None:
        """As an interactive page (.html), or an image (.png, .svg, .pdf or .jpg)."""
        if ending_of(path, ("html", *IMAGES)) == "html":
            write_file(path, self.page().encode())
        else:
            save_figure(self.figure(), path)

    def figure(self) -> Any:
        """A matplotlib Figure."""
        figure = new_figure(9.5 if len(self.legend) > 1 else 7.5, 7.5)
        axes = figure.subplots()
        colours = np.array([colour for _, colour in self.legend])
        # Grey goes beneath the colours, and no colour is always on top.
        height = 2 * (colours != _UNLABELLED) - (colours == _OTHER)
        order = np.random.default_rng(0).permutation(len(self.ids))
        order = order[np.argsort(height[self.groups[order]], kind="stable")]
        area = np.clip(30_000 / len(order), 0.8, 60)
        palette = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255
        shades = palette[self.groups[order]]
        axes.scatter(*self.points[order].T, area, shades, linewidths=0, rasterized=True)
        axes.set_aspect("equal")
        axes.set_axis_off()
        axes.set_title(self.caption, loc="left", fontsize=10, parse_math=False)
        if len(self.legend) > 1:
            marks = [axes.scatter([], [], 40, colour) for colour in colours]
            legend = figure.legend(
                marks, colours.tolist(), loc="outside right center", frameon=False
            )
            for text, (name, _) in zip(legend.get_texts(), self.legend, strict=True):
                text.set(text=name if len(name) <= 30 else name[:29] + "…", parse_math=False)
        return figure

    def page(self) -> str:
        """HTML with search, hover and zoom, which loads nothing."""
        low, extent = self.points.min(axis=0), np.ptp(self.points, axis=0)
        grid = (self.points - low - extent / 2) / (extent.max() or 1) * 100_000
        x, y = grid.round().astype(int).T.tolist()
        data = {"ids": self.ids, "x": x, "y": y, "labels": self.labels, "legend": self.legend}
        data |= {"groups": self.groups.tolist(), "beneath": [_OTHER, _UNLABELLED]}
        files = resources.files(__package__)
        top, middle, end = files.joinpath("map.html").read_text("utf-8").split("<!--slot-->")
        text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
        return top + html.escape(self.caption) + middle + text + end

    def _repr_png_(self) -> Any:
        return self.figure()._repr_png_()


def map(
    embedding: Any,
    path: Path | None = None,
    labels: Any = None,
    *,
    max_nodes: int = 100_000,
    node_column: str | int | None = None,
    label_column: str | int | None = None,
    seed: int | None = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Map:
    """Lays the nodes out so that similar vectors lie together.

    Parameters
    ----------
    embedding, labels
        As for `netemb.evaluate.classify`. A node with several labels has the commonest's colour.
    path
        Where to save the map, as `Map.save` does.
    max_nodes
        A larger embedding shows a random sample of this size. Time grows with its square.
    node_column, label_column
        The nodes' and the labels' column in a file: a name, or a position from 0.
    seed
        Decides the sample and the layout.
    threads
        By default, all the cores that the process may use.
    progress
        Whether to show progress. By default, in a terminal or a notebook.
    """
    if operator.index(max_nodes) < 1:
        raise ValueError(f"max_nodes must be at least 1, not {max_nodes}")
    source, embedding = embedding, as_embedding(embedding)
    if path is not None:
        check_picture_path(path, [source, labels, *embedding._inputs])
    seed, known = chosen_seed(seed), {}
    if labels is not None:
        known = _labels_by_row(embedding, read_labels(labels, node_column, label_column))
    rows = np.flatnonzero(embedding.vectors.any(axis=1))
    zeros = len(embedding) - len(rows)
    if len(rows) == 0:
        raise ValueError("every vector is zero")
    caption = f"{len(rows):,} nodes"
    if len(rows) > max_nodes:
        rows = np.sort(np.random.default_rng(seed).choice(rows, max_nodes, replace=False))
        caption = f"{max_nodes:,} of {caption}, chosen at random"
    if zeros:
        caption += f"; {zeros:,} with a zero vector left out"

    points = layout(embedding.vectors[rows], seed=seed, threads=threads, progress=progress)
    shown = [known.get(row, []) for row in rows.tolist()]
    texts = embedding._native.ids.labels()
    names = [", ".join(some) for some in shown]
    result = Map([texts[row] for row in rows], points, names, *_colouring(shown), caption)
    if path is not None:
        result.save(path)
    return result


def layout(
    vectors: Any, *, seed: int | None = 0, threads: int | None = None, progress: bool | None = None
) -> NDArray[np.float32]:
    """Two numbers for each row: from its principal components, moved towards its nearest rows."""
    rows, seed = unit_rows(vectors), chosen_seed(seed)
    centred = rows - rows.mean(axis=0)
    axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))[1][:, -2:]
    start = np.random.default_rng(seed).normal(0, 0.01, (len(rows), 2))
    components = centred @ axes.astype(np.float32)
    start[:, : axes.shape[1]] += components / (components.std() or 1)
    with progress_bars(progress) as listener:
        return _core.lay_out(rows, start, seed, checked_threads(threads), listener)


def check_picture_path(path: Path, inputs: list[Any]) -> None:
    ending_of(path, ("html", *IMAGES))
    check_output(path, inputs)


def _labels_by_row(embedding: Embedding, known: dict[Any, list[Any]]) -> dict[int, list[str]]:
    rows = embedding._lookup.match_labelled(list(known))
    return {row: [str(x) for x in some] for row, some in zip(rows, known.values(), strict=True)}


def _colouring(labels: list[list[str]]) -> tuple[NDArray[np.int64], list[tuple[str, str]]]:
    """The commonest labels get a colour each."""
    common = Counter(label for some in labels for label in some).most_common(len(_COLOURS))
    if not common:
        return np.zeros(len(labels), np.int64), [("nodes", _COLOURS[0])]
    place = {label: i for i, (label, _) in enumerate(common)}
    other = len(place)
    groups = [min((place.get(x, other) for x in some), default=other + 1) for some in labels]
    legend = [*zip(place, _COLOURS, strict=False), ("other", _OTHER), ("no label", _UNLABELLED)]
    used, numbered = np.unique(groups, return_inverse=True)
    return numbered.astype(np.int64), [legend[group] for group in used]
