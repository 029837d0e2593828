"""How likely a trained model finds each activity in each step."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from dwelt.home.examples import Recording
from dwelt.home.train import Labels, train


def step_chances(
    recording: Recording, labels: Labels, usable: NDArray[np.bool_], steps: NDArray[np.intp]
) -> NDArray[np.float32]:
    """For `steps`, by the tables of a model trained on the `usable` ones. What it never saw gets 0."""
    model = train(recording, [labels], "hmm", usable)
    resident, situations = model.residents[0], recording.examples(usable).situations
    design = model.terms.design(situations.features)
    costs = (design @ resident.now.rows + resident.now.bias)[situations.of_step[steps]]
    if resident.ahead:
        later = situations.later(resident.look_ahead)[steps]
        known = (later >= 0) & (np.roll(usable, -resident.look_ahead)[steps] == usable[steps])
        costs[known] = (costs[known] + (design @ resident.ahead.rows + resident.ahead.bias)[later[known]]) / 2
    chances = np.zeros((len(steps), len(labels.activities)), np.float32)
    chances[:, [*map(labels.activities.index, resident.activities)]] = softmax(-costs, axis=1)
    return chances
