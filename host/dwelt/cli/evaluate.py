"""`eval`."""

from pathlib import Path

import click

from dwelt.cli import options, recordings


@click.command("eval")
@options.events
@recordings.labels
@recordings.kind
@recordings.step
@options.lag
@options.takes
@options.rate
@options.preset
@click.option(
    "--first", type=click.IntRange(1), metavar="N", help="Train on each person's first N takes of each label."
)
@click.option("--predictions", type=options.FILE, help="Write the held-out answers to this CSV.")
@options.timezone
@options.config
@options.as_json
def evaluate(
    events: tuple[Path, ...],
    labels: Path,
    kind: str,
    step: int,
    lag: int | None,
    takes: Path | None,
    rate: float,
    preset: str,
    first: int | None,
    predictions: Path | None,
    timezone: str | None,
    config_path: Path | None,
    as_json: bool,
) -> None:
    """Test on each day, or each person, a model that was trained on the others."""
    from dwelt.files import check_output, save

    if predictions:
        check_output(predictions, *events, labels, takes, config_path)
    if takes:
        from dwelt.motion import commands

        options.need(rate=rate, preset=preset)
        options.refuse("takes", events=events, labels=labels, lag=lag)
        commands.evaluate(takes, rate, preset, first, predictions, as_json)
        return
    from dwelt.home.evaluate import days_of, leave_days_out
    from dwelt.home.scores import summarise
    from dwelt.recordings.labels import Timeline, to_csv
    from dwelt.terminal.tables import show_scores

    options.need(events=events, labels=labels)
    options.refuse("events", rate=rate, preset=preset, first=first)
    zone = options.zone_name(timezone, options.load_config(config_path))
    recording, labelled = recordings.read_labelled(events, labels, step, zone)
    answers = leave_days_out(recording, labelled, kind, lag)
    if predictions:
        timeline = Timeline.of_steps(labelled.activities, recording.starts, step, answers)
        save(predictions, to_csv([timeline], recording.calendar).encode())
    scores = summarise(labelled.activities, labelled.of_step, answers, days_of(recording))
    (options.print_json if as_json else show_scores)(scores)
