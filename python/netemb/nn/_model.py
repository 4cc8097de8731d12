"""What every trained model has: a torch module, its options, and a model file."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import torch
from torch.nn import Module

from netemb import _core
from netemb._files import Path, check_output
from netemb._ids import encode_ids, ids_to_list
from netemb.nn._features import Floats, Scaling
from netemb.nn._loop import History, Runtime
from netemb.nn._networks import NETWORKS, Network
from netemb.nn._options import Options, Task
from netemb.nn._sparse import Rows, Sparse


def make_network(options: Options, inputs: int, outputs: int | None) -> Network:
    weights = (inputs + (outputs or 0)) * options.dim + (options.layers - 2) * options.dim**2
    _core.nn.require_memory(48.0 * weights, "the network", "lower dim")
    names = ["dropout", "input_dropout", "residual", "unit_length"]
    names += {"graphsage": ["aggregator"], "gat": ["heads", "attention_dropout"]}.get(
        options.model, []
    )
    make: Any = NETWORKS[options.model]
    more = {name: getattr(options, name) for name in names}
    network: Network = make(inputs, options.dim, outputs, options.layers, **more)
    return network


@dataclass
class Contents:
    """What goes into a model file."""

    facts: dict[str, Any] = field(default_factory=dict)
    tensors: dict[str, Floats] = field(default_factory=dict)
    matrices: dict[str, _core.nn.Sparse] = field(default_factory=dict)
    lists: dict[str, _core.Ids] = field(default_factory=dict)

    def add_rows(self, name: str, rows: Rows) -> None:
        if isinstance(rows, Sparse):
            self.matrices[name] = rows.native
        else:
            self.tensors[name] = rows.numpy(force=True)

    def add_list(self, name: str, values: list[Any]) -> None:
        self.lists[name] = encode_ids(values)


class Saved:
    """What comes out of one."""

    def __init__(self, path: Path) -> None:
        self.file = _core.nn.ModelFile(os.fsencode(path))
        self.options = json.loads(self.file.options())
        self.facts: dict[str, Any] = self.options.pop("network", {})

    def rows(self, name: str, shape: tuple[int, int]) -> Rows:
        dense = self.file.has(name)
        rows = torch.from_numpy(self.file.tensor(name)) if dense else self.sparse(name, shape)
        if tuple(rows.shape) != shape:
            raise KeyError(name)
        return rows

    def sparse(self, name: str, shape: tuple[int, int]) -> Sparse:
        matrix = Sparse(self.file.sparse(name, shape[1]))
        if matrix.shape != shape:
            raise KeyError(name)
        return matrix

    def has_list(self, name: str) -> bool:
        return self.file.has(f"{name}.kinds")

    def list(self, name: str) -> list[Any]:
        return ids_to_list(self.file.ids(name))


class Model:
    """A trained network.

    Attributes
    ----------
    module
        The torch module.
    history
        Per epoch, the "loss", and the "valid_score" and "valid_loss" if there are any.
    """

    _task: ClassVar[Task]
    module: Module

    def __init__(self, options: Options, scaling: Scaling, runtime: Runtime) -> None:
        self.history: History = []
        self._options = options
        self._scaling = scaling
        self._runtime = runtime
        self._files: list[bytes] = []

    @property
    def options(self) -> dict[str, Any]:
        """The options it was trained with, including those that netemb chose."""
        return self._options.shown(self._task)

    def __repr__(self) -> str:
        options = self._options
        shape = f"model={options.model!r}, layers={options.layers}, dim={options.dim}"
        return f"<netemb.nn.{type(self).__name__}: {shape}>"

    def save(self, path: Path, *, data: bool = True) -> None:
        """Writes a model file, for `netemb.nn.load`.

        A model of one graph takes along its ids, edges and features, unless `data` is False.
        """
        check_output(path, self._files)
        scaling = self._scaling
        facts = {"task": self._task, "unit_rows": scaling.unit_rows, "sparse": scaling.sparse}
        contents = Contents({**facts, "history": self.history})
        contents.tensors = {"shift": scaling.shift, "scale": scaling.scale}
        for name, weight in self.module.state_dict().items():
            contents.tensors[f"module.{name}"] = weight.numpy(force=True)
        self._write(contents, data)
        text = json.dumps({**self.options, "network": contents.facts})
        _core.nn.write_model(
            os.fsencode(path), text, contents.tensors, contents.matrices, contents.lists
        )

    def _protect(self, files: Iterable[Path]) -> None:
        """`save` will not overwrite these."""
        self._files = [*self._files, *(os.path.abspath(os.fsencode(file)) for file in files)]

    def _place(self, module: Module) -> None:
        self.module = module.to(self._runtime.device, torch.float32).eval()

    def _write(self, contents: Contents, data: bool) -> None:
        raise NotImplementedError

    @classmethod
    def _read(cls, saved: Saved, *basics: Any) -> Model:
        """`basics` are this class's own arguments. The module's weights are not yet set."""
        raise NotImplementedError
