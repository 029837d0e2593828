"""What the hidden Markov kinds share: a graph from counts, over tables from logistic regression."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dwelt.home.examples import Examples
from dwelt.home.labels import Labels
from dwelt.home.logistic import fit_ahead, fit_tables
from dwelt.home.model import Graph, Resident
from dwelt.home.timeless import fit_timeless
from dwelt.home.weights import weigh

_GRAPH_WEIGHT = 0.17  # the features already remember the past, so the graph gets a small say


def fit_resident(
    examples: Examples, labels: Labels, graph: Graph, lanes: NDArray[np.int32] | None = None
) -> Resident:
    """`lanes` is each step's lane of costs: by default, its activity."""
    lanes = labels.of_step if lanes is None else lanes
    graph = replace(graph, start=_GRAPH_WEIGHT * graph.start, moves=_GRAPH_WEIGHT * graph.moves)
    width = int(graph.lane.max()) + 1
    cases = weigh(examples, lanes, width)
    now = fit_timeless(examples, cases, fit_tables(examples, cases))
    resident = Resident(labels.resident, labels.activities, graph, now)
    if examples.look_ahead and len((cases := weigh(examples, lanes, width, examples.look_ahead)).now):
        return replace(resident, ahead=fit_ahead(examples, cases, now), look_ahead=examples.look_ahead)
    return resident
