"""Leave one day out, and score what the quantized model says of it."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from dwelt.durations import DAY, HOUR
from dwelt.errors import UserError
from dwelt.feedback import counted
from dwelt.home.compiler import compile_model
from dwelt.home.examples import Recording
from dwelt.home.run import decode, lag_in_steps
from dwelt.home.train import Labels, train
from dwelt.modelfile import unpack
from dwelt.recordings.labels import UNLABELLED

DAY_STARTS = 3 * HOUR


def days_of(recording: Recording) -> NDArray[np.int64]:
    """Each step's day since 1970, from 03:00 to 03:00."""
    return (recording.calendar.wall(recording.starts) - DAY_STARTS) // DAY


def leave_days_out(recording: Recording, labels: Labels, kind: str, lag_ms: int | None) -> NDArray[np.int32]:
    """For each step of a labelled day, the answer of a model that was trained on the other days."""
    days = days_of(recording)
    labelled = np.unique(days[labels.of_step != UNLABELLED])
    if len(labelled) < 2:
        raise UserError(
            "Leaving a day out needs labels on at least two days (counted from 03:00). Label more."
        )
    lag_in_steps(lag_ms, recording.step_ms, 0)
    firsts = np.cumsum([0] + [stretch.steps for stretch in recording.stretches])
    answers = np.full(len(days), UNLABELLED, np.int32)

    def test(day: int) -> None:
        model = train(recording, [labels], kind, usable=days != day)
        numbers = np.array([*map(labels.activities.index, model.residents[0].activities), UNLABELLED])
        file, lag = unpack(compile_model(model)), lag_in_steps(lag_ms, recording.step_ms, model.lag_steps)
        for first, stretch in zip(firsts.tolist(), recording.stretches, strict=False):
            held_out = np.flatnonzero(days[first : first + stretch.steps] == day)
            if len(held_out):
                answers[first + held_out] = numbers[decode(file, [stretch], lag)[0, held_out]]

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        try:
            for _ in counted(pool.map(test, labelled.tolist()), len(labelled), "Days tested"):
                pass
        finally:
            pool.shutdown(cancel_futures=True)
    return answers
