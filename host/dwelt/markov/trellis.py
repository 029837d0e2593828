"""A run of steps over a graph: the buffers that the kernels fill, and the calls that fill them."""

import numpy as np

from dwelt.markov.arrays import Floats, Ints
from dwelt.markov.graph import Graph
from dwelt.markov.kernel import BEGINS
from dwelt.markov.max_product import best_scores, trace_back
from dwelt.markov.rescaled import scratch_size
from dwelt.markov.sum_product import backward, forward
from dwelt.markov.table import Table

_NO_COUNTS = (np.empty((0, 0)), np.empty(0), np.empty((0, 0)))


class Trellis:
    """`values[step, state]` for checked `rows`. Without `history`, only the newest belief is kept."""

    def __init__(self, graph: Graph, table: Table, rows: Ints, *, history: bool = True) -> None:
        states = graph.states
        if table.logs.shape[1] != states:
            raise ValueError(f"the graph has {states} states, but the table has {table.logs.shape[1]}")
        self.graph = graph
        self.table = table
        self.rows = rows
        self.marks = np.zeros(len(rows), np.uint8)
        self.marks[:1] = BEGINS
        self.values = np.empty((len(rows) if history else 1, states))
        self.work = np.empty((3, states))
        self._scratch = np.empty(states + scratch_size(graph.arriving, states))
        self._start_shift = float(graph.start.shifts[0])
        self._start, self._log_start = graph.start.weights[0], graph.start.logs[0]

    def forward(self, first: int, stop: int) -> float:
        """Fill these steps with wide beliefs, and return their log-likelihood."""
        graph, table = self.graph, self.table
        model = graph.arriving, graph.shift, self._start, self._start_shift, table.weights, table.shifts
        return forward(*model, self.rows, self.marks, self.values, first, stop, self._scratch)

    def backward(
        self,
        beliefs: Floats,
        first: int = 0,
        *,
        continued: bool = False,
        counts: tuple[Floats, Floats, Floats] = _NO_COUNTS,
    ) -> None:
        """Turn `beliefs`, those of the steps from `first` or a copy of them, into posteriors."""
        steps = slice(first, first + len(beliefs))
        rows, marks = self.rows[steps], self.marks[steps]
        backward(self.graph.leaving, self.table.weights, rows, marks, beliefs, continued, self.work, *counts)

    def best_scores(self, first: int, stop: int) -> bool:
        """Fill these steps with Viterbi scores, and return whether they were all possible."""
        table = self.table
        model = self.graph.arriving_logs, self._log_start, self._start_shift, table.logs, table.shifts
        return best_scores(*model, self.rows, self.marks, self.values, first, stop)

    def trace_back(self, first: int, stop: int, path: Ints) -> None:
        """Write the best path over these steps into `path[first:stop]`."""
        trace_back(self.graph.arriving_logs, self.marks, self.values, first, stop, path)
