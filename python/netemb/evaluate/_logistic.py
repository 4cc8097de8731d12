"""scikit-learn's logistic regression for many labels at once.

The optimum is that of one `LogisticRegression(C)` per label. Solving them together turns each step
into two matrix products, and scaling by the curvature at the start takes it there in a few dozen.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.optimize import minimize

from netemb.evaluate._shared import Array


def log_loss(scores: Array, truth: Array) -> float:
    wrong_way = np.where(truth, -scores, scores)
    return float((np.maximum(wrong_way, 0) + np.log1p(np.exp(-abs(scores)))).sum(dtype=np.float64))


class OneVersusRest:
    """Each `fit` starts from the last."""

    def __init__(self, vectors: Array, truth: Array) -> None:
        variances, self._axes = np.linalg.eigh(vectors.T @ vectors)
        self._x = np.column_stack([vectors @ self._axes, np.ones(len(vectors), np.float32)])
        self._sign = np.where(truth, np.float32(-1), np.float32(1))
        share = (truth.sum(axis=0) + 0.5) / (len(truth) + 1)
        self._curvature = np.outer([*variances.clip(0), len(truth)], share * (1 - share) / 2)
        self._weights = np.zeros(self._curvature.shape)
        self._weights[-1] = np.log(share / (1 - share))

    def fit(self, strength: float) -> OneVersusRest:
        penalty = np.array([*np.full(len(self._axes), 1 / strength), 0])[:, None]
        scale = (self._curvature + penalty) ** -0.5

        def objective(scaled: Array) -> tuple[Any, Array]:
            weights = scaled.reshape(scale.shape) * scale
            wrong_way = (self._x @ weights.astype(np.float32) * self._sign).clip(-30, 30)
            odds = np.exp(wrong_way)
            loss = np.log1p(odds).sum(dtype=np.float64) + (penalty * weights**2).sum() / 2
            slope = self._x.T @ (odds / (1 + odds) * self._sign) + penalty * weights
            return loss, (slope * scale).ravel()

        options = {"maxiter": 200, "maxcor": 5, "ftol": 1e-5}
        start = (self._weights / scale).ravel()
        found = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
        self._weights = found.x.reshape(scale.shape) * scale
        return self

    def scores(self, vectors: Array) -> Array:
        weights = self._weights.astype(np.float32)
        return np.asarray(vectors @ (self._axes @ weights[:-1]) + weights[-1])
