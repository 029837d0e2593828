"""Inference one observation at a time, in fixed memory. A model's `*_stream` methods make these."""

import numpy as np

from dwelt.markov.arrays import Floats, Ints
from dwelt.markov.checks import at_least
from dwelt.markov.graph import Graph
from dwelt.markov.kernel import CONTINUES
from dwelt.markov.parameters import by_state
from dwelt.markov.table import Table
from dwelt.markov.trellis import Trellis

_SPARE_STEPS = 64  # The window slides back to the start of its buffer this seldom.
_INTEGERS = (int, np.integer, np.bool_)


class _Stream:
    """A window on the last `lag` + 1 steps."""

    def __init__(self, graph: Graph, table: Table, states: int, lag: int) -> None:
        self._lag = at_least(lag, "lag", 0)
        self._states = states
        self._symbols = len(table.logs) - 1
        self._capacity = self._lag + 1 + _SPARE_STEPS
        self._trellis = Trellis(graph, table, np.empty(self._capacity, np.int64))
        self._stop = 0

    def _push(self, symbol: int) -> int:
        """Append a symbol, and return its place in the trellis. A refused one changes nothing."""
        if not isinstance(symbol, _INTEGERS) or not -1 <= symbol < self._symbols:
            raise ValueError(f"a symbol must be an integer from -1 to {self._symbols - 1}, not {symbol!r}")
        trellis, step = self._trellis, self._stop
        if step == self._capacity:
            step = self._lag + 1
            for buffer in trellis.rows, trellis.marks, trellis.values:
                buffer[:step] = buffer[-step:]
            trellis.marks[step:] = CONTINUES
        trellis.rows[step] = symbol
        self._stop = step + 1
        return step

    def _first_pending(self) -> int:
        return max(self._stop - self._lag, 0)


class FilterStream(_Stream):
    """Filtering. `log_likelihood` is that of everything seen so far."""

    def __init__(self, graph: Graph, table: Table, states: int) -> None:
        super().__init__(graph, table, states, 0)
        self.log_likelihood = 0.0

    def update(self, symbol: int) -> Floats:
        """Take a symbol, and return P(state now | symbols so far)."""
        step = self._push(symbol)
        self.log_likelihood += self._trellis.forward(step, step + 1)
        return by_state(np.maximum(self._trellis.values[step], 0.0), self._states)


class SmoothStream(_Stream):
    """Fixed-lag smoothing, by a backward pass over the window at each step."""

    def update(self, symbol: int) -> Floats | None:
        """Take a symbol, and return P(state `lag` steps ago | symbols so far), or None until there is one."""
        step = self._push(symbol)
        self._trellis.forward(step, step + 1)
        if step < self._lag:
            return None
        return by_state(self._smooth_from(step - self._lag)[0].copy(), self._states)

    def pending(self) -> Floats:
        """Return the posteriors so far of the steps that `update` has not answered yet, oldest first."""
        return by_state(self._smooth_from(self._first_pending()), self._states)

    def _smooth_from(self, first: int) -> Floats:
        beliefs = self._trellis.values[first : self._stop].copy()
        self._trellis.backward(beliefs, first)
        return beliefs


class ViterbiStream(_Stream):
    """Online Viterbi."""

    def __init__(self, graph: Graph, table: Table, states: int, lag: int) -> None:
        super().__init__(graph, table, states, lag)
        self._path = np.empty(self._capacity, np.int64)

    def update(self, symbol: int) -> int | None:
        """Take a symbol, and return the best path's state `lag` steps ago, or None until there is one."""
        step = self._push(symbol)
        self._trellis.best_scores(step, step + 1)
        if step < self._lag:
            return None
        self._trellis.trace_back(step - self._lag, step + 1, self._path)
        return self._path.item(step - self._lag) % self._states

    def pending(self) -> Ints:
        """Return the best path's states at the steps that `update` has not answered yet, oldest first."""
        first = self._first_pending()
        self._trellis.trace_back(first, self._stop, self._path)
        return self._path[first : self._stop] % self._states
