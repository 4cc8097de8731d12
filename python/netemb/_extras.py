"""Importing the libraries that the base install leaves out."""

from __future__ import annotations

import importlib
from types import ModuleType


def require(module: str, extra: str | None = None) -> ModuleType:
    """The module, or an ImportError that names the command that installs it."""
    package = module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name not in (package, module):
            raise
        command = f'pip install ".[{extra}]" in a checkout of netemb, or ' if extra else ""
        raise ImportError(
            f"this needs {package}; run {command}pip install {package}", name=package
        ) from None
