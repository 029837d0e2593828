"""`run`."""

from contextlib import ExitStack
from pathlib import Path

import click

from dwelt.cli import options
from dwelt.errors import UserError


@click.command()
@click.argument("model_path", metavar="MODEL", type=options.FILE)
@options.events
@options.lag
@click.option("--alerts", is_flag=True, help="Print the alerts that a board would have raised.")
@options.takes
@options.rate
@click.option("--port", help="Run on this board, flashing it if need be. `sim` is the built-in one.")
@options.timezone
@options.config
def run(
    model_path: Path,
    events: tuple[Path, ...],
    lag: int | None,
    alerts: bool,
    takes: Path | None,
    rate: float | None,
    port: str | None,
    timezone: str | None,
    config_path: Path | None,
) -> None:
    """Print the activities that a model finds in a recording."""
    from dwelt.models import open_model

    model = open_model(model_path)
    if (model.runner == "motion") != bool(takes):
        raise UserError(
            f"{model_path} is a model of {model.about['input']}. Give it --{'events' if takes else 'takes'}."
        )
    if takes:
        from dwelt.motion import commands

        options.refuse("takes", events=events, lag=lag, alerts=alerts)
        commands.run(model.content, takes, rate, port)
        return
    from dwelt.alerts import run as alerting
    from dwelt.feedback import working
    from dwelt.home import run as running
    from dwelt.recordings.events import read_events
    from dwelt.recordings.labels import to_csv

    options.need(events=events)
    config = options.load_config(config_path)
    lag_steps = running.lag_in_steps(lag, model.about["step_ms"], model.about["lag_steps"])
    with working("Reading"):
        recording = read_events(events, options.zone_name(timezone, config))
        stretches = running.stretches_for(model.file, recording)
    with ExitStack() as stack:
        player = None
        if port:
            from dwelt.board import flash

            player = stack.enter_context(flash.running(model, config, port)).replay
        else:
            stack.enter_context(working("Decoding"))
        if alerts:
            settings, source = (config.alerts.model_dump(), config.source) if config else ({}, None)
            raised = alerting.find_alerts(model.file, stretches, settings, source, player)
            text = alerting.to_csv(raised, recording.calendar)
        else:
            timelines = running.timelines(model.file, stretches, lag_steps, player, parts=True)
            text = to_csv(timelines, recording.calendar, [each["name"] for each in model.about["residents"]])
    print(text, end="")
