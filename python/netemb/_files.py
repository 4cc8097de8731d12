"""Writing whole files and tables, by the core's rules."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterable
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


def pickled_as_file(save: Callable[[Path], None], load: Callable[[Path], Any]) -> tuple[Any, ...]:
    """What `__reduce__` returns for a model that travels as the bytes of its file."""
    with tempfile.TemporaryDirectory() as folder:
        save(path := os.path.join(folder, "model"))
        with open(path, "rb") as file:
            return _from_bytes, (load, file.read())


def _from_bytes(load: Callable[[Path], Any], contents: bytes) -> Any:
    with tempfile.NamedTemporaryFile() as file:
        file.write(contents)
        file.flush()
        return load(file.name)
