"""Long runs with weights far outside the range of floats, against the recursions in logarithms."""

import numpy as np
import pytest
from scipy.special import softmax

from dwelt.markov.graph import dense_graph
from dwelt.markov.inference import filtered, forward_backward, log_total
from dwelt.markov.table import likelihood_table
from markov.reference import close


def problem(seed):
    random = np.random.default_rng(seed)
    states, spread = random.choice([2, 3, 5, 9, 14]), random.choice([1, 5, 30, 200], 3)
    ahead = np.arange(states) - np.arange(states)[:, None]
    shapes = ahead >= 0, (ahead == 0) | (ahead == 1), ahead % states == 1, random.random(ahead.shape) < 0.15
    allowed = shapes[seed % 4] | (ahead == 0) * (seed % 4 != 2)
    moves = np.where(allowed, random.normal(0, spread[0], ahead.shape), -np.inf)
    start, logs = random.normal(0, spread[1], states), random.normal(0, spread[2], (6, states))
    start[1:][random.random(states - 1) < 0.5] = -np.inf
    if seed % 4 != 2:  # Staying in state 0 is always possible.
        logs[:, 1:][random.random((6, states - 1)) < random.choice([0, 0.2])] = -np.inf
    return start, moves, logs, np.repeat(random.integers(0, 6, 12), random.integers(1, 50, 12))


@pytest.mark.parametrize("seed", range(120))
def test_against_logarithms(seed):
    start, moves, logs, rows = problem(seed)
    add = np.logaddexp.reduce
    past, future = [start + logs[rows[0]]], [np.zeros(len(start))]
    for early, late in zip(rows[1:], rows[:0:-1], strict=True):
        past.append(add(past[-1][:, None] + moves, axis=0) + logs[early])
        future.append(add(moves + logs[late] + future[-1], axis=1))
    past, future = np.array(past), np.array(future[::-1])
    pairs = past[:-1, :, None] + moves + (logs[rows] + future)[1:, None, :]

    prepared = dense_graph(start, moves), likelihood_table(logs), rows
    expected = forward_backward(*prepared)
    close([expected.log_total, log_total(*prepared)], add(past[-1]), 1e-8)
    close(filtered(*prepared), softmax(past, axis=1), 1e-8)
    close(expected.posteriors, softmax(past + future, axis=1), 1e-8)
    close(expected.edge_counts, softmax(pairs, axis=(1, 2)).sum(axis=0), 1e-7)
