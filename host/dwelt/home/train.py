"""Learn a model from labelled steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from dwelt.durations import MINUTE
from dwelt.errors import UserError
from dwelt.feedback import log
from dwelt.home.examples import Examples, Recording
from dwelt.home.logistic import fit_tables, weigh
from dwelt.home.model import Graph, Model, Resident
from dwelt.recordings.labels import UNLABELLED, Timeline

MAX_ACTIVITIES = 100
_LAG = 5 * MINUTE
_MOST_LAG_STEPS = 60  # of the default; the board keeps a row of back-pointers for each
_LOOK_AHEAD = 2  # steps
_TRANSITIONS = 0.17  # the features already remember the past, so the graph gets a small say
_UNSEEN_MOVE = 0.1  # of one count


@dataclass(frozen=True)
class Labels:
    """One resident's activity in each step, or `UNLABELLED`."""

    resident: str
    activities: list[str]
    of_step: NDArray[np.int32]

    def within(self, steps: NDArray[np.bool_]) -> "Labels":
        """The labels of these steps alone. Activities that they never show are dropped."""
        of_step = np.where(steps, self.of_step, UNLABELLED)
        shown = np.unique(of_step[of_step != UNLABELLED])
        numbers = np.full(len(self.activities) + 1, UNLABELLED, np.int32)
        numbers[shown] = np.arange(len(shown))
        return Labels(self.resident, [self.activities[each] for each in shown], numbers[of_step])


def label_steps(recording: Recording, timeline: Timeline, resident: str = "") -> Labels:
    """Give each step its label."""
    every = Labels(resident, timeline.activities, timeline.at_steps(recording.starts, recording.step_ms))
    labels = every.within(np.ones(len(recording.starts), bool))
    if not labels.activities:
        first, last, start, end = recording.calendar.texts(
            np.array([*recording.starts[[0, -1]], timeline.start.min(), timeline.end.max()])
        )
        raise UserError(
            f"The labels ({start} to {end}) cover none of the events ({first} to {last}). "
            "Check the dates and the time zone."
        )
    if len(labels.activities) == 1:
        raise UserError(
            f"Only {labels.activities[0]} is labelled during the events, with nothing to tell it from. "
            "Label another activity, such as idle."
        )
    if len(labels.activities) > MAX_ACTIVITIES:
        raise UserError(
            f"The labels have {len(labels.activities)} activities, over the limit of {MAX_ACTIVITIES}."
        )
    if lost := [name for name in timeline.activities if name not in labels.activities]:
        log.warning(f"Not learned, as no step of the recording is labelled so: {', '.join(lost)}.")
    return labels


def count_moves(examples: Examples, states: NDArray[np.int32], count: int) -> NDArray[np.float64]:
    """How often each state followed each other, between labelled steps that touch."""
    pairs = (states[:-1] != UNLABELLED) & (states[1:] != UNLABELLED) & ~examples.situations.opens[1:]
    moves = np.bincount(states[:-1][pairs] * count + states[1:][pairs], minlength=count * count)
    return moves.reshape(count, count).astype(float)


def _fit_hmm(examples: Examples, labels: Labels) -> Resident:
    count = len(labels.activities)
    moves = count_moves(examples, labels.of_step, count) + _UNSEEN_MOVE
    costs = -_TRANSITIONS * np.log(moves / moves.sum(axis=1, keepdims=True))
    graph = Graph(np.arange(count), np.arange(count), np.zeros(count), costs)
    now, ahead = (examples.count(labels.of_step, count, steps) for steps in (0, _LOOK_AHEAD))
    resident = Resident(
        labels.resident, labels.activities, graph, fit_tables(examples.terms, examples.design, now)
    )
    if not ahead.any():
        return resident
    return replace(resident, ahead=fit_tables(examples.terms, examples.design, ahead), look_ahead=_LOOK_AHEAD)


KINDS: dict[str, Callable[[Examples, Labels], Resident]] = {"hmm": _fit_hmm}
DEFAULT_KIND = "hmm"


def train(
    recording: Recording,
    residents: Sequence[Labels],
    kind: str = DEFAULT_KIND,
    usable: NDArray[np.bool_] | None = None,
) -> Model:
    """Fit a model to the `usable` steps of a recording: by default, all."""
    examples = recording.examples(np.ones(len(recording.starts), bool) if usable is None else usable)
    fitted, usage = [], np.zeros(examples.terms.rows)
    for labels in residents:
        labels = labels.within(examples.usable)
        resident = KINDS[kind](examples, labels)
        counts = examples.count(labels.of_step, len(labels.activities))
        by_row = examples.design.T @ weigh(counts)
        usage += by_row.sum(axis=1)
        notes = {
            "labelled_steps": counts.sum(axis=0).astype(int).tolist(),
            "telling_sensors": _telling_sensors(examples, resident, by_row / weigh(counts).sum(axis=0)),
        }
        fitted.append(replace(resident, notes={**resident.notes, **notes}))
    lag_steps = min(_LAG // recording.step_ms, _MOST_LAG_STEPS)
    return Model(kind, recording.step_ms, lag_steps, examples.sensors, examples.terms, usage, fitted)


def _telling_sensors(examples: Examples, resident: Resident, shares: NDArray[np.float32]) -> list[list[int]]:
    """For each activity, the sensors that most favour it while it goes on. `shares` is row by activity."""
    graph, owner = resident.graph, examples.terms.owner
    lanes = [graph.lane[graph.activity == activity] for activity in range(len(resident.activities))]
    costs = np.stack([resident.now.rows[:, mine].mean(axis=1) for mine in lanes], axis=1)
    evidence = (shares - shares.mean(axis=1, keepdims=True)) * (costs.mean(axis=1, keepdims=True) - costs)
    telling = []
    for column in evidence.T:
        totals = np.bincount(owner + 1, column, len(examples.sensors) + 1)[1:]
        best = np.argsort(-totals, stable=True)[:4]
        telling.append(best[totals[best] > max(0, totals.max() / 4)].tolist())
    return telling
