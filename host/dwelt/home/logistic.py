"""Fit emission tables by multinomial logistic regression."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from dwelt.home.model import Tables
from dwelt.home.terms import Terms

_REPEATS = 0.6  # a situation seen n times counts n**0.6: an hour of sleep is not sixty pieces of evidence
_RARITY = 0.65  # and an activity's weight is divided by its total**0.65
_PENALTY = 8.0
_CURVATURE = 0.02  # a typical p(1 - p), for scaling the search
_ITERATIONS = 20

Loss = Callable[[NDArray[np.float32]], tuple[float, NDArray[np.float32]]]


def weigh(counts: NDArray[np.float64]) -> NDArray[np.float32]:
    """Training weights from the number of steps that each situation spent in each lane."""
    weights = counts**_REPEATS
    totals = weights.sum(axis=0)
    weights *= np.maximum(totals, 1) ** -_RARITY
    return (weights * (totals.sum() / weights.sum())).astype(np.float32)


def fit_tables(terms: Terms, design: sparse.csr_array, counts: NDArray[np.float64]) -> Tables:
    seen = np.flatnonzero(counts.any(axis=1))
    targets = np.ascontiguousarray(weigh(counts[seen]).T)  # numpy is quicker along the long side
    weights = targets.sum(axis=0)

    def loss(scores: NDArray[np.float32]) -> tuple[float, NDArray[np.float32]]:
        scores = np.ascontiguousarray(scores.T)
        scores -= scores.max(axis=0)
        odds = np.exp(scores)
        totals = odds.sum(axis=0)
        value = (weights * np.log(totals)).sum(dtype=float) - (targets * scores).sum(dtype=float)
        return float(value), np.ascontiguousarray((odds * (weights / totals) - targets).T)

    return minimise(terms, design[seen], weights, loss, counts.shape[1])


def minimise(
    terms: Terms, design: sparse.csr_array, weights: NDArray[np.float32], loss: Loss, lanes: int
) -> Tables:
    """The tables that minimise `loss` plus a penalty on their size.

    `loss` takes each situation's score in each lane and gives a value and its gradient. `weights`
    says how much rests on each situation.
    """
    usage = design.T @ weights
    used = np.flatnonzero(terms.parts.T @ usage)
    parts = terms.parts[:, used]
    curvature = np.append(_PENALTY + _CURVATURE * (parts.power(2).T @ usage), _CURVATURE * weights.sum())
    scale = (curvature**-0.5).astype(np.float32)[:, None]
    to_rows, to_parts = design.T, parts.T

    def objective(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float32]]:
        values = point.reshape(-1, lanes).astype(np.float32) * scale
        value, slope = loss(design @ (parts @ values[:-1]) + values[-1])
        gradient = np.vstack([to_parts @ (to_rows @ slope) + _PENALTY * values[:-1], slope.sum(axis=0)])
        return value + _PENALTY / 2 * float(np.square(values[:-1]).sum()), (gradient * scale).ravel()

    options = {"maxiter": _ITERATIONS, "maxcor": 5}
    best = optimize.minimize(
        objective, np.zeros(len(scale) * lanes), jac=True, method="L-BFGS-B", options=options
    )
    costs = -best.x.reshape(-1, lanes).astype(np.float32) * scale
    return Tables(fill_missing(terms, parts @ costs[:-1], usage, float(weights.sum())), costs[-1])


def fill_missing(
    terms: Terms, rows: NDArray[np.float32], usage: NDArray[np.float32], total: float
) -> NDArray[np.float32]:
    """A row in which a feature is missing gets the mean of those it could have been: it takes no side."""
    usage = usage.astype(float)
    # The design leaves out a sensor's resting row, which is all zeros. It had whatever the rest did not.
    term = np.repeat(np.arange(len(terms.pairs)), np.diff(terms.starts))
    unlisted = (total - np.bincount(term, usage))[term].clip(0)
    shares = terms.stand_ins @ usage + unlisted
    means = terms.stand_ins @ (rows * usage[:, None]) / np.maximum(shares, 1e-9)[:, None]
    return (rows + means).astype(np.float32)
