"""Curves of the loss and the norms over epochs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from netemb._embedding import as_embedding
from netemb._extras import require
from netemb._files import Path, check_output
from netemb.plot._figures import new_figure, save_figure

_CURVES = {"loss": "loss per pair", "mean_norm": "mean norm"}


def history(embedding: Any, path: Path | None = None) -> Any:
    """The loss and the mean norm by epoch, as a matplotlib Figure, which is saved to `path`.

    After training with `by_degree=True` there is a curve for each group of nodes, too. A mapping
    from titles to embeddings gives a column for each, on the same scales.
    """
    sources = embedding if isinstance(embedding, Mapping) else {"": embedding}
    runs = {title: as_embedding(source).history for title, source in sources.items()}
    if not runs or not all(runs.values()):
        raise ValueError("there is no history: only a model that SGNS trained has one")
    if path is not None:
        check_output(path, sources.values())
    alone = len(runs) == 1
    figure = new_figure(10 if alone else 1.5 + 4.2 * len(runs), 3.8 if alone else 6.5)
    grid = figure.subplots(1, 2)[:, None] if alone else figure.subplots(2, len(runs), sharey="row")
    for column, (title, epochs) in zip(grid.T, runs.items(), strict=True):
        for axes, (key, name) in zip(column, _CURVES.items(), strict=True):
            _draw(axes, epochs, key)
            axes.set(xlabel="epoch", ylabel=name)
        column[0].set_title(str(title), parse_math=False)
    figure.legend(
        *grid[0, 0].get_legend_handles_labels(), loc="outside right center", frameon=False
    )
    if path is not None:
        save_figure(figure, path)
    return figure


def _draw(axes: Any, epochs: list[dict[str, Any]], key: str) -> None:
    numbers = np.arange(1, len(epochs) + 1)
    style = {"marker": "o" if len(epochs) < 30 else "", "markersize": 3}
    groups = epochs[0].get("by_degree", [])
    colours = require("matplotlib", "plot").colormaps["viridis"](np.linspace(0, 0.9, len(groups)))
    for i, (group, colour) in enumerate(zip(groups, colours, strict=True)):
        span = "-".join(dict.fromkeys(f"{group[end]:.0f}" for end in ("min_degree", "max_degree")))
        values = [epoch["by_degree"][i][key] for epoch in epochs]
        axes.plot(numbers, values, color=colour, label=f"degree {span}", **style)
    overall = [epoch[key] for epoch in epochs]
    axes.plot(numbers, overall, "k--", linewidth=0.8, label="all nodes", **style)
    axes.locator_params(axis="x", integer=True)
    axes.grid(alpha=0.25)
