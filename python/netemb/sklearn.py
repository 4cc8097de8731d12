"""Node vectors as a step of a scikit-learn pipeline."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from netemb._embedding import Embedding
from netemb._train import train

_DEFAULTS = {name: value.default for name, value in inspect.signature(train).parameters.items()}


class NodeVectors(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns a column of node ids into their vectors.

    Its parameters are those of `netemb.train`. `fit` embeds the whole graph and sees no labels, so
    `transform` knows the nodes of every fold. The result is in `embedding_`.
    """

    embedding_: Embedding

    def __init__(self, edges: Any = None, method: str = "deepwalk", **options: Any) -> None:
        for name, default in _DEFAULTS.items():
            setattr(self, name, default)
        self.set_params(edges=edges, method=method, **options)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _DEFAULTS}

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        given = [
            f"{name}={value!r:.60}"
            for name, value in self.get_params().items()
            if value is not _DEFAULTS[name]
        ]
        return f"NodeVectors({', '.join(given)})"

    def fit(self, X: Any = None, y: Any = None) -> NodeVectors:
        self.embedding_ = train(**self.get_params())
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:
        """`X` is a list, an array or a Series of ids, or one column of them."""
        check_is_fitted(self)
        if getattr(X, "ndim", 1) == 2:
            if X.shape[1] != 1:
                raise ValueError(f"X must be one column of node ids, not {X.shape[1]}")
            X = np.asarray(X)[:, 0]
        nodes = X.tolist() if hasattr(X, "tolist") else X
        return self.embedding_[[node[0] if isinstance(node, list) else node for node in nodes]]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array([f"v{i}" for i in range(self.embedding_.dim)], object)
