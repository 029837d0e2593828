"""`train`."""

from pathlib import Path

import click

from dwelt.cli import options, recordings


@click.command()
@options.events
@recordings.labels
@recordings.kind()
@recordings.step
@options.takes
@options.rate
@options.preset
@options.timezone
@options.config
@click.option("-o", "--output", type=options.FILE, required=True, help="The model file to write.")
def train(
    events: tuple[Path, ...],
    labels: dict[str, Path],
    kind: str | None,
    step: int,
    takes: Path | None,
    rate: float,
    preset: str,
    timezone: str | None,
    config_path: Path | None,
    output: Path,
) -> None:
    """Learn a model from a recording and its labels."""
    from dwelt.feedback import say, working
    from dwelt.files import check_output, save
    from dwelt.models import check_model

    check_output(output, *events, *labels.values(), takes, config_path)
    if takes:
        from dwelt.motion import commands

        options.need(rate=rate, preset=preset)
        options.refuse("takes", events=events, labels=tuple(labels), model=kind)
        content = commands.train(takes, rate, preset)
    else:
        options.need(events=events, labels=labels)
        options.refuse("events", rate=rate, preset=preset)
        home = recordings.read_home(events, labels, step, timezone, options.load_config(config_path))
        residents = home.residents()
        with working("Training"):
            from dwelt.home import train as training
            from dwelt.home.compiler import compile_model

            content = compile_model(training.train(home.recording, residents, kind or home.default_kind))
    model = check_model(content)
    save(output, content)
    count = sum(len(each["activities"]) for each in model.about.get("residents", [model.about]))
    count -= bool(takes) and "negative" in model.about["activities"]
    say(f"Wrote {output}: {count} activities, {len(content) / 1024:.1f} KiB, id {model.id}.")
