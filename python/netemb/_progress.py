"""Progress bars for the core's long jobs."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Listener = Callable[[str, str, int, int], None]


def is_shown(progress: bool | None) -> bool:
    """By default progress shows in a terminal or a notebook, and not in a pipe."""
    if progress is not None:
        return progress
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def progress_bars(progress: bool | None) -> Iterator[Listener | None]:
    """A listener for the core that draws one bar per stage, or None if nothing is to be shown."""
    if not is_shown(progress):
        yield None
        return
    from tqdm import tqdm

    bar: Any = None

    def listen(stage: str, unit: str, done: int, total: int) -> None:
        nonlocal bar
        if bar is None or bar.desc != stage or done < bar.n:
            if bar is not None:
                bar.close()
            bar = tqdm(
                desc=stage,
                unit=f" {unit}",
                initial=done,
                total=total or None,
                unit_scale=True,
                leave=False,
            )
        bar.update(done - bar.n)

    try:
        yield listen
    finally:
        if bar is not None:
            bar.close()
