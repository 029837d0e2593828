"""The options that `train` and `eval` share, and reading what they name."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from dwelt.cli import options

if TYPE_CHECKING:
    from dwelt.home.examples import Recording
    from dwelt.home.train import Labels

_KINDS = ["hmm"]
kind = click.option("--model", "kind", type=click.Choice(_KINDS, False), default="hmm", show_default=True)
labels = click.option("--labels", type=options.FILE, help="CSV of start,end,activity.")
step = click.option("--step", default="60s", callback=options.duration, metavar="TIME", show_default=True)


def read_labelled(
    events: tuple[Path, ...], labels: Path, step: int, zone: str | None
) -> "tuple[Recording, Labels]":
    from dwelt.feedback import working

    with working("Reading"):
        from dwelt.home.examples import Recording
        from dwelt.home.train import label_steps
        from dwelt.recordings.events import read_events
        from dwelt.recordings.labels import read_labels

        recording = Recording(read_events(events, zone), step)
        return recording, label_steps(recording, read_labels(labels, recording.calendar))
