"""Flags derived from a function's keywords, so that names, defaults and help are written once."""

from __future__ import annotations

import argparse
import inspect
import os
import re
import types
import typing
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal


@dataclass
class Keywords:
    """Picks the keywords that the user gave from the parsed arguments."""

    names: list[str]

    def __call__(self, given: argparse.Namespace) -> dict[str, Any]:
        return {name: getattr(given, name) for name in self.names if name in given}


def add_keywords(
    parser: argparse.ArgumentParser,
    function: Callable[..., Any],
    title: str = "Options",
    skip: Collection[str] = (),
    only: Collection[str] | None = None,
) -> Keywords:
    """Adds a flag for each parameter that has a default and a type that text can spell."""
    group = parser.add_argument_group(title)
    hints, helps = (
        typing.get_type_hints(
            vars(function)["__init__"] if isinstance(function, type) else function
        ),
        _helps(function),
    )
    names = []
    for name, parameter in inspect.signature(function).parameters.items():
        if name in skip or name not in (only or [name]) or parameter.default is parameter.empty:
            continue
        how = _reading(hints[name])
        if how is None:
            continue
        text = helps.get(name, "") + (
            "" if parameter.default is None else f" [{parameter.default}]"
        )
        spellings = dict.fromkeys([f"--{name.replace('_', '-')}", *(["-k"] * (name == "k"))])
        group.add_argument(
            *spellings, default=argparse.SUPPRESS, help=text.replace("%", "%%"), **how
        )
        names.append(name)
    return Keywords(names)


def _helps(function: Callable[..., Any]) -> dict[str, str]:
    """The descriptions under "Parameters" in a NumPy-style docstring."""
    section = (inspect.getdoc(function) or "").partition("\n----------\n")[2]
    return {
        name: " ".join(text.split())
        for names, text in re.findall(r"^(\w[\w, ]*)\n((?:    .*\n?)+)", section, re.MULTILINE)
        for name in names.split(", ")
    }


def _reading(hint: Any) -> dict[str, Any] | None:
    """How argparse is to read a value of this type."""
    is_union = typing.get_origin(hint) in (typing.Union, types.UnionType)
    kinds = typing.get_args(hint) if is_union else (hint,)
    if bool in kinds:
        return {"action": argparse.BooleanOptionalAction}
    for kind in () if str in kinds else kinds:
        if typing.get_origin(kind) is Sequence and (each := _reading(typing.get_args(kind)[0])):
            return {**each, "nargs": "+"}
    words = {
        str(word): word
        for kind in kinds
        if typing.get_origin(kind) is Literal
        for word in typing.get_args(kind)
    }
    is_text = str in kinds or os.PathLike[str] in kinds
    number = float if float in kinds else int if int in kinds else None
    choices = [*words, *(["TEXT"] if is_text else ["N"] if number else [])]

    def read(text: str) -> Any:
        if text in words or is_text:
            return words.get(text, text)
        if number:
            with suppress(ValueError):
                return number(text)
        wanted = [*words, *(["a number" if number is float else "an integer"] if number else [])]
        raise argparse.ArgumentTypeError(f"must be {' or '.join(wanted)}, not {text!r}")

    return {"type": read, "metavar": "|".join(choices)} if choices else None
