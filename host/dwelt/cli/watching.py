"""`monitor` and `record`."""

import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import click

from dwelt.cli import options
from dwelt.cli.options import FILE

Messages = Iterator[dict[str, Any] | None]
_for = click.option(
    "--for",
    "limit",
    callback=options.duration,
    metavar="TIME",
    help="Stop after this long. [default: at Ctrl-C]",
)


def _follow(port: str | None, limit: int | None) -> Messages:
    import time

    from dwelt.board.follow import follow
    from dwelt.board.ports import is_sim
    from dwelt.terminal.keyboard import simulated_sensors

    with closing(follow(port, simulated_sensors()) if is_sim(port) else follow(port)) as messages:
        end = None
        for message in messages:
            yield message
            end = end or time.monotonic() + (limit or 0) / 1000
            if limit is not None and time.monotonic() >= end:
                return


@click.command()
@options.port
@options.config
@_for
@click.option("--json", "as_json", is_flag=True, help="Print the board's messages as JSON Lines.")
def monitor(port: str | None, config_path: Path | None, limit: int | None, as_json: bool) -> None:
    """Watch a board decide. It survives resets and unplugging."""
    messages = _follow(options.port_name(port, options.load_config(config_path)), limit)
    with suppress(KeyboardInterrupt):
        if sys.stdout.isatty() and not as_json:
            _draw(messages)
        else:
            _print(messages, as_json)


def _print(messages: Messages, as_json: bool) -> None:
    from dwelt.terminal.live import line

    for message in filter(None, messages):
        told = [message]
        if message["type"] == "status":
            told += message["answers"] + message["alerts"]
            told += [
                {"type": "health", "sensor": name, "problem": what}
                for name, what in message["health"].items()
            ]
        for each in told:
            if as_json:
                options.print_json(each)
            elif text := line(each):
                print(text, flush=True)


def _draw(messages: Messages) -> None:
    from rich.console import Group
    from rich.live import Live
    from rich.padding import Padding
    from rich.text import Text

    from dwelt.terminal.live import View

    with Live(auto_refresh=False) as screen:
        for message in messages:
            if message and message["type"] == "status":
                view = View(message["port"], message)
            elif message:
                view.take(message)
            parts = (Text(part) if isinstance(part, str) else part for part in view.parts())
            screen.update(Group(*(Padding(part, (0, 0, 1, 0)) for part in parts)), refresh=True)


@click.command()
@click.option(
    "-o", "--output", type=FILE, default="events.csv", show_default=True, help="The events file to add to."
)
@options.port
@options.config
@_for
def record(output: Path, port: str | None, config_path: Path | None, limit: int | None) -> None:
    """Write a live board's readings to an events file."""
    from dwelt.board.recorder import Recorder
    from dwelt.feedback import say
    from dwelt.terminal.live import line

    with closing(Recorder(output)) as recorder, suppress(KeyboardInterrupt):
        for message in filter(
            None, _follow(options.port_name(port, options.load_config(config_path)), limit)
        ):
            if message["type"] == "status":
                say(f"Recording {len(message['sensors'])} sensors to {output}. Stop with Ctrl-C.")
            elif message["type"] != "activity" and (text := line(message)):
                say(text)
            recorder.take(message)
    say(f"Added {recorder.rows} events to {output}.")
