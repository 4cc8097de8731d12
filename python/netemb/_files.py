"""Writing whole files and tables, by the core's rules."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, TypeGuard

from netemb import _core

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


def is_path(source: object) -> TypeGuard[Path]:
    return isinstance(source, str | bytes | os.PathLike)


def check_output(path: Path, inputs: Iterable[object] = ()) -> None:
    """Refuses a path that cannot be written, or that is one of the files among `inputs`."""
    files = [os.fsencode(source) for source in inputs if is_path(source)]
    _core.check_output_path(os.fsencode(path), files)


def write_file(path: Path, content: bytes) -> None:
    """The file is whole, or as it was. "-" is standard output."""
    _core.write_file(os.fsencode(path), content)


def write_table(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    """As CSV if the path ends in .csv, and else as TSV. No cell is a formula to a spreadsheet."""
    delimiter = "," if os.fsdecode(path).lower().endswith(".csv") else "\t"
    write_file(path, _core.table_text([list(map(str, row)) for row in rows], delimiter).encode())
