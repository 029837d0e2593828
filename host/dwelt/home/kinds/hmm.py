"""A hidden Markov model: one state for each activity."""

import numpy as np

from dwelt.home.episodes import Episodes
from dwelt.home.examples import Examples
from dwelt.home.kinds.hybrid import fit_resident
from dwelt.home.labels import Labels
from dwelt.home.model import Graph, Resident


def fit(examples: Examples, labels: Labels) -> Resident:
    episodes = Episodes.of_steps(labels.of_step, examples.situations.opens)
    return fit_resident(examples, labels, first_order(episodes, len(labels.activities)))


def first_order(episodes: Episodes, count: int) -> Graph:
    ending = episodes.endings(count)
    moves = np.diag(1 - ending) + ending[:, None] * episodes.successors(count)
    return Graph.of_chances(np.arange(count), np.ones(count), moves)
