"""Work the built-in board's sensors by typing."""

import queue
import sys
import threading
from collections.abc import Callable

from dwelt.board.link import Link
from dwelt.board.sim import SimWire
from dwelt.feedback import say
from dwelt.names import key, suggest


def typed_lines() -> "queue.SimpleQueue[str]":
    """A queue that fills with the lines of stdin."""
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()

    def read() -> None:
        # A reader of its own: a daemon thread that is waiting in sys.stdin stops Python from exiting.
        for text in open(sys.stdin.fileno(), "rb", buffering=0, closefd=False):  # noqa: SIM115
            lines.put(text.decode(errors="replace"))

    threading.Thread(target=read, daemon=True).start()
    return lines


def simulated_sensors() -> Callable[[Link], None]:
    """A function that acts on whatever has been typed: a sensor's name, and perhaps a value."""
    if sys.stdin.isatty():
        say("Type a sensor's name to flip it, or its name and a value. Then press Enter.")
    lines = typed_lines()

    def act(link: Link) -> None:
        if not lines.empty() and (text := key(lines.get())):
            _set(link, text)

    return act


def _set(link: Link, text: str) -> None:
    assert isinstance(link.wire, SimWire)
    app = link.wire.app
    numbers = {key(sensor["name"]): number for number, sensor in enumerate(app.sensors)}
    name, _, value = (text, "", "") if text in numbers else text.rpartition(" ")
    if name not in numbers:
        say(f"There is no sensor {name or text}.{suggest(name or text, numbers)}")
        return
    sensor = app.sensors[numbers[name]]
    value = value or ("off" if app.shown(numbers[name]) == "on" else "on")
    try:
        link.wire.set_sensor(sensor["name"], value)
    except (ValueError, OverflowError):
        say(f"{name} takes {'a number' if sensor['numeric'] else ', '.join(sensor['values'])}.")
