"""Synthetic days that fit the descriptions of activities."""

import math
import random
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dwelt.config.activities import Activity
from dwelt.durations import DAY, HOUR, MINUTE, SECOND
from dwelt.labelling.descriptions import IDLE, Descriptions
from dwelt.names import key
from dwelt.recordings.calendar import Calendar
from dwelt.recordings.events import Events
from dwelt.recordings.labels import Timeline

_LONG = HOUR  # from this length on, an activity may be still between its ends
_PAUSE = 15 * MINUTE
_LEFT_ON = 0.15  # the chance that a door is left as it was not found

Spell = tuple[int, int, str]


class Gauge(NamedTuple):
    """What a numeric sensor usually reads, how far an activity raises it, and how slowly it follows."""

    rest: float
    rise: float
    lag_ms: int = SECOND


def imagine(
    descriptions: Descriptions, sensors: Mapping[str, Gauge | None], days: int, step_ms: int
) -> tuple[Events, Timeline]:
    """Days from 1970 on, always the same for the same arguments. A sensor with no gauge is on or off."""
    chance, end = random.Random(0), days * DAY
    spells = _schedule(descriptions, end, step_ms, chance)
    rows = []
    for number, (name, gauge) in enumerate(sensors.items()):
        mine = {each for each, about in descriptions.items() if key(name) in map(key, about.sensors)}
        if gauge:
            readings = _measure(gauge, [spell for spell in spells if spell[2] in mine], end, chance)
        else:
            readings = _switch(mine, descriptions, spells, chance)
        rows += [(time, number, value) for time, value in readings if time < end]
        rows.append((end - 1, number, math.nan))
    time, sensor, value = map(np.array, zip(*sorted(rows, key=lambda row: row[0]), strict=True))
    words = np.full(len(time), -1, np.int32)
    activities = sorted({spell[2] for spell in spells}, key=str.casefold)
    starts, ends, numbers = np.array([(a, min(b, end), activities.index(name)) for a, b, name in spells]).T
    return (
        Events(Calendar(), list(sensors), [], time, sensor.astype(np.int32), value, words),
        Timeline(activities, starts, ends, numbers.astype(np.int32)),
    )


def _schedule(descriptions: Descriptions, end: int, step_ms: int, chance: random.Random) -> list[Spell]:
    """An activity with hours happens about once in each window, and one without them now and then."""
    idle = next((name for name in descriptions if key(name) == IDLE), IDLE)
    spells: list[Spell] = []
    done = dict.fromkeys(descriptions, 0)  # until when
    now = 0
    while now < end:
        left = {name: _time_left(about, now) for name, about in descriptions.items()}
        weights = [
            (0.3 if about.lasts < _LONG else 0.08)
            if not about.hours
            else bool(left[name]) * (done[name] <= now)
            for name, about in descriptions.items()
        ]
        (name,) = chance.choices([*descriptions, None], [*weights, 1])
        if name is not None:
            about = descriptions[name]
            length = min(about.lasts * chance.lognormvariate(0, 0.4), 2 * DAY)
            if about.hours and about.lasts >= _LONG and chance.random() < 0.4:
                length *= chance.random()  # interrupted, and may be taken up again
            else:
                done[name] = now + left[name]
            if about.hours:
                length = min(length, max(left[name], min(about.lasts, _LONG)))
            spells.append((now, now := now + max(step_ms, round(length)), name))
        if name is None or chance.random() < 0.7:
            pause = _PAUSE * chance.lognormvariate(-0.5, 1)
            spells.append((now, now := now + max(step_ms, round(min(pause, 4 * HOUR))), idle))
    return [spell for spell in spells if spell[0] < end]


def _time_left(activity: Activity, now: int) -> int:
    return max([0, *(length - (now - start) % DAY for start, length in activity.hours)])


def _switch(
    mine: set[str], descriptions: Descriptions, spells: list[Spell], chance: random.Random
) -> list[tuple[int, float]]:
    """Nothing says whether it is a door, a mat or a motion sensor, so it plays each in turn."""
    readings: list[tuple[int, float]] = [(0, 0)]
    for start, end, name in spells:
        about, length = descriptions.get(name), end - start
        brief = min(5 * SECOND, length // 8)
        pulses: list[int] = []
        if about and name in mine:
            if chance.random() > len(about.sensors) ** -0.25:
                continue
            manner, first = chance.random(), start + round(chance.random() * min(length / 4, 30 * SECOND))
            if manner < 0.3:
                readings += [(first, 1), (end - brief, 0)]
            elif manner < 0.7 or (about.lasts >= _LONG and manner < 0.9):
                pulses = [first, end - 2 * brief]
            else:
                count = 1 + int(chance.random() * math.sqrt(length / MINUTE))
                pulses = [first, *sorted(chance.randrange(first, end - brief) for _ in range(count))]
        elif key(name) == IDLE and chance.random() < (0.03 if mine else 0.3):
            pulses = [chance.randrange(start, end - brief)]
        for at in pulses:
            readings += [(at, 1), (at + brief, 0)]
        if pulses and chance.random() < _LEFT_ON:
            readings.pop()
    return readings


def _measure(gauge: Gauge, spells: list[Spell], until: int, chance: random.Random) -> list[tuple[int, float]]:
    rest, rise, lag = gauge
    targets = [0.0] * (until // MINUTE)
    for start, end, _ in spells:
        size = rise * chance.lognormvariate(0, 0.4)
        for minute in range(start // MINUTE, min(len(targets), end // MINUTE + 1)):
            targets[minute] = size
    readings: list[tuple[int, float]] = [(0, rest)]
    raised = drift = 0.0
    for minute, target in enumerate(targets):
        raised += (target - raised) * min(1, MINUTE / (lag if target else 3 * lag))
        drift += chance.gauss(0, rise / 300) - drift / 3000
        if abs(rest + raised + drift - readings[-1][1]) > rise / 50:
            readings.append((minute * MINUTE + 30 * SECOND, rest + raised + drift))
    return readings
