"""The Viterbi pass and its traceback, on log-weights."""

# dwelt.jit recompiles when a file that names it changes.

import numpy as np

from dwelt.markov.arrays import Floats, Ints, Marks
from dwelt.markov.graph import Links
from dwelt.markov.kernel import BEGINS, CONTINUES, RESTARTS, inlined, kernel, vectorised


@kernel
def best_scores(
    arriving: Links,
    start: Floats,
    start_shift: float,
    logs: Floats,
    shifts: Floats,
    rows: Ints,
    marks: Marks,
    scores: Floats,
    first: int,
    stop: int,
) -> bool:
    """Score the best path into each state at steps `first` to `stop`, and return whether all were possible.

    Steps that no path reaches are marked `RESTARTS`.
    """
    offsets, others, weights, matrix = arriving
    possible = True
    for step in range(first, stop):
        before, now, row = scores[step - 1], scores[step], logs[rows[step]]
        if marks[step] == BEGINS:
            possible &= start_shift > -np.inf
            for state in range(len(now)):
                now[state] = start[state]
        elif len(matrix):
            _matrix_maxima(matrix, before, now)
        else:
            for state in range(len(now)):
                best = -np.inf
                for edge in range(offsets[state], offsets[state + 1]):
                    best = _larger(best, before[others[edge]] + weights[edge])
                now[state] = best
        reached = False
        for state in range(len(now)):
            now[state] += row[state]
            reached |= now[state] > -np.inf
        if not reached:
            marks[step] = RESTARTS
            for state in range(len(now)):
                now[state] = row[state]
        possible &= reached and shifts[rows[step]] > -np.inf
    return possible


@kernel
def trace_back(arriving: Links, marks: Marks, scores: Floats, first: int, stop: int, path: Ints) -> None:
    """Write the best path over steps `first` to `stop` into the same places of `path`.

    Finding each predecessor again costs one state's edges; noting them all would slow every edge.
    """
    offsets, others, weights, _ = arriving
    state = 0
    for step in range(stop - 1, first - 1, -1):
        now = scores[step]
        best = -np.inf
        if step == stop - 1 or marks[step + 1] != CONTINUES:
            for other in range(len(now)):
                if now[other] > best:
                    best, state = now[other], other
        else:
            for edge in range(offsets[state], offsets[state + 1]):
                score = now[others[edge]] + weights[edge]
                if score >= best:
                    best, state = score, int(others[edge])
        path[step] = state


@inlined
def _larger(left: float, right: float) -> float:
    return left if left > right else right


@vectorised
def _matrix_maxima(matrix: Floats, before: Floats, out: Floats) -> None:
    last = len(out) - 1
    for a in range(0, len(out), 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        row_a, row_b, row_c, row_d = matrix[a], matrix[b], matrix[c], matrix[d]
        best_a = best_b = best_c = best_d = -np.inf
        for other in range(len(before)):
            best_a = max(best_a, row_a[other] + before[other])
            best_b = max(best_b, row_b[other] + before[other])
            best_c = max(best_c, row_c[other] + before[other])
            best_d = max(best_d, row_d[other] + before[other])
        out[a], out[b], out[c], out[d] = best_a, best_b, best_c, best_d
