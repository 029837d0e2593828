"""Slow, obvious answers, and random models to ask them about."""

from itertools import product

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from dwelt import HMM, HMM2


def distributions(random, shape, zeros=0.0):
    values = random.random(shape) * (random.random(shape) >= zeros)
    values[values.sum(axis=-1) == 0, random.integers(shape[-1])] = 1
    return values / values.sum(axis=-1, keepdims=True)


def random_model(seed, states, symbols=5, zeros=0.0, order=1):
    random = np.random.default_rng(seed)
    chain = [distributions(random, (states,) * rank, zeros) for rank in range(1, order + 2)]
    return (HMM if order == 1 else HMM2)(*chain, distributions(random, (states, symbols), zeros / 2))


def peer(model, iterations=1):
    other = CategoricalHMM(
        model.states, n_features=model.symbols, n_iter=iterations, tol=-np.inf, init_params=""
    )
    other.startprob_, other.transmat_ = model.start.copy(), model.transitions.copy()
    other.emissionprob_ = model.emissions.copy()
    return other


def joint(model, obs):
    """Return P(path, obs) for every path."""
    weights = {}
    for path in product(range(model.states), repeat=len(obs)):
        weight = model.start[path[0]]
        for step in range(1, len(path)):
            table = model.first_transitions if step < model.order else model.transitions
            weight *= table[path[max(step - model.order, 0) : step + 1]]
        for state, symbol in zip(path, obs, strict=True):
            weight *= 1 if symbol < 0 else model.emissions[state, symbol]
        weights[path] = weight
    return weights


def marginals(weights, states):
    paths, values = np.array(list(weights)), np.array(list(weights.values()))
    return np.array([np.bincount(column, values, states) for column in paths.T]) / values.sum()


def close(actual, expected, tolerance=1e-10):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, equal_nan=False)
