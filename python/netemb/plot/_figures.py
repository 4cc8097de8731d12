"""Matplotlib figures that touch none of pyplot's state."""

from __future__ import annotations

import io
import os
from typing import Any

from netemb._extras import require
from netemb._files import Path, write_file

IMAGES = ("png", "svg", "pdf", "jpg")


def ending_of(path: Path, allowed: tuple[str, ...]) -> str:
    ending = os.path.splitext(os.fsdecode(path))[1][1:].lower()
    if ending not in allowed:
        raise ValueError(f"{os.fsdecode(path)}: the ending must be one of .{', .'.join(allowed)}")
    if ending in IMAGES:
        require("matplotlib", "plot")
    return ending


def new_figure(width: float, height: float) -> Any:
    """A notebook shows it."""
    module = require("matplotlib.figure", "plot")
    figure = module.Figure(figsize=(width, height), dpi=130, layout="constrained")
    figure._repr_png_ = lambda: _render(figure, "png")
    return figure


def save_figure(figure: Any, path: Path) -> None:
    write_file(path, _render(figure, ending_of(path, IMAGES)))


def _render(figure: Any, format: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=format)
    return content.getvalue()
