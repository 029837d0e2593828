"""Run an engine, and put its answers into messages. See docs/console.md."""

from ..modelfile import ModelFile
from .engine import NEWS, PLAYED, Engine, play

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Message = dict[str, Any]


class Tracker:
    """Sends an `activity` message whenever a resident's provisional or settled answer changes."""

    engine_type: "Callable[[ModelFile, int | None], Any]" = Engine

    def __init__(self, model: ModelFile, send: "Callable[[Message], None]", lag: "int | None" = None) -> None:
        self.engine: Engine = type(self).engine_type(model, lag)
        self.steps = 0
        self._send = send
        self._residents = model.about["residents"]
        self._said: list[tuple[int, int] | None] = [None] * len(self._residents)

    def play(self, tape: object, stop: int, at: int = 0) -> None:
        """Play the words of a tape from `at` to `stop`."""
        engine = self.engine
        while at < stop:
            at = play(engine.memory, tape, at, stop)
            self.steps += engine.memory[PLAYED]
            if engine.memory[NEWS]:
                self._report()

    def _report(self) -> None:
        for number in range(len(self._residents)):
            answer = self._answer(number)
            if answer != self._said[number]:
                self._said[number] = answer
                self._send(self.message(number))

    def _answer(self, number: int) -> "tuple[int, int]":
        engine = self.engine
        now, settled = engine.decoders[number]
        return (
            now.activity(engine.memory, 0) if engine.sees(0) else -1,
            settled.activity(engine.memory, settled.lag) if engine.sees(engine.lag) else -1,
        )

    def _name(self, number: int, activity: int) -> "str | None":
        return None if activity < 0 else self._residents[number]["activities"][activity]

    def message(self, number: int) -> "Message":
        """A resident's answers after the last step. An activity is None if no sensor had a value."""
        now, settled = self._answer(number)
        message = {
            "type": "activity",
            "step": self.steps - 1,
            "activity": self._name(number, now),
            "confidence": None if now < 0 else self.engine.confidence(number) / 100,
            "settled": self._name(number, settled),
        }
        if len(self._residents) > 1:
            message["resident"] = self._residents[number]["name"]
        return message

    def unsettled(self) -> "list[list[str | None]]":
        """For each resident, the best path on from the settled answer, as far as it has been decoded."""
        engine = self.engine
        return [
            [
                self._name(number, late.activity(engine.memory, ago) if engine.sees(late.delay + ago) else -1)
                for ago in range(late.lag - 1, -1, -1)
            ]
            for number, (_, late) in enumerate(engine.decoders)
        ]
