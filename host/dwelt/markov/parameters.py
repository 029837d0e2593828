"""A model of any order as a first-order chain over *contexts*.

A context is all that the next state depends on, numbered so that `context % states` is the present state.
At first order it is that state. At second order it is (previous, present), and the first `states` contexts
are those of step 0, which has no previous state.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dwelt.markov.arrays import Floats, Ints
from dwelt.markov.graph import Graph, sparse_graph
from dwelt.markov.table import Table, likelihood_table


class Parameters(NamedTuple):
    """Probabilities, or counts of the same events."""

    start: Floats  # [state]
    moves: Floats  # [context, next state]
    emissions: Floats  # [state, symbol]


@lru_cache(maxsize=4)
def edges(contexts: int, states: int) -> tuple[Ints, Ints]:
    """Return the source and the target context of each cell of `moves`."""
    sources, targets = np.indices((contexts, states), dtype=np.int64)
    if contexts > states:
        targets += (sources % states + 1) * states
    return sources, targets


def unroll(parameters: Parameters) -> tuple[Graph, Table]:
    """Return the graph of contexts, and a table with one row for each symbol."""
    contexts, states = parameters.moves.shape
    with np.errstate(divide="ignore"):
        start, moves, emissions = map(np.log, parameters)
    if contexts > states:
        start = np.concatenate([start, np.full(contexts - states, -np.inf)])
        emissions = np.tile(emissions, (contexts // states, 1))
    return sparse_graph(start, *edges(contexts, states), moves), likelihood_table(emissions.T)


def by_state(values: Floats, states: int) -> Floats:
    """Sum the last axis, one of contexts, into one of states."""
    contexts = values.shape[-1]
    if contexts == states:
        return values
    summed: Floats = values.reshape(*values.shape[:-1], contexts // states, states).sum(axis=-2)
    return summed
