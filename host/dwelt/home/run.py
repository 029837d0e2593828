"""Run a model file over a recording, here or on a board, and gather its messages into timelines."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwelt.durations import format_duration
from dwelt.errors import UserError
from dwelt.home.sensors import encode, sensor_from
from dwelt.home.tape import Stretch, cut, step_starts
from dwelt.models import runner_module
from dwelt.recordings.events import Events
from dwelt.recordings.labels import UNLABELLED, Timeline
from dwelt_firmware.home.engine import MAX_LAG
from dwelt_firmware.modelfile import ModelFile

Message = dict[str, Any]
Player = Callable[[dict[str, Any], bytes], Iterable[Message]]  # options and a tape, to all that they give


def local_player(model: ModelFile) -> Player:
    """Play tapes through the firmware, compiled for this computer."""

    def play(options: dict[str, Any], tape: bytes) -> list[Message]:
        messages: list[Message] = []
        replay = runner_module(model, "session").Replay(model, options, messages.append)
        replay.feed(bytearray(tape))
        replay.finish()
        return messages

    return play


def lag_in_steps(lag_ms: int | None, step_ms: int, default: int) -> int:
    """Rounded down: nothing later than the lag may influence an answer."""
    lag = default if lag_ms is None else lag_ms // step_ms
    if lag > MAX_LAG:
        raise UserError(
            f"The lag can be at most {MAX_LAG} steps, which is {format_duration(MAX_LAG * step_ms)}."
        )
    return lag


def stretches_for(model: ModelFile, events: Events, *, clock: bool = True) -> list[Stretch]:
    readings = encode(events, [sensor_from(about) for about in model.about["sensors"]])
    return cut(events, readings, model.about["step_ms"], clock=clock)


def decode(
    model: ModelFile, stretches: Iterable[Stretch], lag: int, player: Player | None = None
) -> NDArray[np.int32]:
    """Each resident's settled activity in each step."""
    play = player or local_player(model)
    return np.hstack(
        [
            _settled(model, play({"lag": lag}, each.tape.astype("<i4").tobytes()), each.steps, lag)
            for each in stretches
        ]
    )


def _settled(model: ModelFile, messages: Iterable[Message], steps: int, lag: int) -> NDArray[np.int32]:
    """The last steps have no settled answer yet. They get the best that there is when the recording ends."""
    messages = list(messages)
    answers = np.empty((len(model.about["residents"]), steps), np.int32)
    for answer, resident, path in zip(
        answers, model.about["residents"], messages[-1]["unsettled"], strict=True
    ):
        numbers = {None: UNLABELLED} | {name: number for number, name in enumerate(resident["activities"])}
        name = resident["name"]
        said = [
            each for each in messages if each["type"] == "activity" and each.get("resident", name) == name
        ]
        lengths = np.diff([0, *(each["step"] for each in said), steps])
        answer[:] = np.repeat([UNLABELLED, *(numbers[each["activity"]] for each in said)], lengths)
        settled = np.repeat([UNLABELLED, *(numbers[each["settled"]] for each in said)], lengths)
        settled = np.append(settled, [numbers[each] for each in path])[lag:]
        answer[: len(settled)] = settled
    return answers


def timelines(
    model: ModelFile, stretches: list[Stretch], lag: int, player: Player | None = None
) -> list[Timeline]:
    """Each resident's settled timeline."""
    starts, step_ms = step_starts(stretches), model.about["step_ms"]
    return [
        Timeline.of_steps(resident["activities"], starts, step_ms, answers)
        for resident, answers in zip(
            model.about["residents"], decode(model, stretches, lag, player), strict=True
        )
    ]
