"""A recording made ready to learn from: its steps, their features and their labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dwelt.durations import HOUR, SECOND, format_duration
from dwelt.errors import UserError
from dwelt.home.extract import Situations, extract
from dwelt.home.gauges import fit_gauge
from dwelt.home.sensors import Numeric, Sensor, encode, infer_sensors
from dwelt.home.tape import cut, step_starts
from dwelt.home.terms import Terms, choose_terms
from dwelt.recordings.events import Events
from dwelt.recordings.labels import UNLABELLED
from dwelt_firmware.home.features import MISSING


@dataclass(frozen=True)
class Examples:
    step_ms: int
    sensors: list[Sensor]
    situations: Situations
    terms: Terms
    usable: NDArray[np.bool_]  # the steps that training may look at, labelled or not

    @cached_property
    def design(self) -> sparse.csr_array:
        return self.terms.design(self.situations.features)

    def count(self, lanes: NDArray[np.int32], width: int, ahead: int = 0) -> NDArray[np.float64]:
        """How many steps of each lane had each situation `ahead` steps later."""
        situation = self.situations.later(ahead)
        kept = (lanes != UNLABELLED) & (situation >= 0) & np.roll(self.usable, -ahead)
        cells = len(self.situations.features) * width
        return (
            np.bincount(situation[kept] * width + lanes[kept], minlength=cells)
            .reshape(-1, width)
            .astype(float)
        )


class Recording:
    """Events cut into steps."""

    def __init__(self, events: Events, step_ms: int) -> None:
        if step_ms < SECOND or HOUR % step_ms:
            step = format_duration(step_ms)
            raise UserError(f"A step must be at least 1s and fit evenly into an hour, and {step} does not.")
        self.calendar, self.step_ms = events.calendar, step_ms
        self._sensors = infer_sensors(events)
        self._readings = encode(events, self._sensors, warn=False)
        self.stretches = cut(events, self._readings, step_ms)
        self.starts = step_starts(self.stretches)
        self._extracted: tuple[list[Sensor], Situations] | None = None

    def examples(self, usable: NDArray[np.bool_]) -> Examples:
        """Features for every step. Whatever has to be chosen is chosen from the `usable` steps alone."""
        sensors = [
            fit_gauge(sensor, self._values[number], usable, self.step_ms)
            if isinstance(sensor, Numeric)
            else sensor
            for number, sensor in enumerate(self._sensors)
        ]
        extracted = self._extracted
        if not extracted or extracted[0] != sensors:
            extracted = self._extracted = sensors, extract(sensors, self.stretches)
        situations = extracted[1]
        steps = np.bincount(situations.of_step[usable], minlength=len(situations.features))
        return Examples(self.step_ms, sensors, situations, choose_terms(sensors, situations, steps), usable)

    @cached_property
    def _values(self) -> dict[int, NDArray[np.int32]]:
        """Each numeric sensor's value at the end of each step."""
        values = {}
        for number, sensor in enumerate(self._sensors):
            if isinstance(sensor, Numeric):
                rows = self._readings.sensor == number
                held = np.append(np.int32(MISSING), self._readings.value[rows])
                values[number] = held[np.searchsorted(self._readings.time[rows], self.starts + self.step_ms)]
        return values
