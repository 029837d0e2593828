"""Estimate a model's probabilities, by counting or by Baum-Welch."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from dwelt.markov.arrays import Floats, Ints
from dwelt.markov.checks import sequence
from dwelt.markov.inference import forward_backward
from dwelt.markov.parameters import Parameters, by_state, edges, unroll


def checked_sequences(sequences: Iterable[ArrayLike], name: str, stop: int, least: int = -1) -> list[Ints]:
    """Check each of several sequences, of which one at least must have a step."""
    checked = []
    for index, values in enumerate(sequences):
        if np.isscalar(values):
            raise ValueError(f"{name} must be a list of sequences: put a single one in brackets")
        checked.append(sequence(values, f"{name}[{index}]", stop, least))
    if not any(map(len, checked)):
        raise ValueError(f"{name} must hold at least one step")
    return checked


def baum_welch(
    parameters: Parameters, sequences: list[Ints], iterations: int, tolerance: float, pseudocount: float
) -> Parameters:
    """Improve `parameters`, stopping early after an iteration that gained less than `tolerance`."""
    states = len(parameters.start)
    rows = np.concatenate(sequences)
    lengths = np.array([len(symbols) for symbols in sequences]) if len(sequences) > 1 else None
    before = -np.inf
    for _ in range(iterations):
        expected = forward_backward(*unroll(parameters), rows, lengths)
        emitted = by_state(expected.row_counts, states).T
        counts = Parameters(by_state(expected.start_counts, states), expected.edge_counts, emitted)
        parameters = _estimate(counts, parameters, pseudocount)
        if before > -np.inf and expected.log_total - before < tolerance:
            break
        before = expected.log_total
    return parameters


def count_labelled(
    sequences: list[Ints], paths: list[Ints], contexts: int, states: int, symbols: int, pseudocount: float
) -> Parameters:
    """Estimate from sequences whose states are known. What was never visited is uniform."""
    if list(map(len, sequences)) != list(map(len, paths)):
        raise ValueError("each sequence needs a path of the same length")
    counts = Parameters(np.zeros(states), np.zeros((contexts, states)), np.zeros((states, symbols)))
    _, targets = edges(contexts, states)
    for observed, path in zip(sequences, paths, strict=True):
        visited = np.concatenate([path[:1], targets[path[:-1], path[1:]]])
        seen = observed >= 0
        np.add.at(counts.start, path[:1], 1)
        np.add.at(counts.moves, (visited[:-1], path[1:]), 1)
        np.add.at(counts.emissions, (path[seen], observed[seen]), 1)
    uniform = Parameters(*(np.full(part.shape, 1 / part.shape[-1]) for part in counts))
    return _estimate(counts, uniform, pseudocount)


def _estimate(counts: Parameters, old: Parameters, pseudocount: float) -> Parameters:
    if pseudocount:  # A forbidden start or move is the model's structure, and stays forbidden.
        counts = Parameters(
            counts.start + pseudocount * (old.start > 0),
            counts.moves + pseudocount * (old.moves > 0),
            counts.emissions + pseudocount,
        )
    return Parameters(*map(_normalised, counts, old))


def _normalised(counts: Floats, fallback: Floats) -> Floats:
    totals = counts.sum(axis=-1, keepdims=True)
    rows = fallback.copy()
    np.divide(counts, totals, out=rows, where=totals > 0)
    return rows
